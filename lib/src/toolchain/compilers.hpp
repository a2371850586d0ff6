#pragma once

#include <string>
#include <string_view>

#include "toolchain/toolkit.hpp"

// What nvcc and NVRTC are each asked to do.
namespace ptxsig {

struct CompileJob {
  std::string name;  // What messages call the source.
  std::string path;  // Empty for source text.
  std::string_view text;
};

struct CompilerOutput {
  bool succeeded = false;
  std::string ptx;
  std::string log;
  std::string compiler;
};

// With the compiler that the options choose. Throws where it fails.
CompilerOutput run_compiler(CompileJob job, const CompileOptions& options);

CompilerOutput run_nvcc(const std::string& nvcc, const CompileJob& job, const CompileOptions& options);
CompilerOutput run_nvrtc(const std::vector<Toolkit>& toolkits, const CompileJob& job, const CompileOptions& options);

// "#define NAME value" for each define.
std::string define_lines(const CompileOptions& options);

}  // namespace ptxsig
