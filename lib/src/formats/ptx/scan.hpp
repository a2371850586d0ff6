#pragma once

#include <algorithm>
#include <array>

#include "ptxsig/text.hpp"

// Plain scanners for what a grammar would read slowly. Each takes the text from `first` to `last`
// and returns the end of what it matched, or null.
namespace ptxsig::ptx {

inline const char* scan_word(const char* first, const char* last) {
  // Symbols run to thousands of characters, and a table has no branches to guess wrongly.
  static constexpr auto is_in_word = [] {
    std::array<bool, 256> table{};
    for (std::size_t c = 0; c < table.size(); ++c) table[c] = is_word_char(static_cast<char>(c));
    return table;
  }();
  const char* const end = std::find_if(first, last, [](char c) { return !is_in_word[static_cast<unsigned char>(c)]; });
  return end != first ? end : nullptr;
}

// From "//" up to the line break.
const char* scan_line_comment(const char* first, const char* last);

// From "/*" through "*/"; null where it never closes.
const char* scan_block_comment(const char* first, const char* last);

// A string has no escapes, and ends with its line at the latest.
const char* scan_string(const char* first, const char* last);

// The end of the comment or string that starts here; null where none does.
inline const char* past_comment_or_string(const char* at, const char* last) {
  if (*at == '"') return scan_string(at, last);
  if (*at != '/') return nullptr;
  const char* const end = scan_line_comment(at, last);
  return end != nullptr ? end : scan_block_comment(at, last);
}

// Only these end with their line, and not with a semicolon.
inline bool ends_with_its_line(std::string_view directive) { return directive == ".loc" || directive == ".file"; }

// Text that is not PTX, such as cuobjdump's headings, up to the next thing that is.
const char* scan_foreign_text(const char* first, const char* last);

}  // namespace ptxsig::ptx
