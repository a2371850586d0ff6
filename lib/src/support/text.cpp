#define FMT_HEADER_ONLY
#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>

namespace ptxsig {
namespace {

constexpr unsigned not_a_character = ~0U;

// Calls visit(bytes, code point) for each character, and for each byte that belongs to none.
template <class Visit>
void for_each_character(std::string_view text, Visit visit) {
  while (!text.empty()) {
    RAPIDJSON_NAMESPACE::MemoryStream stream(text.data(), text.size());
    unsigned code = 0;
    const bool valid = RAPIDJSON_NAMESPACE::UTF8<>::Decode(stream, &code);
    const std::size_t length = valid ? stream.Tell() : 1;
    visit(text.substr(0, length), valid ? code : not_a_character);
    text.remove_prefix(length);
  }
}

bool is_control(unsigned code) {
  const bool reorders_or_breaks = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  const bool not_in_xml = code == 0xfffe || code == 0xffff;
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || reorders_or_breaks || not_in_xml;
}

std::string escaped(std::string_view text, bool keep_lines) {
  if (is_plain(text)) return std::string(text);
  std::string out;
  for_each_character(text, [&](std::string_view bytes, unsigned code) {
    const bool kept = keep_lines && (code == '\n' || code == '\t');
    if (kept || (code != not_a_character && !is_control(code))) {
      out += bytes;
    } else if (bytes.size() == 1) {
      out += "\\x" + hex(bytes);
    } else {
      out += fmt::format("\\u{:04x}", code);
    }
  });
  return out;
}

bool is_continuation(char c) { return (static_cast<unsigned char>(c) & 0xc0U) == 0x80; }

}  // namespace

// Other files include only fmt's declarations, which compile quickly. This makes the one definition that they need.
extern std::string (*const fmt_definition)(fmt::string_view, fmt::format_args);
std::string (*const fmt_definition)(fmt::string_view, fmt::format_args) = fmt::vformat;

bool is_plain(std::string_view text) noexcept {
  // No early exit, so that the compiler vectorises the loop.
  unsigned char special = 0;
  for (const char c : text) {
    special |= static_cast<unsigned char>(static_cast<unsigned char>(c - ' ') > '~' - ' ');
    special |= static_cast<unsigned char>(c == '"');
    special |= static_cast<unsigned char>(c == '\\');
  }
  return special == 0;
}

std::string valid_utf8(std::string_view text) {
  std::string out;
  for_each_character(
      text, [&](std::string_view bytes, unsigned code) { out += code == not_a_character ? "\xef\xbf\xbd" : bytes; });
  return out;
}

std::string printable(std::string_view text) { return escaped(text, false); }

std::string printable_lines(std::string_view text) { return escaped(text, true); }

std::string elided(std::string_view text, std::size_t width) {
  constexpr std::string_view gap = "...";
  if (text.size() <= width || width <= gap.size()) return std::string(text);
  std::size_t head = (width - gap.size()) * 2 / 3;
  std::size_t tail = text.size() - (width - gap.size() - head);
  while (head > 0 && is_continuation(text[head])) --head;
  while (tail < text.size() && is_continuation(text[tail])) ++tail;
  return fmt::format("{}{}{}", text.substr(0, head), gap, text.substr(tail));
}

std::string backquoted(std::string_view text) { return '`' + printable(elided(text, 200)) + '`'; }

std::string shown_name(std::string_view name) { return printable(elided(name, 100)); }

std::string counted(std::uint64_t count, std::string_view noun) {
  std::string text = std::to_string(count);
  text.append(" ").append(noun).append(count == 1 ? "" : "s");
  return text;
}

std::string lower_case(std::string_view ascii) {
  std::string lower(ascii);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string hex(std::string_view bytes) {
  const auto* first = reinterpret_cast<const unsigned char*>(bytes.data());
  return fmt::format("{:02x}", fmt::join(first, first + bytes.size(), ""));
}

std::string_view trimmed(std::string_view text) noexcept {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    if (end != start) parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string out;
  for (std::size_t at = 0; (at = text.find(from)) != std::string_view::npos; text.remove_prefix(at + from.size())) {
    out.append(text.substr(0, at)).append(to);
  }
  return out.append(text);
}

}  // namespace ptxsig
