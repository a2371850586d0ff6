#include "formats/ptx/instructions.hpp"

#include <array>
#include <cstring>

#include "formats/ptx/scan.hpp"
#include "support/numbers.hpp"

namespace ptxsig::ptx {
namespace {

constexpr std::uint8_t in_name = 1;
constexpr std::uint8_t in_opcode = 2;

constexpr auto char_classes = [] {
  std::array<std::uint8_t, 256> classes{};
  for (unsigned c = 0; c < 128; ++c) {
    if (is_word_char(static_cast<char>(c)) || c == '.' || c == '%') classes[c] = in_name | in_opcode;
  }
  classes[':'] = in_opcode;  // As in .shared::cta. At the end of a word, it marks a label.
  return classes;
}();

bool is_in(std::uint8_t char_class, char c) { return (char_classes[static_cast<unsigned char>(c)] & char_class) != 0; }

// A body has few different opcodes, so each thread remembers those that it has decoded.
const Opcode& remembered_opcode(std::string_view text) {
  struct Remembered {
    std::array<std::uint64_t, 3> words{};
    std::size_t size = 0;
    Opcode opcode;
  };
  constexpr unsigned index_bits = 9;
  thread_local std::array<Remembered, 1U << index_bits> known;
  thread_local Opcode long_one;
  std::array<std::uint64_t, 3> words{};
  if (text.size() > sizeof words) return long_one = decode_opcode(text);

  // The first, middle and last eight characters, which overlap in a shorter one.
  if (text.size() >= 8) {
    std::memcpy(words.data(), text.data(), 8);
    std::memcpy(&words[1], text.data() + (text.size() - 8) / 2, 8);
    std::memcpy(&words[2], text.data() + text.size() - 8, 8);
  } else {
    for (const char c : text) words[0] = words[0] << 8U | static_cast<unsigned char>(c);
  }
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  Remembered& entry = known[((words[0] + 3 * words[1] + 5 * words[2]) * golden_ratio) >> (64 - index_bits)];
  if (entry.size != text.size() || entry.words != words) entry = {words, text.size(), decode_opcode(text)};
  return entry.opcode;
}

// Floats and what is too large count as 1, of which nothing is a known multiple.
std::int64_t number_of(std::string_view word) {
  std::int64_t number = 1;
  const auto read = read_decimal_or_hex(word, number);
  return read.ptr == word.data() + word.size() && number >= 0 ? number : 1;
}

}  // namespace

void InstructionReader::skip_through(char end) {
  const void* found = std::memchr(at_, end, static_cast<std::size_t>(last_ - at_));
  at_ = found != nullptr ? static_cast<const char*>(found) + 1 : last_;
}

void InstructionReader::skip_comment() {
  if (at_[1] == '/') {
    skip_through('\n');
  } else {
    const char* end = at_[1] == '*' ? scan_block_comment(at_, last_) : at_ + 1;
    at_ = end != nullptr ? end : last_;
  }
}

std::string_view InstructionReader::take_word(std::uint8_t char_class) {
  const char* const start = at_;
  const char* end = start;
  while (is_in(char_class, *end)) ++end;
  at_ = end;
  return {start, end};
}

void InstructionReader::read_operands() {
  operands_.clear();
  std::uint16_t place = 0;
  int depth = 0;
  bool is_address = false;
  bool follows_plus = false;
  bool is_negative = false;
  while (at_ < last_) {
    const char c = *at_;
    if (c == ' ' || c == '\t') {
      ++at_;
      continue;
    }
    if (is_in(in_name, c)) {
      const std::string_view word = take_word(in_name);
      const std::int64_t number = is_digit(c) ? number_of(word) * (is_negative ? -1 : 1) : 0;
      if (follows_plus && is_digit(c) && !operands_.empty()) {
        operands_.back().number = number;
      } else {
        Operand& operand = operands_.emplace_back();
        operand.name = is_digit(c) ? std::string_view() : word;
        operand.number = number;
        operand.place = place;
        operand.is_address = is_address;
      }
      follows_plus = is_negative = false;
      continue;
    }
    switch (c) {
        // clang-format off
      case ';': ++at_; return;
      case '/': skip_comment(); continue;
      case ',': if (depth == 0) ++place; break;
      case '[': ++depth; is_address = true; break;
      case ']': --depth; is_address = false; break;
      case '{': case '(': ++depth; break;
      case '}': case ')': --depth; break;
      case '+': follows_plus = true; break;
      case '-': is_negative = true; follows_plus = is_address; break;
      default: break;
        // clang-format on
    }
    ++at_;
  }
}

bool InstructionReader::next(Instruction& instruction) {
  while (at_ < last_) {
    const char c = *at_;
    if (c == '/') {
      skip_comment();
    } else if (c == '@') {
      at_ += at_[1] == '!' ? 2 : 1;
      take_word(in_name);
    } else if (c == '.') {
      skip_through(ends_with_its_line(take_word(in_name)) ? '\n' : ';');
    } else if (!is_in(in_name, c)) {
      ++at_;
    } else if (const std::string_view word = take_word(in_opcode); !word.ends_with(':')) {
      if (at_[0] == ' ' && at_[1] == ':') continue;
      instruction.start = word.data();
      instruction.opcode = remembered_opcode(word);
      read_operands();
      instruction.operands = operands_;
      return true;
    }
  }
  return false;
}

}  // namespace ptxsig::ptx
