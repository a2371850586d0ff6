#pragma once

#include <span>
#include <vector>

#include "formats/ptx/opcode.hpp"

// Splits a body into instructions. It takes any text, and passes over what it does not understand.
namespace ptxsig::ptx {

struct Operand {
  std::string_view name;  // Empty for a number.
  std::int64_t number;    // Or the offset after a name.
  std::uint16_t place;    // Which operand it is. The items of {a, b}, (a, b) or a|b have the same.
  bool is_address;        // In brackets.
};

struct Instruction {
  const char* start = nullptr;
  Opcode opcode;
  std::span<const Operand> operands;
};

class InstructionReader {
 public:
  // `body` ends in its closing brace.
  explicit InstructionReader(std::string_view body) : at_(body.data()), last_(body.data() + body.size() - 1) {}

  // False at the end. The operands last until the next call.
  bool next(Instruction& instruction);

 private:
  void skip_through(char end);
  void skip_comment();
  std::string_view take_word(std::uint8_t char_class);
  void read_operands();

  const char* at_;
  const char* last_;  // No word runs past the brace here, so scanning one needs no other check.
  std::vector<Operand> operands_;
};

}  // namespace ptxsig::ptx
