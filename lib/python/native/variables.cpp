#include <fmt/core.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <numeric>

#include "arrays.hpp"
#include "convert.hpp"
#include "launch_options.hpp"
#include "ptxsig/text.hpp"

// Module.read and Module.write.
namespace ptxsig::python {
namespace {

// To the library, null is no stream at all. CU_STREAM_LEGACY is the one that Python's frameworks call 0.
CUstream_st* given_stream(nb::handle stream) {
  if (stream.is_none()) return nullptr;
  CUstream_st* const handle = to_stream(stream);
  return handle != nullptr ? handle : to_stream(nb::int_(1));
}

driver::DeviceVariable variable_of(const PyModule& module, const std::string& name) {
  return without_gil([&] { return module.cache.current().variable(name); });
}

const Type& innermost(const Type& type) { return type.kind == Kind::array ? innermost(*type.element) : type; }

bool is_untyped(const Type& type) { return type.kind == Kind::opaque && type.role != Role::word; }

class Writer {
 public:
  Writer(driver::DeviceVariable target, std::optional<std::size_t> offset, CUstream_st* stream)
      : target_(std::move(target)), type_(*target_.type()), offset_(offset), stream_(stream) {
    operands_.is_launch = true;
    if (stream != nullptr) operands_.stream = stream;
  }

  void write(nb::handle data) {
    if (is_bytes(data)) return write_bytes(buffer_bytes(data), 1);
    // An array for a pointer stands for its address.
    ArrayShape shape;
    const std::optional<DeviceArray> array =
        type_.kind == Kind::pointer ? std::nullopt : to_device_array(data, protocol_of(data), operands_, &shape);
    if (array) return write_array(data, *array, shape);
    if (is_untyped(type_) && PyObject_CheckBuffer(data.ptr()) != 0)
      return write_bytes(buffer_bytes(data),
                         nb::cast<std::size_t>(nb::steal(PyMemoryView_FromObject(data.ptr())).attr("itemsize")));
    write_values(data);
  }

  // Those whose addresses were written.
  [[nodiscard]] std::vector<nb::object> referenced_arrays() const {
    return operands_.keeps_all ? operands_.keep_alive : std::vector<nb::object>();
  }

 private:
  // Checks that a write with no offset fills the variable. `item_size` is that of the data's elements.
  [[nodiscard]] std::size_t first_byte(std::size_t size, std::size_t item_size) const {
    if (!offset_) target_.require_size(size);
    if (offset_ && type_.kind != Kind::array && !is_untyped(type_))
      throw Error(ErrorCode::usage, fmt::format("{} is no array, so it takes no offset", backquoted(to_string(type_))));
    // Any offset past the end is refused alike, and this one cannot overflow.
    return std::min(offset_.value_or(0), target_.size() + 1) *
           (type_.kind == Kind::array ? type_.element->size : item_size);
  }

  void write_bytes(std::span<const std::byte> bytes, std::size_t item_size) {
    const std::size_t first = first_byte(bytes.size(), item_size);
    without_gil([&] { target_.write(first, bytes, stream_); });
  }

  void write_bytes(const std::string& bytes, std::size_t item_size) {
    write_bytes(std::as_bytes(std::span(bytes)), item_size);
  }

  // A flat array serves for a table of any rank, but one with rows must have the table's.
  void require_same_rows(const ArrayShape& shape) const {
    const Type* row = type_.kind == Kind::array ? type_.element : &type_;
    for (std::size_t i = 1; i < shape.lengths.size() && (row->kind == Kind::array || row->kind == Kind::vector);
         ++i, row = row->element) {
      if (std::cmp_equal(shape.lengths[i], row->count)) continue;
      throw Error(ErrorCode::value, fmt::format("it is {}, and the array's dimension {} has the length {}",
                                                backquoted(to_string(type_)), i + 1, shape.lengths[i]));
    }
  }

  void write_array(nb::handle data, const DeviceArray& array, const ArrayShape& shape) {
    require_same_rows(shape);
    const bool is_on_host = !array.on_device || protocol_of(data).family == Family::numpy_array;
    const bool has_same_type = target_.is_stored_as(*array.element);
    const Sign sign = innermost(type_).sign;
    const bool has_other_sign =
        sign != Sign::unknown && array.element->sign != Sign::unknown && array.element->sign != sign;
    if (is_on_host && !is_untyped(type_) && (!has_same_type || has_other_sign || !array.contiguous))
      return write_converted(data);
    if (is_on_host && !array.contiguous) return write_bytes(buffer_bytes(data), array.element->size);
    if (!has_same_type) {
      throw Error(ErrorCode::mismatch,
                  fmt::format("it is {}, and the array holds {}; convert the array first", backquoted(to_string(type_)),
                              backquoted(to_string(*array.element))));
    }
    if (!array.contiguous) throw Error(ErrorCode::value, "the array is not contiguous in C order");

    const std::size_t size = std::accumulate(shape.lengths.begin(), shape.lengths.end(), array.element->size,
                                             std::multiplies<std::size_t>());
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the protocols give addresses as numbers.
    if (is_on_host) return write_bytes({reinterpret_cast<const std::byte*>(array.address), size}, array.element->size);
    const std::size_t first = first_byte(size, array.element->size);
    if (operands_.producers.may_use_default_stream) operands_.producers.add_stream(nullptr);
    without_gil([&] { target_.copy(first, array.address, size, stream_, operands_.producers.streams); });
  }

  // NumPy is far quicker, where it changes no value other than by rounding.
  void write_converted(nb::handle data) {
    if (!nb::hasattr(data, "__array_interface__")) return write_values(data.attr("tolist")());
    const nb::object converted =
        package_function("_interop", "converted")(data, nb::cast(&innermost(type_), nb::rv_policy::reference));
    if (converted.is_none()) return write_values(data);
    write_bytes(buffer_bytes(converted), 1);
  }

  void write_values(nb::handle data) {
    if (!offset_ || type_.kind != Kind::array) return write_bytes(packed(data, type_), 1);
    const bool is_one_item = PySequence_Check(data.ptr()) == 0 || PyUnicode_Check(data.ptr()) ||
                             nb::hasattr(data, "_fields") || nb::getattr(data, "ndim", nb::none()).equal(nb::int_(0));
    std::vector<std::byte> bytes;
    for (const nb::handle item : is_one_item ? nb::object(nb::make_tuple(data)) : nb::borrow(data)) {
      const std::vector<std::byte> more = packed(item, *type_.element);
      bytes.insert(bytes.end(), more.begin(), more.end());
    }
    write_bytes(bytes, 1);
  }

  std::vector<std::byte> packed(nb::handle data, const Type& type) {
    operands_.keeps_all = true;

    std::vector<std::byte> bytes = pack_value(type, to_value(data, type, operands_));
    for (const auto& [index, address, align] : operands_.producers.addresses) {
      if (!driver::can_reach(address))
        throw Error(ErrorCode::value,
                    fmt::format("the address {:#x} is not in memory that the GPU can reach", address));
    }
    operands_.producers.addresses.clear();
    return bytes;
  }

  driver::DeviceVariable target_;
  const Type& type_;
  std::optional<std::size_t> offset_;
  CUstream_st* stream_;
  Operands operands_;
};

void write_variable(const PyModule& self, const std::string& name, nb::handle data, nb::handle stream,
                    std::optional<std::int64_t> offset) {
  if (offset.value_or(0) < 0) throw Error(ErrorCode::value, "an offset counts from 0");
  Writer writer(variable_of(self, name), offset, given_stream(stream));
  try {
    writer.write(data);
  } catch (const Error& error) {
    if (contains(error.what(), backquoted(name))) throw;
    throw Error(error.code(), fmt::format("{}: {}", backquoted(name), error.what()), {}, error.setting());
  }
  self.origin.attr("variables").attr("hold")(name, offset.has_value(), writer.referenced_arrays());
}

nb::object to_python(const Value& value, const Type& type);

nb::object list_to_python(const Value::List& items, const Type& type) {
  nb::list values;
  for (std::size_t i = 0; i < items.size(); ++i) values.append(to_python(items[i], member_type(type, i)));
  if (type.kind == Kind::array) return values;
  // Bases may have members of one name, which a dict would lose.
  const nb::dict by_name;
  for (std::size_t i = 0; i < items.size(); ++i) by_name[to_str(field_key(type, i))] = values[i];
  return type.kind == Kind::vector || by_name.size() != items.size() ? nb::object(nb::tuple(values))
                                                                     : nb::object(by_name);
}

nb::object to_python(const Value& value, const Type& type) {
  if (const auto* truth = std::get_if<bool>(&value.content)) return nb::bool_(*truth);
  if (const auto* real = std::get_if<Value::Real>(&value.content)) return nb::float_(real->nearest);
  if (const auto* raw = std::get_if<Value::Raw>(&value.content)) return nb::bytes(raw->bytes.data(), raw->bytes.size());
  if (const auto* items = std::get_if<Value::List>(&value.content)) return list_to_python(*items, type);
  const auto& integer = std::get<Value::Integer>(value.content);
  nb::object magnitude = nb::int_(integer.low);
  if (integer.high != 0) magnitude = (nb::int_(integer.high) << nb::int_(64)) | magnitude;
  return integer.negative ? -magnitude : magnitude;
}

nb::object read_variable(const PyModule& self, const std::string& name, nb::handle stream) {
  const driver::DeviceVariable source = variable_of(self, name);
  CUstream_st* const handle = given_stream(stream);
  std::vector<std::byte> bytes(source.size());
  without_gil([&] { source.read(0, bytes, handle); });
  return to_python(unpack_value(*source.type(), bytes), *source.type());
}

}  // namespace

void bind_variables(nb::class_<PyModule>& module) {
  using namespace nb::literals;
  module
      .def("write", write_variable, "variable"_a, "data"_a.none(), "stream"_a = nb::none(), nb::kw_only(),
           "offset"_a = nb::none(),
           "Write a __constant__ or __device__ variable, converting to its type: all of it, or from the element "
           "`offset` on.")
      .def("read", read_variable, "variable"_a, "stream"_a = nb::none(),
           "A variable's value, or its bytes where its type is unknown.");
}

}  // namespace ptxsig::python
