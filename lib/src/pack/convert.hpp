#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "ptxsig/value.hpp"

// From a value with no type to a type's bytes.
namespace ptxsig {

using Uint128 = __uint128_t;

// As magnitudes, so that both ends of every 128-bit type fit.
struct IntegerRange {
  Uint128 most_negative;
  Uint128 most_positive;
};

// Empty for a type that takes no integers as they are. `bits` narrows it to a bit-field.
std::optional<IntegerRange> integer_range(const Type& type, std::uint32_t bits = 0) noexcept;

inline bool may_be_address(const Type& type) noexcept { return type.kind == Kind::pointer || type.role == Role::word; }

// Writes `value` as `type` into `out`, which is zero and has the type's size. Errors do not say which argument it is.
void convert(const Type& type, const Value& value, std::span<std::byte> out);

}  // namespace ptxsig
