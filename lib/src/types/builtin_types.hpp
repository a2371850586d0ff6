#pragma once

#include <span>
#include <string_view>

#include "ptxsig/type.hpp"

// The types that need no header to be understood: C's scalars, <stdint.h>, and CUDA's own.
namespace ptxsig::cxx {

// The widths that differ between platforms, in bytes.
struct DataModel {
  std::uint8_t pointer_size = 8;
  std::uint8_t long_size = 8;
  std::uint8_t wchar_size = 4;

  friend bool operator==(DataModel, DataModel) = default;

  static constexpr DataModel of(Host host, std::uint8_t pointer_size) {
    return host == Host::windows ? DataModel{pointer_size, 4, 2} : DataModel{pointer_size, pointer_size, 4};
  }
};

// By the name that a demangler or compiler prints: "unsigned int", "float4", "__half". Null for any other.
TypeRef builtin_type(std::string_view name, DataModel model = {});

// Also by a standard or CUDA typedef: "std::size_t", "half", "CUdeviceptr".
TypeRef builtin_or_typedef(std::string_view name, DataModel model = {});

// The name that `builtin_type` knows for a typedef; empty for any other name.
std::string_view typedef_meaning(std::string_view name, DataModel model = {});

bool is_type_keyword(std::string_view word);

// {"long", "unsigned", "int"} gives "unsigned long". Empty where the keywords make no type.
std::string_view keyword_type_name(std::span<const std::string_view> keywords);

// Of the formats that PTX has: f64, f32 and f16.
TypeRef float_type(FloatFormat format);
TypeRef vector_of(const TypeRef& element, std::uint32_t count, std::uint32_t align, std::string name);

// `type` under another name, which identifies an enum and merely labels anything else.
TypeRef renamed(const Type& type, std::string name, Role role);

}  // namespace ptxsig::cxx
