#include "pack/convert.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "pack/float_bits.hpp"
#include "ptxsig/error.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

static_assert(std::endian::native == std::endian::little, "GPUs are little-endian, and values are copied as they are");

struct Whole {
  Uint128 magnitude;
  bool negative;
};

Whole whole_of(const Value::Integer& number) { return {(Uint128{number.high} << 64U) | number.low, number.negative}; }

std::string text_of(Whole number) {
  return fmt::format("{}{}", number.negative && number.magnitude != 0 ? "-" : "", number.magnitude);
}

std::string text_of(const Value& value) {
  if (const auto* number = std::get_if<Value::Integer>(&value.content)) return text_of(whole_of(*number));
  if (const auto* number = std::get_if<Value::Real>(&value.content)) {
    return fmt::format("{}{}", number->exact ? "" : "a number near ", number->nearest);
  }
  if (const auto* truth = std::get_if<bool>(&value.content)) return *truth ? "true" : "false";
  if (const auto* enumerator = std::get_if<Value::Enumerator>(&value.content)) return backquoted(enumerator->name);
  return "a list";
}

[[noreturn]] void refuse(const Type& type, const Value& value, std::string_view reason) {
  throw Error(ErrorCode::value,
              fmt::format("{} does not fit {}: {}", text_of(value), backquoted(to_string(type)), reason));
}

Whole value_of_enumerator(const Type& type, const Value& value, std::string_view name) {
  if (type.enumerators.empty())
    refuse(type, value, type.role == Role::enumeration ? "its enumerators are unknown" : "it takes one number");
  // What stands before it must be the enum's name, or one of its scopes.
  const std::size_t own_start = name.rfind(':') + 1;
  const bool has_its_scope = contains("::" + type.name + "::", "::" + std::string(name.substr(0, own_start)));
  const auto found = std::ranges::find(type.enumerators, name.substr(own_start), &Enumerator::name);
  if (!has_its_scope || found == type.enumerators.end()) {
    constexpr std::size_t most_listed = 8;
    const auto listed = std::span(type.enumerators).first(std::min(type.enumerators.size(), most_listed));
    refuse(type, value,
           fmt::format("its enumerators are {}{}",
                       joined(listed, ", ", [](const Enumerator& each) { return backquoted(each.name); }),
                       listed.size() < type.enumerators.size() ? " and more" : ""));
  }
  const auto bits = static_cast<std::uint64_t>(found->value);
  return found->value < 0 && type.sign != Sign::is_unsigned ? Whole{0 - bits, true} : Whole{bits, false};
}

Whole as_whole(const Type& type, const Value& value) {
  if (const auto* enumerator = std::get_if<Value::Enumerator>(&value.content))
    return value_of_enumerator(type, value, enumerator->name);
  if (const auto* number = std::get_if<Value::Integer>(&value.content)) return whole_of(*number);
  const auto* truth = std::get_if<bool>(&value.content);
  const auto* real = std::get_if<Value::Real>(&value.content);

  if (truth != nullptr && !may_be_address(type)) return {*truth ? 1U : 0U, false};
  if (real == nullptr || type.kind == Kind::pointer)
    refuse(type, value, may_be_address(type) ? "it takes an address" : "it takes one number");
  if (!real->exact || real->nearest != std::trunc(real->nearest)) {
    refuse(type, value,
           std::fabs(real->nearest) < 0x1p53 ? "it takes a whole number"
                                             : "write a whole number of this size with digits alone");
  }
  if (std::fabs(real->nearest) >= 0x1p128) refuse(type, value, "it is out of range");
  return {static_cast<Uint128>(std::fabs(real->nearest)), real->nearest < 0};
}

Uint128 integer_bits(const Type& type, IntegerRange range, const Value& value) {
  const Whole number = as_whole(type, value);
  if (number.magnitude > (number.negative ? range.most_negative : range.most_positive)) {
    refuse(type, value,
           fmt::format("the range is {} to {}", text_of(Whole{range.most_negative, true}), range.most_positive));
  }
  return number.negative ? 0 - number.magnitude : number.magnitude;
}

Value::Real as_real(const Type& type, const Value& value) {
  if (const auto* real = std::get_if<Value::Real>(&value.content)) return *real;
  const auto* integer = std::get_if<Value::Integer>(&value.content);
  if (integer == nullptr) refuse(type, value, "it takes one number");
  Uint128 kept = whole_of(*integer).magnitude;
  const auto nearest = static_cast<double>(kept);
  int dropped = 0;
  for (; kept >> 53U != 0; ++dropped) kept = (kept >> 1U) | (kept & 1U);
  const double sign = integer->negative ? -1 : 1;
  return {sign * nearest, sign * std::ldexp(static_cast<double>(kept), dropped)};
}

void convert_float(const Type& type, const Value& value, std::span<std::byte> out) {
  const Value::Real number = as_real(type, value);
  if (type.format == FloatFormat::f64) {
    if (std::isinf(number.nearest) && !number.exact) refuse(type, value, "it is out of range");
    std::memcpy(out.data(), &number.nearest, out.size());
    return;
  }
  const auto bits = float_bits(number.sticky, type.format);
  if (!bits) refuse(type, value, "it is out of range");
  std::memcpy(out.data(), &*bits, out.size());
}

void convert_field(const Field& field, const Value& value, std::span<std::byte> out) {
  const auto range = field.bit_width != 0 ? integer_range(*field.type, field.bit_width) : std::nullopt;
  if (!range) {
    convert(*field.type, value, out.subspan(field.offset, field.type->size));
    return;
  }
  const Uint128 bits = integer_bits(*field.type, *range, value);
  for (std::uint32_t i = 0; i < std::min(field.bit_width, 128U); ++i) {
    const std::uint32_t at = field.bit_offset + i;
    out[field.offset + at / 8] |= static_cast<std::byte>((static_cast<unsigned>(bits >> i) & 1U) << (at % 8));
  }
}

void convert_list(const Type& type, const Value& value, std::span<std::byte> out) {
  // As in C, a list sets a union's first member.
  const std::size_t members =
      type.role == Role::union_type ? std::min<std::size_t>(type.fields.size(), 1) : type.fields.size();
  const std::size_t count = type.kind == Kind::array ? type.count : members;
  const auto* items = std::get_if<Value::List>(&value.content);
  if (items == nullptr || items->size() != count) {
    refuse(type, value,
           fmt::format("it takes a list of {}{}", counted(count, "value"),
                       items != nullptr ? fmt::format(", not {}", items->size()) : ""));
  }
  for (std::size_t i = 0; i < count; ++i) {
    const bool is_element = type.kind == Kind::array;
    try {
      convert_field(is_element ? Field{{}, type.element, i * type.element->size} : type.fields[i], (*items)[i], out);
    } catch (const Error& error) {
      const std::string place = is_element ? fmt::format("element {}", i) : backquoted(type.fields[i].name);
      throw Error(error.code(), fmt::format("in {}, {}", place, error.what()), {}, error.setting());
    }
  }
}

bool is_empty_list(const Value& value) {
  const auto* items = std::get_if<Value::List>(&value.content);
  return items != nullptr && items->empty();
}

}  // namespace

std::optional<IntegerRange> integer_range(const Type& type, std::uint32_t bits) noexcept {
  if (type.kind == Kind::boolean) return IntegerRange{0, 1};
  if (type.kind != Kind::integer && type.kind != Kind::pointer && type.role != Role::word) return std::nullopt;
  if (type.size == 0 || type.size > sizeof(Uint128)) return std::nullopt;
  const std::uint64_t width = bits != 0 ? std::min<std::uint64_t>(bits, type.size * 8) : type.size * 8;
  const Uint128 half = Uint128{1} << (width - 1);
  const Sign sign = type.kind == Kind::pointer ? Sign::is_unsigned : type.sign;
  return IntegerRange{sign == Sign::is_unsigned ? 0 : half, sign == Sign::is_signed ? half - 1 : half - 1 + half};
}

std::vector<std::byte> pack_value(const Type& type, const Value& value) {
  std::vector<std::byte> bytes(type.size);
  convert(type, value, bytes);
  return bytes;
}

void convert(const Type& type, const Value& value, std::span<std::byte> out) {
  if (const auto* raw = std::get_if<Value::Raw>(&value.content)) {
    if (raw->bytes.size() != out.size()) {
      throw Error(ErrorCode::value, fmt::format("it takes {}, not {}", counted(out.size(), "byte"), raw->bytes.size()));
    }
    std::ranges::copy(std::as_bytes(std::span(raw->bytes)), out.begin());
  } else if (const auto range = integer_range(type)) {
    const Uint128 bits = integer_bits(type, *range, value);
    std::memcpy(out.data(), &bits, out.size());
  } else if (type.kind == Kind::floating && type.format != FloatFormat::none) {
    convert_float(type, value, out);
  } else if (type.kind == Kind::array || (!type.fields.empty() && !type.is_partial()) ||
             (type.kind == Kind::structure && type.size <= 1 && is_empty_list(value))) {
    convert_list(type, value, out);
  } else {
    const std::string what =
        type.name.empty() ? "its type is unknown" : "the members of " + backquoted(type.name) + " are unknown";
    throw Error(ErrorCode::unknown_type,
                fmt::format("{}, so it takes only its {} as raw bytes (hex:...)\n"
                            "  help: give its type in a prototype, or the file that declares it",
                            what, counted(out.size(), "byte")),
                {}, Setting::prototype_or_source);
  }
}

}  // namespace ptxsig
