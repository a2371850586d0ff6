#include "ptxsig/launch.hpp"

#include <limits>

#include "support/text.hpp"

namespace ptxsig {

std::uint64_t volume(Dim3 extent) noexcept {
  std::uint64_t product = 0;
  const bool overflows = __builtin_mul_overflow(std::uint64_t{extent.x} * extent.y, extent.z, &product);
  return overflows ? std::numeric_limits<std::uint64_t>::max() : product;
}

std::string to_string(Dim3 extent) {
  if (extent.z != 1) return fmt::format("{}x{}x{}", extent.x, extent.y, extent.z);
  return extent.y != 1 ? fmt::format("{}x{}", extent.x, extent.y) : std::to_string(extent.x);
}

}  // namespace ptxsig
