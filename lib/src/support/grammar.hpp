#pragma once

#include <string>
#include <string_view>
#include <tao/pegtl.hpp>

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
