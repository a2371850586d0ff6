#include <algorithm>
#include <array>

#include "signature/providers.hpp"
#include "types/builtin_types.hpp"
#include "types/type.hpp"

namespace ptxsig {
namespace {

using enum PtxClass;

// Most parameters have one of a few nameless types, which each thread makes once.
TypeRef nameless(Kind kind, Role role, Sign sign, std::uint32_t size) {
  thread_local std::array<TypeRef, 127> made;
  const auto number = [](auto value) { return static_cast<std::size_t>(value); };
  TypeRef& type = made[(size * 31 + number(kind) * 7 + number(role) * 3 + number(sign)) % made.size()];
  if (!type || type->kind != kind || type->role != role || type->sign != sign || type->size != size) {
    type = make_type({.kind = kind, .role = role, .sign = sign, .size = size});
  }
  return type;
}

TypeRef bytes(std::uint32_t size) { return nameless(Kind::opaque, Role::plain, Sign::unknown, size); }

TypeRef scalar_type(const Definition& definition, const PtxForm& form) {
  const auto [name, type_class, size] = form.type;
  if (form.points_to != Space::none && (size == 4 || size == 8))
    return nameless(Kind::pointer, Role::plain, Sign::unknown, size);
  if (type_class == floating) return cxx::float_type(size);
  if (type_class != signed_int && type_class != unsigned_int) return bytes(size);

  Sign sign = definition.entry->keeps_signs ? Sign::is_unsigned : Sign::unknown;
  if (type_class == signed_int) sign = Sign::is_signed;
  const bool may_hold_address = size >= std::max(definition.image->address_size / 8, 4);
  return may_hold_address ? nameless(Kind::opaque, Role::word, sign, size)
                          : nameless(Kind::integer, Role::plain, sign, size);
}

TypeRef declared_type(const Definition& definition, const DeclaredParam& declared) {
  if (declared.type.type_class == unrecorded || (declared.type.type_class == bits && !declared.is_scalar())) {
    return bytes(declared.size);
  }
  const TypeRef scalar = scalar_type(definition, declared);
  return declared.is_scalar() ? scalar : array_of(scalar, declared.size / std::max<std::uint64_t>(scalar->size, 1));
}

}  // namespace

Param param_from_declaration(const Definition& definition, const DeclaredParam& declared) {
  return {.name = declared.name,
          .type = declared_type(definition, declared),
          .size = declared.size,
          .align = declared.align,
          .ptx = static_cast<const PtxForm&>(declared)};
}

}  // namespace ptxsig
