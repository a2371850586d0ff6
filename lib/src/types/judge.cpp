#include "types/judge.hpp"

#include <algorithm>
#include <unordered_map>

#include "support/text.hpp"
#include "types/name.hpp"

namespace ptxsig {
namespace {

bool is_sequence(const Type& type) { return type.kind == Kind::vector || type.kind == Kind::array; }

// Known by name alone: a class, an enum or an undeclared typedef.
bool is_bare_name(const Type& type) { return type.kind == Kind::opaque && type.is_named(); }

bool is_unknown(const Type& type) { return type.kind == Kind::opaque && !type.is_named(); }

bool may_be_bool(const Type& type) {
  return type.kind == Kind::boolean || (type.kind == Kind::integer && !type.is_named());
}

std::string place_of(const Field& field) {
  if (field.bit_width == 0) return fmt::format("at byte {}", field.offset);
  return fmt::format("at bit {}, {} wide", field.offset * 8 + field.bit_offset, field.bit_width);
}

// Fields pair by name, and those left over by order, which is what a rename leaves.
std::vector<const Field*> partners_of(const std::vector<Field>& fields, const std::vector<Field>& others) {
  std::unordered_map<std::string_view, std::size_t> by_name;
  for (std::size_t i = 0; i < others.size(); ++i) {
    if (!others[i].name.empty()) by_name.emplace(others[i].name, i);
  }
  std::vector<const Field*> partners(fields.size());
  std::vector<bool> taken(others.size());
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (const auto same = by_name.extract(fields[i].name)) {
      partners[i] = &others[same.mapped()];
      taken[same.mapped()] = true;
    }
  }
  std::size_t next = 0;
  for (const Field*& partner : partners) {
    while (next < others.size() && taken[next]) ++next;
    if (partner == nullptr && next < others.size()) partner = &others[next++];
  }
  return partners;
}

class Judge {
 public:
  explicit Judge(bool both_from_source) : both_from_source_(both_from_source) {}

  Verdict verdict;

  // Of two types with the same size.
  std::optional<Rule> values(const Type& kernel, const Type& caller) {
    if (kernel.role == Role::word || caller.role == Role::word) return words(kernel, caller);
    if (is_unknown(kernel) || is_unknown(caller)) return pass("only the size is known, not the type");
    if (is_bare_name(kernel) || is_bare_name(caller)) return bare_names(kernel, caller);
    if (is_sequence(kernel) && is_sequence(caller)) {
      return kernel.count == caller.count ? values(*kernel.element, *caller.element) : Rule::param_kind;
    }
    if (kernel.kind != caller.kind) return other_kinds(kernel, caller);
    switch (kernel.kind) {
      case Kind::pointer:
        return pointers(kernel, caller);
      case Kind::integer:
        return integers(kernel, caller);
      case Kind::floating:
        return unless(kernel.format == caller.format, Rule::param_kind);
      case Kind::structure:
        return structures(kernel, caller);
      default:
        return std::nullopt;
    }
  }

 private:
  static std::optional<Rule> unless(bool fits, Rule rule) { return fits ? std::nullopt : std::optional(rule); }

  std::optional<Rule> names(const Type& kernel, const Type& caller) {
    if (caller.kind == Kind::structure && !caller.fields.empty())
      pass("the kernel has the type's name, but no fields to compare");
    return unless(cxx::is_same_type_name(kernel.name, caller.name), Rule::param_kind);
  }

  std::optional<Rule> pass(const char* unchecked) {
    if (verdict.unchecked == nullptr) verdict.unchecked = unchecked;
    return std::nullopt;
  }

  void compare_signs(const Type& kernel, const Type& caller) {
    if (kernel.sign != Sign::unknown && caller.sign != Sign::unknown && kernel.sign != caller.sign) {
      verdict.other_sign = true;
    }
  }

  std::optional<Rule> words(const Type& kernel, const Type& caller) {
    const Type& other = kernel.role == Role::word ? caller : kernel;
    if (other.kind == Kind::pointer) return pass("nothing shows that it is a pointer, or what it points to");
    if (other.kind != Kind::integer && other.kind != Kind::opaque) return Rule::param_kind;
    compare_signs(kernel, caller);
    return pass("nothing shows whether it is an integer or a pointer");
  }

  std::optional<Rule> bare_names(const Type& kernel, const Type& caller) {
    const Type& bare = is_bare_name(kernel) ? kernel : caller;
    const Type& other = is_bare_name(kernel) ? caller : kernel;
    // A cubin does not tell an enum from a small class.
    if (bare.size != 0 && other.kind == Kind::integer && other.role != Role::enumeration) {
      return pass("nothing shows that it is an enum");
    }
    if (!other.is_named()) return pass("its type has no name to compare");
    return names(kernel, caller);
  }

  std::optional<Rule> other_kinds(const Type& kernel, const Type& caller) {
    if (may_be_bool(kernel) && may_be_bool(caller)) return std::nullopt;
    if ((kernel.kind == Kind::pointer && caller.role == Role::address) ||
        (caller.kind == Kind::pointer && kernel.role == Role::address)) {
      return pass("an address in an integer has no pointee type");
    }
    // Hand-written PTX may declare a struct as an array of its members' type.
    if ((kernel.kind == Kind::array && caller.kind == Kind::structure))
      return pass("only the size is known, not the type");
    return Rule::param_kind;
  }

  std::optional<Rule> integers(const Type& kernel, const Type& caller) {
    if (kernel.role == Role::enumeration && caller.role == Role::enumeration) {
      return both_from_source_ || !kernel.is_named() || !caller.is_named() ? std::nullopt : names(kernel, caller);
    }
    // An enum's sign is the compiler's choice.
    if (kernel.role != Role::enumeration && caller.role != Role::enumeration) compare_signs(kernel, caller);
    return std::nullopt;
  }

  std::optional<Rule> pointers(const Type& kernel, const Type& caller) {
    if (!kernel.element || !caller.element) return pass("nothing shows what it points to");
    const Type& expected = *kernel.element;
    const Type& given = *caller.element;
    // An alias may hide a const.
    if (caller.read_only && !kernel.read_only && !expected.name_is_alias) verdict.drops_const = true;
    if (expected.kind == Kind::void_type || given.kind == Kind::void_type) return std::nullopt;
    if (is_unknown(expected) || is_unknown(given)) return pass("nothing shows what it points to");
    if (expected.size != 0 && given.size != 0 && expected.size != given.size) {
      const bool is_long = expected.kind == Kind::integer && expected.name == given.name;
      if (is_long) return pass("the width of its pointee depends on the platform that compiled the kernel");
      if (expected.name == given.name)
        verdict.detail = fmt::format("it has {} bytes, not {}", expected.size, given.size);
      return Rule::param_pointee;
    }
    return unless(!values(expected, given), Rule::param_pointee);
  }

  std::optional<Rule> structures(const Type& kernel, const Type& caller) {
    if (!kernel.fields.empty() && !caller.fields.empty()) return fields(kernel, caller);
    if (kernel.is_named() && caller.is_named()) return names(kernel, caller);
    return pass("only the size is known, not the type");
  }

  std::optional<Rule> fields(const Type& kernel, const Type& caller) {
    const std::vector<const Field*> partners = partners_of(kernel.fields, caller.fields);
    for (std::size_t i = 0; i < partners.size(); ++i) {
      const Field& field = kernel.fields[i];
      const Field* other = partners[i];
      if (other == nullptr) return wrong_field(fmt::format("the field {} is not passed", backquoted(field.name)));
      if (field.offset != other->offset || field.bit_offset != other->bit_offset ||
          field.bit_width != other->bit_width) {
        return wrong_field(
            fmt::format("the field {} is {}, not {}", backquoted(field.name), place_of(field), place_of(*other)));
      }
      if (field.type->size != other->type->size || values(*field.type, *other->type)) {
        if (!verdict.detail.empty())
          return wrong_field(fmt::format("in {}, {}", backquoted(field.name), verdict.detail));
        return wrong_field(fmt::format("the field {} is {}, not {}", backquoted(field.name),
                                       backquoted(to_string(*field.type)), backquoted(to_string(*other->type))));
      }
    }
    for (const Field& extra : caller.fields) {
      if (partners.size() < caller.fields.size() && std::ranges::find(partners, &extra) == partners.end()) {
        return wrong_field(fmt::format("the kernel has no field {}", backquoted(extra.name)));
      }
    }
    return std::nullopt;
  }

  Rule wrong_field(std::string detail) {
    verdict.detail = std::move(detail);
    return Rule::param_fields;
  }

  bool both_from_source_;
};

}  // namespace

Verdict judge(const Param& kernel, const Param& caller) {
  const Type& expected = *kernel.type;
  const Type& given = *caller.type;
  Judge judge(kernel.evidence == Evidence::source && caller.evidence == Evidence::source);
  Verdict& verdict = judge.verdict;
  const bool size_is_known = given.kind != Kind::opaque || given.size != 0;

  if (given.role == Role::polymorphic) {
    verdict.error = Rule::param_virtual;
  } else if (size_is_known && kernel.size != caller.size) {
    verdict.error = Rule::param_size;
  } else if (kernel.align != 0 && caller.align != 0 && kernel.align != caller.align) {
    verdict.error = Rule::param_align;
  } else if (!size_is_known && given.is_named() && !expected.is_named()) {
    verdict.needs_declaration = true;
  } else if (!size_is_known && given.name_is_alias) {
    verdict.unchecked = "its type is a template parameter";
  } else {
    verdict.error = judge.values(expected, given);
  }
  return std::move(verdict);
}

}  // namespace ptxsig
