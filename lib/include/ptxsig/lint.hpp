#pragma once

#include <span>

#include "ptxsig/inputs.hpp"

// The whole of `ptxsig lint`.
namespace ptxsig {

struct LintOptions {
  Version cuda{};     ///< The oldest driver to support.
  Arch gpu{};         ///< A GPU that must be able to run every kernel.
  bool link = false;  ///< The modules are to be linked together.
};

/// What would fail when the modules are loaded or linked.
[[nodiscard]] PTXSIG_API Findings lint(std::span<const Module> modules, const LintOptions& options = {});

/// The same, and what the folders hold besides.
[[nodiscard]] PTXSIG_API Findings lint(const Inputs& inputs, const LintOptions& options = {});

}  // namespace ptxsig
