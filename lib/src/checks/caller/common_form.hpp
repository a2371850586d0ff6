#pragma once

#include <map>

#include "types/type.hpp"

namespace ptxsig {

// Makes types of different languages comparable, by taking out what a right copy may still spell in another way: the
// names of classes, the case of fields, alignment, and what the language has no type for.
class CommonForm {
 public:
  enum class Side : std::uint8_t { kernel, caller };

  explicit CommonForm(Side side) : side_(side) {}

  // Without `keeps_unions`, a union is only bytes.
  const Type& of(const Type& type, bool keeps_unions);

 private:
  Type converted(const Type& type, bool keeps_unions);
  std::vector<Field> fields_of(const Type& type, bool keeps_unions);

  Side side_;
  TypeGraph graph_;
  std::map<std::pair<const Type*, bool>, const Type*> known_;
};

}  // namespace ptxsig
