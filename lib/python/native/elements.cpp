#include "elements.hpp"

#include <fmt/core.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>
#include <deque>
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

// The types are kept for good, as a program has few. A reference to one owns nothing, so a launch copies it with no
// atomic operation.
const TypeRef& kept(TypeRef type) {
  static auto& types = *new std::deque<std::pair<TypeRef, TypeRef>>;
  const TypeRef unowned(TypeRef(), type.get());
  return types.emplace_back(std::move(type), unowned).second;
}

const TypeRef& kept(Type type) { return kept(std::make_shared<const Type>(std::move(type))); }

const TypeRef& type_of_element(const Element& element) {
  const TypeRef type = type_named(element.cxx_name);
  if (type->kind != Kind::integer || type->size != sizeof(std::uint64_t)) return kept(type);
  // Frameworks have no arrays of pointers, and keep them in 64-bit integers.
  Type address = *type;
  address.role = Role::address;
  return kept(std::move(address));
}

// What the table lacks is a record of that size.
const TypeRef& type_for(const Element* element, std::size_t size) {
  if (element != elements.end()) {
    static auto& named = *new std::array<TypeRef, elements.size()>;
    TypeRef& type = named.at(static_cast<std::size_t>(element - elements.begin()));
    if (!type) type = type_of_element(*element);
    return type;
  }
  static auto& records = *new std::map<std::size_t, TypeRef>;
  TypeRef& type = records[size];
  if (!type)
    type = kept(Type{
        .kind = Kind::structure, .name_is_alias = true, .size = size, .name = fmt::format("{}-byte record", size)});
  return type;
}

const Type* field_type(nb::handle dtype) {
  const nb::object subarray = dtype.attr("subdtype");
  if (subarray.is_none()) {
    const Type& type = *element_of_dtype(dtype);
    // Bytes stand in for what NumPy has no type for.
    return type.kind == Kind::structure && type.fields.empty() ? kept(Type{.size = type.size}).get() : &type;
  }
  const Type* type = field_type(subarray[0]);
  const auto lengths = nb::cast<std::vector<std::uint64_t>>(subarray[1]);
  for (auto length = lengths.rbegin(); length != lengths.rend(); ++length)
    type = kept(Type{.kind = Kind::array, .size = type->size * *length, .count = *length, .element = type}).get();
  return type;
}

const TypeRef& record_of(nb::handle dtype) {
  Type record{.kind = Kind::structure,
              .evidence = Evidence::prototype,
              .name_is_alias = true,
              .is_defined = true,
              .size = nb::cast<std::uint64_t>(dtype.attr("itemsize"))};
  for (const nb::handle name : dtype.attr("names")) {
    const nb::object field = dtype.attr("fields")[name];
    record.fields.push_back({nb::cast<std::string>(name), field_type(field[0]), nb::cast<std::uint64_t>(field[1])});
  }
  std::ranges::stable_sort(record.fields, {}, &Field::offset);
  const auto overlap = [](const Field& a, const Field& b) { return a.offset + a.type->size > b.offset; };
  if (std::ranges::adjacent_find(record.fields, overlap) != record.fields.end()) record.role = Role::union_type;
  record.name = fmt::format("record {{{}}}", joined(record.fields, "; ", [](const Field& field) {
                              return fmt::format("{} {} @{}", to_string(*field.type), field.name, field.offset);
                            }));
  return kept(std::move(record));
}

const TypeRef& describe(nb::handle dtype) {
  if (nb::cast<bool>(dtype.attr("hasobject"))) throw Error(ErrorCode::mismatch, "the array holds Python objects");
  if (!dtype.attr("names").is_none()) return record_of(dtype);
  const auto* named = std::ranges::find(elements, nb::cast<std::string>(dtype.attr("name")), &Element::numpy_name);
  if (named != elements.end()) return type_for(named, named->size);
  // The typestr of text counts characters.
  return element_of_typestr(fmt::format("{}{}", nb::cast<std::string>(dtype.attr("str")).substr(0, 2),
                                        nb::cast<std::size_t>(dtype.attr("itemsize"))));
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
  // NumPy has one object for each usual type. Each entry holds a reference, so no other can get its address.
  static auto& known = *new std::vector<std::pair<PyObject*, const TypeRef*>>;
  const auto found = std::ranges::find(known, dtype.ptr(), &std::pair<PyObject*, const TypeRef*>::first);
  if (found != known.end()) return *found->second;
  // Equal record types are often different objects.
  static const nb::handle by_value = nb::dict().release();
  if (!nb::borrow<nb::dict>(by_value).contains(dtype)) by_value[dtype] = nb::capsule(&describe(dtype));
  const TypeRef& type = *static_cast<const TypeRef*>(nb::cast<nb::capsule>(by_value[dtype]).data());
  constexpr std::size_t most_known = 64;
  if (known.size() < most_known) known.emplace_back(dtype.inc_ref().ptr(), &type);
  return type;
}

}  // namespace ptxsig::python
