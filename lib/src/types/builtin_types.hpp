#pragma once

#include <span>
#include <string_view>

#include "ptxsig/type.hpp"

// The types that need no header to be understood: C's scalars, <stdint.h>, and CUDA's own.
namespace ptxsig::cxx {

// By the name that a demangler or compiler prints: "unsigned int", "float4", "__half". Null for any other.
TypeRef builtin_type(std::string_view name, DataModel model = {});

// Also by a standard or CUDA typedef: "std::size_t", "half", "CUdeviceptr".
TypeRef builtin_or_typedef(std::string_view name, DataModel model = {});

// The name that `builtin_type` knows for a typedef; empty for any other name.
std::string_view typedef_meaning(std::string_view name, DataModel model = {});

bool is_type_keyword(std::string_view word);

// {"long", "unsigned", "int"} gives "unsigned long". Empty where the keywords make no type.
std::string_view keyword_type_name(std::span<const std::string_view> keywords);

// Of the formats that PTX has, by size: 2, 4 or 8.
TypeRef float_type(std::uint32_t size);

}  // namespace ptxsig::cxx
