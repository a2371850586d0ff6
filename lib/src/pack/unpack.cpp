#include <algorithm>
#include <cstring>

#include "pack/convert.hpp"
#include "pack/float_bits.hpp"
#include "ptxsig/error.hpp"
#include "support/text.hpp"

// From a type's bytes back to a value.
namespace ptxsig {
namespace {

template <class T>
T load(std::span<const std::byte> bytes) {
  T value{};
  std::memcpy(&value, bytes.data(), std::min(bytes.size(), sizeof value));
  return value;
}

// Where the sign is unknown, as for `char` or an enum, a set top bit is taken for one.
Value integer_of(const Type& type, Uint128 bits, std::uint64_t width) {
  if (type.kind == Kind::boolean) return bits != 0;
  const bool is_signed = type.kind == Kind::integer && type.sign != Sign::is_unsigned;
  const Uint128 top = Uint128{1} << (width - 1);
  const bool is_negative = is_signed && (bits & top) != 0;
  const Uint128 magnitude = is_negative ? top - (bits - top) : bits;
  return Value::Integer{static_cast<std::uint64_t>(magnitude), static_cast<std::uint64_t>(magnitude >> 64U),
                        is_negative};
}

Value unpack_field(const Field& field, std::span<const std::byte> bytes) {
  if (field.bit_width == 0) return unpack_value(*field.type, bytes.subspan(field.offset, field.type->size));
  const std::uint32_t width = std::min(field.bit_width, 128U);
  Uint128 bits = 0;
  for (std::uint32_t i = 0; i < width; ++i) {
    const std::uint32_t at = field.bit_offset + i;
    bits |= Uint128{std::to_integer<unsigned>(bytes[field.offset + at / 8] >> (at % 8)) & 1U} << i;
  }
  return integer_of(*field.type, bits, width);
}

}  // namespace

Value unpack_value(const Type& type, std::span<const std::byte> bytes) {
  if (bytes.size() != type.size) {
    throw Error(ErrorCode::value, fmt::format("{} has {}, not {}", backquoted(to_string(type)),
                                              counted(type.size, "byte"), bytes.size()));
  }
  if (integer_range(type)) return integer_of(type, load<Uint128>(bytes), type.size * 8);
  if (type.format == FloatFormat::f64) return load<double>(bytes);
  if (type.kind == Kind::floating && type.format != FloatFormat::none)
    return float_value(load<std::uint32_t>(bytes), type.format);

  Value::List items;
  if (type.kind == Kind::array) {
    const std::uint64_t size = type.element->size;
    for (std::uint64_t i = 0; i < type.count; ++i)
      items.push_back(unpack_value(*type.element, bytes.subspan(i * size, size)));
  } else if (!type.fields.empty() && !type.is_partial() && type.role != Role::union_type) {
    for (const Field& field : type.fields) items.push_back(unpack_field(field, bytes));
  } else {
    return Value::Raw{std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size())};
  }
  return items;
}

}  // namespace ptxsig
