#include "types/judge.hpp"

#include <algorithm>
#include <unordered_map>

#include "ptxsig/limits.hpp"
#include "support/text.hpp"
#include "types/judge_body.hpp"
#include "types/judge_names.hpp"
#include "types/member_walk.hpp"
#include "types/type.hpp"

namespace ptxsig {
namespace {

Verdict different_unless(bool is_same) { return is_same ? Verdict{} : Verdict{Rule::param_kind}; }

bool may_be_bool(const Type& type) {
  return type.kind == Kind::boolean || (type.kind == Kind::integer && !type.is_named());
}

// An enum's sign is the compiler's choice.
bool have_other_signs(const Type& kernel, const Type& caller) {
  const auto is_signed_by_choice = [](const Type& type) {
    return type.sign != Sign::unknown && type.role != Role::enumeration;
  };
  return is_signed_by_choice(kernel) && is_signed_by_choice(caller) && kernel.sign != caller.sign;
}

Verdict words(const Type& kernel, const Type& caller) {
  const Kind other = (kernel.role == Role::word ? caller : kernel).kind;
  if (other != Kind::pointer && other != Kind::integer && other != Kind::opaque) return {Rule::param_kind};
  return {.doubt = Doubt::integer_or_address, .other_sign = have_other_signs(kernel, caller)};
}

// The union that fills a struct or an array, or else the type itself.
const Type& union_inside(const Type& type) {
  const Type* inner = &type;
  for (std::size_t depth = 0; depth < limits::nesting && is_divisible(*inner) && inner->size == type.size; ++depth) {
    inner = inner->element != nullptr ? inner->element : inner->fields.front().type;
  }
  return is_union(*inner) && inner->size == type.size ? *inner : type;
}

}  // namespace

std::string_view to_string(Doubt doubt) noexcept {
  switch (doubt) {
      // clang-format off
    case Doubt::none: return "";
    case Doubt::size_only: return "only the size is known, not the type";
    case Doubt::integer_or_address: return "nothing shows whether it is an integer or a pointer, or what it points to";
    case Doubt::pointee: return "nothing shows what it points to";
    case Doubt::untyped_address: return "`void*`, or an address in an integer, has no pointee type to compare";
    case Doubt::use_only: return "the kernel's instructions show too little of the type";
    case Doubt::name_only: return "one side has only the type's name, and no fields or enumerators to compare";
    case Doubt::loose_name: return "the type's name leaves out a namespace or a template argument's value";
    case Doubt::enum_or_class: return "nothing shows that it is an enum";
    case Doubt::enumerator: return "the kernel's enum has no enumerator by the name of one of the caller's";
    case Doubt::template_parameter: return "its type is a template parameter";
    case Doubt::pointee_alignment: return "the kernel may count on more alignment than the pointee's type has";
    case Doubt::padding: return "a field that only one side has was taken for padding";
    case Doubt::moved_name: return "the fields are grouped differently, and a name stands for other bytes";
    case Doubt::array_shape: return "an array has the same elements in another shape";
    case Doubt::flexible_array: return "only the kernel's struct ends in a flexible array";
    case Doubt::union_member: return "nothing shows which member of a union is in use";
    case Doubt::empty_base: return "debug information does not show empty base classes";
    case Doubt::too_large: return "the types are too large or too deep to compare in full";
      // clang-format on
  }
  return "";
}

void Verdict::add(const Verdict& part) {
  if (!error && (part.error || (part.has_warning() && !has_warning()))) detail = part.detail;
  if (!error) error = part.error;
  if (doubt == Doubt::none) doubt = part.doubt;
  other_sign |= part.other_sign;
  drops_const |= part.drops_const;
}

// What was concluded from an assumption holds only if all turned out the same.
template <class Compare>
Verdict Judge::from_the_top(Compare compare) {
  steps_ = 0;
  has_assumed_ = false;
  known_in_order_.clear();
  Verdict verdict = compare();
  if (has_assumed_ && (verdict.outcome() != Verdict::Outcome::same || verdict.has_warning())) forget_since(0);
  return verdict;
}

void Judge::forget_since(std::size_t known_count) {
  for (; known_in_order_.size() > known_count; known_in_order_.pop_back()) known_.erase(known_in_order_.back());
}

Verdict Judge::params(const Param& kernel, const Param& caller) {
  const Type& given = *caller.type;
  const bool size_is_known = given.kind != Kind::opaque || given.size != 0;
  if (given.role == Role::polymorphic) return {Rule::param_virtual};
  if (size_is_known && kernel.size != caller.size) return {Rule::param_size};
  if (kernel.align != 0 && caller.align != 0 && kernel.align != caller.align) return {Rule::param_align};
  if (!size_is_known && given.name_is_alias) return {.doubt = Doubt::template_parameter};
  if (kernel.evidence == Evidence::body || caller.evidence == Evidence::body) return judge_body(kernel, caller);
  return from_the_top([&] { return values(*kernel.type, given).verdict; });
}

Verdict Judge::types(const Type& kernel, const Type& caller) {
  if (kernel.size != caller.size) return {Rule::param_size};
  return from_the_top([&] { return values(kernel, caller).verdict; });
}

Verdict Judge::array(const Type& pointee, const Type& element) {
  const bool is_filled = is_divisible(pointee) && element.size != 0 && pointee.size % element.size == 0;
  return from_the_top([&] { return is_filled ? values(pointee, element).verdict : pointees(pointee, element); });
}

Judge::Comparison Judge::values(const Type& kernel, const Type& caller) {
  if (is_unknown(kernel) || is_unknown(caller)) return {{.doubt = Doubt::size_only}};
  const bool has_word = kernel.role == Role::word || caller.role == Role::word;
  if (kernel.size == caller.size || kernel.size == 0 || caller.size == 0) {
    if (!has_word && (is_known_by_name(kernel) || is_known_by_name(caller))) return {judge_names(kernel, caller)};
  }
  if (depth_ >= limits::type_depth) return {{.doubt = Doubt::too_large}};
  ++depth_;
  const bool has_aggregate = is_divisible(kernel) || is_divisible(caller) || is_union(kernel) || is_union(caller);
  Comparison result = has_aggregate ? aggregates(kernel, caller) : Comparison{scalars(kernel, caller)};
  --depth_;
  return result;
}

Judge::Comparison Judge::aggregates(const Type& kernel, const Type& caller) {
  const Pair pair(&kernel, &caller);
  if (const auto [found, is_new] = known_.try_emplace(pair); !is_new) {
    has_assumed_ |= !found->second;
    return found->second.value_or(Comparison{});
  }
  known_in_order_.push_back(pair);
  const bool has_union =
      kernel.size == caller.size ? is_union(kernel) || is_union(caller) : is_union(kernel) && is_union(caller);
  Comparison result = has_union ? Comparison{unions(union_inside(kernel), union_inside(caller))}
                                : MemberWalk(*this, kernel, caller).run();
  if (!result.verdict.error) result.verdict.add(judge_template_arguments(kernel, caller, kernel));
  if (!result.verdict.error) result.verdict.add(tails(kernel, caller));
  const auto has_rows = [](const Type& type) { return type.kind == Kind::array && type.element->kind == Kind::array; };
  if (has_rows(kernel) && has_rows(caller) && kernel.size == caller.size &&
      kernel.element->size != caller.element->size)
    result.verdict.add({.doubt = Doubt::array_shape});
  return known_[pair].emplace(std::move(result));
}

Verdict Judge::tails(const Type& kernel, const Type& caller) {
  if (kernel.tail == nullptr) return {};
  if (caller.tail == nullptr) return {.doubt = Doubt::flexible_array};
  return in_field(pointees(*kernel.tail, *caller.tail), "[]", to_string(*kernel.tail), to_string(*caller.tail));
}

Verdict Judge::scalars(const Type& kernel, const Type& caller) {
  if (kernel.role == Role::word || caller.role == Role::word) return words(kernel, caller);
  if (kernel.kind != caller.kind) {
    const bool holds_address = (kernel.kind == Kind::pointer && caller.role == Role::address) ||
                               (caller.kind == Kind::pointer && kernel.role == Role::address);
    if (holds_address) return {.doubt = Doubt::untyped_address};
    return different_unless(may_be_bool(kernel) && may_be_bool(caller));
  }
  if (kernel.kind == Kind::pointer) return pointers(kernel, caller);
  if (kernel.kind == Kind::function) return functions(kernel, caller);
  if (kernel.role == Role::enumeration && caller.role == Role::enumeration) return judge_enums(kernel, caller);
  if (kernel.kind == Kind::integer) return {.other_sign = have_other_signs(kernel, caller)};
  return different_unless(kernel.format == caller.format);
}

Verdict Judge::pointers(const Type& kernel, const Type& caller) {
  if (kernel.element == nullptr || caller.element == nullptr) return {.doubt = Doubt::pointee};
  Verdict verdict = pointees(*kernel.element, *caller.element);
  if (verdict.error) verdict.error = Rule::param_pointee;
  // An alias may hide a const.
  verdict.drops_const |= caller.read_only && !kernel.read_only && !kernel.element->name_is_alias;
  return verdict;
}

Verdict Judge::pointees(const Type& kernel, const Type& caller) {
  if ((kernel.kind == Kind::void_type) != (caller.kind == Kind::void_type)) return {.doubt = Doubt::untyped_address};
  if (is_unknown(kernel) || is_unknown(caller)) return {.doubt = Doubt::pointee};
  if (kernel.size != 0 && caller.size != 0 && kernel.size != caller.size) {
    if (kernel.name != caller.name) return {Rule::param_pointee};
    return {.error = Rule::param_pointee, .detail = fmt::format("it has {} bytes, not {}", kernel.size, caller.size)};
  }
  if ((kernel.kind == Kind::function) != (caller.kind == Kind::function)) return {Rule::param_pointee};
  // An array with no bound is compared by its elements.
  const auto is_open = [](const Type& type) { return type.kind == Kind::array && type.size == 0; };
  if (is_open(kernel) || is_open(caller)) {
    if (kernel.kind != caller.kind) return {.doubt = Doubt::pointee};
    return pointees(*kernel.element, *caller.element);
  }
  Verdict verdict = values(kernel, caller).verdict;
  if (caller.align != 0 && kernel.align > caller.align) verdict.add({.doubt = Doubt::pointee_alignment});
  return verdict;
}

Verdict Judge::functions(const Type& kernel, const Type& caller) {
  if (kernel.fields.size() != caller.fields.size()) return {Rule::param_kind};
  const auto is_void = [](const Type* type) { return type->kind == Kind::void_type; };
  if (is_void(kernel.element) != is_void(caller.element)) return {Rule::param_kind};
  Verdict verdict = pointees(*kernel.element, *caller.element);
  for (std::size_t i = 0; i < kernel.fields.size(); ++i) {
    // The kernel is the one that calls, so here it passes and the caller's function takes.
    verdict.add(pointees(*caller.fields[i].type, *kernel.fields[i].type));
  }
  return verdict;
}

// The verdict on the first member that has the size and the meaning of `other`.
std::optional<Verdict> Judge::member_like(const Type& union_type, const Type& other, bool union_is_kernels) {
  for (const Field& member : union_type.fields) {
    if (++steps_ > limits::comparison_steps) return Verdict{.doubt = Doubt::too_large};
    if (member.type->size != other.size) continue;
    const std::size_t known_count = known_in_order_.size();
    Verdict verdict = (union_is_kernels ? values(*member.type, other) : values(other, *member.type)).verdict;
    if (!verdict.error) return verdict;
    if (has_assumed_) forget_since(known_count);
  }
  return std::nullopt;
}

// The kernel's union must have each member that the caller may set. It may have more.
Verdict Judge::unions(const Type& kernel, const Type& caller) {
  if (!is_union(kernel) || !is_union(caller)) {
    const Type& union_type = is_union(kernel) ? kernel : caller;
    const bool is_filled =
        std::ranges::any_of(union_type.fields, [&](const Field& f) { return f.type->size == kernel.size; });
    std::optional<Verdict> verdict = member_like(union_type, is_union(kernel) ? caller : kernel, is_union(kernel));
    if (!verdict && is_filled) return {Rule::param_kind};
    verdict.emplace(verdict.value_or(Verdict{})).add({.doubt = Doubt::union_member});
    return *verdict;
  }
  std::unordered_map<std::string_view, const Field*> by_name;
  for (const Field& member : kernel.fields) {
    if (!member.name.empty()) by_name.emplace(member.name, &member);
  }
  Verdict verdict;
  for (const Field& given : caller.fields) {
    const auto found = by_name.find(given.name);
    if (found != by_name.end()) {
      const Field& expected = *found->second;
      const bool is_resized =
          narrowed_width(expected) != narrowed_width(given) || expected.type->size != given.type->size;
      const Verdict part = is_resized ? Verdict{Rule::param_kind} : values(*expected.type, *given.type).verdict;
      verdict.add(in_field(part, given.name, to_string(*expected.type), to_string(*given.type)));
    } else {
      const Verdict missing{.error = Rule::param_fields,
                            .detail = "the kernel has no member " + backquoted(given.name)};
      verdict.add(member_like(kernel, *given.type, true).value_or(missing));
    }
    if (verdict.error) break;
  }
  return verdict;
}

}  // namespace ptxsig
