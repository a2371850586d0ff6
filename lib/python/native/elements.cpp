#include "elements.hpp"

#include <fmt/core.h>
#include <nanobind/stl/string.h>

#include <algorithm>
#include <array>
#include <map>

#include "ptxsig/text.hpp"

namespace ptxsig::python {
namespace {

using dlpack::TypeCode;

struct Element {
  TypeCode code;
  std::uint8_t size;
  std::string_view numpy_name;  // A typestr without its byte order, or else the dtype's name.
  std::string_view cxx_name;
};

// clang-format off
constexpr auto elements = std::to_array<Element>({
    {TypeCode::floating,     4,  "f4",            "float"},
    {TypeCode::floating,     2,  "f2",            "__half"},
    {TypeCode::floating,     8,  "f8",            "double"},
    {TypeCode::bfloat,       2,  "bfloat16",      "__nv_bfloat16"},
    {TypeCode::signed_int,   4,  "i4",            "int32_t"},
    {TypeCode::signed_int,   8,  "i8",            "int64_t"},
    {TypeCode::signed_int,   2,  "i2",            "int16_t"},
    {TypeCode::signed_int,   1,  "i1",            "int8_t"},
    {TypeCode::unsigned_int, 1,  "u1",            "uint8_t"},
    {TypeCode::unsigned_int, 2,  "u2",            "uint16_t"},
    {TypeCode::unsigned_int, 4,  "u4",            "uint32_t"},
    {TypeCode::unsigned_int, 8,  "u8",            "uint64_t"},
    {TypeCode::boolean,      1,  "b1",            "bool"},
    {TypeCode::complex,      4,  "c4",            "__half2"},
    {TypeCode::complex,      8,  "c8",            "float2"},
    {TypeCode::complex,      16, "c16",           "double2"},
    {TypeCode::e4m3,         1,  "float8_e4m3fn", "__nv_fp8_e4m3"},
    {TypeCode::e5m2,         1,  "float8_e5m2",   "__nv_fp8_e5m2"},
});
// clang-format on

// What the table lacks is a record of that size.
const TypeRef& type_for(const Element* element, std::size_t size) {
  if (element != elements.end()) {
    static auto& named = *new std::array<TypeRef, elements.size()>;
    TypeRef& type = named.at(static_cast<std::size_t>(element - elements.begin()));
    if (!type) type = type_named(element->cxx_name);
    return type;
  }
  static auto& records = *new std::map<std::size_t, TypeRef>;
  TypeRef& type = records[size];
  if (!type)
    type = std::make_shared<const Type>(Type{
        .kind = Kind::structure, .name_is_alias = true, .size = size, .name = fmt::format("{}-byte record", size)});
  return type;
}

}  // namespace

const TypeRef& element_of_tensor(const dlpack::Tensor& tensor) {
  const auto is_it = [&](const Element& element) {
    return element.code == tensor.type_code && element.size * 8 == tensor.type_bits && tensor.type_lanes == 1;
  };
  return type_for(std::ranges::find_if(elements, is_it), (std::size_t{tensor.type_bits} * tensor.type_lanes + 7) / 8);
}

const TypeRef& element_of_typestr(const std::string& typestr) {
  if (typestr.size() < 3 || typestr[0] == '>') {
    throw Error(ErrorCode::mismatch, fmt::format("the array's type {} is not little-endian", backquoted(typestr)));
  }
  return type_for(std::ranges::find(elements, std::string_view(typestr).substr(1), &Element::numpy_name),
                  std::strtoul(typestr.c_str() + 2, nullptr, 10));
}

const TypeRef& element_of_dtype(nb::handle dtype) {
  // NumPy has one object for each usual type. The references that are kept here keep the addresses theirs.
  static auto& known = *new std::vector<std::pair<PyObject*, const TypeRef*>>;
  const auto found = std::ranges::find(known, dtype.ptr(), &std::pair<PyObject*, const TypeRef*>::first);
  if (found != known.end()) return *found->second;
  const auto* named = std::ranges::find(elements, nb::cast<std::string>(dtype.attr("name")), &Element::numpy_name);
  const TypeRef& type = named != elements.end() ? type_for(named, named->size)
                                                : element_of_typestr(nb::cast<std::string>(dtype.attr("str")));
  constexpr std::size_t most_known = 64;
  if (known.size() < most_known) known.emplace_back(dtype.inc_ref().ptr(), &type);
  return type;
}

}  // namespace ptxsig::python
