#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ptxsig/type.hpp"

// What a mangled symbol says.
namespace ptxsig::cxx {

struct Demangled {
  std::string name;
  // Empty for a variable. A type of which the symbol gives only the name is opaque, with size 0.
  std::optional<std::vector<TypeRef>> params;
};

// Empty where the symbol is not a C++ name, or is past the limits.
std::optional<Demangled> demangle(std::string_view symbol, DataModel model = {});

// One type, as `typeid` names it. Null where it cannot be read.
TypeRef demangle_type(std::string_view mangled, DataModel model = {});

// The demangled name alone, or else the symbol without its per-build prefix.
std::string demangled_name(std::string_view symbol);

// The same in parts.
NameRef structured_name(std::string_view symbol);

// The last identifier of the name: "fill" for img::fill<float>. It costs less than demangling.
std::string_view base_name(std::string_view symbol);

// The symbol as every build and compiler spells it; empty where it has a per-build hash or a lambda's ordinal.
std::string stable_symbol(std::string_view symbol);

// The whole demangled declaration, for a symbol that has no stable form.
std::string stable_declaration(std::string_view symbol);

// Under -rdc, nvcc prefixes a symbol of internal linkage with `__nv_static_<N>_`, N characters and `_`.
std::string_view without_static_prefix(std::string_view symbol);

}  // namespace ptxsig::cxx
