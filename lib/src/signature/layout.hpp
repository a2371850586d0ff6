#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "formats/gpus.hpp"
#include "ptxsig/layout.hpp"
#include "ptxsig/signature.hpp"

// Where parameters sit in the argument buffer. docs/layout.md gives the rule and how it was measured.
namespace ptxsig {

// Up to this alignment, every GPU has the same layout.
inline constexpr std::uint32_t portable_alignment = 16;

template <class Slots>
std::uint32_t size_from_zero(const Slots& slots) noexcept {
  return detail::lay_out(slots, 0, [](std::uint32_t /*offset*/) {});
}

template <class Slots>
std::vector<std::uint32_t> offsets_from(std::uint32_t base, const Slots& slots) {
  std::vector<std::uint32_t> offsets;
  offsets.reserve(slots.size());
  detail::lay_out(slots, base, [&](std::uint32_t offset) { offsets.push_back(offset); });
  return offsets;
}

// With no GPU, or one that the table lacks, it stops short at the first slot whose offset depends on the GPU.
template <class Slots>
std::vector<std::uint32_t> offsets_on(Arch arch, const Slots& slots) {
  if (const Gpu* gpu = arch ? find_gpu(arch) : nullptr) {
    const bool is_in_other_bank = gpu->family->has_small_bank && size_from_zero(slots) > small_parameter_space;
    return offsets_from(is_in_other_bank ? 0 : gpu->family->parameter_base, slots);
  }
  const auto unsettled = std::ranges::find_if(slots, [](const auto& slot) { return slot.align > portable_alignment; });
  return offsets_from(0, std::span(slots.begin(), unsettled));
}

// For each declared parameter, hidden ones too. A cubin records them, and a target such as sm_90a names its GPU.
std::vector<std::uint32_t> offsets_of(const Definition& definition, Arch gpu);

std::vector<std::uint32_t> without_hidden(const Entry& entry, std::span<const std::uint32_t> offsets);

// Fills in the offsets and size of the definition's signature. Where `offsets` stops short, it lists the layout on each
// family of GPUs instead.
void apply_offsets(Signature& signature, const Definition& definition, std::span<const std::uint32_t> offsets);

}  // namespace ptxsig
