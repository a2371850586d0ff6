#include "types/judge_names.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "support/text.hpp"
#include "types/builtin_types.hpp"
#include "types/name.hpp"
#include "types/stable_name.hpp"

namespace ptxsig {
namespace {

using cxx::Fit;

NameRef identity_of(const Type& type) {
  if (type.identity) return type.identity;
  const std::string_view meaning = cxx::typedef_meaning(type.name);
  return cxx::make_name({.word = meaning.empty() ? type.name : std::string(meaning)});
}

Fit fit_of(const Type& kernel, const Type& caller) {
  const bool are_from_symbols = kernel.evidence == Evidence::symbol && caller.evidence == Evidence::symbol;
  if (are_from_symbols &&
      (kernel.name == caller.name || cxx::pairing_name(kernel.name) == cxx::pairing_name(caller.name))) {
    return Fit::full;
  }
  const Fit fit = cxx::fit(*identity_of(kernel), *identity_of(caller));
  return fit != Fit::none && kernel.name == caller.name ? Fit::full : fit;
}

bool is_class_or_enum(const Type& type) {
  return type.kind == Kind::opaque || type.kind == Kind::structure || type.role == Role::enumeration;
}

// A name in the source may be changed at will. One in a symbol, a prototype or a binding is all that the type is.
bool may_be_renamed(const Type& kernel, const Type& caller) {
  const auto is_only_a_label = [](const Type& type) { return type.evidence >= Evidence::source; };
  const bool are_tags = kernel.role == Role::empty_class && caller.role == Role::empty_class;
  return is_only_a_label(kernel) && is_only_a_label(caller) && !are_tags &&
         identity_of(kernel)->word != identity_of(caller)->word;
}

// Whether a template argument names the type of a member, at any depth and behind any pointer.
bool is_among_members(const Name& argument, const Type& whole) {
  Name wanted = argument;
  wanted.suffix.clear();
  std::set<const Type*> seen;
  for (std::vector<const Type*> open{&whole}; !open.empty();) {
    const Type* type = open.back();
    open.pop_back();
    if (type == nullptr || !seen.insert(type).second) continue;
    if (cxx::fit(wanted, *identity_of(*type)) != Fit::none) return true;
    open.push_back(type->element);
    for (const Field& field : type->fields) open.push_back(field.type);
  }
  return false;
}

}  // namespace

bool is_known_by_name(const Type& type) noexcept {
  return (type.kind == Kind::opaque && type.is_named()) || (type.kind == Kind::structure && type.fields.empty());
}

Verdict judge_names(const Type& kernel, const Type& caller) {
  const Type& by_name = is_known_by_name(kernel) ? kernel : caller;
  const Type& other = is_known_by_name(kernel) ? caller : kernel;
  // A cubin does not tell an enum from a small class.
  if (by_name.kind == Kind::opaque && by_name.size != 0 && other.kind == Kind::integer && !is_class_or_enum(other)) {
    return {.doubt = Doubt::enum_or_class};
  }
  const bool is_scalar = !is_class_or_enum(other) && other.kind != Kind::array && other.kind != Kind::vector;
  if (by_name.kind == Kind::structure && is_scalar) return {Rule::param_kind};
  // Hand-written PTX may declare a struct as an array of its members' type.
  if (!kernel.is_named() || !caller.is_named() || (kernel.kind == Kind::array && caller.kind == Kind::structure)) {
    return {.doubt = Doubt::size_only};
  }

  const Fit fit = fit_of(kernel, caller);
  if (fit == Fit::none)
    return may_be_renamed(kernel, caller) ? Verdict{.doubt = Doubt::name_only} : Verdict{Rule::param_kind};
  if (fit != Fit::full) return {.doubt = Doubt::loose_name};
  // A prototype that only names the type claims nothing more about it.
  const bool is_only_named = caller.kind == Kind::opaque && caller.evidence == Evidence::prototype;
  return {.doubt = is_only_named || (kernel.is_defined && caller.is_defined) ? Doubt::none : Doubt::name_only};
}

Verdict judge_enums(const Type& kernel, const Type& caller) {
  if (!kernel.is_defined || !caller.is_defined) return judge_names(kernel, caller);
  std::unordered_map<std::string_view, std::int64_t> unmatched;
  for (const Enumerator& enumerator : kernel.enumerators) unmatched.emplace(enumerator.name, enumerator.value);

  constexpr std::size_t most_listed = 3;
  std::vector<std::string> changes;
  bool lacks_one = false;
  const auto spelled = [](const Type& type, std::int64_t value) {
    return type.sign == Sign::is_unsigned ? std::to_string(static_cast<std::uint64_t>(value)) : std::to_string(value);
  };
  for (const Enumerator& given : caller.enumerators) {
    const auto expected = unmatched.extract(given.name);
    if (!expected) {
      lacks_one = true;
    } else if (expected.mapped() != given.value && changes.size() < most_listed) {
      changes.push_back(fmt::format("{} is {}, not {}", backquoted(given.name), spelled(kernel, expected.mapped()),
                                    spelled(caller, given.value)));
    }
  }
  if (!changes.empty()) return {.error = Rule::param_kind, .detail = "the enumerator " + joined(changes, "; ")};
  // A new name for an old value may or may not be a new meaning.
  return {.doubt = lacks_one ? Doubt::enumerator : Doubt::none};
}

bool is_in_template(const Type& type) noexcept {
  for (const Name* name = type.identity.get(); name != nullptr; name = name->scope.get()) {
    if (name->arguments) return true;
  }
  return false;
}

Verdict judge_template_arguments(const Type& kernel, const Type& caller, const Type& whole) {
  Verdict verdict;
  // From the inside out, for a member of a template.
  const Name* given = caller.identity.get();
  for (const Name* expected = kernel.identity.get();
       expected != nullptr && given != nullptr && expected->word == given->word;
       expected = expected->scope.get(), given = given->scope.get()) {
    if (!expected->arguments || !given->arguments) continue;
    for (std::size_t i = 0; i < expected->arguments->size(); ++i) {
      const Name& argument = *(*expected->arguments)[i];
      const bool is_given = i < given->arguments->size();
      if (!is_given && given->is_complete) break;
      const Fit fit = is_given ? cxx::fit(argument, *(*given->arguments)[i]) : Fit::doubtful;
      if (fit == Fit::full || is_among_members(argument, whole)) continue;
      if (fit == Fit::none) {
        const bool are_spelled_alike = kernel.name == caller.name;
        const auto spelled = [&](const Type& type) {
          return backquoted(are_spelled_alike ? to_string(*type.identity) : type.name);
        };
        return {.error = Rule::param_kind, .detail = fmt::format("it is {}, not {}", spelled(kernel), spelled(caller))};
      }
      if (!is_given || kernel.name != caller.name) verdict.doubt = Doubt::loose_name;
    }
  }
  return verdict;
}

}  // namespace ptxsig
