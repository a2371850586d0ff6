#include "signature/conventions.hpp"

#include <algorithm>
#include <array>

#include "signature/merge.hpp"
#include "types/type.hpp"

namespace ptxsig {
namespace {

// PTX does not show Triton's version, which has one scratch pointer or two. Taking the author's last pointer for one
// does no harm where the kernel never uses it.
std::uint32_t unused_pointers_at_end(const Signature& signature) {
  constexpr std::uint32_t most = 2;
  const LaunchBounds& bounds = signature.bounds;
  if (signature.mangled || (!bounds.required_threads && !bounds.max_threads)) return 0;
  std::uint32_t count = 0;
  for (auto param = signature.params.rbegin(); param != signature.params.rend() && count < most; ++param, ++count) {
    if (param->ptx.points_to != Space::global || !param->access.is_unused) break;
  }
  return count;
}

// False where the argument cannot be given so.
bool place(const Argument& argument, const Param& given, std::vector<Param>& slots) {
  if (argument.form != Argument::Form::tuple) {
    slots[argument.first_slot + (argument.form == Argument::Form::array ? Argument::data : 0)] = given;
    return true;
  }
  const std::vector<Field>& fields = given.type->fields;
  return std::ranges::equal(argument.parts, fields, [&](const Argument& part, const Field& field) {
    return place(part, caller_param({}, TypeRef(given.type, field.type), given.evidence), slots);
  });
}

}  // namespace

void add_triton_convention(const Definition& definition, Signature& signature) {
  const TritonMetadata* metadata = definition.image->triton.get();
  signature.scratch_slots = metadata != nullptr ? metadata->scratch_slots : unused_pointers_at_end(signature);
  if (metadata == nullptr && signature.scratch_slots == 0) return;
  signature.convention = Convention::triton;
  for (Param& scratch : std::span(signature.params).last(signature.scratch_slots)) {
    // A cubin does not say so.
    if (scratch.type->kind != Kind::pointer && scratch.size == sizeof(std::uint64_t))
      scratch.type = pointer_to(nullptr, false, scratch.size);
  }
  if (metadata != nullptr && metadata->scratch_bytes != 0 && signature.scratch_slots < signature.params.size())
    signature.params[signature.params.size() - signature.scratch_slots - 1].name = "scratch";
  if (metadata == nullptr || metadata->params.size() > signature.params.size()) return;
  const std::span<Param> written = std::span(signature.params).first(metadata->params.size());
  const auto fits = [](const Param& slot, const Param& given) { return slot.size == given.size; };
  if (std::ranges::equal(written, metadata->params, fits)) merge(written, metadata->params);
}

std::optional<Prototype> in_slots(const Prototype& prototype, const Signature& signature) {
  const std::size_t count = prototype.params.size();
  const bool is_numbas = signature.convention == Convention::numba && count == signature.arguments.size();
  if (count >= signature.params.size() || prototype.has_every_slot) return std::nullopt;
  if (!is_numbas && count + signature.scratch_slots < signature.params.size()) return std::nullopt;

  Prototype whole = prototype;
  whole.params_under = nullptr;
  whole.params = signature.params;
  whole.locations.assign(prototype.locations.empty() ? 0 : whole.params.size(), prototype.location);
  for (std::size_t i = 0; i < count; ++i) {
    const Argument plain{.first_slot = static_cast<std::uint32_t>(i)};
    if (!place(is_numbas ? signature.arguments[i] : plain, prototype.params[i], whole.params)) return std::nullopt;
    if (!is_numbas && i < prototype.locations.size()) whole.locations[i] = prototype.locations[i];
  }
  return whole;
}

std::string_view to_string(Convention convention) noexcept {
  constexpr std::array<std::string_view, 3> names{"cuda", "triton", "numba"};
  return names[static_cast<std::size_t>(convention)];
}

}  // namespace ptxsig
