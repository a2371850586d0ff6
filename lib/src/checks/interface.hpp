#pragma once

#include "ptxsig/inputs.hpp"
#include "ptxsig/request.hpp"

// All that some modules offer their callers, with every type that the evidence gives.
namespace ptxsig {

struct Interface {
  struct TypedVariable {
    const Variable* variable;
    TypeRef type;  // Null where it is unknown.
  };

  std::vector<Kernel> kernels;  // One for each list of parameters that a kernel's builds take.
  std::vector<TypedVariable> variables;
  Findings gaps;

  [[nodiscard]] std::vector<TypeRef> outermost_types() const;
};

// Whether a kernel or variable is wanted. It is called from many threads.
using Selection = std::function<bool(const Module&, const std::string& symbol)>;

Interface interface_of(const Inputs& inputs, const Request& request, const Selection& selects = {});

}  // namespace ptxsig
