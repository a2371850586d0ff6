#include <algorithm>
#include <bit>
#include <cfenv>
#include <charconv>
#include <cmath>
#include <optional>

#include "pack/convert.hpp"
#include "ptxsig/error.hpp"
#include "ptxsig/limits.hpp"
#include "support/rounding.hpp"
#include "support/text.hpp"

// Value::parse.
namespace ptxsig {
namespace {

[[noreturn]] void refuse(std::string_view text, std::string_view reason) {
  throw Error(ErrorCode::syntax, fmt::format("{} is not a value: {}", backquoted(text), reason));
}

std::optional<Value> parse_integer(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const char letter = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : '\0';
  unsigned base = 10;
  if (letter == 'x') base = 16;
  if (letter == 'b') base = 2;
  if (base != 10) text.remove_prefix(2);
  Uint128 magnitude = 0;
  for (const char& c : text) {
    unsigned digit = 0;
    if (std::from_chars(&c, &c + 1, digit, static_cast<int>(base)).ec != std::errc() ||
        __builtin_mul_overflow(magnitude, base, &magnitude) || __builtin_add_overflow(magnitude, digit, &magnitude)) {
      return std::nullopt;
    }
  }
  if (text.empty()) return std::nullopt;
  return Value::Integer{static_cast<std::uint64_t>(magnitude), static_cast<std::uint64_t>(magnitude >> 64U), negative};
}

Value parse_real(std::string_view text) {
  std::string digits(text);
  const bool has_suffix = digits.size() > 1 && (digits.back() | 0x20) == 'f' && !contains(digits, "x") &&
                          (is_digit(digits[digits.size() - 2]) || digits[digits.size() - 2] == '.');
  if (has_suffix) digits.pop_back();
  const auto nearest = parse_rounded(digits, FE_TONEAREST);
  if (!nearest) refuse(text, "expected a number, true, false, an enumerator, {a list} or hex:bytes");
  const double below = parse_rounded(digits, FE_DOWNWARD).value_or(0);
  const double above = parse_rounded(digits, FE_UPWARD).value_or(0);
  const bool below_is_odd = std::bit_cast<std::uint64_t>(below) % 2 == 1;
  return Value::Real{*nearest, below_is_odd ? below : above, below == above || std::isnan(below)};
}

Value parse_hex(std::string_view text) {
  const std::string_view digits = text.substr(text.find(':') + 1);
  if (digits.size() % 2 != 0) refuse(text, "it has an odd number of hex digits");
  Value::Raw raw;
  for (const char* pair = digits.data(); pair != digits.data() + digits.size(); pair += 2) {
    unsigned char byte = 0;
    if (std::from_chars(pair, pair + 2, byte, 16).ptr != pair + 2) refuse(text, "expected hex digits");
    raw.bytes += static_cast<char>(byte);
  }
  return raw;
}

Value parse_word(std::string_view text) {
  if (text == "true" || text == "false") return text == "true";
  if (text == "nullptr" || text == "NULL") return 0;
  if (text.starts_with("hex:")) return parse_hex(text);
  const std::string_view digits = text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  if (digits.size() > 1 && digits[0] == '0' && digits.find_first_not_of("0123456789") == std::string_view::npos) {
    refuse(text, "C would read a leading zero as octal; leave it out");
  }
  if (auto integer = parse_integer(text)) return std::move(*integer);
  const bool is_name = !text.empty() && !is_digit(text.front()) &&
                       std::ranges::all_of(text, [](char c) { return is_word_char(c) || c == ':'; });
  if (is_name && !parse_rounded(std::string(text), FE_TONEAREST)) return Value::Enumerator{std::string(text)};
  return parse_real(text);
}

Value parse_next(std::string_view whole, std::string_view& rest, std::size_t depth) {
  const auto take = [&](char c) {
    rest = trimmed(rest);
    const bool found = rest.starts_with(c);
    if (found) rest.remove_prefix(1);
    return found;
  };
  if (!take('{')) {
    const std::string_view word = rest.substr(0, rest.find_first_of(",{}"));
    rest.remove_prefix(word.size());
    return parse_word(trimmed(word));
  }
  if (depth == limits::nesting) {
    throw Error(ErrorCode::limit, fmt::format("the value nests deeper than the limit of {}", limits::nesting));
  }
  Value::List items;
  for (bool more = true; !take('}'); more = take(',')) {
    if (!more || rest.empty()) refuse(whole, "expected ',' or '}'");
    items.push_back(parse_next(whole, rest, depth + 1));
  }
  return items;
}

}  // namespace

Value Value::parse(std::string_view text) {
  std::string_view rest = text;
  Value value = parse_next(text, rest, 0);
  if (!trimmed(rest).empty()) refuse(text, "a list needs braces, as in {1,2,3}, and a fraction a point, as in 2.5");
  return value;
}

}  // namespace ptxsig
