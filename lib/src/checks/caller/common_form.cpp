#include "checks/caller/common_form.hpp"

#include <algorithm>

#include "support/text.hpp"
#include "types/identifier.hpp"

namespace ptxsig {
namespace {

Type bytes(std::uint64_t size) { return {.name_is_alias = true, .size = size}; }

bool is_marked_as_padding(const Field& field) {
  const std::string name = folded(field.name);
  return field.name == "_" ||
         (name.starts_with("pad") && (field.name.starts_with('_') || without_arrays(*field.type).size == 1) &&
          field.type->kind == Kind::array);
}

bool is_number(const Type& type) {
  return type.kind == Kind::boolean || (type.kind == Kind::integer && type.size != 1) ||
         type.format == FloatFormat::f32 || type.format == FloatFormat::f64;
}

}  // namespace

const Type& CommonForm::of(const Type& type, bool keeps_c_forms) {
  const Type*& known = known_[{&type, keeps_c_forms}];
  if (known == nullptr) known = &graph_.add(converted(type, keeps_c_forms));
  return *known;
}

Type CommonForm::converted(const Type& type, bool keeps_c_forms) {
  Type result = type;
  result.identity = nullptr;
  result.bases.clear();
  result.tail = nullptr;
  if (type.kind == Kind::pointer) {
    // A class behind a pointer is paired on its own.
    result.element = type.element != nullptr && is_number(*type.element) && type.element->role != Role::enumeration
                         ? type.element
                         : nullptr;
    result.read_only = true;
  } else if (type.kind == Kind::floating && !is_number(type)) {
    // Halves are kept in integers, whose bits are then the float's.
    result = {.kind = Kind::integer, .size = type.size, .name = type.name};
  } else if (type.kind == Kind::integer) {
    if (type.size == sizeof(std::uint64_t) && type.role == Role::plain) result.role = Role::address;
    if (type.role == Role::enumeration) result.name_is_alias = true;
    for (Enumerator& enumerator : result.enumerators) enumerator.name = folded(enumerator.name);
  } else if (type.kind == Kind::array) {
    result.element = &of(*type.element, keeps_c_forms);
  } else if (type.kind == Kind::structure || type.kind == Kind::vector || type.kind == Kind::opaque) {
    if (type.fields.empty() || type.is_partial() || (type.role == Role::union_type && !keeps_c_forms))
      return bytes(type.size);
    result = {.kind = Kind::structure,
              .role = type.role,
              .evidence = Evidence::debug,
              .name_is_alias = true,
              .is_defined = true,
              .size = type.size,
              .name = type.name,
              .fields = fields_of(type, keeps_c_forms)};
    if (result.fields.empty()) return bytes(type.size);
  }
  return result;
}

std::vector<Field> CommonForm::fields_of(const Type& type, bool keeps_c_forms) {
  std::vector<Field> fields;
  for (const Field& field : type.fields) {
    if (is_marked_as_padding(field)) continue;
    // Rust numbers the fields of a tuple struct.
    const bool is_numbered = field.name.starts_with("__") && field.name.size() > 2 && is_digit(field.name[2]);
    fields.push_back({is_numbered ? "" : folded(field.name), &of(*field.type, keeps_c_forms), field.offset,
                      field.bit_offset, field.bit_width});
  }
  std::ranges::stable_sort(fields, {}, &Field::offset);
  return fields;
}

}  // namespace ptxsig
