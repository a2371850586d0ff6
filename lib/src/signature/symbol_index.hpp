#pragma once

#include <bit>
#include <optional>
#include <string_view>
#include <vector>

#include "support/hash.hpp"

namespace ptxsig {

// From symbols to numbers, in one array. A standard map takes an allocation for each, and longer than parsing the
// kernel.
class SymbolIndex {
 public:
  // Call it first: it never grows.
  void make_room_for(std::size_t count) { slots_.resize(std::bit_ceil(count + count / 2 + 1)); }

  // Returns the number that the symbol had, or else gets now. It keeps a pointer to the symbol.
  std::size_t add(const std::string& symbol, std::size_t number) {
    const std::uint64_t hash = quick_hash(symbol);
    Slot& slot = slots_[place_of(symbol, hash)];
    if (slot.symbol == nullptr) slot = {&symbol, high_half(hash), static_cast<std::uint32_t>(number)};
    return slot.number;
  }

  [[nodiscard]] std::optional<std::size_t> find(std::string_view symbol) const {
    const Slot& slot = slots_[place_of(symbol, quick_hash(symbol))];
    return slot.symbol != nullptr ? std::optional(slot.number) : std::nullopt;
  }

 private:
  struct Slot {
    const std::string* symbol = nullptr;
    std::uint32_t hash = 0;
    std::uint32_t number = 0;
  };

  static std::uint32_t high_half(std::uint64_t hash) { return static_cast<std::uint32_t>(hash >> 32U); }

  // The symbol's own slot, or the free one where it belongs.
  [[nodiscard]] std::size_t place_of(std::string_view symbol, std::uint64_t hash) const {
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t place = hash & mask;; place = (place + 1) & mask) {
      const Slot& slot = slots_[place];
      if (slot.symbol == nullptr || (slot.hash == high_half(hash) && *slot.symbol == symbol)) return place;
    }
  }

  std::vector<Slot> slots_;
};

}  // namespace ptxsig
