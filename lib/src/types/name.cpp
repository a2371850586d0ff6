#include "types/name.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace ptxsig {
namespace cxx {
namespace {

bool starts_with_number_after(std::string_view word, std::string_view prefix) {
  return word.size() > prefix.size() && word.starts_with(prefix) && is_digit(word[prefix.size()]);
}

Fit fit_arguments(const Name& a, const Name& b) {
  if (!a.arguments || !b.arguments) {
    if (!a.arguments && !b.arguments) return Fit::full;
    const Name& without = a.arguments ? b : a;
    return without.is_complete ? Fit::none : Fit::partial;
  }
  Fit result = Fit::full;
  if (a.arguments->size() != b.arguments->size()) {
    const Name& shorter = a.arguments->size() < b.arguments->size() ? a : b;
    result = shorter.is_complete ? Fit::none : Fit::partial;
  }
  for (std::size_t i = 0; i < std::min(a.arguments->size(), b.arguments->size()) && result != Fit::none; ++i) {
    result = std::min(result, fit(*(*a.arguments)[i], *(*b.arguments)[i]));
  }
  return result;
}

// From the inside out. A symbol does not show which namespaces are inline, so a person may have left out any.
Fit fit_scopes(const Name& shallow, const Name& deep) {
  Fit result = Fit::full;
  const Name* wanted = shallow.scope.get();
  for (const Name* scope = deep.scope.get(); scope != nullptr && result != Fit::none; scope = scope->scope.get()) {
    if (wanted != nullptr && wanted->word == scope->word) {
      result = std::min(result, fit_arguments(*wanted, *scope));
      wanted = wanted->scope.get();
    } else if (shallow.is_complete || (wanted != nullptr && scope->arguments)) {
      return Fit::none;
    } else {
      result = std::min(result, shallow.is_rooted ? Fit::doubtful : Fit::partial);
    }
  }
  return wanted == nullptr ? result : Fit::none;
}

}  // namespace

std::size_t depth_of(const Name* name) { return name == nullptr ? 0 : 1 + depth_of(name->scope.get()); }

bool is_library_build_scope(std::string_view word) {
  return starts_with_number_after(word, "CUB_") || starts_with_number_after(word, "THRUST_") ||
         starts_with_number_after(word, "_V_");
}

bool is_invisible_scope(std::string_view word) {
  return word == "(anonymous namespace)" || word == "__cxx11" || starts_with_number_after(word, "__") ||
         word.starts_with("_GLOBAL__N") || word.starts_with("_INTERNAL_") || is_library_build_scope(word);
}

Fit fit(const Name& a, const Name& b) {
  if (a.kind == Name::Kind::unknown || b.kind == Name::Kind::unknown) return Fit::doubtful;
  if (a.kind != b.kind) {
    // A symbol has only the value of what a person writes as an enumerator or a constant.
    const Name& word = a.kind == Name::Kind::identifier ? a : b;
    return word.is_complete ? Fit::none : Fit::doubtful;
  }
  if (a.word != b.word || a.suffix != b.suffix) return Fit::none;
  const Fit scopes = depth_of(&a) <= depth_of(&b) ? fit_scopes(a, b) : fit_scopes(b, a);
  return scopes == Fit::none ? scopes : std::min(scopes, fit_arguments(a, b));
}

}  // namespace cxx

std::string to_string(const Name& name) {
  std::string text = name.scope ? to_string(*name.scope) + "::" : "";
  text += name.kind == Name::Kind::unknown && name.word.empty() ? "?" : name.word;
  if (name.arguments) {
    text += '<' + joined(*name.arguments, ", ", [](const NameRef& argument) { return to_string(*argument); }) + '>';
  }
  const bool needs_space = !name.suffix.empty() && is_word_char(name.suffix.front());
  return text.append(needs_space ? " " : "").append(name.suffix);
}

}  // namespace ptxsig
