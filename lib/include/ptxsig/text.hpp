#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ptxsig/export.hpp"

// For front ends: names and paths come from files, and these show them as the library's own messages do.
namespace ptxsig {

/// Whether every byte is printable ASCII other than a double quote or a backslash.
[[nodiscard]] PTXSIG_API bool is_plain(std::string_view text) noexcept;

/// Replaces bytes that are not UTF-8 with U+FFFD.
[[nodiscard]] PTXSIG_API std::string valid_utf8(std::string_view text);

/// Spells out control characters, direction overrides and stray bytes, so that a terminal shows them as text.
[[nodiscard]] PTXSIG_API std::string printable(std::string_view text);

/// `printable`, but keeping line breaks and tabs.
[[nodiscard]] PTXSIG_API std::string printable_lines(std::string_view text);

/// Shortens by taking out the middle.
[[nodiscard]] PTXSIG_API std::string elided(std::string_view text, std::size_t width);

/// A user's text inside a message: printable, of bounded length, in backticks.
[[nodiscard]] PTXSIG_API std::string backquoted(std::string_view text);

/// A kernel's name at the start of a message: printable, and of bounded length.
[[nodiscard]] PTXSIG_API std::string shown_name(std::string_view name);

/// "1 kernel", "2 kernels"
[[nodiscard]] PTXSIG_API std::string counted(std::uint64_t count, std::string_view noun);

/// As a shell matches `*`, `?` and `[...]`.
[[nodiscard]] PTXSIG_API bool matches_glob(const std::string& pattern, const std::string& text) noexcept;

[[nodiscard]] PTXSIG_API std::string lower_case(std::string_view ascii);
[[nodiscard]] PTXSIG_API std::string hex(std::string_view bytes);
[[nodiscard]] PTXSIG_API std::string_view trimmed(std::string_view text) noexcept;
[[nodiscard]] PTXSIG_API std::string replaced(std::string_view text, std::string_view from, std::string_view to);

inline bool contains(std::string_view text, std::string_view part) noexcept {
  return text.find(part) != std::string_view::npos;
}

constexpr bool is_digit(char c) noexcept { return c >= '0' && c <= '9'; }

/// A character of a C or PTX identifier.
constexpr bool is_word_char(char c) noexcept {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

template <class Range, class Spell>
std::string joined(const Range& items, std::string_view separator, Spell spell) {
  std::string text;
  bool first = true;
  for (const auto& item : items) {
    if (!first) text += separator;
    text += spell(item);
    first = false;
  }
  return text;
}

template <class Range>
std::string joined(const Range& items, std::string_view separator) {
  return joined(items, separator, [](std::string_view item) { return item; });
}

}  // namespace ptxsig
