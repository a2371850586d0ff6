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

  // Without `keeps_c_forms`, bit-fields and unions are only bytes.
  const Type& of(const Type& type, bool keeps_c_forms);

 private:
  Type converted(const Type& type, bool keeps_c_forms);
  std::vector<Field> fields_of(const Type& type, bool keeps_c_forms);

  Side side_;
  TypeGraph graph_;
  std::map<std::pair<const Type*, bool>, const Type*> known_;
};

}  // namespace ptxsig
