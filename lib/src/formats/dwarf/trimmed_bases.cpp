#include "formats/dwarf/trimmed_bases.hpp"

#include <algorithm>

#include "types/type.hpp"

namespace ptxsig::dwarf {
namespace {

constexpr std::string_view trimmed_prefix = "__SO__";

std::uint64_t end_of_data(const Type& type) {
  std::uint64_t end = 0;
  for (const Field& field : type.fields) end = std::max(end, end_of(field));
  return end;
}

}  // namespace

TrimmedBases::TrimmedBases(const Tree& tree) {
  for (std::uint32_t i = 0; i < tree.size(); ++i) {
    if (tree[i].tag() == Tag::structure_type && tree[i].name().starts_with(trimmed_prefix))
      places_.insert(place_of(tree[i]));
  }
}

bool TrimmedBases::may_be_misplaced(std::span<const Base> bases) const {
  std::uint64_t end = 0;
  for (const auto& [node, type, offset] : bases) {
    if (type->fields.empty()) continue;
    // From 13.5 on, a class refers to its base's whole form.
    const bool is_trimmed = node.name().starts_with(trimmed_prefix) ||
                            (places_.contains(place_of(node)) && end_of_data(*type) < type->size);
    if (is_trimmed && (offset > end || is_packed(*type))) return true;
    end = offset + (is_trimmed ? end_of_data(*type) : type->size);
  }
  return false;
}

}  // namespace ptxsig::dwarf
