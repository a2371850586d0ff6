#include "formats/gpus.hpp"

#include <algorithm>
#include <array>

// The limits are from the CUDA programming guide's table of compute capabilities, and CCCL's arch_traits.h.
namespace ptxsig {
namespace {

constexpr auto families = std::to_array<GpuFamily>({
    {"sm_10-sm_62", {62}, 0},
    {"sm_70-sm_89", {89}, 0x160, true},
    {"sm_90", {90}, 0x210},
    {"sm_100-sm_121", {121}, 0},
});
constexpr const GpuFamily* to_pascal = &families.at(0);
constexpr const GpuFamily* volta_to_ada = &families.at(1);
constexpr const GpuFamily* hopper = &families.at(2);
constexpr const GpuFamily* from_blackwell = &families.at(3);

constexpr bool jetson = true;

constexpr auto gpus = std::to_array<Gpu>({
    // number, family, KiB of shared memory, first PTX, Jetson, registers for a block
    {10, to_pascal, 16, {1, 0}, !jetson, 8192},
    {11, to_pascal, 16, {1, 0}, !jetson, 8192},
    {12, to_pascal, 16, {1, 2}, !jetson, 16384},
    {13, to_pascal, 16, {1, 2}, !jetson, 16384},
    {20, to_pascal, 48, {2, 0}, !jetson, 32768},
    {21, to_pascal, 48, {2, 0}, !jetson, 32768},
    {30, to_pascal, 48, {3, 0}},
    {32, to_pascal, 48, {4, 0}, jetson, 32768},
    {35, to_pascal, 48, {3, 1}},
    {37, to_pascal, 48, {4, 1}},
    {50, to_pascal, 48, {4, 0}},
    {52, to_pascal, 48, {4, 1}},
    {53, to_pascal, 48, {4, 2}, jetson, 32768},
    {60, to_pascal, 48, {5, 0}},
    {61, to_pascal, 48, {5, 0}},
    {62, to_pascal, 48, {5, 0}, jetson, 32768},
    {70, volta_to_ada, 96, {5, 1}},
    {72, volta_to_ada, 96, {6, 1}, jetson},
    {75, volta_to_ada, 64, {6, 3}},
    {80, volta_to_ada, 163, {7, 0}},
    {86, volta_to_ada, 99, {7, 1}},
    {87, volta_to_ada, 163, {7, 4}, jetson},
    {88, volta_to_ada, 99, {9, 0}},
    {89, volta_to_ada, 99, {7, 8}},
    {90, hopper, 227, {7, 8}},
    {100, from_blackwell, 227, {8, 6}},
    {101, from_blackwell, 227, {8, 6}},
    {103, from_blackwell, 227, {8, 8}},
    {107, from_blackwell, 227, {9, 4}},
    {110, from_blackwell, 227, {9, 0}},
    {120, from_blackwell, 99, {8, 7}},
    {121, from_blackwell, 99, {8, 8}},
});

constexpr auto generations = std::to_array<Generation>({
    // first, threads in a block, blocks along x, parameter bytes, clusters
    {90, 1024, 2147483647, 32764, true},
    {70, 1024, 2147483647, 32764, false},
    {30, 1024, 2147483647, small_parameter_space, false},
    {20, 1024, 65535, small_parameter_space, false},
    {0, 512, 65535, 256, false},
});

}  // namespace

std::span<const GpuFamily> gpu_families() noexcept { return families; }

const Gpu* find_gpu(Arch arch) noexcept {
  const auto* found = std::ranges::find(gpus, arch.number, &Gpu::number);
  return found != gpus.end() ? found : nullptr;
}

std::span<const Gpu> known_gpus() noexcept { return gpus; }

bool is_jetson(Arch arch) noexcept {
  const Gpu* gpu = find_gpu(arch);
  return gpu != nullptr && gpu->is_jetson;
}

Version first_ptx_for(Arch target) noexcept {
  const Gpu* gpu = find_gpu(target);
  if (gpu == nullptr) return {};
  if (target.suffix == 0) return gpu->first_ptx;
  return std::max(gpu->first_ptx, target.suffix == 'a' ? Version{8, 0} : Version{8, 8});
}

// As in cuda_occupancy.h: a warp gets registers 256 at a time, and a block gets warps for all four schedulers alike.
std::uint32_t threads_with_registers(std::uint32_t registers, Arch gpu) noexcept {
  constexpr std::uint64_t warp_size = 32;
  constexpr std::uint64_t register_step = 256;
  constexpr std::uint64_t warp_step = 4;
  constexpr std::uint16_t first_with_these_steps = 30;
  const std::uint32_t most = generation_of(gpu).block_threads;
  const Gpu* known = find_gpu(gpu);
  const std::uint64_t all = (known != nullptr ? *known : gpus.back()).block_registers;
  if (registers == 0) return most;
  const std::uint64_t per_warp = (registers * warp_size + register_step - 1) / register_step * register_step;
  const std::uint64_t threads =
      gpu && gpu.number < first_with_these_steps ? all / registers : all / per_warp / warp_step * warp_step * warp_size;
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(threads, most));
}

const Generation& generation_of(Arch arch) noexcept {
  if (!arch) return generations.front();
  return *std::ranges::find_if(generations, [&](const Generation& g) { return g.first_number <= arch.number; });
}

}  // namespace ptxsig
