#include <algorithm>
#include <array>
#include <bit>

#include "signature/layout.hpp"
#include "types/demangle.hpp"
#include "types/type.hpp"

namespace ptxsig {
namespace {

using enum PtxClass;

bool is_scalar(const DeclaredParam& param) { return param.array_length == 0 && param.lanes == 1; }

// Most parameters have one of a few nameless types, which are made once.
TypeRef nameless(Kind kind, Role role, Sign sign, std::uint32_t size) {
  using BySign = std::array<Type, 3>;
  using BySize = std::array<BySign, 4>;
  static const auto& made = *[] {
    auto* table = new std::array<BySize, 3>;
    for (unsigned power = 0; power < std::tuple_size_v<BySize>; ++power) {
      for (unsigned i = 0; i < std::tuple_size_v<BySign>; ++i) {
        const auto each_sign = static_cast<Sign>(i);
        (*table)[0][power][i] = {.kind = Kind::integer, .sign = each_sign, .size = 1U << power};
        (*table)[1][power][i] = {.kind = Kind::opaque, .role = Role::word, .sign = each_sign, .size = 1U << power};
        (*table)[2][power][i] = {.kind = Kind::opaque, .sign = each_sign, .size = 1U << power};
      }
    }
    return table;
  }();
  if (size > 8 || !std::has_single_bit(size))
    return make_type({.kind = kind, .role = role, .sign = sign, .size = size});
  const std::size_t form = kind == Kind::integer ? 0 : role == Role::word ? 1 : 2;
  return static_type(made[form][static_cast<std::size_t>(std::countr_zero(size))][static_cast<std::size_t>(sign)]);
}

// What the declaration alone proves. `pointer_size` is 0 where the module does not state it.
TypeRef declared_type(const DeclaredParam& param, std::uint32_t pointer_size, bool keeps_signs) {
  const PtxClass declared = param.type.type_class;
  if (!is_scalar(param)) {
    if (declared == bits) return nameless(Kind::opaque, Role::plain, Sign::unknown, param.size);
    const DeclaredParam one{.name = {}, .type = param.type, .size = param.type.size, .points_to = param.points_to};
    return array_of(declared_type(one, pointer_size, keeps_signs), param.size / std::max<std::uint32_t>(one.size, 1));
  }
  if (param.points_to != Space::none && (param.size == 4 || param.size == 8))
    return pointer_to(nullptr, false, param.size);
  if (declared == floating) {
    return cxx::float_type(param.size == 2 ? FloatFormat::f16 : param.size == 4 ? FloatFormat::f32 : FloatFormat::f64);
  }
  if (declared != signed_int && declared != unsigned_int)
    return nameless(Kind::opaque, Role::plain, Sign::unknown, param.size);
  const Sign sign = declared == signed_int ? Sign::is_signed : keeps_signs ? Sign::is_unsigned : Sign::unknown;
  if (param.size < std::max(pointer_size, 4U)) return nameless(Kind::integer, Role::plain, sign, param.size);
  return nameless(Kind::opaque, Role::word, sign, param.size);
}

// Whether a type that the symbol fully describes can be passed as the declaration says.
bool agrees(const Type& type, const DeclaredParam& param) {
  const PtxClass declared = param.type.type_class;
  if (type.size != param.size) return false;
  if (declared == unrecorded || declared == bits) return true;
  if (param.points_to != Space::none) return type.kind == Kind::pointer || type.role == Role::address;
  if (type.kind == Kind::vector || type.kind == Kind::structure) return !is_scalar(param);
  if (type.kind == Kind::floating && type.size < 4) return true;
  return is_scalar(param) && (type.kind == Kind::floating) == (declared == floating);
}

// The symbol gives only a name; the declaration tells an enum from a class.
TypeRef sized(const Type& named, const DeclaredParam& param) {
  Type type{.size = param.size, .align = param.align, .name = named.name};
  if (param.type.type_class == unrecorded) {
    if (!std::has_single_bit(param.size) || param.size > 8) type.kind = Kind::structure;
  } else if (!is_scalar(param) || param.size > 8) {
    type.kind = Kind::structure;
  } else if (param.type.type_class == floating || param.points_to != Space::none || named.name.ends_with('>')) {
    return nullptr;
  } else {
    type.kind = Kind::integer;
    type.role = Role::enumeration;
  }
  return make_type(std::move(type));
}

// Null where the symbol's type contradicts the declaration.
TypeRef fitted(TypeRef type, const Param& param) {
  if (type->kind == Kind::opaque && type->name_is_alias) {
    Type labelled = *param.type;
    labelled.name = type->name;
    labelled.name_is_alias = true;
    return make_type(std::move(labelled));
  }
  if (type->kind != Kind::opaque && agrees(*type, *param.declared)) return type;
  // A program may have a class of its own with the name of one of CUDA's.
  const bool is_class = type->kind == Kind::opaque || (type->kind == Kind::vector && !is_scalar(*param.declared));
  return is_class ? sized(*type, *param.declared) : nullptr;
}

// Takes the symbol's types only if all of them agree with the declarations; Numba's and Julia's need not.
bool adopt(std::vector<TypeRef>& types, Signature& signature) {
  for (std::size_t i = 0; i < types.size(); ++i) {
    types[i] = fitted(std::move(types[i]), signature.params[i]);
    if (!types[i]) return false;
  }
  for (std::size_t i = 0; i < types.size(); ++i) {
    Param& param = signature.params[i];
    if (types[i]->kind == Kind::pointer) signature.pointer_size = static_cast<std::uint8_t>(param.size);
    if (types[i]->kind == Kind::pointer || !types[i]->name_is_alias) param.evidence = Evidence::symbol;
    param.type = std::move(types[i]);
  }
  return true;
}

void add_symbol_evidence(Signature& signature) {
  constexpr std::array models{cxx::DataModel::of(Host::linux_gnu, 8), cxx::DataModel::of(Host::windows, 8),
                              cxx::DataModel::of(Host::linux_gnu, 4), cxx::DataModel::of(Host::windows, 4)};
  for (const cxx::DataModel model : models) {
    if (signature.pointer_size != 0 && signature.pointer_size != model.pointer_size) continue;
    auto demangled = cxx::demangle(signature.symbol, model);
    if (!demangled) break;
    signature.name = std::move(demangled->name);
    signature.mangled = true;
    auto& types = demangled->params;
    if (!types || types->size() != signature.params.size() || adopt(*types, signature)) return;
  }
  if (signature.mangled) return;
  signature.name = cxx::demangled_name(signature.symbol);
  signature.mangled = signature.name.starts_with("_Z");
}

}  // namespace

Signature describe(const Image& image, const Entry& entry, Arch gpu) {
  Signature signature;
  signature.symbol = entry.symbol;
  signature.bounds = entry.bounds;
  signature.pointer_size = image.address_size / 8;
  signature.params.reserve(entry.params.size());
  for (const DeclaredParam& declared : entry.params) {
    Param& param = (declared.hidden ? signature.hidden_params : signature.params).emplace_back();
    if (!declared.name.empty()) param.name = declared.name;
    param.type = declared_type(declared, signature.pointer_size, entry.keeps_signs);
    param.size = declared.size;
    param.align = declared.align;
    param.declared = &declared;
  }
  add_symbol_evidence(signature);
  abi::apply_offsets(signature, entry, abi::offsets_of(image, entry, gpu));
  if (!signature.size) signature.layouts = abi::family_layouts(image, entry);
  return signature;
}

std::string source_name(std::string_view symbol) { return cxx::demangled_name(symbol); }

}  // namespace ptxsig
