#pragma once

#include <vector>

#include "ptxsig/type.hpp"

namespace ptxsig {

// Gathers the members of a class, wherever they are read from.
struct ClassMembers {
  std::vector<Field> fields;
  std::vector<const Type*> bases;
  const Type* tail = nullptr;
  bool is_polymorphic = false;
  bool is_complete = true;  // Where it is not, the class is known by name and size alone.

  // Leaves out what holds no data.
  void add_field(Field field);

  // Its fields are still to be added.
  void add_base(const Type& base);

  void define(Type& type) &&;
};

}  // namespace ptxsig
