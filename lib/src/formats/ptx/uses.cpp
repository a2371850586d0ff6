#include "formats/ptx/uses.hpp"

#include "formats/ptx/flow.hpp"
#include "formats/ptx/param_names.hpp"

namespace ptxsig::ptx {

BodyUses Flow::run(Extent body) && {
  for (InstructionReader reader(program_.text_of(body)); reader.next(now_);) {
    if (!now_.operands.empty()) step();
  }
  add_indirect_meanings();
  return std::move(uses_);
}

void Flow::add_indirect_meanings() {
  // A tile's load names its format, and all arithmetic on shared memory is in that format.
  for (const auto& [source, format] : staged_) {
    if (shared_.kind == Meaning::Kind::floating && shared_.format == format) uses_.scalars[source].pointee.add(shared_);
  }
}

void Flow::step() {
  switch (now_.opcode.operation) {
      // clang-format off
      case Operation::control: return;
      case Operation::load_param: return load_param();
      case Operation::store_param: return store_param();
      case Operation::load: return load();
      case Operation::store: return store();
      case Operation::load_shared: return give({Holds::from_shared, FloatFormat::none, now_.opcode.type.size});
      case Operation::store_shared: return store_shared();
      case Operation::atomic: return atomic();
      case Operation::call: return call();
      case Operation::move: return move();
      case Operation::to_address: return to_address();
      case Operation::convert: return convert();
      case Operation::select: return select();
      case Operation::add: return give(sum(source(1), source(2)));
      case Operation::subtract: return subtract();
      case Operation::multiply: return give(product());
      case Operation::multiply_add: return give(sum(product(), source(3)));
      case Operation::shift_left: return shift_left();
      case Operation::order: return order();
      case Operation::equality: return give({});
      case Operation::floating: return floating();
      case Operation::other: return other();
      // clang-format on
  }
}

std::optional<std::uint32_t> Flow::param_named(std::string_view name) {
  const auto named = named_params_.find(without_old_prefix(name, symbol_));
  const std::optional<std::uint32_t> index = named != named_params_.end() ? named->second : param_number(name, symbol_);
  if (index && *index < params_.size()) uses_.is_used[*index] = true;
  return depth_ > 0 || index < params_.size() ? index : std::nullopt;
}

// Only an instruction that takes the whole value shows what it is.
void Flow::take_as(const Content& content, Meaning::Kind kind, OperandType type) {
  if (content.kind == Holds::from_shared && kind == Meaning::Kind::floating) shared_.add(float_here(type.format));
  if ((content.kind != Holds::scalar && content.kind != Holds::loaded) || content.size != type.size) return;
  ScalarUse& use = uses_.scalars[content.source];
  const std::uint8_t size = kind == Meaning::Kind::floating ? size_of(type.format) : type.size;
  use.computes_with_elements = use.computes_with_elements || content.kind == Holds::loaded;
  Meaning& meaning = content.kind == Holds::loaded ? use.pointee : use.own;
  if (content.kind == Holds::loaded || size == use.size) meaning.add({kind, type.format, size, position()});
}

void Flow::take_as_address(const Content& content) {
  if (content.kind == Holds::loaded) take_as(content, Meaning::Kind::address, {program_.pointer_size});
  if (!content.is_from_scalar()) return;
  uses_.scalars[content.source].own.add({Meaning::Kind::address, FloatFormat::none, program_.pointer_size, position()});
}

void Flow::other() {
  for (const Operand& operand : now_.operands) {
    if (operand.place != 0 || operand.is_address) escape(content_of(operand));
  }
  give({});
}

void Meaning::add(const Meaning& other) noexcept {
  if (kind == Kind::unknown) *this = other;
  if (other.kind != Kind::unknown && (kind != other.kind || format != other.format || size != other.size))
    kind = Kind::several;
}

BodyUses uses_in(const Image& image, const Entry& entry, std::string_view content) {
  Program program{image, content, static_cast<std::uint8_t>(image.address_size / 8)};
  return Flow(program, entry.symbol, entry.params, 0).run(entry.body);
}

}  // namespace ptxsig::ptx
