#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

namespace ptxsig::ptx {

// A value for each register's name. A body asks several times for each of its instructions, which std::unordered_map
// would make most of the time. Two names of over eight characters count as one where their 64-bit hashes are equal.
template <class Value>
class Registers {
 public:
  // The default value where none was set.
  [[nodiscard]] const Value& get(std::string_view name) const noexcept { return slots_[index_of(key_of(name))].value; }

  void set(std::string_view name, Value value) {
    const std::uint64_t key = key_of(name);
    Slot& slot = slots_[index_of(key)];
    if (slot.key == 0 && value == Value{}) return;
    slot.value = value;
    if (std::exchange(slot.key, key) == 0 && ++count_ * 2 > slots_.size()) grow();
  }

 private:
  struct Slot {
    std::uint64_t key = 0;
    Value value{};
  };

  static std::uint64_t key_of(std::string_view name) noexcept {
    if (name.size() > sizeof(std::uint64_t)) return std::hash<std::string_view>()(name) | 1U;
    if (name.size() >= sizeof(std::uint32_t)) {
      // Its first and last four characters, each in its place.
      std::uint32_t first = 0;
      std::uint32_t last = 0;
      std::memcpy(&first, name.data(), sizeof first);
      std::memcpy(&last, name.data() + name.size() - sizeof last, sizeof last);
      return first | std::uint64_t{last} << (8 * (name.size() - sizeof last));
    }
    std::uint64_t key = 0;
    for (const char c : name) key = key << 8U | static_cast<unsigned char>(c);
    return key;
  }

  [[nodiscard]] std::size_t index_of(std::uint64_t key) const noexcept {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    std::size_t index = (key * golden_ratio) >> (64 - index_bits_);
    while (slots_[index].key != key && slots_[index].key != 0) index = (index + 1) & (slots_.size() - 1);
    return index;
  }

  void grow() {
    index_bits_ += 2;
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(std::size_t{1} << index_bits_))) {
      if (slot.key != 0) slots_[index_of(slot.key)] = slot;
    }
  }

  unsigned index_bits_ = 7;
  std::size_t count_ = 0;
  std::vector<Slot> slots_ = std::vector<Slot>(std::size_t{1} << index_bits_);
};

}  // namespace ptxsig::ptx
