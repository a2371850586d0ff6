#pragma once

#include <cstdint>

namespace ptxsig::detail {

/// The one rule for offsets. Parameters are aligned in a constant bank, where they start at `base`. It calls
/// place(offset) for each of the slots, which have a `size` and an `align`, and returns the end of the last.
template <class Slots, class Place>
constexpr std::uint32_t lay_out(const Slots& slots, std::uint32_t base, Place place) {
  std::uint32_t end = 0;
  for (const auto& slot : slots) {
    const std::uint32_t offset = ((base + end + slot.align - 1) & ~(slot.align - 1)) - base;
    place(offset);
    end = offset + slot.size;
  }
  return end;
}

struct Slot {
  std::uint32_t size;
  std::uint32_t align;
};

}  // namespace ptxsig::detail
