#include "driver/trace/value_check.hpp"

#include "driver/cuda.hpp"

namespace ptxsig::tracing {
namespace {

// As floats, small integers are subnormal and small negative ones are NaNs that no arithmetic yields.
bool has_integer_bits(ValueCheck::Kind kind, std::uint64_t bits) {
  if (kind == ValueCheck::Kind::f32) {
    const auto integer = static_cast<std::int32_t>(bits);
    return integer != 0 && integer > -(1 << 22) && integer < 1 << 23;
  }
  const auto integer = static_cast<std::int64_t>(bits);
  return integer != 0 && integer >= INT32_MIN && integer <= UINT32_MAX;
}

Fault fault_in_reach(const ValueCheck& check, std::uint64_t address, const LaunchSite& site) {
  const auto ask_driver = [](std::uint64_t asked) { return driver::memory_at(asked).is_reachable; };
  if (site.known.is_reachable(address, site.context, ask_driver)) [[likely]] {
    return Fault::none;
  }
  const driver::Place place = driver::place_of(address);
  if (place.is_host) return place.memory.is_reachable ? Fault::none : Fault::unreachable;
  // An array's end, or its start less an offset that the kernel adds. Allocations start at multiples of 256.
  if (place.memory.is_reachable || (address % 256 != 0 && ask_driver(address + 256 - address % 256)))
    return check.use == ValueCheck::Use::proved ? Fault::beside_allocation : Fault::none;
  // A graph's own memory exists only while the graph runs.
  const bool proves_nothing =
      check.kind == ValueCheck::Kind::word || site.is_graph_node || driver::cuda::is_capturing(site.stream);
  return proves_nothing ? Fault::none : Fault::unreachable;
}

}  // namespace

Fault fault_in(const ValueCheck& check, std::uint64_t value, const LaunchSite& site) {
  if (check.use == ValueCheck::Use::unused) return Fault::none;
  if (!check.is_address()) return has_integer_bits(check.kind, value) ? Fault::integer_bits : Fault::none;
  if (check.kind == ValueCheck::Kind::word && !looks_like_address(value)) return Fault::none;
  if (value == 0) return check.use == ValueCheck::Use::proved ? Fault::null : Fault::none;
  if (const Fault fault = fault_in_reach(check, value, site); fault != Fault::none) return fault;
  if ((value & (check.align - 1U)) != 0) return Fault::misaligned;
  return (value & (check.widest_align - 1U)) != 0 ? Fault::misaligned_for_widest : Fault::none;
}

}  // namespace ptxsig::tracing
