#pragma once

#include <span>
#include <string>
#include <vector>

#include "ptxsig/module.hpp"

// Where some device code runs, and what that costs.
namespace ptxsig {

/// How many kernels one GPU gets in each way.
struct PTXSIG_API GpuSupport {
  enum class Verdict : std::uint8_t { native, jit, partial, none, unknown };

  Arch gpu;
  std::size_t native = 0;
  std::size_t jit = 0;
  std::size_t missing = 0;
  std::size_t unknown = 0;          ///< No image that was read serves it, but another may.
  Version cuda{};                   ///< The release of the oldest driver that knows the GPU and loads what serves it.
  bool has_desktop_cubins = false;  ///< On a Jetson.

  [[nodiscard]] Verdict verdict() const noexcept;
};

struct CodeSize {
  std::string code;  ///< "sm_90", "compute_90", or why the images could not be read.
  std::size_t images = 0;
  std::uint64_t bytes = 0;  ///< As fatbins store them.
};

struct Summary {
  std::size_t kernels = 0;
  std::vector<GpuSupport> gpus;
  std::vector<CodeSize> sizes;
};

/// For all the modules together, on `gpus` or else on each known GPU.
[[nodiscard]] PTXSIG_API Summary summarize(std::span<const Module> modules, std::span<const Arch> gpus = {});

[[nodiscard]] PTXSIG_API std::string_view to_string(GpuSupport::Verdict verdict) noexcept;

}  // namespace ptxsig
