#include "ptxsig/resources.hpp"

#include "formats/gpus.hpp"

namespace ptxsig {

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
