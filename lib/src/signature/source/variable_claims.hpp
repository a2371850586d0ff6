#pragma once

#include "signature/source/claims.hpp"

namespace ptxsig {

// Pairs the declarations of `__constant__` and `__device__` variables with those of the modules, by qualified name.
class VariableClaims {
 public:
  VariableClaims() = default;
  VariableClaims(std::span<const Reading> files, std::span<const Module> modules, const Claims& kernel_claims);

  [[nodiscard]] bool empty() const noexcept { return in_order_.empty(); }

  // As the file that defines it has it. Throws `ErrorCode::mismatch` where a declaration does not fit.
  [[nodiscard]] TypeRef type_of(const VariableRef& variable) const;

  // Each declaration against the module, and against the one that defines the variable.
  [[nodiscard]] Findings check() const;

 private:
  // The definition is first.
  std::unordered_map<const Variable*, std::vector<const VariableDeclaration*>> by_variable_;
  std::vector<VariableRef> in_order_;
};

}  // namespace ptxsig
