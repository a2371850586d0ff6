#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "ptxsig/kernel.hpp"
#include "signature/doubts.hpp"
#include "types/judge.hpp"

// Turns the judge's verdicts on two lists of parameters into findings.
namespace ptxsig {

// One of the two parameter lists in a comparison, with what it takes to show it.
struct Side {
  std::string_view name;   // Of the kernel or function.
  std::string_view label;  // "prototype"
  std::span<const Param> params;
  std::string_view symbol{};
  const Definition* definition = nullptr;  // Where the parameters are declared in an image.
  const Prototype* prototype = nullptr;    // Where they are declared in a header.
  Location location{};                     // For where there is neither.

  // Of a parameter, or with no index of the whole declaration.
  [[nodiscard]] Location locate(std::optional<std::size_t> index = {}) const;
};

enum class Purpose : std::uint8_t { check, diff };

// Errors and warnings for each argument of `caller` that does not fit `kernel`. What is unproven goes to `doubts`. In a
// diff, `caller` is the old signature.
Findings compare(const Side& kernel, const Side& caller, Purpose purpose, Judge& judge, Doubts& doubts);

inline Side side_of(const Signature& signature, const Definition& definition) {
  return {signature.name, "kernel", signature.params, signature.symbol, &definition};
}

// A finding about one parameter, showing both sides.
Finding param_finding(Rule rule, const Side& kernel, std::optional<std::size_t> kernel_index, const Side& caller,
                      std::optional<std::size_t> caller_index, std::string_view message, std::string help);

}  // namespace ptxsig
