#pragma once

#include <cstdint>
#include <string_view>

#include "ptxsig/type.hpp"

// What an instruction's name and modifiers say about the values that it takes and gives.
namespace ptxsig::ptx {

enum class Operation : std::uint8_t {
  other,    // Gives its first operand a value of which nothing is known.
  control,  // Gives nothing, and reads no data.
  load_param,
  store_param,
  load,   // From where a kernel's pointer can point.
  store,  // To there.
  load_shared,
  store_shared,
  atomic,
  call,
  move,
  to_address,  // cvta
  convert,
  select,
  add,
  subtract,
  multiply,
  multiply_add,
  shift_left,
  order,     // Compares by size, takes the least or greatest, or divides.
  equality,  // Compares, and keeps nothing of its operands.
  floating,  // Any arithmetic or comparison of floats.
};

struct OperandType {
  std::uint8_t size = 0;  // Of the register: 4 for .f16x2.
  FloatFormat format = FloatFormat::none;
  bool is_signed = false;
  bool is_integer = false;  // Not merely bits.
};

struct Opcode {
  Operation operation = Operation::other;
  OperandType type{};    // The last that it names, which is that of its sources.
  OperandType result{};  // The first, or twice that after .wide. It has no size for a predicate.
  std::uint8_t lanes = 1;
};

// "ld.global.v4.f32"
Opcode decode_opcode(std::string_view text);

}  // namespace ptxsig::ptx
