#include "types/identifier.hpp"

#include "support/hash.hpp"
#include "support/text.hpp"
#include "types/stable_name.hpp"

namespace ptxsig {

std::string identifier_for(std::string_view source_name) {
  constexpr std::size_t longest = 56;
  std::string words;
  for (const char c : cxx::without_anonymous_scopes(source_name)) {
    if (is_word_char(c) && c != '$') {
      words += c;
    } else if (c == '*' || c == '-') {
      words += c == '*' ? "_ptr_" : "_minus_";
    } else {
      words += static_cast<unsigned char>(c) < 0x80 ? "_" : fmt::format("x{:02x}", static_cast<unsigned char>(c));
    }
  }
  std::string identifier = joined(split(words, '_'), "_");
  if (identifier.empty() || is_digit(identifier.front())) identifier.insert(0, "n");
  if (identifier.size() <= longest) return identifier;
  return fmt::format("{}_h{}", joined(split(std::string_view(identifier).substr(0, longest - 10), '_'), "_"),
                     hash_of(source_name).substr(0, 8));
}

std::string folded(std::string_view identifier) { return lower_case(replaced(identifier, "_", "")); }

}  // namespace ptxsig
