#include <algorithm>
#include <array>
#include <bit>

#include "signature/providers.hpp"
#include "types/builtin_types.hpp"
#include "types/type.hpp"

// The provider of what a `.param` or a cubin's record says.
namespace ptxsig {
namespace {

using enum PtxClass;

// The types of scalars are made once. Copying a reference to one costs nothing.
template <Kind TheKind, Role TheRole = Role::plain>
TypeRef nameless(Sign sign, std::uint32_t size) {
  constexpr std::size_t signs = 3;
  constexpr std::size_t sizes = 4;  // 1, 2, 4 and 8
  static const auto& scalars = *[] {
    auto* all = new std::array<Type, signs * sizes>;
    for (std::size_t i = 0; i < all->size(); ++i)
      (*all)[i] = {.kind = TheKind, .role = TheRole, .sign = static_cast<Sign>(i % signs), .size = 1U << (i / signs)};
    return all;
  }();
  const auto power = static_cast<std::size_t>(std::countr_zero(size));
  if (std::has_single_bit(size) && power < sizes)
    return static_type(scalars[power * signs + static_cast<std::size_t>(sign)]);
  return make_type({.kind = TheKind, .role = TheRole, .sign = sign, .size = size});
}

TypeRef bytes(std::uint32_t size) { return nameless<Kind::opaque>(Sign::unknown, size); }

TypeRef scalar_type(const Definition& definition, const PtxForm& form) {
  const auto [name, type_class, size] = form.type;
  if (form.points_to != Space::none && (size == 4 || size == 8)) return nameless<Kind::pointer>(Sign::unknown, size);
  if (type_class == floating) return cxx::float_type(size);
  if (type_class != signed_int && type_class != unsigned_int) return bytes(size);

  Sign sign = definition.entry->keeps_signs ? Sign::is_unsigned : Sign::unknown;
  if (type_class == signed_int) sign = Sign::is_signed;
  const bool may_hold_address = size >= std::max(definition.image->address_size / 8, 4);
  return may_hold_address ? nameless<Kind::opaque, Role::word>(sign, size) : nameless<Kind::integer>(sign, size);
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
