#include "types/class_members.hpp"

#include <algorithm>

#include "types/type.hpp"

namespace ptxsig {

void ClassMembers::add_field(Field field) {
  if (field.type->kind == Kind::array && field.type->count == 0) tail = field.type->element;
  if (field.type->size == 0) return;
  is_polymorphic = is_polymorphic || without_arrays(*field.type).role == Role::polymorphic;
  fields.push_back(std::move(field));
}

void ClassMembers::add_base(const Type& base) {
  is_polymorphic = is_polymorphic || base.role == Role::polymorphic;
  const auto add_once = [&](const Type* ancestor) {
    if (ancestor->is_defined && std::ranges::count(bases, ancestor) == 0) bases.push_back(ancestor);
  };
  add_once(&base);
  std::ranges::for_each(base.bases, add_once);
}

void ClassMembers::define(Type& type) && {
  if (is_polymorphic) type.role = Role::polymorphic;
  if (is_polymorphic || !is_complete) return;
  type.is_defined = true;
  type.fields = std::move(fields);
  type.bases = std::move(bases);
  type.tail = tail;
  if (type.fields.empty()) type.role = Role::empty_class;
}

}  // namespace ptxsig
