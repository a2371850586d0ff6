#pragma once

#include <string>
#include <vector>

#include "ptxsig/arch.hpp"
#include "ptxsig/type.hpp"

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
  std::vector<std::string> pre_includes{};  ///< Headers to read before the source.

  /// The folder of a compile_commands.json, or that file. It adds each file's own flags, and names source files.
  std::string build_folder{};

  bool use_cache = true;  ///< Keeps what was compiled on disk, for as long as nothing that went into it changes.

  /// The GPU that will run the code, for where `arch` is empty. The compiler is then NVRTC if it can, as that is
  /// quicker.
  Arch launch_gpu{};
};

struct SourceOptions {
  CompileOptions compile{};  ///< The architecture is that of the modules.
  Host host = Host::linux_gnu;
  std::vector<std::string> type_names{};  ///< Types to look up for `Source::types`.
};

}  // namespace ptxsig
