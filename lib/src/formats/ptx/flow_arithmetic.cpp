#include <algorithm>

#include "formats/ptx/flow.hpp"

// Instructions that move, convert and compute.
namespace ptxsig::ptx {

// Where branches meet, each has moved its own value into one register: `x = i < n ? p[i] : 0`.
Content Flow::joined(const Content& earlier, const Content& later) {
  if (earlier.kind != Holds::loaded || earlier.format == FloatFormat::none) return later;
  return later.kind == Holds::constant || later.kind == Holds::computed ? earlier : later;
}

void Flow::move() {
  const std::span<const Operand> operands = now_.operands;
  if (operands.size() == 2) return give(joined(source(0), source(1)));
  if (operands.size() != 3 || now_.opcode.type.size != 4) return other();
  // Halves are packed and unpacked in pairs. A double's halves are no floats, so it is not followed.
  const bool unpacks = operands[1].place == 0;
  Content part = source(2);
  const bool is_followed =
      unpacks ? part.kind == Holds::loaded && part.size == 4 : part.kind == Holds::computed && part == source(1);
  if (!is_followed) return other();
  part.size = unpacks ? 2 : 4;
  give(part);
}

void Flow::to_address() {
  Content address = source(1);
  take_as_address(address);
  address.is_address = true;
  give(address.is_from_scalar() || address.kind == Holds::param_address ? address : Content{.is_address = true});
}

void Flow::convert() {
  const auto [operation, from, to, lanes] = now_.opcode;
  const Content value = source(1);
  const bool keeps_whole_integer = from.is_integer && (to.format != FloatFormat::none || to.size > from.size);
  if (keeps_whole_integer && from.size < program_.pointer_size) take_as_integer(value);
  for (std::size_t i = 1; from.format != FloatFormat::none && i < now_.operands.size(); ++i)
    take_as(source(i), Meaning::Kind::floating, from);
  if (to.format != FloatFormat::none) return give({Holds::computed, to.format, to.size});
  if (to.size >= from.size && from.size >= program_.pointer_size) return other();
  give({.kind = Holds::number, .factor = value.known_factor()});
}

// One of two, where the other says nothing against it.
void Flow::select() {
  const Content a = source(1);
  const Content b = source(2);
  if (a.is_plain_number() && b.is_plain_number())
    return give({.kind = Holds::number, .factor = std::gcd(a.factor, b.factor)});
  if (b.kind == Holds::constant || (a.kind == b.kind && a.source == b.source && a.format == b.format)) {
    return give(a.is_from_scalar() && b.is_from_scalar() ? plus(a, {.kind = Holds::number, .factor = b.factor}) : a);
  }
  if (a.kind == Holds::constant) return give(b);
  escape(a);
  escape(b);
  give({.is_address = a.is_address && b.is_address});
}

Content Flow::plus(Content scalar, const Content& number) {
  scalar.kind = Holds::offset_scalar;
  if (number.kind != Holds::constant)
    scalar.factor = std::gcd(scalar.factor, number.is_from_scalar() ? 1 : number.factor);
  return scalar;
}

Content Flow::sum(const Content& a, const Content& b) {
  if (now_.opcode.result.size < program_.pointer_size || (a.is_plain_number() && b.is_plain_number())) {
    return {.kind = Holds::number, .factor = std::gcd(a.known_factor(), b.known_factor())};
  }
  // Either part may be the address, unless one is known to be, or the other is known not to be.
  const auto is_base = [](const Content& part, const Content& rest) {
    return part.is_from_scalar() && !rest.is_address && (part.is_address || rest.is_plain_number());
  };
  if (is_base(a, b)) return plus(a, b);
  if (is_base(b, a)) return plus(b, a);
  escape(a);
  escape(b);
  return {.is_address = a.is_address != b.is_address};
}

void Flow::subtract() {
  const Content a = source(1);
  const Content b = source(2);
  if (b.is_plain_number() || now_.opcode.result.size < program_.pointer_size) return give(sum(a, b));
  escape(a);
  give({.is_address = b.is_from_scalar()});  // Adding it to the second may give the first again.
}

Content Flow::product() {
  const Content a = source(1);
  const Content b = source(2);
  // An address is multiplied only to hash it, and then by a large constant.
  constexpr std::int64_t largest_scale = 4096;
  const Operand& last = now_.operands[std::min<std::size_t>(2, now_.operands.size() - 1)];
  const bool may_hash =
      b.kind == Holds::constant && (!last.name.empty() || last.number < 2 || last.number > largest_scale);
  if (!may_hash || a.size < program_.pointer_size) take_as_integer(a);
  if (a.kind != Holds::constant) take_as_integer(b);

  return {.kind = Holds::number, .factor = as_factor(std::uint64_t{a.known_factor()} * b.known_factor())};
}

void Flow::shift_left() {
  constexpr std::int64_t largest_element = 6;  // 64 bytes
  const Content value = source(1);
  const Operand& count = now_.operands.back();
  if (!count.name.empty() || count.number < 0 || count.number > 20) return other();
  // An index that is scaled. A wider shift packs bits.
  if (count.number <= largest_element && value.size == 8) take_as_integer(value);
  give({.kind = Holds::number, .factor = as_factor(std::uint64_t{value.known_factor()} << count.number)});
}

// Addresses are compared too, but not with an index.
void Flow::order() {
  const std::size_t first = now_.operands.size() > 1 && now_.operands[1].place == 0 ? 2 : 1;
  const Content a = source(first);
  const Content b = source(first + 1);
  const bool is_narrow = now_.opcode.type.size < program_.pointer_size;
  if (is_narrow || b.kind == Holds::number) take_as_integer(a);
  if (is_narrow || a.kind == Holds::number) take_as_integer(b);
  if (now_.opcode.result.size == 0) return give({});
  escape(a);
  escape(b);
  give(is_narrow || a.kind == Holds::number || b.kind == Holds::number ? Content{.kind = Holds::number} : Content{});
}

void Flow::floating() {
  for (const Operand& operand : now_.operands) {
    if (operand.place != 0 && !operand.name.empty())
      take_as(registers_.get(operand.name), Meaning::Kind::floating, now_.opcode.type);
  }
  const OperandType result = now_.opcode.result;
  give(result.size != 0 ? Content{Holds::computed, result.format, result.size} : Content{});
}

}  // namespace ptxsig::ptx
