#pragma once

#include "types/judge.hpp"

namespace ptxsig {

inline bool is_unknown(const Type& type) noexcept {
  return type.kind == Kind::opaque && !type.is_named() && type.role != Role::word;
}

inline bool is_union(const Type& type) noexcept { return type.role == Role::union_type && !type.fields.empty(); }

// Whether it is made of members that follow one another.
inline bool is_divisible(const Type& type) noexcept {
  return type.kind == Kind::array || type.kind == Kind::vector ||
         (type.kind == Kind::structure && !type.fields.empty() && !is_union(type));
}

// The verdict on a field's type as one on the class that holds it.
Verdict in_field(Verdict verdict, std::string_view name, std::string_view kernel_type, std::string_view caller_type);

// The part of the judge that goes through two aggregates side by side, from their first bit to their last. It divides
// a member only where the other side is grouped differently, so the grouping itself never counts, and a member that
// recurs is compared once.
class MemberWalk {
 public:
  MemberWalk(Judge& judge, const Type& kernel, const Type& caller);

  Judge::Comparison run() &&;

 private:
  // Consecutive values of one type. Places and sizes are in bits.
  struct Run {
    const Type* type;
    std::string_view name;  // Of the innermost field; empty for a bare array.
    std::uint64_t place = 0;
    std::uint64_t count = 1;
    std::uint32_t bit_width = 0;

    [[nodiscard]] std::uint64_t stride() const noexcept { return bit_width != 0 ? bit_width : type->size * 8; }
    [[nodiscard]] std::uint64_t size() const noexcept { return stride() * count; }
  };

  // What is left of one side.
  struct Side {
    const Type& whole;
    std::vector<Run> runs{};  // The next one is last.
    std::vector<Judge::LoneField> fields{};
    std::vector<Run> labels{};  // The classes whose names say more than their bytes: tags, and templates' instances.

    [[nodiscard]] std::uint64_t next_place() const noexcept { return runs.empty() ? UINT64_MAX : runs.back().place; }
    void push(const Run& run);
    void drop(std::uint64_t count);
  };

  void divide(Side& side);
  void skip_to(Side& side, std::uint64_t place);
  void pass_over_next(Side& side, Doubt doubt);
  void step_alone(Side& side, const Side& other);
  void step_together();
  void compare_unions();
  void compare_next(std::uint64_t size);
  void report_difference(const Verdict& verdict);
  void report_move(std::string_view name, std::uint64_t kernel_place, std::uint64_t caller_place);
  [[nodiscard]] bool is_proven_move(const Judge::LoneField& expected, const Judge::LoneField& given) const;
  void find_moved_fields();
  void compare_labels();

  Judge& judge_;
  Side kernel_;
  Side caller_;
  Verdict verdict_;
};

}  // namespace ptxsig
