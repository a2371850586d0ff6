#include "types/judge_body.hpp"

#include <algorithm>
#include <set>

#include "ptxsig/limits.hpp"
#include "support/text.hpp"
#include "types/member_walk.hpp"

namespace ptxsig {
namespace {

using enum Verdict::Outcome;

// Whether a declared scalar can be what instructions took for `used`.
Verdict::Outcome compare_scalars(const Type& used, const Type& declared) {
  const bool is_bytes = declared.size == 1;
  const bool is_scalar =
      declared.kind == Kind::integer || declared.kind == Kind::floating || declared.kind == Kind::pointer;
  if (!is_scalar || is_bytes) return is_bytes && used.size == 1 ? same : unproven;
  if (used.kind == declared.kind && used.size == declared.size && used.format == declared.format) return same;
  if (used.kind == Kind::pointer)
    return declared.kind == Kind::integer && declared.size >= used.size ? unproven : different;
  // Floats are handled as integers on purpose, and so are the parts of an address.
  if (used.kind == Kind::integer) return declared.kind == Kind::integer ? different : unproven;
  // Unsigned words are how bits are stored, and small floats are packed into any integer.
  const bool is_storage = declared.kind == Kind::integer && (declared.sign != Sign::is_signed || used.size < 4);
  return is_storage ? unproven : different;
}

// Arrays are cast, and bits are carried in other types. A compiler hides both, by loading what the kernel ends up
// using.
Verdict::Outcome compare_elements(const Type& used, const Type& declared, const Access& access, bool is_member) {
  const Verdict::Outcome outcome = compare_scalars(used, declared);
  if (outcome != different || used.kind == Kind::pointer) return outcome;
  if (used.kind == Kind::integer) {
    const bool are_counts = declared.sign == Sign::is_signed && declared.size >= 4 && used.size >= 4 && !is_member;
    return are_counts ? different : unproven;
  }
  if (declared.kind == Kind::integer) return access.is_updated && !is_member ? different : unproven;
  // Half of a float may be a bfloat16, and a float may carry two halves.
  return used.size == 2 && declared.size > 2 && access.stride != 2 ? unproven : different;
}

// Nothing shows which of an element's members the kernel uses, so it differs only if all do.
Verdict::Outcome compare_pointees(const Type& used, const Type& declared, const Access& access) {
  std::set<const Type*> seen;
  std::set<Verdict::Outcome> outcomes;
  for (std::vector<const Type*> open{&declared}; !open.empty();) {
    const Type& type = *open.back();
    open.pop_back();
    if (!seen.insert(&type).second) continue;
    if (type.tail != nullptr) open.push_back(type.tail);
    if (type.kind == Kind::array || type.kind == Kind::vector) {
      open.push_back(type.element);
    } else if (type.kind == Kind::structure && !type.fields.empty()) {
      for (const Field& field : type.fields) open.push_back(field.type);
    } else {
      outcomes.insert(compare_elements(used, type, access, &type != &declared));
    }
  }
  return outcomes.size() == 1 ? *outcomes.begin() : unproven;
}

Verdict judge_pointers(const Type& used, const Type& declared, const Access& access) {
  if (used.element == nullptr || declared.element == nullptr) return {.doubt = Doubt::pointee};
  if (declared.element->kind == Kind::void_type) return {.doubt = Doubt::untyped_address};
  const Verdict::Outcome outcome = compare_pointees(*used.element, *declared.element, access);
  if (outcome == different) return {Rule::param_pointee};
  return {.doubt = outcome == same && used.element->kind != Kind::pointer ? Doubt::none : Doubt::pointee};
}

// The two have one size.
Verdict judge_scalars(const Type& used, const Type& declared, const Access& access = {}) {
  if (used.kind == Kind::pointer && declared.kind == Kind::pointer) return judge_pointers(used, declared, access);
  if (used.kind == Kind::pointer && declared.kind == Kind::integer) return {.doubt = Doubt::untyped_address};
  if (used.kind == Kind::integer && declared.kind == Kind::pointer) return {Rule::param_kind};
  const Verdict::Outcome outcome = compare_scalars(used, declared);
  if (outcome == different) return {Rule::param_kind};
  return {.doubt = outcome == same ? Doubt::none : Doubt::use_only};
}

struct Member {
  const Type* type;
  std::string_view name{};
};

// The scalar that starts at `offset`; it has no type where none is known to.
Member member_at(const Type& whole, std::uint64_t offset) {
  Member member{&whole};
  for (std::size_t depth = 0; depth < limits::nesting && is_divisible(*member.type); ++depth) {
    if (member.type->kind != Kind::structure) {
      member.type = member.type->element;
      offset %= std::max<std::uint64_t>(member.type->size, 1);
      continue;
    }
    const auto holds_it = [&](const Field& field) {
      return offset >= field.offset && offset - field.offset < field.type->size;
    };
    const auto field = std::ranges::find_if(member.type->fields, holds_it);
    if (field == member.type->fields.end() || field->bit_width != 0) return {nullptr};
    offset -= field->offset;
    member = {field->type, field->name};
  }
  return offset == 0 ? member : Member{nullptr};
}

Verdict judge_struct(const Type& used, const Type& declared, bool is_kernel_used) {
  for (const Field& field : used.fields) {
    const auto [type, name] = member_at(declared, field.offset);
    if (type == nullptr) continue;
    // Neighbours are loaded together, and a wide integer in part. A float is neither.
    const bool are_floats = field.type->kind == Kind::floating && type->kind == Kind::floating;
    if (type->size != field.type->size && !are_floats) continue;
    if (!judge_scalars(*field.type, *type).is_different()) continue;
    const std::string place = name.empty() ? fmt::format("byte {}", field.offset) : "the field " + backquoted(name);
    const Type& kernel = is_kernel_used ? *field.type : *type;
    const Type& caller = is_kernel_used ? *type : *field.type;
    return {
        .error = Rule::param_fields,
        .detail = fmt::format("{} is {}, not {}", place, backquoted(to_string(kernel)), backquoted(to_string(caller)))};
  }
  return {.doubt = Doubt::use_only};
}

// An edit may make a kernel use another member, or pun where it did not. It cannot change a dense array's floats.
Verdict judge_two_bodies(const Param& kernel, const Param& caller) {
  const auto dense_floats = [](const Param& param) {
    const Type* element = param.type->kind == Kind::pointer ? param.type->element : nullptr;
    return element != nullptr && element->size == param.access.stride ? element->format : FloatFormat::none;
  };
  const std::set<Kind> kinds{kernel.type->kind, caller.type->kind};
  if (kinds == std::set{Kind::pointer, Kind::integer}) return {Rule::param_kind};
  if (kinds == std::set{Kind::integer} || kinds == std::set{Kind::floating})
    return judge_scalars(*kernel.type, *caller.type);
  if (dense_floats(kernel) == FloatFormat::none || dense_floats(caller) == FloatFormat::none)
    return {.doubt = Doubt::use_only};
  return dense_floats(kernel) == dense_floats(caller) ? Verdict{} : Verdict{Rule::param_pointee};
}

}  // namespace

Verdict judge_body(const Param& kernel, const Param& caller) {
  const bool is_kernel_used = kernel.evidence == Evidence::body;
  if (is_kernel_used && caller.evidence == Evidence::body) return judge_two_bodies(kernel, caller);
  const Type& used = *(is_kernel_used ? kernel : caller).type;
  const Type& declared = *(is_kernel_used ? caller : kernel).type;
  if (used.kind == Kind::structure) return judge_struct(used, declared, is_kernel_used);
  if (declared.role == Role::word) return {.doubt = Doubt::integer_or_address};
  // A slot that holds an address or an index is declared as an integer, and takes no float or class.
  const bool is_word = used.kind != Kind::floating && kernel.ptx.type.type_class != PtxClass::bits && is_kernel_used;
  if (is_word && declared.kind != Kind::opaque && declared.kind != Kind::pointer && declared.kind != Kind::integer)
    return {Rule::param_kind};
  Verdict verdict = judge_scalars(used, declared, (is_kernel_used ? kernel : caller).access);
  verdict.drops_const = is_kernel_used && kernel.access.is_written && declared.read_only;
  return verdict;
}

}  // namespace ptxsig
