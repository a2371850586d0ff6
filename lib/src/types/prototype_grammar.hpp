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

#define PTXSIG_WORD TAO_PEGTL_KEYWORD

// clang-format off
struct rest_of_comment : until<string<'*', '/'>> {};
struct comment : sor<seq<two<'/'>, until<eolf>>, if_must<string<'/', '*'>, rest_of_comment>> {};
struct gap : star<sor<space, comment, seq<one<'\\'>, eol>>> {};
struct quoted : sor<seq<one<'"'>, until<one<'"'>>>, seq<one<'\''>, opt<one<'\\'>>, any, one<'\''>>> {};
struct bracketed;
struct inner : sor<comment, quoted, bracketed, not_one<'(', ')', '[', ']', '{', '}'>> {};
struct close_paren : one<')'> {};
struct close_square : one<']'> {};
struct close_brace : one<'}'> {};
struct close_angle : one<'>'> {};
struct parens : seq<one<'('>, deeper<star<inner>>, must<close_paren>> {};
struct squares : seq<one<'['>, deeper<star<inner>>, must<close_square>> {};
struct bracketed : sor<parens, squares, seq<one<'{'>, deeper<star<inner>>, must<close_brace>>> {};
struct angles : seq<one<'<'>, deeper<star<sor<angles, seq<not_at<one<'>'>>, inner>>>>, must<close_angle>> {};

struct attribute_name : sor<PTXSIG_WORD("__attribute__"), PTXSIG_WORD("__declspec"), PTXSIG_WORD("__launch_bounds__"), PTXSIG_WORD("__cluster_dims__"), PTXSIG_WORD("__block_size__"), PTXSIG_WORD("__maxnreg__")> {};
struct attribute : sor<seq<attribute_name, gap, parens>, seq<at<two<'['>>, squares>> {};
struct restrict_word : sor<PTXSIG_WORD("__restrict__"), PTXSIG_WORD("__restrict"), PTXSIG_WORD("restrict")> {};
struct tag_word : sor<PTXSIG_WORD("struct"), PTXSIG_WORD("class"), PTXSIG_WORD("union"), PTXSIG_WORD("enum"), PTXSIG_WORD("typename")> {};
struct no_effect : sor<restrict_word, tag_word, attribute, PTXSIG_WORD("volatile"), PTXSIG_WORD("register"), PTXSIG_WORD("__grid_constant__")> {};
struct const_word : PTXSIG_WORD("const") {};
struct qualifiers : star<sor<const_word, no_effect>, gap> {};

struct anonymous_scope : sor<TAO_PEGTL_STRING("(anonymous namespace)"), TAO_PEGTL_STRING("<unnamed>")> {};
struct segment : sor<anonymous_scope, seq<not_at<PTXSIG_WORD("void"), gap, two<':'>>, identifier, opt<gap, angles>>> {};
struct qualified_name : seq<opt<two<':'>, gap>, segment, star<gap, two<':'>, gap, segment>> {};
struct type_keyword : sor<PTXSIG_WORD("int"), PTXSIG_WORD("unsigned"), PTXSIG_WORD("signed"), PTXSIG_WORD("long"), PTXSIG_WORD("short"), PTXSIG_WORD("char"), PTXSIG_WORD("float"), PTXSIG_WORD("double"), PTXSIG_WORD("__int128"), PTXSIG_WORD("__int64")> {};
struct type_name : qualified_name {};
struct specifiers : seq<qualifiers, sor<plus<type_keyword, gap, qualifiers>, seq<type_name, gap, qualifiers>>> {};

struct indirection : sor<one<'*'>, two<'&'>, one<'&'>> {};
struct indirections : star<indirection, gap, qualifiers> {};
struct param_name : identifier {};
struct array_bound : seq<not_at<two<'['>>, squares> {};
struct array_bounds : star<array_bound, gap> {};
struct function_params : parens {};
struct inner_pointer : seq<one<'('>, gap, one<'*', '&'>, gap, disable<qualifiers>, opt<param_name, gap>, must<close_paren>> {};
struct declarator : seq<indirections, sor<seq<inner_pointer, gap, opt<function_params, gap>>, opt<param_name, gap>>, array_bounds, star<attribute, gap>> {};
struct default_value : seq<one<'='>, star<sor<seq<identifier, at<one<'<'>, until<one<'>'>, not_one<'(', ')', '<'>>>, angles>, identifier, seq<not_at<one<','>>, inner>>>> {};
struct param : seq<specifiers, declarator, opt<default_value>> {};
struct params : seq<must<param>, star<one<','>, gap, must<param>>> {};
struct end_of_params : one<')'> {};
struct param_list : seq<one<'('>, gap, sor<one<')'>, seq<params, must<end_of_params>>>> {};

struct extern_c : seq<PTXSIG_WORD("extern"), gap, TAO_PEGTL_STRING("\"C\""), opt<gap, one<'{'>>> {};
struct template_head : seq<PTXSIG_WORD("template"), gap, angles> {};
struct opens_params : seq<one<'('>, gap, not_at<one<'*', '&'>>> {};
struct named_here : seq<not_at<attribute_name>, qualified_name, gap, not_at<anonymous_scope>, opens_params> {};
struct head : star<not_at<named_here>, sor<extern_c, template_head, attribute, quoted, identifier, one<'*', '&'>>, gap> {};
struct function_name : qualified_name {};
struct tail : star<sor<seq<one<'{'>, star<any>>, one<';', '}'>, attribute, PTXSIG_WORD("noexcept"), seq<string<'-', '>'>, gap, identifier>>, gap> {};
struct declaration : seq<at<head, named_here>, head, function_name, gap, param_list, gap, tail> {};
struct end : eof {};
struct prototype : seq<gap, sor<eof, declaration, seq<not_at<anonymous_scope>, param_list, gap>, params>, opt<one<';'>, gap>, must<end>> {};
// clang-format on

#undef PTXSIG_WORD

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
