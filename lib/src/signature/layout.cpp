#include "signature/layout.hpp"

namespace ptxsig {
namespace {

std::uint32_t end_of(const Entry& entry, std::span<const std::uint32_t> offsets) {
  return offsets.empty() ? 0 : offsets.back() + entry.params.back().size;
}

std::vector<FamilyLayout> family_layouts(const Definition& definition) {
  std::vector<FamilyLayout> layouts;
  for (const GpuFamily& family : gpu_families()) {
    if (family.newest.number < definition.image->target.number) continue;
    const std::vector<std::uint32_t> offsets = offsets_of(definition, family.newest);
    layouts.push_back({family.name, without_hidden(*definition.entry, offsets), end_of(*definition.entry, offsets)});
  }
  return layouts;
}

}  // namespace

std::vector<std::uint32_t> offsets_of(const Definition& definition, Arch gpu) {
  const auto& [image, entry] = definition;
  if (image->kind == ImageKind::ptx)
    return offsets_on(!gpu && image->target.suffix != 0 ? image->target : gpu, entry->params);
  std::vector<std::uint32_t> offsets(entry->params.size());
  std::ranges::transform(entry->params, offsets.begin(), &DeclaredParam::offset);
  return offsets;
}

std::vector<std::uint32_t> without_hidden(const Entry& entry, std::span<const std::uint32_t> offsets) {
  std::vector<std::uint32_t> shown;
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    if (!entry.params[i].hidden) shown.push_back(offsets[i]);
  }
  return shown;
}

void apply_offsets(Signature& signature, const Definition& definition, std::span<const std::uint32_t> offsets) {
  const Entry& entry = *definition.entry;
  auto shown = signature.params.begin();
  auto hidden = signature.hidden_params.begin();
  for (std::size_t i = 0; i < entry.params.size(); ++i) {
    Param& param = entry.params[i].hidden ? *hidden++ : *shown++;
    param.offset = i < offsets.size() ? std::optional(offsets[i]) : std::nullopt;
  }
  const bool is_settled = offsets.size() == entry.params.size();
  signature.size = is_settled ? std::optional(end_of(entry, offsets)) : std::nullopt;
  signature.layouts.clear();
  if (!is_settled && definition.image->kind == ImageKind::ptx) signature.layouts = family_layouts(definition);
}

}  // namespace ptxsig
