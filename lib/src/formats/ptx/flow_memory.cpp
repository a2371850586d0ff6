#include <algorithm>

#include "formats/ptx/flow.hpp"

// Instructions that load and store: parameters, what they point to, and shared memory.
namespace ptxsig::ptx {

// The use of the scalar that an access goes through; null for any other address.
ScalarUse* Flow::access() {
  const auto operand = std::ranges::find_if(now_.operands, &Operand::is_address);
  const Content address = operand != now_.operands.end() ? content_of(*operand) : Content{};

  take_as_address(address);
  if (!address.is_from_scalar()) return nullptr;
  ScalarUse& use = uses_.scalars[address.source];
  use.stride = std::gcd(use.stride, address.factor);
  const auto width = static_cast<std::uint16_t>(now_.opcode.type.size * now_.opcode.lanes);
  use.align = std::max(use.align, width);
  const std::uint16_t needed = std::gcd(width, static_cast<std::uint16_t>(operand->number));
  use.least_align = std::gcd(use.least_align, needed);
  use.most_align = std::max(use.most_align, needed);
  return &use;
}

ScalarUse* Flow::access_to_write() {
  ScalarUse* use = access();
  if (use != nullptr && use->written_at == 0) use->written_at = position();
  return use;
}

void Flow::load_param() {
  const Operand& address = now_.operands.back();
  const Content base = content_of({address.name, 0, address.place, true});
  const OperandType type = now_.opcode.type;
  if (base.kind != Holds::param_address || address.number < 0 || address.number > UINT16_MAX) return give({});
  auto offset = static_cast<std::uint32_t>(address.number);
  for (const Operand& target : now_.operands.first(now_.operands.size() - 1)) {
    const auto [place, is_new] =
        scalars_.try_emplace({base.source, offset, type.size}, static_cast<std::uint32_t>(uses_.scalars.size()));
    if (is_new) uses_.scalars.push_back({base.source, offset, type.size});
    offset += type.size;
    if (target.name.empty()) continue;
    const DeclaredParam* declared = base.source < params_.size() ? &params_[base.source] : nullptr;
    if (declared != nullptr && declared->type.type_class == PtxClass::floating && type.format != FloatFormat::none) {
      registers_.set(target.name, {Holds::computed, type.format, type.size});
    } else {
      const bool is_pointer = declared != nullptr && declared->points_to != Space::none;
      registers_.set(target.name, {Holds::scalar, FloatFormat::none, type.size, is_pointer, place->second, 0});
    }
  }
}

void Flow::store_param() {
  const Operand& target = now_.operands.front();
  if (now_.operands.size() != 2 || target.number != 0 || target.name.empty() || target.name.starts_with("func_retval"))
    return other();
  registers_.set(target.name, source(1));
}

void Flow::load() {
  const ScalarUse* use = access();
  if (use == nullptr) return give({});
  const Content loaded{Holds::loaded, now_.opcode.type.format, now_.opcode.type.size, false,
                       static_cast<std::uint32_t>(use - uses_.scalars.data())};
  if (now_.opcode.type.is_signed) take_as_integer(loaded);
  give(loaded);
}

void Flow::store() {
  ScalarUse* use = access_to_write();
  for (const Operand& operand : now_.operands) {
    if (operand.place != 1) continue;
    const Content value = content_of(operand);
    escape(value);
    if (use == nullptr || value.kind != Holds::computed || value.size != now_.opcode.type.size) continue;
    use->stores_results = true;
    use->pointee.add(float_here(value.format));
  }
}

void Flow::store_shared() {
  for (const Operand& operand : now_.operands) {
    const Content value = operand.place == 1 ? content_of(operand) : Content{};
    escape(value);
    if (value.kind == Holds::loaded && value.format != FloatFormat::none) staged_.emplace(value.source, value.format);
  }
}

void Flow::atomic() {
  const OperandType type = now_.opcode.type;
  if (ScalarUse* use = access_to_write(); use != nullptr && type.format != FloatFormat::none) {
    use->pointee.add(float_here(type.format));
    use->computes_with_elements = use->stores_results = true;
  }
  const Content value = source(now_.operands.size() - 1);
  escape(value);
  if (type.format != FloatFormat::none) take_as(value, Meaning::Kind::floating, type);
  give({});
}

}  // namespace ptxsig::ptx
