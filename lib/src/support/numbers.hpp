#pragma once

#include <charconv>
#include <string_view>

namespace ptxsig {

// `std::from_chars` for "255" and "0xff".
template <class Integer>
std::from_chars_result read_decimal_or_hex(std::string_view word, Integer& number) {
  const char* const last = word.data() + word.size();
  if (word.starts_with("0x") || word.starts_with("0X")) return std::from_chars(word.data() + 2, last, number, 16);
  return std::from_chars(word.data(), last, number);
}

}  // namespace ptxsig
