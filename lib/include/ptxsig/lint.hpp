#pragma once

#include <span>

#include "ptxsig/module.hpp"

namespace ptxsig {

struct LintOptions {
  Version cuda{};     ///< The oldest driver to support.
  Arch gpu{};         ///< A GPU that must be able to run every kernel.
  bool link = false;  ///< The modules are to be linked together.
};

/// What would fail when the modules are loaded or linked.
[[nodiscard]] PTXSIG_API Findings lint(std::span<const Module> modules, const LintOptions& options = {});

/// An `image-unread` warning where the module has images that could not be read.
[[nodiscard]] PTXSIG_API Findings unread_findings(const Module& module);

}  // namespace ptxsig
