#pragma once

#include "support/grammar.hpp"

// The two rules of the grammar that depend on what has been read so far.
namespace ptxsig::ptx::grammar {

using namespace peg;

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

}  // namespace ptxsig::ptx::grammar
