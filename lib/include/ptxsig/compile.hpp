#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ptxsig/module.hpp"

namespace ptxsig {

/// `automatic` is nvcc where it is installed, as builds use it, and otherwise NVRTC.
enum class Compiler : std::uint8_t { automatic, nvcc, nvrtc };

/// How to read CUDA source, for a compiler or for `Source`.
struct CompileOptions {
  Compiler compiler = Compiler::automatic;
  std::vector<std::string> include_folders{};
  std::vector<std::string> defines{};  ///< "NAME" or "NAME=value"
  std::string standard{};              ///< "c++20" or "20"
  Arch arch{};
  std::vector<std::string> instantiate{};   ///< "add<double>"
  std::vector<std::string> flags{};         ///< Handed to the compiler as they are.
  std::vector<std::string> python_paths{};  ///< More site-packages folders in which to look for NVIDIA's wheels.
};

struct Compilation {
  Module module;
  std::string compiler;  ///< Which one ran: "NVRTC 13.0".
};

[[nodiscard]] PTXSIG_API Compilation compile_file(const std::string& path, const CompileOptions& options = {});
[[nodiscard]] PTXSIG_API Compilation compile(std::string_view source, const CompileOptions& options = {});

/// Parses text that is PTX, and compiles text that is CUDA source.
[[nodiscard]] PTXSIG_API Module load_text(std::string_view text, const CompileOptions& options = {});

struct Inputs {
  std::vector<Module> modules;
  std::string compiler;  ///< Empty where nothing was compiled.
};

/// Loads files as the command does: a `.cu` is compiled, and a folder stands for the device code under it.
[[nodiscard]] PTXSIG_API Inputs load_inputs(std::span<const std::string> paths, const LoadOptions& load = {},
                                            const CompileOptions& compile = {});

}  // namespace ptxsig
