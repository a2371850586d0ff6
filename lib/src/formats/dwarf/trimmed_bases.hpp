#pragma once

#include <set>
#include <span>

#include "formats/dwarf/tree.hpp"
#include "ptxsig/type.hpp"

// A derived class may use the tail padding of its base, and nvcc then gives the base a second, trimmed form. The code
// of nvcc 13.0 to 13.5 can lose the padding before a trimmed base, and adds some after a packed one. It then reads
// other offsets than its debug information states, and than the host has.
namespace ptxsig::dwarf {

class TrimmedBases {
 public:
  struct Base {
    Node node;
    const Type* type;
    std::uint64_t offset;
  };

  explicit TrimmedBases(const Tree& tree);

  // For the direct bases of one class.
  [[nodiscard]] bool may_be_misplaced(std::span<const Base> bases) const;

 private:
  using Place = std::pair<std::optional<std::uint64_t>, std::optional<std::uint64_t>>;

  static Place place_of(Node type) { return {type.number(Attribute::decl_file), type.number(Attribute::decl_line)}; }

  std::set<Place> places_;  // In the source, which is all that ties a trimmed form to its class.
};

}  // namespace ptxsig::dwarf
