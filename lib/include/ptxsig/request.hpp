#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ptxsig/source.hpp"

// The whole of `ptxsig check`, and the choice of kernel that `ptxsig pack` makes.
namespace ptxsig {

/// A kernel, and what the caller knows of it. Any part may be left out.
struct Request {
  std::string kernel{};  ///< Otherwise the prototype's name, or the module's only kernel.
  std::optional<std::string> prototype{};
  std::vector<std::string> sources{};
  SourceOptions options{};
  Arch gpu{};
};

/// The kernel, laid out for the GPU, with the names and types that the sources and the prototype add.
[[nodiscard]] PTXSIG_API Kernel resolve(const Module& module, const Request& request);

/// With sources alone, it checks every kernel. A kernel that is missing or ambiguous is a finding.
[[nodiscard]] PTXSIG_API CheckReport check(const Module& module, const Request& request,
                                           const std::optional<LaunchShape>& launch = std::nullopt);

}  // namespace ptxsig
