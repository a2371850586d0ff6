#include "arrays.hpp"

#include <fmt/core.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "dlpack.hpp"
#include "elements.hpp"
#include "launch_options.hpp"
#include "ptxsig/text.hpp"

// Arrays: DLPack and the CUDA Array Interface, with a shorter way for CuPy's own.
namespace ptxsig::python {
namespace {

using Numbers = std::span<const std::int64_t>;
using MemoryKind = driver::Memory::Kind;

// Whether each dimension, from the last or else from the first, steps over all those before it.
bool is_dense(Numbers lengths, Numbers strides, std::int64_t step, bool from_last) {
  for (std::size_t n = 0; n < lengths.size(); ++n) {
    const std::size_t i = from_last ? lengths.size() - 1 - n : n;
    if (lengths[i] != 1 && strides[i] != step) return std::ranges::count(lengths, 0) != 0;
    step *= lengths[i];
  }
  return true;
}

CUstream_st* stream_at(nb::handle number) { return static_cast<CUstream_st*>(PyLong_AsVoidPtr(number.ptr())); }

nb::object optional_item(const nb::dict& interface, const char* key) { return interface.get(key, nb::none()); }

bool is_on_gpu(std::int32_t device_type) { return device_type == dlpack::cuda || device_type == dlpack::cuda_managed; }

// Null unless the array's elements are records with fields.
nb::object record_dtype(nb::handle object, const nb::dict& interface) {
  if (nb::cast<std::string>(interface["typestr"]).find('V') != 1) return {};
  // Numba's interface leaves the fields out.
  nb::object own = nb::getattr(object, "dtype", nb::none());
  if (!nb::getattr(own, "names", nb::none()).is_none()) return own;
  const nb::object fields = optional_item(interface, "descr");
  if (fields.is_none() || (nb::len(fields) == 1 && !nb::bool_(fields[0][0]))) return {};
  return nb::module_::import_("numpy.lib.format").attr("descr_to_dtype")(fields);
}

// A sparse tensor, say. PyTorch's message goes on with a trace of C++ calls.
[[noreturn]] void refuse_export() {
  const std::string reason = nb::str(nb::python_error().value()).c_str();
  throw Error(ErrorCode::value, "the array has no plain memory: " + printable(reason.substr(0, reason.find('\n'))));
}

class ArrayReader {
 public:
  ArrayReader(nb::handle object, Operands& operands, ArrayShape* shape)
      : object_(object), operands_(operands), producers_(operands.producers), shape_(shape) {}

  std::optional<DeviceArray> read(Protocol protocol) {
    if (protocol.family == Family::cupy) {
      read_cupy();
    } else if (protocol.family == Family::torch) {
      read_torch(protocol.exchange);
    } else if (protocol.family == Family::numpy_array) {
      read_numpy();
    } else if (protocol.exchange != nullptr) {
      read_exchanged(*protocol.exchange);
      hold(object_);
    } else if (!read_exported(protocol)) {
      return std::nullopt;
    }
    if (operands_.keeps_all) hold(object_);
    return std::move(array_);
  }

 private:
  void hold(nb::handle object) {
    if (operands_.is_launch) operands_.keep_alive.push_back(nb::borrow(object));
  }

  // `strides` is empty for C order, and counts `unit` bytes.
  void set_layout(Numbers lengths, Numbers strides, std::int64_t unit) {
    const auto step = static_cast<std::int64_t>(array_.element->size) / std::max<std::int64_t>(unit, 1);
    if (!strides.empty() && strides.size() != lengths.size())
      throw Error(ErrorCode::value, "the array's strides do not go with its shape");
    array_.contiguous = strides.empty() || is_dense(lengths, strides, step, true);
    if (array_.contiguous && shape_ == nullptr) return;
    array_.fortran_order = strides.empty() ? std::ranges::count(lengths, 1) + 1 >= std::ssize(lengths) ||
                                                 std::ranges::count(lengths, 0) != 0
                                           : is_dense(lengths, strides, step, false);
    if (shape_ == nullptr) return;
    shape_->lengths.assign(lengths.begin(), lengths.end());
    for (const std::int64_t stride : strides) shape_->strides.push_back(stride * unit);
  }

  void set_layout(nb::handle lengths, nb::handle byte_strides) {
    using Vector = std::vector<std::int64_t>;
    set_layout(nb::cast<Vector>(lengths), byte_strides.is_none() ? Vector() : nb::cast<Vector>(byte_strides), 1);
  }

  // Only the driver knows whether host memory is pinned. Returns its device.
  int locate_host_memory() {
    const driver::Memory memory = driver::is_available() ? driver::memory_at(array_.address) : driver::Memory{};
    array_.on_device = memory.kind == MemoryKind::pinned || memory.kind == MemoryKind::managed;
    if (array_.on_device) {
      producers_.addresses.push_back({operands_.index, array_.address});
      hold(object_);
    }
    return memory.device;
  }

  // Returns the device whose streams may use it.
  int read_tensor(const dlpack::Tensor& tensor) {
    array_.address = reinterpret_cast<std::uintptr_t>(tensor.data) + tensor.byte_offset;
    array_.element = element_of_tensor(tensor);
    const auto rank = static_cast<std::size_t>(tensor.dimensions);
    set_layout({tensor.shape, rank}, {tensor.strides, tensor.strides != nullptr ? rank : 0},
               static_cast<std::int64_t>(array_.element->size));
    if (tensor.device_type == dlpack::cuda) producers_.add_device(tensor.device_id);
    if (is_on_gpu(tensor.device_type)) return tensor.device_id;
    if (tensor.device_type == dlpack::cpu || tensor.device_type == dlpack::cuda_host) return locate_host_memory();
    throw Error(ErrorCode::value, "the array is not on a CUDA device");
  }

  // Its __cuda_array_interface__ says the same, but takes five times as long to build.
  void read_cupy() {
    static const nb::handle data_name = interned("data");
    static const nb::handle ptr_name = interned("ptr");
    static const nb::handle device_name = interned("device_id");
    static const nb::handle dtype_name = interned("dtype");
    static const nb::handle contiguous_name = interned("_c_contiguous");
    const nb::object data = nb::getattr(object_, data_name);
    if (operands_.is_launch && !std::exchange(operands_.has_cupy_stream, true)) {
      static const nb::handle current_stream =
          nb::object(nb::module_::import_("cupy.cuda").attr("get_current_stream")).release();
      producers_.add_stream(stream_at(nb::getattr(current_stream(), ptr_name)));
    }
    array_.address = nb::cast<std::uint64_t>(nb::getattr(data, ptr_name));
    array_.element = element_of_dtype(nb::getattr(object_, dtype_name));
    if (operands_.is_launch && array_.address != 0)
      producers_.add_device(nb::cast<int>(nb::getattr(data, device_name)));
    if (shape_ != nullptr || nb::getattr(object_, contiguous_name).ptr() != Py_True)
      set_layout(object_.attr("shape"), object_.attr("strides"));
  }

  void read_torch(const dlpack::ExchangeApi* api) {
    if (api == nullptr) {
      read_old_torch();
    } else if (api->view_of_object == nullptr) {
      read_exchanged(*api);
    } else {
      dlpack::Tensor tensor;  // NOLINT(cppcoreguidelines-pro-type-member-init): the call fills it.
      if (api->view_of_object(object_.ptr(), &tensor) != 0) refuse_export();
      add_current_stream(*api, read_tensor(tensor));
    }
    // PyTorch conjugates lazily, and its memory then holds other values than the tensor shows. Asking takes as long as
    // all the rest, so a real tensor is asked only where it starts as the imaginary parts of a complex one would.
    const Type& element = *array_.element;
    const bool may_be_lazy = element.kind == Kind::vector ||
                             (element.kind == Kind::floating && (array_.address & element.size) != 0) ||
                             shape_ != nullptr;
    if (may_be_lazy && (nb::cast<bool>(object_.attr("is_conj")()) || nb::cast<bool>(object_.attr("is_neg")())))
      throw Error(ErrorCode::value,
                  "the tensor is lazily conjugated or negated; call resolve_conj().resolve_neg() first");
  }

  // Before the exchange API, neither protocol tells of PyTorch's stream.
  void read_old_torch() {
    const nb::object tensor = object_.attr("detach")();
    const bool is_cuda = nb::cast<bool>(tensor.attr("is_cuda"));
    if (operands_.is_launch && (is_cuda || nb::cast<bool>(tensor.attr("is_pinned")()))) {
      const nb::object device = is_cuda ? nb::object(tensor.attr("device")) : nb::none();
      producers_.add_stream(to_stream(nb::module_::import_("torch.cuda").attr("current_stream")(device)));
    }
    read_capsule(tensor);
  }

  void add_current_stream(const dlpack::ExchangeApi& api, int device) {
    if (!operands_.is_launch || !array_.on_device || std::exchange(operands_.exchange_with_stream, &api) == &api)
      return;
    void* stream = nullptr;
    if (api.current_stream(dlpack::cuda, device, &stream) != 0) throw nb::python_error();
    producers_.add_stream(static_cast<CUstream_st*>(stream));
  }

  void read_exchanged(const dlpack::ExchangeApi& api) {
    dlpack::VersionedTensor* managed = nullptr;
    if (api.managed_from_object(object_.ptr(), &managed) != 0) refuse_export();
    const auto release = [](dlpack::VersionedTensor* tensor) {
      if (tensor->deleter != nullptr) tensor->deleter(tensor);
    };
    const std::unique_ptr<dlpack::VersionedTensor, decltype(release)> owned(managed, release);
    array_.read_only = (managed->flags & dlpack::read_only_flag) != 0;
    add_current_stream(api, read_tensor(managed->tensor));
  }

  // The producer makes the stream that it is told of wait. 1 is the legacy default stream, and -1 is none.
  nb::object stream_to_tell(nb::handle exporter) {
    if (!is_on_gpu(nb::cast<std::int32_t>(nb::int_(nb::object(exporter.attr("__dlpack_device__")()[0])))))
      return nb::none();
    if (!operands_.is_launch) return nb::int_(-1);
    CUstream_st* const stream = operands_.launch_stream();
    producers_.add_stream(stream);
    return nb::int_(stream == nullptr ? 1 : reinterpret_cast<std::uintptr_t>(stream));
  }

  // The capsule is left unconsumed, so its own destructor frees the tensor.
  nb::object read_capsule(nb::handle exporter) {
    using namespace nb::literals;
    const nb::object stream = stream_to_tell(exporter);
    nb::object capsule;
    try {
      capsule = exporter.attr("__dlpack__")(
          "stream"_a = stream, "max_version"_a = nb::make_tuple(dlpack::major_version, 0), "copy"_a = false);
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_TypeError)) throw;
      capsule = exporter.attr("__dlpack__")("stream"_a = stream);
    }
    const bool is_versioned = PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned") != 0;
    const void* tensor = PyCapsule_GetPointer(capsule.ptr(), is_versioned ? "dltensor_versioned" : "dltensor");
    if (tensor == nullptr) throw nb::python_error();
    if (is_versioned) {
      const auto& versioned = *static_cast<const dlpack::VersionedTensor*>(tensor);
      if (versioned.major != dlpack::major_version)
        throw Error(ErrorCode::mismatch, fmt::format("DLPack {} is not supported", versioned.major));
      array_.read_only = (versioned.flags & dlpack::read_only_flag) != 0;
      tensor = &versioned.tensor;
    }
    read_tensor(*static_cast<const dlpack::Tensor*>(tensor));
    return capsule;
  }

  // What NumPy's array interface and CUDA's have in common.
  void read_interface(const nb::dict& interface, const TypeRef& element) {
    if (!optional_item(interface, "mask").is_none())
      throw Error(ErrorCode::value, "the array has a mask, and the kernel gets only its address");
    const nb::object data = interface["data"];
    const nb::object address = data[0];
    array_.address = address.is_none() ? 0 : nb::cast<std::uint64_t>(nb::int_(address));
    array_.read_only = static_cast<bool>(nb::bool_(data[1]));
    array_.element = element;
    set_layout(interface["shape"], optional_item(interface, "strides"));
  }

  void read_numpy() {
    read_interface(nb::cast<nb::dict>(object_.attr("__array_interface__")), element_of_dtype(object_.attr("dtype")));
    locate_host_memory();
    producers_.may_use_default_stream |= array_.on_device;
  }

  void read_cuda_interface(const nb::dict& interface, nb::handle records) {
    read_interface(interface, records.is_valid() ? element_of_dtype(records)
                                                 : element_of_typestr(nb::cast<std::string>(interface["typestr"])));
    if (!operands_.is_launch) return;
    // Numba gives no stream for an array that its default stream works on.
    const nb::object stream = optional_item(interface, "stream");
    producers_.may_use_default_stream |= stream.is_none();
    if (!stream.is_none()) producers_.add_stream(stream_at(nb::int_(stream)));
    if (array_.address == 0) return;
    // The interface does not say where the memory is.
    const driver::Memory memory = driver::memory_at(array_.address);
    if (memory.kind == MemoryKind::device) producers_.add_device(memory.device);
    if (memory.kind != MemoryKind::device) producers_.addresses.push_back({operands_.index, array_.address});
  }

  bool read_exported(Protocol protocol) {
    const nb::object offered = nb::getattr(object_, "__cuda_array_interface__", nb::none());
    const bool has_interface = !offered.is_none();
    const nb::dict interface = has_interface ? nb::cast<nb::dict>(offered) : nb::dict();
    const nb::object records = has_interface ? record_dtype(object_, interface) : nb::object();
    // The interface has no name for bfloat16 or 8-bit floats, and calls them void. Before version 3 it has no stream.
    const bool says_too_little =
        !has_interface || (!records.is_valid() && (nb::cast<std::string>(interface["typestr"]).find('V') == 1 ||
                                                   nb::cast<int>(interface.get("version", nb::int_(0))) < 3));
    if (says_too_little && nb::hasattr(object_, "__dlpack__")) {
      hold(read_capsule(object_));
      // JAX's capsules have no flags.
      array_.read_only |= has_interface && static_cast<bool>(nb::bool_(interface["data"][1]));
      // DLPack orders the producer's work before ours, but not after.
      const nb::object stream = optional_item(interface, "stream");
      if (!stream.is_none()) producers_.add_stream(stream_at(nb::int_(stream)));
      producers_.has_unknown_stream |= stream.is_none() && !array_.read_only;
      return true;
    }
    if (!has_interface) return false;
    read_cuda_interface(interface, records);
    // PyCUDA frees memory only on its context's thread, and the driver then waits for the kernel.
    if (protocol.family != Family::pycuda) hold(object_);
    return true;
  }

  nb::handle object_;
  Operands& operands_;
  driver::Producers& producers_;
  ArrayShape* shape_;
  DeviceArray array_;
};

}  // namespace

std::optional<DeviceArray> to_device_array(nb::handle object, Protocol protocol, Operands& operands,
                                           ArrayShape* shape) {
  if (protocol.family >= Family::host_value) return std::nullopt;
  return ArrayReader(object, operands, shape).read(protocol);
}

void hold_until_done(const Operands& operands, CUstream_st* stream) {
  if (operands.keep_alive.empty() || operands.producers.has_unknown_stream) return;
  static const nb::handle hold = package_function("_lifetimes", "hold").release();
  if (auto completion = driver::Completion::of(stream)) hold(std::move(*completion), operands.keep_alive);
}

}  // namespace ptxsig::python
