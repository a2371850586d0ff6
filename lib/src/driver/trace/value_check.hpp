#pragma once

#include <cstdint>
#include <cstring>

#include "driver/trace/known_addresses.hpp"
#include "ptxsig/driver.hpp"

// The checks that run on every launch, inside the traced program.
namespace ptxsig::tracing {

enum class Fault : std::uint8_t {
  none,
  // Of a value.
  unreachable,
  misaligned,
  misaligned_for_widest,
  null,
  beside_allocation,
  integer_bits,
  // Of a launch.
  buffer_size,
  unreadable_argument,
  shared_missing,
  cooperation_missing,
};

inline constexpr auto fault_count = static_cast<std::uint32_t>(Fault::cooperation_missing) + 1;

// A scalar among a kernel's arguments, or inside one.
struct ValueCheck {
  enum class Kind : std::uint8_t {
    pointer,
    word,  // 64 bits of no known type.
    f32,
    f64,
  };

  // What the kernel's instructions show of it.
  enum class Use : std::uint8_t { unused, unknown, proved };

  std::uint32_t param = 0;
  std::uint32_t offset = 0;  // In the parameter.
  Kind kind = Kind::word;
  Use use = Use::unknown;
  std::uint16_t align = 1;         // That every access needs.
  std::uint16_t widest_align = 1;  // That some access needs.

  [[nodiscard]] bool is_address() const noexcept { return kind == Kind::pointer || kind == Kind::word; }

  [[nodiscard]] std::uint64_t value_in(const void* argument) const noexcept {
    std::uint64_t value = 0;
    const char* from = static_cast<const char*>(argument) + offset;
    if (kind == Kind::f32) {
      std::memcpy(&value, from, sizeof(float));
    } else {
      std::memcpy(&value, from, sizeof value);
    }
    return value;
  }

  friend bool operator==(const ValueCheck&, const ValueCheck&) = default;
};

// The addresses of heaps, stacks and GPUs lie above the usual counts, and below the bits of doubles.
constexpr bool looks_like_address(std::uint64_t word) noexcept { return word >> 39U != 0 && word >> 48U == 0; }

// Where a launch is made.
struct LaunchSite {
  KnownAddresses& known;
  std::uint32_t context;
  CUstream_st* stream;
  bool is_graph_node;
};

Fault fault_in(const ValueCheck& check, std::uint64_t value, const LaunchSite& site);

}  // namespace ptxsig::tracing
