#include "formats/ptx/scan.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "support/text.hpp"

namespace ptxsig::ptx {
namespace {

bool starts_with_word(std::string_view text, std::string_view word) {
  return text.starts_with(word) && (text.size() == word.size() || !is_word_char(text[word.size()]));
}

bool starts_version(std::string_view text) {
  constexpr std::string_view directive = ".version";
  if (!starts_with_word(text, directive)) return false;
  const std::size_t number = text.find_first_not_of(" \t", directive.size());
  return number != std::string_view::npos && is_digit(text[number]);
}

bool starts_declaration(std::string_view text) {
  constexpr std::array<std::string_view, 9> words{".visible", ".weak",  ".extern", ".common",      ".func",
                                                  ".global",  ".const", ".shared", ".address_size"};
  return std::ranges::any_of(words, [&](std::string_view word) { return starts_with_word(text, word); });
}

}  // namespace

const char* scan_line_comment(const char* first, const char* last) {
  const std::string_view text(first, last);
  return text.starts_with("//") ? first + std::min(text.find('\n'), text.size()) : nullptr;
}

const char* scan_block_comment(const char* first, const char* last) {
  const std::string_view text(first, last);
  const std::size_t close = text.starts_with("/*") ? text.find("*/", 2) : std::string_view::npos;
  return close != std::string_view::npos ? first + close + 2 : nullptr;
}

const char* scan_string(const char* first, const char* last) {
  if (first == last || *first != '"') return nullptr;
  const char* end = std::find_if(first + 1, last, [](char c) { return c == '"' || c == '\n'; });
  return end != last && *end == '"' ? end + 1 : end;
}

const char* scan_foreign_text(const char* first, const char* last) {
  bool only_blanks_on_line = false;
  const char* at = first;
  while (at != last) {
    if (*at == '.' && at != first) {
      const std::string_view rest(at, last);
      // A disassembly has an indented .target of its own.
      const bool is_target = at[-1] == '\n' && starts_with_word(rest, ".target");
      const bool is_entry = !is_word_char(at[-1]) && starts_with_word(rest, ".entry");
      if (is_target || is_entry || starts_version(rest) || (only_blanks_on_line && starts_declaration(rest))) break;
    }
    only_blanks_on_line = *at == '\n' || (only_blanks_on_line && (*at == ' ' || *at == '\t'));
    const char* comment_end = *at == '/' ? scan_line_comment(at, last) : nullptr;
    at = comment_end != nullptr ? comment_end : at + 1;
  }
  return at != first ? at : nullptr;
}

}  // namespace ptxsig::ptx
