#pragma once

#include <optional>
#include <string>

#include "ptxsig/signature.hpp"

// The one comparison behind check, bind, diff and the bindings: may a caller pass this for that parameter?
namespace ptxsig {

struct Verdict {
  std::optional<Rule> error;
  std::string detail;               // Which field is at fault, for a struct.
  const char* unchecked = nullptr;  // What the evidence cannot prove.
  bool other_sign = false;
  bool drops_const = false;
  bool needs_declaration = false;  // The caller's type is only a name, and the kernel has none to compare it with.
};

Verdict judge(const Param& kernel, const Param& caller);

}  // namespace ptxsig
