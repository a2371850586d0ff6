#include "ptxsig/resources.hpp"

#include "formats/gpus.hpp"
#include "formats/ptx/static_shared.hpp"

namespace ptxsig {

Resources resources_of(const Definition& definition) {
  Resources resources = definition.entry->resources;
  if (!resources.static_shared) resources.static_shared = ptx::StaticShared(*definition.image).of(*definition.entry);
  return resources;
}

std::vector<Resources> resources_of(const Image& image) {
  std::vector<Resources> all;
  all.reserve(image.entries.size());
  std::optional<ptx::StaticShared> shared;
  for (const Entry& entry : image.entries) {
    if (all.emplace_back(entry.resources).static_shared) continue;
    if (!shared) shared.emplace(image);
    all.back().static_shared = shared->of(entry);
  }
  return all;
}

std::optional<std::uint32_t> largest_block(const Definition& definition, Arch gpu) {
  const Entry& entry = *definition.entry;
  if (!gpu) gpu = definition.image->target;
  const std::optional<Dim3> bound =
      entry.bounds.required_threads ? entry.bounds.required_threads : entry.bounds.max_threads;
  // ptxas keeps to the registers that a bound leaves.
  if (!bound && !entry.resources.registers) return std::nullopt;
  const std::uint32_t most = threads_with_registers(entry.resources.registers.value_or(0), gpu);
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(bound ? volume(*bound) : most, most));
}

}  // namespace ptxsig
