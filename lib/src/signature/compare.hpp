#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "ptxsig/kernel.hpp"

namespace ptxsig {

// One of the two parameter lists in a comparison, with what it takes to show it.
struct Side {
  std::string_view name;   // Of the kernel or function.
  std::string_view label;  // "prototype"
  std::span<const Param> params;
  // Of a parameter, or with no index of the whole declaration. May be empty.
  std::function<Location(std::optional<std::size_t> index)> locate{};
  std::string_view symbol{};
};

enum class Purpose : std::uint8_t { check, diff };

// Findings for each argument of `caller` that does not fit `kernel`. In a diff, `caller` is the old signature, and what
// the evidence cannot prove is no news.
Findings compare(const Side& kernel, const Side& caller, Purpose purpose);

Side side_of(const Image& image, const Entry& entry, const Signature& signature);

// "gain, argument 2 `by`"
std::string argument_title(std::string_view kernel, std::size_t index, std::string_view name);

// A finding about one parameter, showing both sides.
Finding param_finding(Rule rule, const Side& kernel, std::optional<std::size_t> kernel_index, const Side& caller,
                      std::optional<std::size_t> caller_index, std::string_view message, std::string help);

}  // namespace ptxsig
