#pragma once

#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "ptxsig/compile.hpp"

namespace ptxsig {

/// A path, or a module that is loaded already.
using Input = std::variant<std::string, Module>;

struct Inputs {
  std::vector<Module> modules;
  Findings passed_over;  ///< What the folders hold besides, by cause, and types that a compiler did not give.
  std::string compiler;  ///< Empty where nothing was compiled.
};

/// Loads files as the command does: a `.cu` is compiled, and a folder stands for the device code under it.
[[nodiscard]] PTXSIG_API Inputs load_inputs(std::span<const Input> inputs, const LoadOptions& load = {},
                                            const CompileOptions& compile = {});

[[nodiscard]] inline Inputs load_inputs(std::span<const std::string> paths, const LoadOptions& load = {},
                                        const CompileOptions& compile = {}) {
  return load_inputs(std::vector<Input>(paths.begin(), paths.end()), load, compile);
}

/// The same files with the images that `LoadOptions::gpu` left out; empty where there are none. A kernel that seems to
/// be missing may be among them.
[[nodiscard]] PTXSIG_API std::optional<Inputs> for_all_gpus(const Inputs& inputs);

/// What was passed over, and the images that could not be read. Call it once the work on the modules is done: it throws
/// where a mapped file has changed meanwhile.
[[nodiscard]] PTXSIG_API Findings gaps_in(const Inputs& inputs);

/// An `image-unread` warning where the module has images that could not be read.
[[nodiscard]] PTXSIG_API Findings unread_findings(const Module& module);

}  // namespace ptxsig
