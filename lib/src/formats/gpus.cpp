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

constexpr auto gpus = std::to_array<Gpu>({
    {10, to_pascal, 16},        {11, to_pascal, 16},        {12, to_pascal, 16},        {13, to_pascal, 16},
    {20, to_pascal, 48},        {21, to_pascal, 48},        {30, to_pascal, 48},        {32, to_pascal, 48},
    {35, to_pascal, 48},        {37, to_pascal, 48},        {50, to_pascal, 48},        {52, to_pascal, 48},
    {53, to_pascal, 48},        {60, to_pascal, 48},        {61, to_pascal, 48},        {62, to_pascal, 48},
    {70, volta_to_ada, 96},     {72, volta_to_ada, 96},     {75, volta_to_ada, 64},     {80, volta_to_ada, 163},
    {86, volta_to_ada, 99},     {87, volta_to_ada, 163},    {88, volta_to_ada, 99},     {89, volta_to_ada, 99},
    {90, hopper, 227},          {100, from_blackwell, 227}, {101, from_blackwell, 227}, {103, from_blackwell, 227},
    {107, from_blackwell, 227}, {110, from_blackwell, 227}, {120, from_blackwell, 99},  {121, from_blackwell, 99},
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

std::uint32_t most_shared_kib() noexcept { return std::ranges::max(gpus, {}, &Gpu::most_shared_kib).most_shared_kib; }

const Generation& generation_of(Arch arch) noexcept {
  if (!arch) return generations.front();
  return *std::ranges::find_if(generations, [&](const Generation& g) { return g.first_number <= arch.number; });
}

}  // namespace ptxsig
