#include "formats/binary/stubs.hpp"

#include "formats/binary/read.hpp"

// An instruction has 16 bytes. Its lowest 12 bits are the operation, and the next 4 the predicate that guards it.
namespace ptxsig::binary {
namespace {

constexpr std::size_t instruction_size = 16;
constexpr std::size_t longest_stub = 128 * instruction_size;
constexpr unsigned always = 7;

enum Operation : std::uint16_t { call_outside = 0x343, branch = 0x947, exit = 0x94d, trap = 0x95c };

}  // namespace

bool only_traps(std::string_view code, bool calls_only_assert) {
  if (code.size() > longest_stub) return false;
  bool is_straight = true;
  bool has_trap = false;
  for (std::size_t at = 0; at + instruction_size <= code.size(); at += instruction_size) {
    const auto bits = read<std::uint16_t>(code, at, "an instruction");
    const unsigned operation = bits & 0xfffU;
    is_straight = is_straight && (bits >> 12U) == always && operation != branch;
    if (is_straight && (operation == trap || (operation == call_outside && calls_only_assert))) return true;
    if (operation == exit) return false;
    has_trap = has_trap || operation == trap;
  }
  return has_trap;
}

}  // namespace ptxsig::binary
