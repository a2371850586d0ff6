#include "arguments.hpp"

#include <fmt/core.h>

#include "arrays.hpp"
#include "convert.hpp"
#include "ptxsig/text.hpp"

namespace ptxsig::python {
namespace {

// Names the argument in whatever `read` throws.
template <class Read>
auto reading(Call& call, std::size_t index, Read read) {
  call.operands.index = index;
  try {
    return read();
  } catch (const Error& error) {
    const std::string title = argument_title(call.signature->name, index, call.signature->params[index].name);
    throw Error(error.code(), fmt::format("{}: {}", title, error.what()), {}, error.setting());
  }
}

// An unused parameter may hold any number, but one in Triton's scratch pointers means an argument too many.
bool skips_address_check(const Call& call, std::size_t index) {
  return call.signature->params[index].access.is_unused && !call.signature->is_scratch(index);
}

void set_value(Call& call, std::size_t index, nb::handle value) {
  const Param& param = call.signature->params[index];
  std::vector<driver::Producers::Address>& addresses = call.operands.producers.addresses;
  const std::size_t count_before = addresses.size();
  call.arguments.set(index, reading(call, index, [&] { return to_value(value, *param.type, call.operands); }));
  if (skips_address_check(call, index)) addresses.resize(count_before);
}

void set_integer(Call& call, std::size_t index, nb::handle integer) {
  int overflow = 0;
  const long long number = PyLong_AsLongLongAndOverflow(integer.ptr(), &overflow);
  if (overflow != 0) return set_value(call, index, integer);
  call.arguments.set(index, number);
  const Type& type = *call.signature->params[index].type;
  if (type.kind != Kind::pointer || skips_address_check(call, index)) return;
  call.operands.index = index;
  note_address(type, static_cast<std::uint64_t>(number), call.operands);
}

[[noreturn]] void refuse(const Argument& argument, nb::handle value) {
  throw Error(ErrorCode::mismatch, fmt::format("the kernel takes {}, the call passes a Python {}",
                                               backquoted(argument.type), backquoted(nb::inst_name(value).c_str())));
}

nb::list parts_of(const Argument& argument, nb::handle value) {
  const bool is_number = argument.type.starts_with("complex") && nb::hasattr(value, "imag");
  if (!is_number && !PyTuple_Check(value.ptr()) && !PyList_Check(value.ptr())) refuse(argument, value);
  nb::list parts = is_number ? nb::list(nb::make_tuple(value.attr("real"), value.attr("imag"))) : nb::list(value);
  if (parts.size() == argument.parts.size()) return parts;
  throw Error(ErrorCode::mismatch, fmt::format("the kernel takes {}, the call passes {}", backquoted(argument.type),
                                               counted(parts.size(), "item")));
}

}  // namespace

void set_argument(Call& call, std::size_t index, nb::handle value) {
  Arguments& arguments = call.arguments;
  if (PyLong_CheckExact(value.ptr())) return set_integer(call, index, value);
  if (PyFloat_CheckExact(value.ptr())) return void(arguments.set(index, PyFloat_AsDouble(value.ptr())));

  const Type& type = *call.signature->params[index].type;
  if (PyBool_Check(value.ptr()) && type.kind == Kind::boolean)
    return void(arguments.set(index, value.ptr() == Py_True));
  const Protocol protocol = protocol_of(value);
  if (protocol.family >= Family::numpy_integer && !is_only_bytes(type)) {
    if (protocol.family == Family::numpy_integer) return set_integer(call, index, nb::int_(value));
    return void(arguments.set(index, PyFloat_AsDouble(value.ptr())));
  }
  // A NumPy array may also hold the value of a vector or a struct.
  if (protocol.family != Family::numpy_array || takes_address(type)) {
    const auto read_array = [&] {
      std::optional<DeviceArray> array = to_device_array(value, protocol, call.operands);
      if (array && type.kind == Kind::floating)
        throw Error(ErrorCode::mismatch,
                    fmt::format("the kernel takes {}, the call passes an array; for one number, pass its item()",
                                backquoted(to_string(type))));
      return array;
    };
    if (const auto array = reading(call, index, read_array)) return void(arguments.set(index, *array));
  }
  set_value(call, index, value);
}

void set_argument(Call& call, const Argument& argument, nb::handle value) {
  if (argument.form == Argument::Form::scalar) return set_argument(call, argument.first_slot, value);
  if (argument.form == Argument::Form::tuple) {
    // An empty tuple at the end has no slot of its own.
    const std::size_t slot = std::min<std::size_t>(argument.first_slot, call.arguments.size() - 1);
    const nb::list parts = call.arguments.size() == 0 ? parts_of(argument, value)
                                                      : reading(call, slot, [&] { return parts_of(argument, value); });
    for (std::size_t i = 0; i < parts.size(); ++i) set_argument(call, argument.parts[i], parts[i]);
    return;
  }
  ArrayShape shape;
  const DeviceArray array = reading(call, argument.first_slot + Argument::data, [&] {
    const std::optional<DeviceArray> found = to_device_array(value, protocol_of(value), call.operands, &shape);
    if (!found) refuse(argument, value);
    return *found;
  });
  call.arguments.set(argument, array, shape);
}

}  // namespace ptxsig::python
