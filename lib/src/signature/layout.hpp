#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ptxsig/signature.hpp"

// Where parameters sit in the argument buffer. docs/layout.md gives the rule and how it was measured.
namespace ptxsig::abi {

// Up to this alignment, every GPU has the same layout.
inline constexpr std::uint32_t portable_alignment = 16;

// The most parameter bytes before PTX 8.1, and in the small constant bank of sm_70 to sm_89.
inline constexpr std::uint32_t small_parameter_space = 4352;

// Parameters are aligned in the constant bank, where they start at `base`.
constexpr std::uint32_t place(std::uint32_t end, std::uint32_t align, std::uint32_t base) noexcept {
  return ((base + end + align - 1) & ~(align - 1)) - base;
}

// Empty for a GPU that is newer than the table. `size_from_zero` is the size of the layout from base 0.
std::optional<std::uint32_t> parameter_base(Arch gpu, std::uint32_t size_from_zero) noexcept;

template <class Params>
std::uint32_t size_from_zero(const Params& params) noexcept {
  std::uint32_t end = 0;
  for (const auto& param : params) end = place(end, param.align, 0) + param.size;
  return end;
}

// For each declared parameter, hidden ones too. It stops short at the first whose offset depends on a GPU that neither
// `gpu` nor the image settles.
std::vector<std::uint32_t> offsets_of(const Image& image, const Entry& entry, Arch gpu);

// The layout on each family of GPUs that can run the image.
std::vector<FamilyLayout> family_layouts(const Image& image, const Entry& entry);

// Fills in the offsets and size of the entry's signature from `offsets_of`.
void apply_offsets(Signature& signature, const Entry& entry, std::span<const std::uint32_t> offsets);

}  // namespace ptxsig::abi
