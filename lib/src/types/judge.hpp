#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ptxsig/finding.hpp"
#include "ptxsig/param.hpp"

// The one comparison of types: does each byte that a caller passes mean to the kernel what it means to the caller?
namespace ptxsig {

// Why something could not be proved.
enum class Doubt : std::uint8_t {
  none,
  size_only,
  integer_or_address,
  pointee,
  untyped_address,
  use_only,
  name_only,
  loose_name,
  enum_or_class,
  enumerator,
  template_parameter,
  pointee_alignment,
  padding,
  moved_name,
  array_shape,
  flexible_array,
  union_member,
  empty_base,
  too_large,
};

std::string_view to_string(Doubt doubt) noexcept;

struct Verdict {
  enum class Outcome : std::uint8_t { same, different, unproven };

  std::optional<Rule> error{};  // The rule that the difference breaks.
  Doubt doubt = Doubt::none;
  bool other_sign = false;
  bool drops_const = false;
  std::string detail{};  // Where inside the type the difference lies.

  [[nodiscard]] Outcome outcome() const noexcept {
    if (error) return Outcome::different;
    return doubt == Doubt::none ? Outcome::same : Outcome::unproven;
  }
  [[nodiscard]] bool is_different() const noexcept { return outcome() == Outcome::different; }
  [[nodiscard]] bool has_warning() const noexcept { return other_sign || drops_const; }

  // Adds the verdict on a part. The first doubt and the first difference stand.
  void add(const Verdict& part);
};

// It remembers the classes that it has compared, by address, so they must outlive it.
class Judge {
 public:
  Verdict params(const Param& kernel, const Param& caller);

  // The same for two types, wherever they are placed.
  Verdict types(const Type& kernel, const Type& caller);

  // Whether an array of `element` holds what the kernel reads through a pointer to `pointee`.
  Verdict array(const Type& pointee, const Type& element);

 private:
  friend class MemberWalk;

  // A field whose name the other side does not have at the same place. Places and sizes are in bits.
  struct LoneField {
    std::string_view name;
    std::uint64_t place, size;
    enum class Shape : std::uint8_t { plain, array, vector_part } shape;
  };

  struct Comparison {
    Verdict verdict{};
    std::vector<LoneField> kernel_fields{}, caller_fields{};
  };

  using Pair = std::pair<const Type*, const Type*>;

  template <class Compare>
  Verdict from_the_top(Compare compare);
  void forget_since(std::size_t known_count);

  // The types have the same size, or the smaller is repeated to fill the larger.
  Comparison values(const Type& kernel, const Type& caller);
  Comparison aggregates(const Type& kernel, const Type& caller);
  Verdict tails(const Type& kernel, const Type& caller);
  Verdict scalars(const Type& kernel, const Type& caller);
  Verdict pointers(const Type& kernel, const Type& caller);
  Verdict pointees(const Type& kernel, const Type& caller);
  Verdict functions(const Type& kernel, const Type& caller);
  Verdict unions(const Type& kernel, const Type& caller);
  std::optional<Verdict> member_like(const Type& union_type, const Type& other, bool union_is_kernels);

  std::map<Pair, std::optional<Comparison>> known_;  // Empty while the pair is being compared.
  std::vector<Pair> known_in_order_;
  bool has_assumed_ = false;  // A type led back to itself, and was taken to be the same for the time being.
  std::size_t depth_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace ptxsig
