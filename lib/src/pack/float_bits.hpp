#pragma once

#include <cstdint>
#include <optional>

#include "ptxsig/type.hpp"

namespace ptxsig {

// The bits of the nearest value of a format narrower than double, ties to even. Empty where a finite number would
// overflow, or the format has no infinity.
std::optional<std::uint32_t> float_bits(double number, FloatFormat format) noexcept;

double float_value(std::uint32_t bits, FloatFormat format) noexcept;

}  // namespace ptxsig
