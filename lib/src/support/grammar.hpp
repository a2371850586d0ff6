#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <tao/pegtl.hpp>
#include <utility>

#include "support/syntax_fault.hpp"

// Everything that depends on PEGTL's major version: setting up input and reporting failure.
namespace ptxsig {

namespace peg = TAO_PEGTL_NAMESPACE;

// What to say where `must<Rule>` fails. Each grammar has a table of specialisations.
template <class Rule>
inline constexpr const char* expectation = nullptr;

template <class Rule>
struct FaultControl : peg::normal<Rule> {
  template <class Input, class... States>
  [[noreturn]] static void raise(const Input& in, States&&... /*states*/) {
    static_assert(expectation<Rule> != nullptr, "every rule under must<> needs a message");
    throw SyntaxFault{in.current(), std::string(in.empty() ? "the text ends early: " : "") + expectation<Rule>};
  }
};

template <class Grammar, template <class> class Action = peg::nothing, class... States>
bool run_grammar(std::string_view text, States&... states) {
  peg::memory_input<peg::tracking_mode::lazy, peg::eol::lf_crlf, const char*> input(text.data(), text.size(), "");
  return peg::parse<Grammar, Action, FaultControl>(input, states...);
}

// A string literal as a template argument.
template <std::size_t N>
struct Literal {
  constexpr Literal(const char (&literal)[N]) { std::copy_n(literal, N - 1, characters.begin()); }
  std::array<char, N - 1> characters{};
};

template <Literal Text, std::size_t... I>
peg::string<Text.characters[I]...> string_rule(std::index_sequence<I...>);

// A rule that matches exactly this text.
template <Literal Text>
using exactly = decltype(string_rule<Text>(std::make_index_sequence<Text.characters.size()>()));

struct word_char : peg::ranges<'a', 'z', 'A', 'Z', '0', '9', '_', '_', '$', '$'> {};

// A rule that matches any of these words, whole.
template <Literal... Words>
using any_word = peg::sor<peg::seq<exactly<Words>, peg::not_at<word_char>>...>;

// An action that hands the matched text to a method of the state.
template <auto Method>
struct call {
  template <class Input, class State>
  static void apply(const Input& in, State& state) {
    (state.*Method)(in.string_view());
  }
};

// A rule that consumes what Scan(first, last) returns, and fails where that is null.
template <const char* (*Scan)(const char*, const char*)>
struct scanned {
  using rule_t = scanned;
  using subs_t = peg::empty_list;

  template <class Input>
  static bool match(Input& in) {
    const char* const end = Scan(in.current(), in.end());
    if (end != nullptr) in.bump(static_cast<std::size_t>(end - in.current()));
    return end != nullptr;
  }
};

}  // namespace ptxsig
