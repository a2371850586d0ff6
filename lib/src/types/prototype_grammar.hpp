#pragma once

#include "support/grammar.hpp"

// A C or C++ function declaration, or a bare list of its parameters, as people paste them.
namespace ptxsig::cxx::grammar {

using namespace peg;

// Matches Rule one level further in, which the state counts so that the stack cannot overflow.
template <class Rule>
struct deeper : Rule {
  template <apply_mode A, rewind_mode M, template <class...> class Action, template <class...> class Control,
            class Input, class State>
  static bool match(Input& in, State& state) {
    state.enter_brackets(in.current());
    const bool matched = Control<Rule>::template match<A, M, Action, Control>(in, state);
    state.leave_brackets();
    return matched;
  }
};

// clang-format off
// White space and comments. A token takes the white space after it.
struct rest_of_comment : until<exactly<"*/">> {};
struct comment : sor<seq<exactly<"//">, until<eolf>>, if_must<exactly<"/*">, rest_of_comment>> {};
struct gap : star<sor<space, comment, seq<one<'\\'>, eol>>> {};
template <class Rule> using token = seq<Rule, gap>;
template <class... Rules> using tokens = star<token<sor<Rules...>>>;
template <char... Cs> using mark = token<one<Cs...>>;

// Brackets, whose content is passed over.
struct string_literal : seq<one<'"'>, until<one<'"'>>> {};
struct character_literal : seq<one<'\''>, opt<one<'\\'>>, any, one<'\''>> {};
struct quoted : sor<string_literal, character_literal> {};
struct bracketed;
struct inner : sor<comment, quoted, bracketed, not_one<'(', ')', '[', ']', '{', '}'>> {};
struct close_paren : one<')'> {};
struct close_square : one<']'> {};
struct close_brace : one<'}'> {};
struct close_angle : one<'>'> {};
struct parens : seq<one<'('>, deeper<star<inner>>, must<close_paren>> {};
struct squares : seq<one<'['>, deeper<star<inner>>, must<close_square>> {};
struct braces : seq<one<'{'>, deeper<star<inner>>, must<close_brace>> {};
struct bracketed : sor<parens, squares, braces> {};
struct angles : seq<one<'<'>, deeper<star<sor<angles, seq<not_at<close_angle>, inner>>>>, must<close_angle>> {};

// const, and the words that change no byte.
struct launch_attribute : any_word<"__launch_bounds__", "__cluster_dims__", "__block_size__", "__maxnreg__"> {};
struct attribute_name : sor<any_word<"__attribute__", "__declspec">, launch_attribute> {};
struct attribute : sor<seq<token<attribute_name>, parens>, seq<at<exactly<"[[">>, squares>> {};
struct restrict_word : any_word<"__restrict__", "__restrict", "restrict"> {};
struct tag_word : any_word<"struct", "class", "union", "enum", "typename"> {};
struct no_effect : sor<restrict_word, tag_word, attribute, any_word<"volatile", "register", "__grid_constant__">> {};
struct const_word : any_word<"const"> {};
struct qualifiers : tokens<const_word, no_effect> {};

// ::ns::Tile<float, 4>, or unsigned long
struct scope_operator : token<exactly<"::">> {};
struct anonymous_scope : sor<exactly<"(anonymous namespace)">, exactly<"<unnamed>">> {};
struct void_before_root : seq<token<any_word<"void">>, scope_operator> {};
struct segment : sor<anonymous_scope, seq<not_at<void_before_root>, identifier, opt<gap, angles>>> {};
struct qualified_name : seq<opt<scope_operator>, segment, star<gap, scope_operator, segment>> {};
struct type_name : qualified_name {};
struct integer_keyword : any_word<"int", "unsigned", "signed", "long", "short", "char", "__int128", "__int64"> {};
struct type_keyword : sor<integer_keyword, any_word<"float", "double">> {};
struct specifiers : seq<qualifiers, sor<plus<token<type_keyword>, qualifiers>, seq<token<type_name>, qualifiers>>> {};

// * const name[2][3], (*rows)[3], (*callback)(int)
struct indirection : sor<one<'*'>, exactly<"&&">, one<'&'>> {};
struct param_name : identifier {};
struct inner_pointer : seq<mark<'('>, mark<'*', '&'>, disable<qualifiers>, opt<token<param_name>>, must<close_paren>> {};
struct function_params : parens {};
struct direct_declarator : sor<seq<token<inner_pointer>, opt<token<function_params>>>, opt<token<param_name>>> {};
struct array_bound : seq<not_at<exactly<"[[">>, squares> {};
struct declarator : seq<star<token<indirection>, qualifiers>, direct_declarator, tokens<array_bound>, tokens<attribute>> {};

// = Vec<int, 3>{}, where the comma does not end the parameter; or = a < b, where the next one does.
struct template_id : seq<identifier, at<one<'<'>, until<one<'>'>, not_one<'(', ')', '<'>>>, angles> {};
struct default_value : seq<one<'='>, star<sor<template_id, identifier, seq<not_at<one<','>>, inner>>>> {};

struct param : seq<specifiers, declarator, opt<default_value>> {};
struct params : list<must<param>, mark<','>> {};
struct end_of_params : one<')'> {};
struct param_list : seq<mark<'('>, sor<mark<')'>, seq<params, token<must<end_of_params>>>>> {};

// extern "C" template <class T> __global__ void name(parameters) noexcept {
struct extern_c : seq<token<any_word<"extern">>, exactly<"\"C\"">, opt<gap, one<'{'>>> {};
struct template_head : seq<token<any_word<"template">>, angles> {};
struct opens_params : seq<not_at<anonymous_scope>, mark<'('>, not_at<one<'*', '&'>>> {};
struct name_and_params : seq<not_at<attribute_name>, token<qualified_name>, opens_params> {};
struct head_item : sor<extern_c, template_head, attribute, quoted, identifier, one<'*', '&'>> {};
struct head : star<not_at<name_and_params>, token<head_item>> {};
struct function_name : qualified_name {};
struct function_body : seq<one<'{'>, star<any>> {};
struct trailing_result : seq<token<exactly<"->">>, identifier> {};
struct tail : tokens<function_body, one<';', '}'>, attribute, any_word<"noexcept">, trailing_result> {};
struct declaration : seq<at<head, name_and_params>, head, token<function_name>, param_list, tail> {};

struct bare_list : sor<seq<not_at<anonymous_scope>, param_list>, params> {};
struct end : eof {};
struct prototype : seq<gap, sor<eof, declaration, bare_list>, opt<mark<';'>>, must<end>> {};
// clang-format on

}  // namespace ptxsig::cxx::grammar

namespace ptxsig {

#define PTXSIG_EXPECT(rule, text) \
  template <>                     \
  inline constexpr const char* expectation<cxx::grammar::rule> = text

PTXSIG_EXPECT(rest_of_comment, "this comment is never closed");
PTXSIG_EXPECT(close_paren, "expected ')'");
PTXSIG_EXPECT(close_square, "expected ']'");
PTXSIG_EXPECT(close_brace, "expected '}'");
PTXSIG_EXPECT(close_angle, "expected '>'");
PTXSIG_EXPECT(param, "expected a parameter's type");
PTXSIG_EXPECT(end_of_params, "expected ',' or ')' after the parameter");
PTXSIG_EXPECT(end, "expected ',' or the end of the prototype");

#undef PTXSIG_EXPECT

}  // namespace ptxsig
