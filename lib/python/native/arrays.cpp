#include <fmt/core.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "convert.hpp"
#include "dlpack.hpp"
#include "elements.hpp"
#include "ptxsig/text.hpp"

// Device arrays: DLPack and the CUDA Array Interface, with a shorter way for CuPy's own.
namespace ptxsig::python {
namespace {

bool is_c_order(std::span<const std::int64_t> shape, const std::int64_t* strides, std::int64_t element_stride) {
  if (strides == nullptr || std::ranges::count(shape, 0) != 0) return true;
  for (std::size_t i = shape.size(); i-- > 0; element_stride *= shape[i]) {
    if (shape[i] != 1 && strides[i] != element_stride) return false;
  }
  return true;
}

CUstream_st* stream_at(nb::handle number) { return static_cast<CUstream_st*>(PyLong_AsVoidPtr(number.ptr())); }

DeviceArray from_tensor(const dlpack::Tensor& tensor, bool read_only, Call& call) {
  if (tensor.device_type == dlpack::cuda) call.producers.add_device(tensor.device_id);
  return {.address = reinterpret_cast<std::uintptr_t>(tensor.data) + tensor.byte_offset,
          .element = element_of_tensor(tensor),
          .read_only = read_only,
          .contiguous = is_c_order({tensor.shape, static_cast<std::size_t>(tensor.dimensions)}, tensor.strides, 1),
          .on_device = tensor.device_type == dlpack::cuda || tensor.device_type == dlpack::cuda_managed};
}

// Its __cuda_array_interface__ says the same, but takes five times as long to build.
DeviceArray from_cupy(nb::handle array, Call& call) {
  static const nb::handle data_name = interned("data");
  static const nb::handle ptr_name = interned("ptr");
  static const nb::handle device_name = interned("device_id");
  static const nb::handle dtype_name = interned("dtype");
  static const nb::handle contiguous_name = interned("_c_contiguous");
  const nb::object data = nb::getattr(array, data_name);
  if (call.is_launch && !std::exchange(call.has_cupy_stream, true)) {
    static const nb::handle current_stream =
        nb::object(nb::module_::import_("cupy.cuda").attr("get_current_stream")).release();
    call.producers.add_stream(stream_at(nb::getattr(current_stream(), ptr_name)));
  }
  const auto address = nb::cast<std::uint64_t>(nb::getattr(data, ptr_name));
  if (call.is_launch && address != 0) call.producers.add_device(nb::cast<int>(nb::getattr(data, device_name)));
  return {.address = address,
          .element = element_of_dtype(nb::getattr(array, dtype_name)),
          .contiguous = nb::getattr(array, contiguous_name).ptr() == Py_True};
}

DeviceArray from_exchange_api(const dlpack::ExchangeApi& api, nb::handle object, Call& call) {
  dlpack::VersionedTensor* managed = nullptr;
  if (api.managed_from_object(object.ptr(), &managed) != 0) throw nb::python_error();
  const auto release = [](dlpack::VersionedTensor* tensor) {
    if (tensor->deleter != nullptr) tensor->deleter(tensor);
  };
  const std::unique_ptr<dlpack::VersionedTensor, decltype(release)> owned(managed, release);
  DeviceArray array = from_tensor(managed->tensor, (managed->flags & dlpack::read_only_flag) != 0, call);
  // PyTorch conjugates lazily, and its memory then holds other values than the tensor shows.
  if (array.element->kind == Kind::vector && nb::hasattr(object, "is_conj") &&
      nb::cast<bool>(object.attr("is_conj")())) {
    throw Error(ErrorCode::value, "the tensor is lazily conjugated; call resolve_conj() first");
  }
  if (call.is_launch && array.on_device) {
    void* stream = nullptr;
    if (api.current_stream(managed->tensor.device_type, managed->tensor.device_id, &stream) != 0)
      throw nb::python_error();
    call.producers.add_stream(static_cast<CUstream_st*>(stream));
  }
  return array;
}

DeviceArray from_dlpack(nb::handle object, Call& call) {
  using namespace nb::literals;
  const auto device_type = nb::cast<std::int32_t>(nb::int_(object.attr("__dlpack_device__")()[0]));
  if (device_type != dlpack::cuda && device_type != dlpack::cuda_managed) return {.on_device = false};
  // The producer makes the stream that it is told of wait. 1 is the legacy default stream, and -1 is none.
  CUstream_st* const stream = call.launch_stream();
  const std::uintptr_t handle = stream == nullptr ? 1 : reinterpret_cast<std::uintptr_t>(stream);
  const nb::int_ number = call.is_launch ? nb::int_(handle) : nb::int_(-1);
  if (call.is_launch) call.producers.add_stream(stream);
  nb::object capsule;
  try {
    capsule = object.attr("__dlpack__")("stream"_a = number, "max_version"_a = nb::make_tuple(dlpack::major_version, 0),
                                        "copy"_a = false);
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
    capsule = object.attr("__dlpack__")("stream"_a = number);
  }
  // The capsule is left unconsumed, so its own destructor frees the tensor.
  call.keep_alive.push_back(capsule);
  const bool is_versioned = PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned") != 0;
  const void* tensor = PyCapsule_GetPointer(capsule.ptr(), is_versioned ? "dltensor_versioned" : "dltensor");
  if (tensor == nullptr) throw nb::python_error();
  if (!is_versioned) return from_tensor(*static_cast<const dlpack::Tensor*>(tensor), false, call);
  const auto& versioned = *static_cast<const dlpack::VersionedTensor*>(tensor);
  if (versioned.major != dlpack::major_version)
    throw Error(ErrorCode::mismatch, fmt::format("DLPack {} is not supported", versioned.major));
  return from_tensor(versioned.tensor, (versioned.flags & dlpack::read_only_flag) != 0, call);
}

DeviceArray from_interface(const nb::dict& interface, Call& call) {
  const auto optional = [&](const char* key) {
    return interface.contains(key) ? nb::object(interface[key]) : nb::none();
  };
  if (!optional("mask").is_none())
    throw Error(ErrorCode::value, "the array has a mask, and the kernel gets only its address");
  const nb::object data = interface["data"];
  DeviceArray array{.address = nb::object(data[0]).is_none() ? 0 : nb::cast<std::uint64_t>(nb::int_(data[0])),
                    .element = element_of_typestr(nb::cast<std::string>(interface["typestr"])),
                    .read_only = static_cast<bool>(nb::bool_(data[1]))};
  if (const nb::object strides = optional("strides"); !strides.is_none()) {
    const auto shape = nb::cast<std::vector<std::int64_t>>(interface["shape"]);
    const auto steps = nb::cast<std::vector<std::int64_t>>(strides);
    array.contiguous =
        steps.size() == shape.size() && is_c_order(shape, steps.data(), static_cast<std::int64_t>(array.element->size));
  }
  if (const nb::object stream = optional("stream"); !stream.is_none())
    call.producers.add_stream(stream_at(nb::int_(stream)));
  return array;
}

}  // namespace

std::optional<DeviceArray> to_device_array(nb::handle object, Protocol protocol, Call& call) {
  if (protocol.family == Family::cupy) return from_cupy(object, call);
  if (protocol.family >= Family::host_value) return std::nullopt;
  if (protocol.exchange != nullptr) return from_exchange_api(*protocol.exchange, object, call);
  if (protocol.family == Family::torch) {
    // Before the exchange API, neither protocol tells of PyTorch's stream.
    if (call.is_launch && nb::cast<bool>(object.attr("is_cuda"))) {
      call.producers.add_stream(
          to_stream(nb::module_::import_("torch.cuda").attr("current_stream")(object.attr("device"))));
    }
    return from_dlpack(object.attr("detach")(), call);
  }
  const nb::object interface = nb::getattr(object, "__cuda_array_interface__", nb::none());
  // The interface has no name for bfloat16 or 8-bit floats, and calls them void.
  const bool is_void = !interface.is_none() && nb::cast<std::string>(interface["typestr"]).find('V') == 1 &&
                       nb::len(nb::cast<nb::dict>(interface).get("descr", nb::list())) <= 1;
  if ((interface.is_none() || is_void) && nb::hasattr(object, "__dlpack__")) return from_dlpack(object, call);
  return interface.is_none() ? std::nullopt : std::optional(from_interface(nb::cast<nb::dict>(interface), call));
}

}  // namespace ptxsig::python
