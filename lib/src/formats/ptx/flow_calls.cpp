#include <algorithm>

#include "formats/ptx/flow.hpp"

// Calls to the module's own functions.
namespace ptxsig::ptx {

const std::vector<ScalarUse>* Flow::uses_of_callee(std::string_view name) {
  constexpr std::size_t deepest = 4;
  constexpr std::size_t most_searched = 1024;
  if (const auto known = program_.callees.find(name); known != program_.callees.end()) return &known->second;
  const std::vector<DeviceFunction>& functions = program_.image.functions;
  if (depth_ == deepest || functions.size() > most_searched || program_.bytes_left < functions.size()) return nullptr;
  program_.bytes_left -= functions.size();
  const auto found =
      std::ranges::find(functions, name, [&](const DeviceFunction& f) { return program_.text_of(f.symbol); });
  if (found == functions.end() || found->body.size() > program_.bytes_left) return nullptr;
  program_.bytes_left -= found->body.size();
  std::vector<ScalarUse> uses = Flow(program_, name, {}, depth_ + 1).run(found->body).scalars;
  return &(program_.callees[name] = std::move(uses));
}

// call (result), function, (arguments)
void Flow::call() {
  const std::uint16_t last_place = now_.operands.back().place;
  const auto function = std::ranges::find(now_.operands, last_place - 1, &Operand::place);
  const auto arguments = std::ranges::find(now_.operands, last_place, &Operand::place);
  const bool passes_scalar =
      std::any_of(arguments, now_.operands.end(), [&](const Operand& a) { return content_of(a).is_from_scalar(); });
  const std::vector<ScalarUse>* callee =
      passes_scalar && function != now_.operands.end() ? uses_of_callee(function->name) : nullptr;
  for (auto argument = now_.operands.begin(); argument != now_.operands.end(); ++argument) {
    const Content value = content_of(*argument);
    if (!value.is_from_scalar()) continue;
    const auto is_it = [&](const ScalarUse& use) {
      return use.param == argument - arguments && use.offset == 0 && use.size == value.size;
    };
    const std::span<const ScalarUse> uses = callee != nullptr ? std::span(*callee) : std::span<const ScalarUse>();
    if (const auto inner = std::ranges::find_if(uses, is_it); inner != uses.end()) {
      add_uses_of_callee(*inner, value);
    } else {
      escape(value);
    }
    registers_.set(argument->name, {});
  }
}

void Flow::add_uses_of_callee(const ScalarUse& inner, const Content& argument) {
  ScalarUse& use = uses_.scalars[argument.source];
  if (argument.kind == Holds::scalar || inner.own.kind == Meaning::Kind::address) use.own.add(inner.own);
  use.pointee.add(inner.pointee);
  use.stride = std::gcd(use.stride, std::gcd(inner.stride, argument.factor));
  use.align = std::max(use.align, inner.align);
  use.computes_with_elements = use.computes_with_elements || inner.computes_with_elements;
  use.stores_results = use.stores_results || inner.stores_results;
  use.escapes = use.escapes || inner.escapes;
  if (use.written_at == 0) use.written_at = inner.written_at;
}

}  // namespace ptxsig::ptx
