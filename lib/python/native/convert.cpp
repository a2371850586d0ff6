#include "convert.hpp"

#include <fmt/core.h>
#include <nanobind/stl/string.h>

#include <algorithm>
#include <array>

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

bool has_members(const Type& type) { return type.kind == Kind::array || (!type.fields.empty() && !type.is_partial()); }

// Nothing is known of it but its size, so a value that has bytes of its own can only be copied.
bool is_only_bytes(const Type& type) {
  return !has_members(type) && (type.kind == Kind::structure || (type.kind == Kind::opaque && type.role != Role::word));
}

// A parameter of bytes may also be a half or a 128-bit integer.
bool is_class(const Type& type) { return type.kind == Kind::structure && !type.is_partial(); }

class Converter {
 public:
  explicit Converter(Call& call) : call_(call) {}

  Value convert(nb::handle object, const Type& type) {
    if (PyBool_Check(object.ptr())) return object.ptr() == Py_True;
    if (PyLong_Check(object.ptr())) return from_integer(object);
    if (PyFloat_CheckExact(object.ptr())) return PyFloat_AS_DOUBLE(object.ptr());
    const bool is_named_tuple =
        PyTuple_Check(object.ptr()) && !PyTuple_CheckExact(object.ptr()) && nb::hasattr(object, "_fields");
    if (is_named_tuple) return from_names(object, type, nb::list(object.attr("_fields")));
    if (PyTuple_Check(object.ptr()) || PyList_Check(object.ptr())) return from_sequence(object, type);
    if (PyDict_Check(object.ptr())) return from_names(object, type, nb::list(object));
    if (object.is_none() && takes_address(type)) return 0;
    if (PyUnicode_Check(object.ptr()) && type.role == Role::enumeration)
      return Value::Enumerator{nb::cast<std::string>(object)};
    if (is_instance(object, "numpy", "generic") || is_instance(object, "numpy", "ndarray"))
      return from_numpy(object, type);
    if (PyFloat_Check(object.ptr())) return PyFloat_AS_DOUBLE(object.ptr());
    if (PyComplex_Check(object.ptr()) && type.count == 2) {
      return Value::List{PyComplex_RealAsDouble(object.ptr()), PyComplex_ImagAsDouble(object.ptr())};
    }
    if (is_instance(object, "ctypes", "_SimpleCData")) return from_ctypes_scalar(object, type);
    if (const auto array = to_device_array(object, protocol_of(object), call_)) return address_of(*array, type);
    if (PyObject_CheckBuffer(object.ptr()) != 0) return from_buffer(object, type);
    if (PyIndex_Check(object.ptr()) != 0) return from_integer(nb::int_(object));
    // Allocations and texture objects of CuPy, PyCUDA and cuda.bindings.
    if (takes_address(type) && nb::hasattr(object, "ptr")) return from_integer(nb::int_(object.attr("ptr")));
    if (takes_address(type) && nb::hasattr(object, "getPtr")) return from_integer(nb::int_(object));
    refuse(object, type);
  }

 private:
  static Value address_of(const DeviceArray& array, const Type& type) {
    require_array_fits(type, array);
    return array.address;
  }

  static const Type& member_type(const Type& type, std::size_t index) {
    if (type.kind == Kind::array) return *type.element;
    return *type.fields[index].type;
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

    // As in C, a union takes its first member. One with no name goes by the name that `dtype` gives it.
    std::vector<std::string> fields;
    for (std::size_t i = 0; i < type.fields.size() && (i == 0 || type.role != Role::union_type); ++i) {
      fields.push_back(type.fields[i].name.empty() ? fmt::format("f{}", i) : type.fields[i].name);
    }
    const auto has_name = [&](const std::string& field) {
      return PySequence_Contains(names.ptr(), to_str(field).ptr()) == 1;
    };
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
    if (is_array && takes_address(type)) return address_of({.on_device = false}, type);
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
    const bool is_plain_bytes = PyBytes_Check(object.ptr()) || PyByteArray_Check(object.ptr()) ||
                                (PyMemoryView_Check(object.ptr()) && nb::cast<int>(object.attr("itemsize")) == 1);
    if (is_plain_bytes || is_only_bytes(type) || type.role == Role::union_type) return Value::Raw{buffer_bytes(object)};
    if (!has_members(type)) refuse(object, type);
    if (!is_instance(object, "ctypes", "Structure")) return from_sequence(object, type);
    nb::list names;
    for (const nb::handle base : object.type().attr("__mro__")[nb::slice(nb::none(), nb::none(), nb::int_(-1))]) {
      for (const nb::handle field : base.attr("__dict__").attr("get")("_fields_", nb::tuple())) names.append(field[0]);
    }
    return from_names(object, type, names);
  }

  Call& call_;
};

void set_integer(Arguments& arguments, std::size_t index, nb::handle integer) {
  int overflow = 0;
  const long long number = PyLong_AsLongLongAndOverflow(integer.ptr(), &overflow);
  overflow == 0 ? arguments.set(index, number) : arguments.set(index, from_integer(integer));
}

}  // namespace

void set_argument(Call& call, std::size_t index, nb::handle value) {
  Arguments& arguments = call.arguments;
  if (PyLong_CheckExact(value.ptr())) return set_integer(arguments, index, value);
  if (PyFloat_CheckExact(value.ptr())) return void(arguments.set(index, PyFloat_AS_DOUBLE(value.ptr())));

  const Param& param = arguments.kernel().params()[index];
  if (PyBool_Check(value.ptr()) && param.type->kind == Kind::boolean)
    return void(arguments.set(index, value.ptr() == Py_True));
  const Protocol protocol = protocol_of(value);
  if (protocol.family >= Family::numpy_integer && !is_only_bytes(*param.type)) {
    if (protocol.family == Family::numpy_integer) return set_integer(arguments, index, nb::int_(value));
    return void(arguments.set(index, PyFloat_AsDouble(value.ptr())));
  }
  std::optional<DeviceArray> array;
  std::optional<Value> converted;
  try {
    array = to_device_array(value, protocol, call);
    if (!array) converted = Converter(call).convert(value, *param.type);
  } catch (const Error& error) {
    throw Error(error.code(),
                fmt::format("{}: {}", argument_title(arguments.kernel().name(), index, param.name), error.what()), {},
                error.setting());
  }
  if (array) arguments.set(index, *array);
  if (converted) arguments.set(index, *converted);
}

std::uint32_t to_dimension(nb::handle value) {
  int overflow = 0;
  const long long number = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
  if (number >= 0 && number <= std::numeric_limits<std::uint32_t>::max()) return static_cast<std::uint32_t>(number);
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  throw Error(ErrorCode::value, fmt::format("{} is out of range for a launch", nb::repr(value).c_str()));
}

Dim3 to_extent(nb::handle value) {
  if (!PyTuple_Check(value.ptr()) && !PyList_Check(value.ptr())) return to_dimension(value);
  std::array<std::uint32_t, 3> sizes{1, 1, 1};
  const std::size_t count = nb::len(value);
  if (count == 0 || count > sizes.size())
    throw Error(ErrorCode::value, "a grid, block or cluster has one to three dimensions");
  for (std::size_t i = 0; i < count; ++i) sizes[i] = to_dimension(value[i]);
  return {sizes[0], sizes[1], sizes[2]};
}

CUstream_st* to_stream(nb::handle value) {
  // CuPy's and PyTorch's own attributes cost less than the protocol's method.
  static const std::array attributes{interned("ptr"), interned("cuda_stream")};
  nb::object handle = PyLong_Check(value.ptr()) ? nb::borrow(value) : nb::object();
  for (const nb::handle attribute : attributes) {
    if (!handle.is_valid() && nb::hasattr(value, attribute)) handle = nb::getattr(value, attribute);
  }
  if (!handle.is_valid() && nb::hasattr(value, "__cuda_stream__")) handle = value.attr("__cuda_stream__")()[1];
  if (!handle.is_valid()) handle = nb::getattr(value, "handle", value);
  if (!PyLong_Check(handle.ptr()) && nb::hasattr(handle, "value")) handle = handle.attr("value");
  if (!PyLong_Check(handle.ptr()) && !nb::hasattr(handle, "getPtr")) {
    if (handle.is_none()) return nullptr;
    throw Error(ErrorCode::mismatch,
                fmt::format("a Python {} is not a CUDA stream", backquoted(nb::inst_name(value).c_str())));
  }
  return static_cast<CUstream_st*>(PyLong_AsVoidPtr(nb::int_(handle).ptr()));
}

std::string buffer_bytes(nb::handle object) {
  const nb::object view = nb::steal(PyMemoryView_FromObject(object.ptr()));
  if (!view.is_valid()) throw nb::python_error();
  const nb::bytes bytes(view.attr("tobytes")());
  return {bytes.c_str(), bytes.size()};
}

}  // namespace ptxsig::python
