#pragma once

#include <optional>

#include "ptxsig/inputs.hpp"
#include "ptxsig/request.hpp"

// The whole of `ptxsig check`.
namespace ptxsig {

/// Checks a launch against the kernel's directives, and against the limits of its GPU or else of all GPUs.
[[nodiscard]] PTXSIG_API Findings check_launch(const Kernel& kernel, const LaunchShape& launch);

/// Checks the kernel that the request names, in each file and unit that has it. With sources alone, it checks every
/// kernel. A kernel that is missing or ambiguous is a finding.
[[nodiscard]] PTXSIG_API CheckReport check(const Inputs& inputs, const Request& request,
                                           const std::optional<LaunchShape>& launch = std::nullopt);

[[nodiscard]] inline CheckReport check(const Module& module, const Request& request,
                                       const std::optional<LaunchShape>& launch = std::nullopt) {
  return check(Inputs{{module}, {}, {}}, request, launch);
}

}  // namespace ptxsig
