#pragma once

#include <span>
#include <string>
#include <vector>

#include "ptxsig/inputs.hpp"

// The whole of `ptxsig lint`.
namespace ptxsig {

struct LintOptions {
  Version cuda{};                           ///< The oldest driver to support.
  std::vector<Arch> gpus{};                 ///< Each must be able to run every kernel.
  bool link = false;                        ///< The modules are to be linked together.
  bool no_jit = false;                      ///< Each GPU must have cubins.
  bool assemble = false;                    ///< Runs ptxas, which alone checks instructions.
  std::vector<std::string> python_paths{};  ///< Where pip's wheels may have a ptxas.
};

/// What would fail when the modules are loaded or linked.
[[nodiscard]] PTXSIG_API Findings lint(std::span<const Module> modules, const LintOptions& options = {});

/// The same, and what the folders hold besides.
[[nodiscard]] PTXSIG_API Findings lint(const Inputs& inputs, const LintOptions& options = {});

}  // namespace ptxsig
