#include "convert.hpp"

#include <fmt/core.h>
#include <nanobind/stl/string.h>

#include <algorithm>

#include "arrays.hpp"
#include "ptxsig/text.hpp"

namespace ptxsig::python {
namespace {

// A class of a module that is loaded already: none of its instances can exist otherwise.
bool is_instance(nb::handle object, const char* module, const char* name) {
  const nb::handle loaded = PyDict_GetItemString(PyImport_GetModuleDict(), module);
  return loaded.is_valid() && nb::isinstance(object, loaded.attr(name));
}

[[noreturn]] void refuse(nb::handle object, const Type& type) {
  throw Error(ErrorCode::mismatch, fmt::format("a Python {} cannot be passed for {}",
                                               backquoted(nb::inst_name(object).c_str()), backquoted(to_string(type))));
}

bool has_members(const Type& type) { return type.kind == Kind::array || (!type.fields.empty() && !type.is_partial()); }

// A parameter of bytes may also be a half or a 128-bit integer.
bool is_class(const Type& type) { return type.kind == Kind::structure && !type.is_partial(); }

class Converter {
 public:
  explicit Converter(Operands& operands) : operands_(operands) {}

  Value convert(nb::handle object, const Type& type) {
    Value value = convert_unchecked(object, type);
    if (const auto* number = std::get_if<Value::Integer>(&value.content)) note_address(type, number->low, operands_);
    return value;
  }

 private:
  Value convert_unchecked(nb::handle object, const Type& type) {
    if (PyBool_Check(object.ptr())) return object.ptr() == Py_True;
    if (PyLong_Check(object.ptr())) return from_integer(object);
    if (PyFloat_CheckExact(object.ptr())) return PyFloat_AsDouble(object.ptr());
    const bool is_named_tuple =
        PyTuple_Check(object.ptr()) && !PyTuple_CheckExact(object.ptr()) && nb::hasattr(object, "_fields");
    // Given an `attr` directly, nb::list would only relabel the tuple.
    if (is_named_tuple) return from_names(object, type, nb::list(nb::getattr(object, "_fields")));
    if (PyTuple_Check(object.ptr()) || PyList_Check(object.ptr())) return from_sequence(object, type);
    if (PyDict_Check(object.ptr())) return from_names(object, type, nb::list(object));
    if (object.is_none() && takes_address(type)) return 0;
    if (PyUnicode_Check(object.ptr()) && type.role == Role::enumeration)
      return Value::Enumerator{nb::cast<std::string>(object)};
    if (is_instance(object, "numpy", "generic") || is_instance(object, "numpy", "ndarray"))
      return from_numpy(object, type);
    if (PyFloat_Check(object.ptr())) return PyFloat_AsDouble(object.ptr());
    if (PyComplex_Check(object.ptr()) && type.count == 2) {
      return Value::List{PyComplex_RealAsDouble(object.ptr()), PyComplex_ImagAsDouble(object.ptr())};
    }
    if (is_instance(object, "ctypes", "_SimpleCData")) return from_ctypes_scalar(object, type);
    if (const auto array = to_device_array(object, protocol_of(object), operands_)) return address_of(*array, type);
    if (PyObject_CheckBuffer(object.ptr()) != 0) return from_buffer(object, type);
    if (PyIndex_Check(object.ptr()) != 0) return from_integer(nb::int_(object));
    // Allocations and texture objects of CuPy, PyCUDA and cuda.bindings.
    if (takes_address(type) && nb::hasattr(object, "ptr")) return from_integer(nb::int_(nb::getattr(object, "ptr")));
    if (takes_address(type) && nb::hasattr(object, "getPtr")) return from_integer(nb::int_(object));
    refuse(object, type);
  }

  static Value address_of(const DeviceArray& array, const Type& type) {
    require_array_fits(type, array);
    return array.address;
  }

  Value from_sequence(nb::handle sequence, const Type& type) {
    const std::size_t count = type.kind == Kind::array ? type.count : type.fields.size();
    Value::List items;
    // The library refuses a surplus, so those items need no meaning.
    for (const nb::handle item : sequence)
      items.push_back(items.size() < count ? convert(item, member_type(type, items.size())) : Value(0));
    return items;
  }

  // By name where the object has every field's name; else a struct's members in order, unless the names show them
  // moved.
  Value from_names(nb::handle object, const Type& type, const nb::list& names) {
    const bool is_dict = PyDict_Check(object.ptr());
    const bool is_mapping = is_dict || is_instance(object, "numpy", "generic");
    const auto member = [&](nb::handle name) {
      return is_mapping ? nb::object(object[name]) : nb::getattr(object, name);
    };
    if (is_dict && is_only_bytes(type)) return Value::List{0};  // The library says what is missing.

    // As in C, a union takes its first member.
    std::vector<std::string> fields;
    for (std::size_t i = 0; i < type.fields.size() && (i == 0 || type.role != Role::union_type); ++i) {
      fields.push_back(field_key(type, i));
    }
    const nb::set given(names);
    const auto has_name = [&](const std::string& field) { return given.contains(to_str(field)); };
    const bool by_name =
        !fields.empty() && std::ranges::all_of(fields, has_name) && (!is_dict || names.size() == fields.size());
    if (!by_name && (is_dict || std::ranges::any_of(fields, has_name))) {
      const char* const takes =
          type.role == Role::union_type ? "is a union, and takes its first member" : "has the fields";
      throw Error(ErrorCode::mismatch, fmt::format("{} {} ({}), not {}", backquoted(to_string(type)), takes,
                                                   joined(fields, ", "), nb::repr(names).c_str()));
    }
    nb::list members;
    for (std::size_t i = 0; i < (by_name ? fields.size() : names.size()); ++i)
      members.append(member(by_name ? nb::object(to_str(fields[i])) : nb::object(names[i])));
    return from_sequence(members, type);
  }

  static Value bytes_of_numpy(nb::handle object, const Type& type, bool is_array) {
    const nb::object dtype = object.attr("dtype");
    const bool is_number = !is_array && !contains("VS", nb::cast<std::string>(dtype.attr("kind")));
    if (nb::cast<bool>(dtype.attr("hasobject")) || (is_number && is_class(type))) refuse(object, type);
    if (!nb::cast<bool>(dtype.attr("isnative"))) throw Error(ErrorCode::value, "the value is not little-endian");
    return Value::Raw{buffer_bytes(object.attr("tobytes")())};
  }

  Value from_numpy(nb::handle object, const Type& type) {
    const bool is_array = is_instance(object, "numpy", "ndarray");
    if (is_array && takes_address(type))
      return address_of(
          to_device_array(object, protocol_of(object), operands_).value_or(DeviceArray{.on_device = false}), type);
    if (is_instance(object, "numpy.ma", "MaskedArray") &&
        nb::cast<bool>(nb::module_::import_("numpy.ma").attr("is_masked")(object))) {
      throw Error(ErrorCode::value, "the value is masked");
    }
    const nb::object names = object.attr("dtype").attr("names");
    if (is_only_bytes(type) || (type.role == Role::union_type && !names.is_none()))
      return bytes_of_numpy(object, type, is_array);
    if (is_array) {
      if (nb::cast<bool>(object.attr("dtype").attr("hasobject"))) refuse(object, type);
      const bool is_one_value =
          nb::cast<int>(object.attr("ndim")) == 0 ||
          (!names.is_none() && type.kind != Kind::array && nb::cast<std::size_t>(object.attr("size")) == 1);
      if (is_one_value) return convert(object.attr("reshape")(-1)[0], type);
      return from_sequence(object, type);
    }
    if (!names.is_none()) return from_names(object, type, nb::list(names));
    // Python has no number for a long double, whose text keeps all its digits.
    const nb::object item = object.attr("item")();
    return is_instance(item, "numpy", "generic") ? Value::parse(nb::str(item).c_str()) : convert(item, type);
  }

  Value from_ctypes_scalar(nb::handle object, const Type& type) {
    if (is_instance(object, "ctypes", "c_char_p") || is_instance(object, "ctypes", "c_wchar_p"))
      return address_of({.on_device = false}, type);
    if (is_class(type)) refuse(object, type);
    return is_only_bytes(type) ? Value::Raw{buffer_bytes(object)} : convert(object.attr("value"), type);
  }

  Value from_buffer(nb::handle object, const Type& type) {
    if (takes_address(type)) return address_of({.on_device = false}, type);
    if (is_bytes(object) || is_only_bytes(type) || type.role == Role::union_type)
      return Value::Raw{buffer_bytes(object)};
    if (!has_members(type)) refuse(object, type);
    if (!is_instance(object, "ctypes", "Structure")) return from_sequence(object, type);
    nb::list names;
    for (const nb::handle base : object.type().attr("__mro__")[nb::slice(nb::none(), nb::none(), nb::int_(-1))]) {
      for (const nb::handle field : base.attr("__dict__").attr("get")("_fields_", nb::tuple())) names.append(field[0]);
    }
    return from_names(object, type, names);
  }

  Operands& operands_;
};

}  // namespace

Value from_integer(nb::handle integer) {
  int overflow = 0;
  const long long small = PyLong_AsLongLongAndOverflow(integer.ptr(), &overflow);
  if (overflow == 0) return small;
  // Hexadecimal text has no limit on its digits, and is exact for floats as well.
  return Value::parse(nb::steal<nb::str>(PyNumber_ToBase(integer.ptr(), 16)).c_str());
}

bool takes_address(const Type& type) {
  return type.kind == Kind::pointer || type.role == Role::word || type.role == Role::address;
}

bool is_only_bytes(const Type& type) {
  return !has_members(type) && (type.kind == Kind::structure || (type.kind == Kind::opaque && type.role != Role::word));
}

void note_address(const Type& type, std::uint64_t number, Operands& operands) {
  if (type.kind != Kind::pointer || number == 0 || (type.element != nullptr && type.element->kind == Kind::function))
    return;
  // A body may read wider than the caller's elements are, on a path that it takes only where they are aligned.
  const bool is_declared = type.element != nullptr && type.element->is_named();
  operands.producers.addresses.push_back({operands.index, number, is_declared ? type.element->align : 0});
}

bool is_bytes(nb::handle object) {
  return PyBytes_Check(object.ptr()) || PyByteArray_Check(object.ptr()) ||
         (PyMemoryView_Check(object.ptr()) && nb::cast<int>(object.attr("itemsize")) == 1);
}

const Type& member_type(const Type& type, std::size_t index) {
  if (type.kind == Kind::array) return *type.element;
  return *type.fields[index].type;
}

std::string field_key(const Type& type, std::size_t index) {
  return type.fields[index].name.empty() ? fmt::format("f{}", index) : type.fields[index].name;
}

Value to_value(nb::handle object, const Type& type, Operands& operands) {
  return Converter(operands).convert(object, type);
}

std::string buffer_bytes(nb::handle object) {
  const nb::object view = nb::steal(PyMemoryView_FromObject(object.ptr()));
  if (!view.is_valid()) throw nb::python_error();
  const nb::bytes bytes(view.attr("tobytes")());
  return {bytes.c_str(), bytes.size()};
}

}  // namespace ptxsig::python
