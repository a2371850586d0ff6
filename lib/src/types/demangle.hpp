#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "types/builtin_types.hpp"

namespace ptxsig::cxx {

struct Demangled {
  std::string name;
  // Empty for a variable. A type of which the symbol gives only the name is opaque, with size 0.
  std::optional<std::vector<TypeRef>> params;
};

// Empty where the symbol is not a C++ name, or is past the limits.
std::optional<Demangled> demangle(std::string_view symbol, DataModel model = {});

// The demangled name alone, or else the symbol without its per-build prefix.
std::string demangled_name(std::string_view symbol);

// The last identifier of the name: "fill" for img::fill<float>. It costs less than demangling.
std::string_view base_name(std::string_view symbol);

// The symbol as every build and compiler spells it; empty where it has a per-build hash or a lambda's ordinal.
std::string stable_symbol(std::string_view symbol);

// The whole demangled declaration, for a symbol that has no stable form.
std::string stable_declaration(std::string_view symbol);

// A demangled name without the ordinals of its lambdas and unnamed types.
std::string stable_name(std::string_view name);

// Whether a variable is the compiler's or the CUDA headers' own, and not something that callers look up.
bool is_compiler_variable(std::string_view symbol);

}  // namespace ptxsig::cxx
