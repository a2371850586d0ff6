#pragma once

#include <string>
#include <unordered_map>

#include "formats/dwarf/tree.hpp"
#include "ptxsig/type.hpp"

// nvcc's DWARF names a class without its scopes, and its template arguments by whichever typedef was first used for
// them. The full name is taken from a mangled one wherever there is one.
namespace ptxsig::dwarf {

// What nvcc calls the member that holds a base class: this, and the base's mangled name.
inline constexpr std::string_view base_prefix = "__b_";

bool is_class(Node type) noexcept;
bool is_pointer(Node type) noexcept;

// The type behind its typedefs and qualifiers.
Node plain(Node type);

class ClassNames {
 public:
  ClassNames(const Tree& tree, DataModel model);

  // `named` is the same type as a symbol spells it. A class behind its pointers and arrays is named too.
  void learn(Node type, const Type& named);

  // A class or enum with a name, an identity where it has one, and nothing else.
  [[nodiscard]] Type named(Node type) const;

 private:
  DataModel model_;
  std::unordered_map<std::uint32_t, std::string_view> mangled_;
  std::unordered_map<std::uint32_t, std::pair<std::string, NameRef>> learnt_;
};

}  // namespace ptxsig::dwarf
