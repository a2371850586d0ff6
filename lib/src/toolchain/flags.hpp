#pragma once

#include <span>
#include <string>
#include <vector>

#include "ptxsig/compile_options.hpp"

// Reads a compiler's command line for what bears on types.
namespace ptxsig {

struct Flags {
  // Its `flags` has only those from a fixed list, which name no file and no program.
  CompileOptions options;
  std::vector<std::string> option_files;  // Whose flags are among these.
  std::string output;
};

// Paths are relative to `folder`. nvcc, unlike other compilers, reads `-Da,b` as two defines.
Flags read_flags(std::span<const std::string> words, const std::string& folder = ".", bool is_for_nvcc = true);

// Such as -fshort-enums.
std::vector<std::string> host_layout_flags(const CompileOptions& options);

// The words of a command as a shell splits it. Nothing is expanded.
std::vector<std::string> shell_words(std::string_view command);

// `first`, and then what `second` adds or overrides.
CompileOptions combined(const CompileOptions& first, CompileOptions second);

}  // namespace ptxsig
