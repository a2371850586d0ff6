#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "ptxsig/arch.hpp"

// All that differs between GPUs.
namespace ptxsig {

// GPUs that place parameters alike. docs/layout.md says how this was measured.
struct GpuFamily {
  std::string_view name;
  Arch newest;
  std::uint32_t parameter_base;  // Where parameters start in their constant bank.
  bool has_small_bank = false;   // A longer list of parameters goes to another bank, and starts at 0.
};

struct Gpu {
  std::uint16_t number;
  const GpuFamily* family;
  std::uint32_t most_shared_kib;  // For one block, after opting in.
  Version first_ptx;              // That can name it as a target.
  bool is_jetson = false;
  std::uint32_t block_registers = 65536;
};

std::span<const GpuFamily> gpu_families() noexcept;

// Null for a GPU that is newer than the table. Numbers are not given out in order, so its neighbours prove nothing.
const Gpu* find_gpu(Arch arch) noexcept;

// Oldest first.
std::span<const Gpu> known_gpus() noexcept;

// One whose cubins run nowhere else.
bool is_jetson(Arch arch) noexcept;

// None for a target that the table lacks.
Version first_ptx_for(Arch target) noexcept;

// The most threads that fit a block where each has that many registers.
std::uint32_t threads_with_registers(std::uint32_t registers, Arch gpu) noexcept;

// These have changed only from one generation to the next. With no GPU named, they are those of the newest.
struct Generation {
  std::uint16_t first_number;
  std::uint32_t block_threads;
  std::uint32_t grid_width;
  std::uint32_t parameter_bytes;  // As ptxas has it, from PTX 8.1 on.
  bool has_clusters;
};

const Generation& generation_of(Arch arch) noexcept;

// The most shared memory that a block has without opting in.
inline constexpr std::uint32_t default_shared_bytes = 48 * 1024;

// The most parameter bytes before PTX 8.1, and in a small bank.
inline constexpr std::uint32_t small_parameter_space = 4352;

}  // namespace ptxsig
