#include "pack/float_bits.hpp"

#include <algorithm>
#include <cmath>

namespace ptxsig {
namespace {

struct Encoding {
  int exponent_bits;
  int fraction_bits;
  bool has_infinity = true;  // E4M3 has none, and keeps only its very last code for NaN.
};

Encoding encoding_of(FloatFormat format) {
  switch (format) {
    case FloatFormat::f16:
      return {5, 10};
    case FloatFormat::bf16:
      return {8, 7};
    case FloatFormat::e4m3:
      return {4, 3, false};
    case FloatFormat::e5m2:
      return {5, 2};
    default:
      return {8, 23};
  }
}

}  // namespace

std::optional<std::uint32_t> float_bits(double number, FloatFormat format) noexcept {
  const Encoding encoding = encoding_of(format);
  const std::uint32_t one = 1;
  const std::uint32_t sign_bit = one << (encoding.exponent_bits + encoding.fraction_bits);
  const std::uint32_t sign = std::signbit(number) ? sign_bit : 0;
  const std::uint32_t infinity = sign_bit - (one << encoding.fraction_bits);
  const std::uint32_t first_special = encoding.has_infinity ? infinity : sign_bit - 1;
  if (std::isnan(number)) return sign | first_special | (one << (encoding.fraction_bits - 1));
  if (std::isinf(number)) return encoding.has_infinity ? std::optional(sign | infinity) : std::nullopt;
  if (number == 0) return sign;

  const int least_exponent = 2 - (1 << (encoding.exponent_bits - 1));
  const int exponent = std::max(std::ilogb(number), least_exponent);
  const double scaled = std::ldexp(std::fabs(number), encoding.fraction_bits - exponent);
  auto steps = static_cast<std::uint64_t>(scaled);
  const double rest = scaled - static_cast<double>(steps);
  if (rest > 0.5 || (rest == 0.5 && steps % 2 == 1)) ++steps;
  // The leading one of `steps` adds itself to the exponent, which is right for subnormals and carries alike.
  const std::uint64_t bits = (static_cast<std::uint64_t>(exponent - least_exponent) << encoding.fraction_bits) + steps;
  return bits < first_special ? std::optional(sign | static_cast<std::uint32_t>(bits)) : std::nullopt;
}

double float_value(std::uint32_t bits, FloatFormat format) noexcept {
  const auto [exponent_bits, fraction_bits, has_infinity] = encoding_of(format);
  const std::uint32_t one = 1;
  const std::uint32_t sign_bit = one << (exponent_bits + fraction_bits);
  const std::uint32_t magnitude = bits & (sign_bit - 1);
  const std::uint32_t infinity = sign_bit - (one << fraction_bits);
  const double sign = (bits & sign_bit) != 0 ? -1 : 1;
  if (has_infinity && magnitude == infinity) return sign * INFINITY;
  if (magnitude >= (has_infinity ? infinity : sign_bit - 1)) return NAN;

  // A subnormal has the least exponent, and no leading one.
  const int biased = std::max(static_cast<int>(magnitude >> fraction_bits), 1);
  const std::uint32_t steps = magnitude - (static_cast<std::uint32_t>(biased - 1) << fraction_bits);
  return sign * std::ldexp(steps, biased + 1 - (1 << (exponent_bits - 1)) - fraction_bits);
}

}  // namespace ptxsig
