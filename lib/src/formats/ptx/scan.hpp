#pragma once

#include "ptxsig/text.hpp"

// Plain scanners for what a grammar would read slowly. Each takes the text from `first` to `last`
// and returns the end of what it matched, or null.
namespace ptxsig::ptx {

inline const char* scan_word(const char* first, const char* last) {
  const char* end = first;
  while (end != last && is_word_char(*end)) ++end;
  return end != first ? end : nullptr;
}

// From "//" up to the line break.
const char* scan_line_comment(const char* first, const char* last);

// From "/*" through "*/"; null where it never closes.
const char* scan_block_comment(const char* first, const char* last);

// A string has no escapes, and ends with its line at the latest.
const char* scan_string(const char* first, const char* last);

// Text that is not PTX, such as cuobjdump's headings, up to the next thing that is.
const char* scan_foreign_text(const char* first, const char* last);

}  // namespace ptxsig::ptx
