#pragma once

#include <cstdint>
#include <numeric>

#include "ptxsig/type.hpp"

// What is known of the value in a register.
namespace ptxsig::ptx {

struct Content {
  enum class Kind : std::uint8_t {
    unknown,
    constant,
    number,         // No address: it comes from 32 bits, a product or a count.
    computed,       // A float from arithmetic.
    param_address,  // Of the parameter `source`, and not its value.
    scalar,         // The scalar `source`, unchanged.
    offset_scalar,  // That, plus something.
    loaded,         // What lies behind it. It has a format where the load names one.
    from_shared,
  };

  Kind kind = Kind::unknown;
  FloatFormat format = FloatFormat::none;
  std::uint8_t size = 0;
  bool is_address = false;
  std::uint32_t source = 0;
  std::uint32_t factor = 1;  // Divides a number, or the variable part of what was added to a scalar.

  [[nodiscard]] bool is_from_scalar() const noexcept { return kind == Kind::scalar || kind == Kind::offset_scalar; }
  [[nodiscard]] bool is_plain_number() const noexcept { return kind == Kind::constant || kind == Kind::number; }
  [[nodiscard]] std::uint32_t known_factor() const noexcept { return is_plain_number() ? factor : 1; }
  friend bool operator==(const Content&, const Content&) = default;
};

using Holds = Content::Kind;

// A factor that is too large to keep still has its powers of two.
inline std::uint32_t as_factor(std::uint64_t number) {
  constexpr std::uint64_t largest = 1U << 20U;
  return static_cast<std::uint32_t>(number <= largest ? number : std::gcd(number, largest));
}

inline std::uint8_t size_of(FloatFormat format) {
  if (format == FloatFormat::f64) return 8;
  return format == FloatFormat::f32 ? 4 : 2;
}

}  // namespace ptxsig::ptx
