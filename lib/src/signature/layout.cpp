#include "signature/layout.hpp"

#include <algorithm>
#include <array>

namespace ptxsig::abi {
namespace {

struct Family {
  std::string_view name;
  std::uint16_t last;
  std::uint32_t base;
  bool small_bank_only = false;  // Larger parameter lists go to another bank, and start at 0.
};

constexpr auto families = std::to_array<Family>({
    {"sm_10-sm_62", 62, 0},
    {"sm_70-sm_89", 89, 0x160, true},
    {"sm_90", 90, 0x210},
    {"sm_100-sm_121", 121, 0},
});

// Numbers are not given out in order, so a new GPU may fall inside a family's range and still differ from it.
constexpr auto known_gpus =
    std::to_array<std::uint16_t>({10, 11, 12, 13, 20, 21, 30, 32, 35, 37,  50,  52,  53,  60,  61, 62,
                                  70, 72, 75, 80, 86, 87, 88, 89, 90, 100, 101, 103, 110, 120, 121});

}  // namespace

std::optional<std::uint32_t> parameter_base(Arch gpu, std::uint32_t size_from_zero) noexcept {
  if (!std::ranges::binary_search(known_gpus, gpu.number)) return std::nullopt;
  const Family& family = *std::ranges::lower_bound(families, gpu.number, {}, &Family::last);
  return family.small_bank_only && size_from_zero > small_parameter_space ? 0 : family.base;
}

std::vector<std::uint32_t> offsets_of(const Image& image, const Entry& entry, Arch gpu) {
  std::vector<std::uint32_t> offsets;
  offsets.reserve(entry.params.size());
  if (image.kind == ImageKind::cubin) {
    for (const DeclaredParam& param : entry.params) offsets.push_back(param.offset);
    return offsets;
  }
  if (!gpu && image.target.suffix != 0) gpu = image.target;
  const auto base = gpu ? parameter_base(gpu, size_from_zero(entry.params)) : std::nullopt;
  std::uint32_t end = 0;
  for (const DeclaredParam& param : entry.params) {
    if (!base && param.align > portable_alignment) break;
    offsets.push_back(place(end, param.align, base.value_or(0)));
    end = offsets.back() + param.size;
  }
  return offsets;
}

std::vector<FamilyLayout> family_layouts(const Image& image, const Entry& entry) {
  std::vector<FamilyLayout> layouts;
  for (const Family& family : families) {
    if (family.last < image.target.number) continue;
    const std::vector<std::uint32_t> offsets = offsets_of(image, entry, {family.last});
    FamilyLayout& layout = layouts.emplace_back(FamilyLayout{family.name, {}, 0});
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      if (!entry.params[i].hidden) layout.offsets.push_back(offsets[i]);
      layout.size = offsets[i] + entry.params[i].size;
    }
  }
  return layouts;
}

void apply_offsets(Signature& signature, const Entry& entry, std::span<const std::uint32_t> offsets) {
  for (auto* params : {&signature.params, &signature.hidden_params}) {
    for (Param& param : *params) {
      const auto index = static_cast<std::size_t>(param.declared - entry.params.data());
      param.offset = index < offsets.size() ? std::optional(offsets[index]) : std::nullopt;
    }
  }
  signature.size.reset();
  if (offsets.size() == entry.params.size())
    signature.size = offsets.empty() ? 0 : offsets.back() + entry.params.back().size;
}

}  // namespace ptxsig::abi
