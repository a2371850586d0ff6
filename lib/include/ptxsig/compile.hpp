#pragma once

#include <string>
#include <string_view>

#include "ptxsig/compile_options.hpp"
#include "ptxsig/module.hpp"

// Compiling CUDA source to a module.
namespace ptxsig {

/// The module has the names and types of its source, which a second build with debug information gives.
struct Compilation {
  Module module;
  std::string compiler;  ///< Which one ran: "NVRTC 13.0".
  Findings doubts{};     ///< A note where that second build failed.
};

[[nodiscard]] PTXSIG_API Compilation compile_file(const std::string& path, const CompileOptions& options = {});
[[nodiscard]] PTXSIG_API Compilation compile(std::string_view source, const CompileOptions& options = {});

/// Whether `load_text` would compile it.
[[nodiscard]] PTXSIG_API bool is_cuda_source(std::string_view text) noexcept;

/// Parses text that is PTX, and compiles text that is CUDA source.
[[nodiscard]] PTXSIG_API Module load_text(std::string_view text, const CompileOptions& options = {},
                                          const LoadOptions& load = {});

}  // namespace ptxsig
