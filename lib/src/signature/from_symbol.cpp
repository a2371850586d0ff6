#include <algorithm>
#include <array>
#include <bit>

#include "signature/providers.hpp"
#include "types/demangle.hpp"
#include "types/judge.hpp"
#include "types/stable_name.hpp"
#include "types/type.hpp"

// The provider of what a mangled symbol says.
namespace ptxsig {
namespace {

// The symbol gives only a name; the declaration tells an enum from a class. Null where it can be neither.
TypeRef class_or_enum(const Type& named, const Param& declared) {
  Type type{.evidence = Evidence::symbol,
            .size = declared.size,
            .align = declared.align,
            .name = named.name,
            .identity = named.identity};
  const PtxClass type_class = declared.ptx.type.type_class;
  if (type_class == PtxClass::unrecorded) {
    if (!std::has_single_bit(declared.size) || declared.size > 8) type.kind = Kind::structure;
  } else if (!declared.ptx.is_scalar() || declared.size > 8) {
    type.kind = Kind::structure;
  } else if (type_class == PtxClass::floating || declared.ptx.points_to != Space::none || named.name.ends_with('>')) {
    return nullptr;
  } else {
    type.kind = Kind::integer;
    type.role = Role::enumeration;
  }
  return make_type(std::move(type));
}

// Null where the symbol's type contradicts the declaration.
TypeRef fitted(TypeRef type, const Param& declared) {
  if (type->kind == Kind::opaque && type->name_is_alias) {
    Type labelled = *declared.type;
    labelled.name = type->name;
    labelled.name_is_alias = true;
    return make_type(std::move(labelled), declared.type);
  }
  if (type->kind != Kind::opaque && !Judge().types(*declared.type, *type).is_different()) return type;
  // A program may have a class of its own with the name of one of CUDA's.
  const bool is_class = type->kind == Kind::opaque || (type->kind == Kind::vector && !declared.ptx.is_scalar());
  return is_class ? class_or_enum(*type, declared) : nullptr;
}

// Kernels have few kinds of parameter between them, so each thread remembers the last verdicts.
const TypeRef& remembered_fit(const TypeRef& type, const Param& declared) {
  struct Fit {
    TypeRef given;
    Param declared;
    TypeRef result;
  };
  thread_local const auto recent = std::make_unique<std::array<Fit, 509>>();
  Fit& fit = (*recent)[std::hash<TypeRef>()(type) % recent->size()];
  const Param& known = fit.declared;
  const bool is_known = fit.given == type && known.ptx == declared.ptx && known.size == declared.size &&
                        known.align == declared.align && known.type->role == declared.type->role &&
                        known.type->sign == declared.type->sign &&
                        (declared.type->element == nullptr || known.type == declared.type);
  if (!is_known) fit = {type, declared, fitted(type, declared)};
  return fit.result;
}

// Empty unless all agree with their declarations.
std::vector<TypeRef> all_fitted(std::vector<TypeRef> types, std::span<const Param> declared) {
  for (std::size_t i = 0; i < types.size(); ++i) {
    types[i] = remembered_fit(types[i], declared[i]);
    if (!types[i]) return {};
  }
  return types;
}

// A pointer, a `long` or a `wchar_t` that is passed by value shows its width.
DataModel model_shown(std::span<const TypeRef> types, std::span<const Param> declared, DataModel model) {
  for (std::size_t i = 0; i < types.size() && model.pointer_size == 0; ++i) {
    const bool is_pointer = types[i]->kind == Kind::pointer && (declared[i].size == 4 || declared[i].size == 8);
    if (is_pointer) model.pointer_size = static_cast<std::uint8_t>(declared[i].size);
  }
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (types[i]->size == declared[i].size) continue;
    const Type& scalar = types[i]->kind == Kind::vector ? *types[i]->element : *types[i];
    const bool is_long = scalar.name == "long" || scalar.name == "unsigned long";
    if (scalar.name == "wchar_t" || (is_long && model.pointer_size != 4)) {
      model.host = declared[i].size < types[i]->size ? Host::windows : Host::linux_gnu;
    }
  }
  return model;
}

// Most modules that state no address size have 64-bit addresses, and the first pointer shows whether this one does.
DataModel with_some_pointer_size(DataModel model) {
  return {model.host, model.pointer_size != 0 ? model.pointer_size : std::uint8_t{8}};
}

}  // namespace

SymbolEvidence evidence_from_symbol(std::string_view symbol, std::span<const Param> declared, DataModel stated) {
  auto demangled = cxx::demangle(symbol, with_some_pointer_size(stated));
  if (!demangled) {
    const std::string_view name = cxx::without_static_prefix(symbol);
    return {.name = std::string(name), .is_mangled = name.starts_with("_Z"), .model = stated};
  }
  SymbolEvidence evidence{.name = std::move(demangled->name), .is_mangled = true, .model = stated};
  if (!demangled->params || demangled->params->size() != declared.size()) return evidence;

  // What looks like a class in Numba's symbols is one of its own types, escaped: float32_2a for `float32*`.
  const auto is_class = [](const TypeRef& type) { return type->kind == Kind::opaque; };
  if (std::ranges::any_of(*demangled->params, is_class) && cxx::is_from_numba(evidence.name)) return evidence;

  const DataModel shown = model_shown(*demangled->params, declared, stated);
  if (with_some_pointer_size(shown) != with_some_pointer_size(stated)) {
    demangled = cxx::demangle(symbol, with_some_pointer_size(shown));
  }
  evidence.types = all_fitted(std::move(*demangled->params), declared);
  if (!evidence.types.empty()) evidence.model = shown;
  return evidence;
}

}  // namespace ptxsig
