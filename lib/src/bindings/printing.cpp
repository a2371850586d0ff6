#include "bindings/printing.hpp"

#include <algorithm>

namespace ptxsig::generated {
namespace {

bool is_small(char c) { return c >= 'a' && c <= 'z'; }
bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
char capital(char c) { return is_small(c) ? static_cast<char>(c - 'a' + 'A') : c; }

}  // namespace

std::string pascal_case(std::string_view name) {
  std::string result;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (name[i] != '_') result += i == 0 || name[i - 1] == '_' ? capital(name[i]) : name[i];
  }
  return result;
}

std::string snake_case(std::string_view name) {
  std::string result;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (i != 0 && is_capital(name[i]) && is_small(name[i - 1])) result += '_';
    result += name[i];
  }
  return lower_case(result);
}

std::string upper_case(std::string_view name) {
  std::string result = snake_case(name);
  std::ranges::transform(result, result.begin(), capital);
  return result;
}

std::string unreserved(std::string name, std::string_view reserved) {
  if (contains(reserved, ' ' + name + ' ')) name += '_';
  return name;
}

std::string comment_text(std::string_view text) {
  std::string result(trimmed(text));
  // Two question marks start a trigraph in C.
  std::ranges::replace_if(result, [](char c) { return c < ' ' || c > '~' || c == '\\' || c == '?' || c == '`'; }, '_');
  return result;
}

std::string string_literal(std::string_view text, std::string_view escape) {
  std::string literal = "\"";
  for (const char c : text) {
    const bool is_safe = c >= ' ' && c <= '~' && c != '\\' && c != '"' && c != '?';
    literal += is_safe ? std::string(1, c) : fmt::format(fmt::runtime(escape), static_cast<unsigned char>(c));
  }
  return literal + '"';
}

std::string_view scalar_name(Scalar scalar, const std::array<std::string_view, 12>& names) {
  return names.at(static_cast<std::size_t>(scalar));
}

std::size_t longest_line(std::string_view text) {
  std::size_t longest = 0;
  for (const std::string& each : split(text, '\n')) {
    const bool is_comment = trimmed(each).starts_with("//") || trimmed(each).starts_with("# ");
    if (!is_comment) longest = std::max(longest, each.size());
  }
  return longest;
}

}  // namespace ptxsig::generated
