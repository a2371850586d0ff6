#pragma once

#include "formats/ptx/scan.hpp"
#include "formats/ptx/skipper.hpp"
#include "formats/ptx/stateful_rules.hpp"

// The declarations of a PTX file, from version 1.0 on. Whatever else it holds is passed over. A rule that only renames
// another exists so that builder.hpp can act on it, or messages.hpp can explain its failure.
namespace ptxsig::ptx::grammar {

// clang-format off
// White space and comments.
struct line_comment : scanned<scan_line_comment> {};
struct block_comment : scanned<scan_block_comment> {};
struct comment : seq<at<one<'/'>>, sor<line_comment, if_must<at<exactly<"/*">>, block_comment>>> {};
struct gap : star<sor<space, comment>> {};

// A token takes the white space after it. A required one is an error where it is missing.
template <class Rule> using token = seq<Rule, gap>;
template <class Rule> using required = token<must<Rule>>;
template <class... Rules> using tokens = star<token<sor<Rules...>>>;
template <char C> using mark = token<one<C>>;
template <Literal Word> using directive = token<any_word<Word>>;

// Words and brackets.
struct word : scanned<scan_word> {};
struct name : seq<not_at<digit>, opt<one<'%'>>, word> {};
struct number : seq<at<digit>, word> {};
struct dotted_word : seq<one<'.'>, word> {};
struct quoted : scanned<scan_string> {};
struct comma : seq<gap, mark<','>> {};
struct semicolon : one<';'> {};
struct close_paren : one<')'> {};
struct close_bracket : one<']'> {};
struct inner_parens : seq<one<'('>, until<one<')'>>> {};
struct parenthesised : seq<one<'('>, star<sor<word, comment, quoted, inner_parens, not_one<')'>>>, must<close_paren>> {};
struct block : scanned<skip_block> {};
struct closed_block : block {};
struct body : if_must<at<one<'{'>>, closed_block> {};

// The words that start a known statement. Unknown syntax never runs past one.
struct linkage : any_word<".visible", ".weak", ".extern", ".common"> {};
struct space_keyword : any_word<".global", ".const", ".shared"> {};
struct other_keyword : any_word<".entry", ".func", ".param", ".version", ".target", ".address_size"> {};
struct known_keyword : sor<linkage, space_keyword, other_keyword> {};
struct unknown_keyword : seq<not_at<known_keyword>, dotted_word> {};

// .version 8.0  .target sm_80, debug  .address_size 64
struct version_number : seq<plus<digit>, one<'.'>, plus<digit>> {};
struct version : seq<directive<".version">, must<version_number>> {};
struct target_word : word {};
struct target : seq<directive<".target">, list<must<target_word>, comma>> {};
struct address_bits : any_word<"32", "64"> {};
struct address_size : seq<directive<".address_size">, must<address_bits>> {};

// .hidden .param .align 16 .v2 .u64 .ptr .global .align 4 name[2]
struct hidden : any_word<".hidden"> {};
struct alignment : number {};
struct align : seq<directive<".align">, must<alignment>> {};
struct lanes : any_word<".v2", ".v4"> {};
struct element_type : dotted_word {};
struct pointer : any_word<".ptr"> {};
struct pointee_space : any_word<".global", ".const", ".shared", ".local"> {};
struct pointee_align : seq<directive<".align">, must<number>> {};
struct pointer_attributes : tokens<pointer, pointee_align, pointee_space> {};
struct param_type : seq<tokens<align, lanes, hidden>, required<element_type>, pointer_attributes> {};
struct param_name : sor<seq<own_symbol, opt<word>>, name> {};
struct param_length : number {};
struct param_array : seq<mark<'['>, required<param_length>, required<close_bracket>> {};
struct param : seq<opt<token<hidden>>, directive<".param">, param_type, required<param_name>, opt<param_array>> {};
struct end_of_params : one<')'> {};
struct params : seq<mark<'('>, sor<mark<')'>, seq<list<must<param>, mark<','>>, required<end_of_params>>>> {};

// .maxntid 256, 1, 1  .pragma "nounroll";
struct tuning_name : unknown_keyword {};
struct tuning_operand : word {};
struct tuning : seq<token<tuning_name>, tokens<tuning_operand, quoted, one<','>, parenthesised>> {};
struct pragma : seq<directive<".pragma">, tokens<quoted, one<','>>, required<semicolon>> {};
struct tunings : star<sor<pragma, tuning>> {};

// .entry name(parameters) tunings { body }
struct entry_name : name {};
struct entry_body : body {};
struct entry_end : sor<entry_body, semicolon> {};
struct entry_with_params : seq<params, tunings, must<entry_end>> {};

// Up to PTX 1.3: .entry name tunings { .param .u32 a; ... }
struct old_body_item : sor<seq<param, must<semicolon>>, comment, quoted, word, block, not_one<'{', '}'>> {};
struct end_of_old_body : one<'}'> {};
struct old_entry_body : seq<one<'{'>, star<old_body_item>, must<end_of_old_body>> {};
struct entry_without_params : seq<tunings, sor<seq<is_before_1_4, old_entry_body>, must<entry_end>>> {};
struct entry : seq<directive<".entry">, required<entry_name>, sor<entry_with_params, entry_without_params>> {};

// .func (result) name(parameters) tunings { body }
struct func_name : name {};
struct func_body : body {};
struct func_head : seq<tokens<dotted_word, parenthesised>, required<func_name>, opt<token<parenthesised>>> {};
struct func : seq<directive<".func">, func_head, disable<tunings>, opt<sor<func_body, semicolon>>> {};

// .const[2] .attribute(.managed) .align 4 .b8 name[4][] = { ... }, other<3>;
struct bank : seq<one<'['>, plus<digit>, one<']'>> {};
struct attribute : seq<directive<".attribute">, parenthesised> {};
struct variable_type : unknown_keyword {};
struct variable_head : seq<space_keyword, token<opt<bank>>, tokens<align, lanes, attribute, variable_type>> {};
struct variable_name : name {};
struct name_count : seq<one<'<'>, plus<digit>, mark<'>'>> {};
struct open_dimension : seq<mark<'['>, one<']'>> {};
struct dimension_length : number {};
struct dimension : sor<open_dimension, seq<mark<'['>, required<dimension_length>, must<close_bracket>>> {};
struct initial_value : sor<body, comment, quoted, seq<not_at<known_keyword>, not_one<';', ','>>> {};
struct initialiser : seq<one<'='>, star<initial_value>> {};
struct declarator : seq<required<variable_name>, opt<name_count>, tokens<dimension>, opt<initialiser>> {};
struct variable : seq<variable_head, list<declarator, comma>, must<semicolon>> {};

// An unknown directive ends at its semicolon or block, or where a known one starts.
struct operand : sor<quoted, comment, word, seq<not_at<known_keyword>, not_one<';', '{', '}'>>> {};
struct unknown_directive : seq<unknown_keyword, star<operand>, opt<sor<semicolon, body>>> {};

// What is not PTX: the preprocessor's lines, and the headings of a cuobjdump listing.
struct line_marker : seq<one<'#'>, star<blank>, sor<exactly<"line">, digit>, until<eolf>> {};
struct foreign_text : scanned<scan_foreign_text> {};
struct before_first_module : seq<not_at<dotted_word>, foreign_text> {};
struct between_modules : seq<not_at<one<'.', '}'>>, foreign_text, at<sor<eof, any_word<".version">>>> {};

struct unlinked : sor<entry, func, variable> {};
struct linked : sor<unlinked, unknown_directive> {};
struct declaration : if_then_else<plus<token<linkage>>, must<linked>, unlinked> {};
struct statement : sor<declaration, version, target, address_size, unknown_directive, line_marker, between_modules> {};
struct statements : seq<gap, until<eof, required<statement>>> {};
struct file : seq<gap, opt<before_first_module>, statements> {};

// A module among a program's other strings ends with the last statement that is surely its own.
struct module_start : seq<directive<".version">, token<version_number>, directive<".target">, sor<exactly<"sm_">, exactly<"compute_">>, digit> {};
struct file_line : seq<any_word<".file">, plus<blank>, number, plus<blank>, quoted, star<star<blank>, one<','>, star<blank>, number>> {};
struct debug_section : seq<directive<".section">, token<dotted_word>, block> {};
struct short_directive : seq<any_word<".pragma", ".alias", ".tex">, until<one<';'>, not_one<'\n'>>> {};
struct starts_declaration : at<star<token<linkage>>, sor<space_keyword, any_word<".entry", ".func">>, sor<space, one<'('>>> {};
struct own_statement : sor<seq<starts_declaration, declaration>, target, address_size, file_line, debug_section, short_directive> {};
struct quiet_gap : star<sor<space, line_comment, block_comment>> {};
struct embedded_module : seq<version, star<quiet_gap, own_statement>> {};
// clang-format on

}  // namespace ptxsig::ptx::grammar
