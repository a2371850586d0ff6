#pragma once

#include "ptxsig/signature.hpp"

namespace ptxsig {

inline TypeRef make_type(Type type) { return std::make_shared<const Type>(std::move(type)); }

// A reference to a type that lives as long as the program. Copying it touches no reference count.
inline TypeRef static_type(const Type& type) noexcept { return {TypeRef(), &type}; }

// A null pointee is unknown.
TypeRef pointer_to(const TypeRef& pointee, bool read_only, std::uint32_t size);
TypeRef array_of(const TypeRef& element, std::uint64_t count);

// A type of which only the name is known.
TypeRef named_type(std::string name, bool name_is_alias = false);

// A parameter that a caller passes.
Param caller_param(std::string name, TypeRef type, Evidence evidence);

// "const float* x"
std::string declaration_of(const Param& param);

}  // namespace ptxsig
