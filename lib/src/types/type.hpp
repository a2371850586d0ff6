#pragma once

#include <deque>
#include <span>

#include "ptxsig/param.hpp"

// Making types. A Type points to its parts, and the TypeRef that is handed out owns them all.
namespace ptxsig {

// `parts` keeps alive what the type points to.
TypeRef make_type(Type type, std::shared_ptr<const void> parts = {});

// For a type that lives as long as the program. Copying the reference touches no count.
inline TypeRef static_type(const Type& type) noexcept { return {TypeRef(), &type}; }

inline TypeRef element_of(const TypeRef& type) noexcept { return {type, type->element}; }

// `float` for float[2][3].
inline const Type& without_arrays(const Type& type) noexcept {
  return type.kind == Kind::array ? without_arrays(*type.element) : type;
}

// The offset just after its last byte.
inline std::uint64_t end_of(const Field& field) noexcept {
  return field.offset + (field.bit_width != 0 ? (field.bit_offset + field.bit_width + 7) / 8 : field.type->size);
}

// Whether a field lies where only packing can put it.
bool is_packed(const Type& type);

// 0 also for a bit-field that is laid out like a plain member, which debug information does not tell from one.
inline std::uint32_t narrowed_width(const Field& field) noexcept {
  return field.bit_offset == 0 && field.bit_width == field.type->size * 8 ? 0 : field.bit_width;
}

// Owns types that point to each other, in cycles too.
class TypeGraph {
 public:
  Type& add(Type type) { return types_->own.emplace_back(std::move(type)); }

  // For pointing to a type that was made outside the graph, perhaps from `view`s.
  const Type* keep(TypeRef type) { return types_->kept.emplace_back(std::move(type)).get(); }

  // A reference for making other types of this graph, which must not own it.
  static TypeRef view(const Type* type) noexcept { return {TypeRef(), type}; }

  [[nodiscard]] TypeRef share(const Type* type) const noexcept { return {types_, type}; }

 private:
  struct Types {
    std::deque<Type> own;
    std::vector<TypeRef> kept;
  };

  std::shared_ptr<Types> types_ = std::make_shared<Types>();
};

// Whether it is a class, enum or function, of which symbols and sources know different things.
inline bool has_own_evidence(const Type& type) noexcept {
  const bool is_only_named = type.kind == Kind::opaque && type.is_named();
  return is_only_named || type.kind == Kind::structure || type.kind == Kind::function || type.role == Role::enumeration;
}

// A null pointee is unknown.
TypeRef pointer_to(const TypeRef& pointee, bool read_only, std::uint32_t size);
TypeRef array_of(const TypeRef& element, std::uint64_t count);
TypeRef function_of(const TypeRef& result, std::vector<TypeRef> params, Evidence evidence);

// A class or enum of which only the name is known.
TypeRef named_type(std::string name, NameRef identity, Evidence evidence);

// A type that is spelled so, and could be anything.
TypeRef alias_type(std::string name);

// A parameter that a caller passes.
Param caller_param(std::string name, TypeRef type, Evidence evidence);

// "   4  float lo", as a layout is shown.
std::string layout_line(const Field& field);

}  // namespace ptxsig
