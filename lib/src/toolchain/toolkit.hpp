#pragma once

#include <string>
#include <vector>

#include "ptxsig/compile_options.hpp"

namespace ptxsig {

// A CUDA installation. Any part may be missing, as pip's wheels come one by one.
struct Toolkit {
  std::vector<std::string> roots;
  std::string nvcc;
  std::string ptxas;
  std::string nvrtc;
  std::vector<std::string> include_folders;
  Version header_version;
};

inline constexpr std::string_view how_to_get_nvrtc =
    "install the CUDA toolkit, or `pip install nvidia-cuda-nvrtc nvidia-cuda-runtime nvidia-cuda-crt "
    "nvidia-cuda-cccl`; "
    "CUDA_HOME says where a toolkit is";

// In the order CUDA_HOME, CUDA_PATH, PATH, conda, pip, /usr/local/cuda, /usr. Setting CUDA_HOME stops the search there.
std::vector<Toolkit> find_toolkits(const CompileOptions& options);

// In the same toolkits, and among the wheels of the Python environment that `program` lies in.
std::vector<std::string> find_cupti(const CompileOptions& options, const std::string& program);

// "c++20" from "20" or "c++20"; C++17, as nvcc has it, from nothing.
std::string standard_of(const CompileOptions& options);

}  // namespace ptxsig
