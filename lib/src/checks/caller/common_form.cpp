#include "checks/caller/common_form.hpp"

#include <algorithm>

#include "checks/caller/pairing_key.hpp"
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

// What bindings cannot declare as a member, they keep in one named so.
bool holds_other_fields(const Field& field) {
  return folded(field.name).starts_with("bytes") && is_digit(field.name.back()) && field.type->kind == Kind::array &&
         field.type->element->size == 1;
}

// C's KIND_SUM is Rust's Kind::Sum.
std::string without_enums_name(std::string_view enumerator, const Type& type) {
  const std::string name = folded(enumerator);
  const std::string prefix = pairing_key(type.name);
  return name.starts_with(prefix) && name != prefix ? name.substr(prefix.size()) : name;
}

bool is_number(const Type& type) {
  return type.kind == Kind::boolean || (type.kind == Kind::integer && type.size != 1) ||
         type.format == FloatFormat::f32 || type.format == FloatFormat::f64;
}

}  // namespace

const Type& CommonForm::of(const Type& type, bool keeps_unions) {
  const Type*& known = known_[{&type, keeps_unions}];
  if (known == nullptr) known = &graph_.add(converted(type, keeps_unions));
  return *known;
}

Type CommonForm::converted(const Type& type, bool keeps_unions) {
  Type result = type;
  result.identity = nullptr;
  result.bases.clear();
  result.tail = nullptr;
  if (type.kind == Kind::pointer) {
    // A class behind a pointer is paired on its own.
    const bool is_comparable = type.element != nullptr && type.element->role != Role::enumeration &&
                               (is_number(*type.element) || type.element->kind == Kind::pointer);
    result.element = is_comparable ? &of(*type.element, keeps_unions) : nullptr;
    result.read_only = true;
  } else if (type.kind == Kind::floating && !is_number(type)) {
    // Halves are kept in integers, whose bits are then the float's.
    result = {.kind = Kind::integer, .size = type.size, .name = type.name};
  } else if (type.kind == Kind::integer) {
    // Few languages have one so wide.
    if (type.size > sizeof(std::uint64_t)) return bytes(type.size);
    if (side_ == Side::caller && type.size == sizeof(std::uint64_t) && type.role == Role::plain)
      result.role = Role::address;
    if (type.role == Role::enumeration) result.name_is_alias = true;
    for (Enumerator& enumerator : result.enumerators) enumerator.name = without_enums_name(enumerator.name, type);
  } else if (type.kind == Kind::array) {
    result.element = &of(*type.element, keeps_unions);
  } else if (type.kind == Kind::structure || type.kind == Kind::vector || type.kind == Kind::opaque) {
    if (type.fields.empty() || type.is_partial() || (type.role == Role::union_type && !keeps_unions))
      return bytes(type.size);
    result = {.kind = Kind::structure,
              .role = type.role,
              .evidence = Evidence::debug,
              .name_is_alias = true,
              .is_defined = true,
              .size = type.size,
              .name = type.name,
              .fields = fields_of(type, keeps_unions)};
    if (result.fields.empty()) return bytes(type.size);
  }
  return result;
}

std::vector<Field> CommonForm::fields_of(const Type& type, bool keeps_unions) {
  std::vector<Field> fields;
  for (const Field& field : type.fields) {
    if (is_marked_as_padding(field)) continue;
    if (side_ == Side::caller && holds_other_fields(field)) {
      fields.push_back({"", &graph_.add(bytes(field.type->size)), field.offset});
      continue;
    }
    // Rust numbers the fields of a tuple struct.
    const bool is_numbered = field.name.starts_with("__") && field.name.size() > 2 && is_digit(field.name[2]);
    fields.push_back({is_numbered ? "" : folded(field.name), &of(*field.type, keeps_unions), field.offset,
                      field.bit_offset, field.bit_width});
  }
  std::ranges::stable_sort(fields, {}, &Field::offset);
  return fields;
}

}  // namespace ptxsig
