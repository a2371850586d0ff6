#include "checks/caller/pairing_key.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"
#include "types/builtin_types.hpp"
#include "types/identifier.hpp"

namespace ptxsig {
namespace {

// Rust's name for a scalar, which is the shortest. Any other word stays.
std::string as_scalar(std::string word) {
  constexpr auto go_stems =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"float", "f"}, {"int", "i"}, {"uint", "u"}});
  for (const auto& [stem, letter] : go_stems) {
    const std::string_view bits = std::string_view(word).substr(std::min(stem.size(), word.size()));
    if (word.starts_with(stem) && (bits == "8" || bits == "16" || bits == "32" || bits == "64"))
      return fmt::format("{}{}", letter, bits);
  }
  const std::vector<std::string> words = split(word, ' ');
  const std::vector<std::string_view> keywords(words.begin(), words.end());
  if (const TypeRef type = keywords.empty() ? nullptr : cxx::builtin_type(cxx::keyword_type_name(keywords))) {
    if (type->kind == Kind::floating) return fmt::format("f{}", type->size * 8);
    return fmt::format("{}{}", type->sign == Sign::is_unsigned ? 'u' : 'i', type->size * 8);
  }
  // 4u and 4ul are 4.
  if (!word.empty() && is_digit(word.front())) word.erase(word.find_last_of("0123456789") + 1);
  return word;
}

std::string without_scopes(std::string_view word) {
  word = trimmed(word.substr(word.find_last_of(":./") + 1));
  for (const std::string_view cgo_prefix : {"_Ctype_struct_", "_Ctype_"}) {
    if (word.starts_with(cgo_prefix)) word.remove_prefix(cgo_prefix.size());
  }
  return std::string(word);
}

}  // namespace

std::string pairing_key(std::string_view name) {
  // What a template's instance has inside it goes by its own name alone.
  if (const std::size_t inner = name.rfind(">::");
      inner != std::string_view::npos && name.find('>', inner + 1) == std::string_view::npos)
    name.remove_prefix(inner + 3);
  std::string key;
  for (std::size_t at = 0; at <= name.size();) {
    const std::size_t end = std::min(name.find_first_of("<>[],", at), name.size());
    const std::string word = without_scopes(name.substr(at, end - at));
    key += at == 0 ? folded(word) : ' ' + folded(as_scalar(word));
    at = end + 1;
  }
  return joined(split(key, ' '), " ");
}

}  // namespace ptxsig
