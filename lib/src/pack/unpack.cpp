#include <algorithm>
#include <cmath>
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

// Where the sign is unknown, `char` has this machine's, and in anything else a set top bit is taken for one.
Value integer_of(const Type& type, Uint128 bits, std::uint64_t width) {
  if (type.kind == Kind::boolean) return bits != 0;
  const bool is_plain_character = type.sign == Sign::unknown && (type.name == "char" || type.name == "wchar_t");
  const bool is_signed =
      is_plain_character ? std::is_signed_v<char> : type.kind == Kind::integer && type.sign != Sign::is_unsigned;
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

std::string integer_text(const Type& type, Value::Integer number) {
  const Uint128 magnitude = Uint128{number.high} << 64U | number.low;
  if (type.kind != Kind::integer || type.role == Role::address) return fmt::format("{:#x}", magnitude);
  const auto value = static_cast<std::int64_t>(number.negative ? 0 - number.low : number.low);
  const auto named = std::ranges::find(type.enumerators, value, &Enumerator::value);
  if (named != type.enumerators.end()) return named->name;
  return fmt::format("{}{}", number.negative ? "-" : "", magnitude);
}

std::string real_text(const Type& type, double number) {
  // As "-0" it would be read back as an integer, and lose its sign.
  if (number == 0 && std::signbit(number)) return "-0.0";
  return type.format == FloatFormat::f64 ? fmt::format("{}", number) : fmt::format("{}", static_cast<float>(number));
}

std::string text_of(const Type& type, const Value& value) {
  if (const auto* truth = std::get_if<bool>(&value.content)) return *truth ? "true" : "false";
  if (const auto* integer = std::get_if<Value::Integer>(&value.content)) return integer_text(type, *integer);
  if (const auto* real = std::get_if<Value::Real>(&value.content)) return real_text(type, real->nearest);
  if (const auto* raw = std::get_if<Value::Raw>(&value.content)) return "hex:" + hex(raw->bytes);
  std::size_t index = 0;
  const auto item_text = [&](const Value& item) {
    return text_of(type.kind == Kind::array ? *type.element : *type.fields[index++].type, item);
  };
  return fmt::format("{{{}}}", joined(std::get<Value::List>(value.content), ", ", item_text));
}

}  // namespace

std::string unpack_text(const Type& type, std::span<const std::byte> bytes) {
  return text_of(type, unpack_value(type, bytes));
}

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
