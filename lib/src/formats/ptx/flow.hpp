#pragma once

#include <cstdlib>
#include <map>
#include <set>
#include <unordered_map>

#include "formats/ptx/content.hpp"
#include "formats/ptx/instructions.hpp"
#include "formats/ptx/registers.hpp"
#include "formats/ptx/uses.hpp"

// One pass in the order of the text, in which a register holds what was last put into it. Compilers give each register
// one purpose, so ignoring branches loses facts where blocks are out of order, and makes up none.
namespace ptxsig::ptx {

// What a kernel and the functions that it calls share.
struct Program {
  const Image& image;
  std::string_view text;
  std::uint8_t pointer_size;
  std::size_t bytes_left = std::size_t{64} << 10;  // For following calls, which keeps the time linear.
  std::unordered_map<std::string_view, std::vector<ScalarUse>> callees{};

  [[nodiscard]] std::string_view text_of(Extent extent) const { return extent.in(text); }
};

class Flow {
 public:
  // A function's parameters are known only where they are named as compilers name them.
  Flow(Program& program, std::string_view symbol, std::span<const DeclaredParam> params, std::size_t depth)
      : program_(program),
        symbol_(symbol),
        params_(params),
        depth_(depth),
        uses_{std::vector<bool>(params.size()), {}} {
    for (std::uint32_t i = 0; i < params.size(); ++i) {
      if (!params[i].name.empty()) named_params_.emplace(params[i].name, i);
    }
  }

  BodyUses run(Extent body) &&;

 private:
  [[nodiscard]] std::uint64_t position() const { return static_cast<std::uint64_t>(now_.start - program_.text.data()); }

  [[nodiscard]] Meaning float_here(FloatFormat format) const {
    return {Meaning::Kind::floating, format, size_of(format), position()};
  }

  Content content_of(const Operand& operand) {
    if (operand.name.empty())
      return {.kind = Holds::constant, .factor = as_factor(static_cast<std::uint64_t>(std::abs(operand.number)))};
    const Content& content = registers_.get(operand.name);
    if (content.kind != Holds::unknown || operand.name[0] == '%') return content;
    const auto param = param_named(operand.name);
    return param && operand.number == 0 ? Content{.kind = Holds::param_address, .source = *param} : Content{};
  }

  // For an instruction whose operands are single.
  Content source(std::size_t index) {
    return index < now_.operands.size() ? content_of(now_.operands[index]) : Content{};
  }

  void give(Content content) {
    for (const Operand& operand : now_.operands) {
      if (operand.place != 0 || operand.is_address) break;
      if (!operand.name.empty()) registers_.set(operand.name, content);
    }
  }

  void escape(const Content& content) {
    if (content.is_from_scalar()) uses_.scalars[content.source].escapes = true;
  }

  void take_as_integer(const Content& content) { take_as(content, Meaning::Kind::integer, now_.opcode.type); }

  // In uses.cpp.
  void add_indirect_meanings();
  void step();
  std::optional<std::uint32_t> param_named(std::string_view name);
  void take_as(const Content& content, Meaning::Kind kind, OperandType type);
  void take_as_address(const Content& content);
  void other();

  // In flow_memory.cpp.
  ScalarUse* access();
  ScalarUse* access_to_write();
  void load_param();
  void store_param();
  void load();
  void store();
  void store_shared();
  void atomic();

  // In flow_calls.cpp.
  const std::vector<ScalarUse>* uses_of_callee(std::string_view name);
  void call();
  void add_uses_of_callee(const ScalarUse& inner, const Content& argument);

  // In flow_arithmetic.cpp.
  Content joined(const Content& earlier, const Content& later);
  void move();
  void to_address();
  void convert();
  void select();
  static Content plus(Content scalar, const Content& number);
  Content sum(const Content& a, const Content& b);
  void subtract();
  Content product();
  void shift_left();
  void order();
  void floating();

  Program& program_;
  std::string_view symbol_;
  std::span<const DeclaredParam> params_;
  std::size_t depth_;
  std::unordered_map<std::string_view, std::uint32_t> named_params_;
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint8_t>, std::uint32_t> scalars_;
  std::set<std::pair<std::uint32_t, FloatFormat>> staged_;  // The scalars whose floats go into shared memory.
  Meaning shared_;
  Registers<Content> registers_;
  Instruction now_;
  BodyUses uses_;
};

}  // namespace ptxsig::ptx
