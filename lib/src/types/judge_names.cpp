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
  std::vector<std::int64_t> values_without_name;
  for (const Enumerator& given : caller.enumerators) {
    const auto expected = unmatched.extract(given.name);
    if (!expected) {
      values_without_name.push_back(given.value);
    } else if (expected.mapped() != given.value && changes.size() < most_listed) {
      changes.push_back(fmt::format("{} is {}, not {}", backquoted(given.name), expected.mapped(), given.value));
    }
  }
  if (!changes.empty()) return {.error = Rule::param_kind, .detail = "the enumerator " + joined(changes, "; ")};
  if (values_without_name.empty()) return {};

  // An enumerator whose value has a new name was renamed, unless the enum is another one altogether.
  std::set<std::int64_t> newly_named;
  for (const auto& [name, value] : unmatched) newly_named.insert(value);
  const bool are_renamed =
      std::ranges::all_of(values_without_name, [&](auto value) { return newly_named.contains(value); });
  return {.doubt = are_renamed && kernel.name == caller.name ? Doubt::none : Doubt::enumerator};
}

Verdict judge_template_arguments(const Type& kernel, const Type& caller) {
  if (!kernel.identity || !caller.identity || kernel.identity->word != caller.identity->word) return {};
  const auto& expected = kernel.identity->arguments;
  const auto& given = caller.identity->arguments;
  if (!expected || !given) return {};
  Verdict verdict;
  for (std::size_t i = 0; i < std::min(expected->size(), given->size()); ++i) {
    const Name& argument = *(*expected)[i];
    const Fit fit = cxx::fit(argument, *(*given)[i]);
    if (fit == Fit::full || is_among_members(argument, kernel)) continue;
    if (fit == Fit::none) return {Rule::param_kind};
    if (kernel.name != caller.name) verdict.doubt = Doubt::loose_name;
  }
  return verdict;
}

}  // namespace ptxsig
