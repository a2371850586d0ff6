#include "formats/ptx/opcode.hpp"

#include <algorithm>
#include <array>

namespace ptxsig::ptx {
namespace {

using enum Operation;
using enum FloatFormat;

template <class Meaning>
struct Named {
  std::string_view name;
  Meaning meaning;
};

// clang-format off
constexpr auto types = std::to_array<Named<OperandType>>({
    {"b8", {1}}, {"b16", {2}}, {"b32", {4}}, {"b64", {8}}, {"b128", {16}},
    {"u8", {1, none, false, true}}, {"u16", {2, none, false, true}}, {"u32", {4, none, false, true}}, {"u64", {8, none, false, true}},
    {"s8", {1, none, true, true}}, {"s16", {2, none, true, true}}, {"s32", {4, none, true, true}}, {"s64", {8, none, true, true}},
    {"f16", {2, f16}}, {"f16x2", {4, f16}}, {"bf16", {2, bf16}}, {"bf16x2", {4, bf16}}, {"f32", {4, f32}}, {"f32x2", {8, f32}},
    {"f64", {8, f64}},
    // Formats that no host array is told by.
    {"tf32", {4}}, {"e4m3x2", {2}}, {"e5m2x2", {2}}, {"e2m1x2", {1}}, {"e2m3x2", {2}}, {"e3m2x2", {2}}, {"ue8m0x2", {2}},
});

constexpr auto operations = std::to_array<Named<Operation>>({
    {"ld", load}, {"ldu", load}, {"st", store}, {"atom", atomic}, {"red", atomic}, {"call", call},
    {"mov", move}, {"cvta", to_address}, {"cvt", convert}, {"selp", select},
    {"add", add}, {"sub", subtract}, {"mul", multiply}, {"mad", multiply_add}, {"shl", shift_left},
    {"setp", order}, {"set", order}, {"min", order}, {"max", order}, {"div", order}, {"rem", order},
    {"bra", control}, {"brx", control}, {"ret", control}, {"exit", control}, {"trap", control}, {"membar", control},
    {"fence", control}, {"nanosleep", control}, {"prefetch", control}, {"prefetchu", control},
});

// abs, neg and copysign are left out: compilers use them on the upper half of a double.
constexpr auto arithmetic = std::to_array<std::string_view>({
    "add", "sub", "mul", "mad", "fma", "div", "rcp", "sqrt", "rsqrt", "sin", "cos", "lg2", "ex2", "tanh", "min", "max", "setp", "set",
});
// clang-format on

template <class Meaning, std::size_t N>
const Meaning* meaning_of(const std::array<Named<Meaning>, N>& table, std::string_view name) {
  const auto* found = std::ranges::find(table, name, &Named<Meaning>::name);
  return found != table.end() ? &found->meaning : nullptr;
}

// The operation, as one modifier changes it.
Operation modified(Operation operation, std::string_view modifier) {
  const bool is_access = operation == load || operation == store || operation == atomic;
  if (is_access && modifier.starts_with("param")) return operation == load ? load_param : store_param;
  if (operation == load && modifier.starts_with("shared")) return load_shared;
  if (operation == store && modifier.starts_with("shared")) return store_shared;
  if ((is_access || operation == to_address) && (modifier.starts_with("shared") || modifier == "local")) return other;
  if (operation == order && (modifier == "eq" || modifier == "ne")) return equality;
  if ((operation == multiply || operation == multiply_add) && modifier == "hi") return other;
  if ((operation == add || operation == subtract) && modifier == "cc") return other;
  return operation;
}

}  // namespace

Opcode decode_opcode(std::string_view text) {
  const std::string_view name = text.substr(0, text.find('.'));
  const Operation* known = meaning_of(operations, name);
  Opcode opcode{known != nullptr ? *known : other};
  bool is_wide = false;
  bool is_arithmetic_atomic = false;
  for (text.remove_prefix(name.size()); !text.empty();) {
    const std::string_view modifier = text.substr(1, text.find('.', 1) - 1);
    text.remove_prefix(modifier.size() + 1);
    if (const OperandType* type = meaning_of(types, modifier)) {
      if (opcode.result.size == 0) opcode.result = *type;
      opcode.type = *type;
    }
    if (modifier == "v2" || modifier == "v4" || modifier == "v8")
      opcode.lanes = static_cast<std::uint8_t>(modifier[1] - '0');
    is_wide = is_wide || modifier == "wide";
    is_arithmetic_atomic = is_arithmetic_atomic || modifier == "add";
    opcode.operation = modified(opcode.operation, modifier);
  }
  if (opcode.type.format != none && std::ranges::count(arithmetic, name) != 0) opcode.operation = floating;
  if (opcode.operation == atomic && !is_arithmetic_atomic) opcode.type = {opcode.type.size};
  if (is_wide) opcode.result.size *= 2;
  if (name == "setp" || name == "set") opcode.result = {};
  return opcode;
}

}  // namespace ptxsig::ptx
