#pragma once

#include "formats/ptx/scan.hpp"
#include "formats/ptx/skipper.hpp"
#include "support/grammar.hpp"
#include "support/text.hpp"

// The declarations of a PTX file, from version 1.0 on. Whatever else it holds is passed over.
namespace ptxsig::ptx::grammar {

using namespace peg;

inline const char* scan_word(const char* first, const char* last) {
  const char* end = first;
  while (end != last && is_word_char(*end)) ++end;
  return end != first ? end : nullptr;
}

// Matches the current kernel's symbol, with which compilers start each parameter's name. It only saves time.
struct own_symbol {
  using rule_t = own_symbol;
  using subs_t = empty_list;

  template <apply_mode, rewind_mode, template <class...> class, template <class...> class, class Input, class State>
  static bool match(Input& in, State& state) {
    const bool found = std::string_view(in.current(), in.end()).starts_with(state.symbol());
    if (found) in.bump(state.symbol().size());
    return found;
  }
};

// Succeeds up to PTX 1.3, which declares parameters inside the body.
struct is_before_1_4 {
  using rule_t = is_before_1_4;
  using subs_t = empty_list;

  template <apply_mode, rewind_mode, template <class...> class, template <class...> class, class Input, class State>
  static bool match(Input& /*in*/, State& state) {
    return state.declares_params_in_body();
  }
};

#define PTXSIG_DIRECTIVE(text) seq<TAO_PEGTL_STRING(text), not_at<word_char>>

// clang-format off
struct word_char : ranges<'a', 'z', 'A', 'Z', '0', '9', '_', '_', '$', '$'> {};
struct word : scanned<scan_word> {};
struct block_comment : scanned<scan_block_comment> {};
struct comment : seq<at<one<'/'>>, sor<scanned<scan_line_comment>, if_must<at<string<'/', '*'>>, block_comment>>> {};
struct gap : star<sor<space, comment>> {};
struct quoted : scanned<scan_string> {};
struct block : scanned<skip_block> {};
struct name : seq<not_at<digit>, opt<one<'%'>>, word> {};
struct directive_word : seq<one<'.'>, word> {};
struct number : seq<at<digit>, word> {};
struct close_paren : one<')'> {};
struct close_bracket : one<']'> {};
struct semicolon : one<';'> {};
struct comma : seq<gap, one<','>, gap> {};
struct parenthesised : seq<one<'('>, star<sor<word, comment, quoted, seq<one<'('>, until<one<')'>>>, not_one<')'>>>, must<close_paren>> {};

struct version_number : seq<plus<digit>, one<'.'>, plus<digit>> {};
struct version : seq<PTXSIG_DIRECTIVE(".version"), gap, must<version_number>> {};
struct target_word : word {};
struct target : seq<PTXSIG_DIRECTIVE(".target"), gap, must<target_word>, star<comma, must<target_word>>> {};
struct address_bits : seq<sor<string<'3', '2'>, string<'6', '4'>>, not_at<word_char>> {};
struct address_size : seq<PTXSIG_DIRECTIVE(".address_size"), gap, must<address_bits>> {};

struct alignment : number {};
struct align : seq<PTXSIG_DIRECTIVE(".align"), gap, must<alignment>> {};
struct lanes : seq<string<'.', 'v'>, one<'2', '4'>, not_at<word_char>> {};
struct element_type : directive_word {};
struct pointee_space : sor<PTXSIG_DIRECTIVE(".global"), PTXSIG_DIRECTIVE(".const"), PTXSIG_DIRECTIVE(".shared"), PTXSIG_DIRECTIVE(".local")> {};
struct pointer : PTXSIG_DIRECTIVE(".ptr") {};
struct pointee_align : seq<PTXSIG_DIRECTIVE(".align"), gap, must<number>> {};
struct hidden : PTXSIG_DIRECTIVE(".hidden") {};
struct param_keyword : PTXSIG_DIRECTIVE(".param") {};
struct param_name : sor<seq<own_symbol, opt<word>>, name> {};
struct param_length : number {};
struct param_array : seq<one<'['>, gap, must<param_length>, gap, must<close_bracket>> {};
struct param_type : seq<star<sor<align, lanes, hidden>, gap>, must<element_type>, gap, star<sor<pointer, pointee_align, pointee_space>, gap>> {};
struct param : seq<opt<hidden, gap>, param_keyword, gap, param_type, must<param_name>, gap, opt<param_array, gap>> {};
struct end_of_params : one<')'> {};
struct params : seq<one<'('>, gap, sor<one<')'>, seq<must<param>, star<one<','>, gap, must<param>>, must<end_of_params>>>> {};

struct linkage : sor<PTXSIG_DIRECTIVE(".visible"), PTXSIG_DIRECTIVE(".weak"), PTXSIG_DIRECTIVE(".extern"), PTXSIG_DIRECTIVE(".common")> {};
struct entry_keyword : PTXSIG_DIRECTIVE(".entry") {};
struct func_keyword : PTXSIG_DIRECTIVE(".func") {};
struct space_keyword : sor<PTXSIG_DIRECTIVE(".global"), PTXSIG_DIRECTIVE(".const"), PTXSIG_DIRECTIVE(".shared")> {};
struct known_statement : sor<linkage, entry_keyword, func_keyword, space_keyword, param_keyword, PTXSIG_DIRECTIVE(".version"), PTXSIG_DIRECTIVE(".target"), PTXSIG_DIRECTIVE(".address_size")> {};

struct pragma : seq<PTXSIG_DIRECTIVE(".pragma"), gap, star<sor<quoted, one<','>>, gap>, must<semicolon>> {};
struct tuning_name : seq<not_at<known_statement>, directive_word> {};
struct tuning_operand : word {};
struct tuning : seq<tuning_name, gap, star<sor<tuning_operand, quoted, one<','>, parenthesised>, gap>> {};
struct tunings : star<sor<seq<pragma, gap>, tuning>> {};

struct end_of_old_body : one<'}'> {};
struct old_body : seq<one<'{'>, star<sor<seq<param, must<semicolon>>, comment, quoted, word, block, not_one<'{', '}'>>>, must<end_of_old_body>> {};
struct closed_block : block {};
struct body : if_must<at<one<'{'>>, closed_block> {};
struct entry_body : body {};
struct entry_name : name {};
struct old_entry_body : old_body {};
struct entry_end : sor<entry_body, semicolon> {};
struct entry : seq<entry_keyword, gap, must<entry_name>, gap, if_then_else<params, seq<gap, tunings, must<entry_end>>, seq<tunings, sor<seq<is_before_1_4, old_entry_body>, must<entry_end>>>>> {};

struct func_name : name {};
struct func_body : body {};
struct func : seq<func_keyword, gap, star<sor<directive_word, parenthesised>, gap>, must<func_name>, gap, opt<parenthesised, gap>, disable<tunings>, opt<sor<func_body, semicolon>>> {};

struct attribute : seq<PTXSIG_DIRECTIVE(".attribute"), gap, parenthesised> {};
struct bank : seq<one<'['>, plus<digit>, one<']'>> {};
struct variable_type : seq<not_at<known_statement>, directive_word> {};
struct variable_name : name {};
struct dimension_length : number {};
struct open_dimension : seq<one<'['>, gap, one<']'>> {};
struct dimension : sor<open_dimension, seq<one<'['>, gap, must<dimension_length>, gap, must<close_bracket>>> {};
struct initialiser : seq<one<'='>, star<sor<body, comment, quoted, seq<not_at<known_statement>, not_one<';', ','>>>>> {};
struct declarator : seq<must<variable_name>, gap, opt<one<'<'>, plus<digit>, one<'>'>, gap>, star<dimension, gap>, opt<initialiser>> {};
struct variable : seq<space_keyword, opt<bank>, gap, star<sor<align, lanes, attribute, variable_type>, gap>, list<declarator, comma>, must<semicolon>> {};

// An unknown directive ends at its semicolon or block, or where a known one starts.
struct operand : sor<quoted, comment, word, seq<not_at<known_statement>, not_one<';', '{', '}'>>> {};
struct unknown_directive : seq<not_at<known_statement>, directive_word, star<operand>, opt<sor<semicolon, body>>> {};
struct line_marker : seq<one<'#'>, star<blank>, sor<TAO_PEGTL_STRING("line"), digit>, until<eolf>> {};
struct linked : sor<entry, func, variable, unknown_directive> {};
struct declaration : if_then_else<plus<linkage, gap>, must<linked>, sor<entry, func, variable>> {};
struct foreign_text : scanned<scan_foreign_text> {};
struct between_modules : seq<not_at<one<'.', '}'>>, foreign_text, at<sor<eof, PTXSIG_DIRECTIVE(".version")>>> {};
struct statement : sor<declaration, version, target, address_size, unknown_directive, line_marker, between_modules> {};
struct file : seq<gap, opt<not_at<directive_word>, foreign_text>, until<eof, must<statement>, gap>> {};
// clang-format on

#undef PTXSIG_DIRECTIVE

}  // namespace ptxsig::ptx::grammar
