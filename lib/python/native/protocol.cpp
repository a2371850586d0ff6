#include "protocol.hpp"

#include <fmt/core.h>

#include <vector>

#include "ptxsig/text.hpp"

namespace ptxsig::python {
namespace {

namespace nb = nanobind;

// By the names of its bases, nearest first, so that no framework has to be imported.
Family family_of(nb::handle type) {
  for (const nb::handle base : type.attr("__mro__")) {
    const std::string name = fmt::format("{}.{}", nb::str(nb::getattr(base, "__module__")).c_str(),
                                         nb::str(nb::getattr(base, "__name__")).c_str());
    if (name == "cupy.ndarray" && nb::hasattr(type, "_c_contiguous")) return Family::cupy;
    if (name == "torch.Tensor") return Family::torch;
    if (name == "pycuda.gpuarray.GPUArray") return Family::pycuda;
    if (name.starts_with("numpy.ma.")) return Family::host_value;
    if (name == "numpy.integer") return Family::numpy_integer;
    if (name == "numpy.float64" || name == "numpy.float32" || name == "numpy.float16") return Family::numpy_real;
    if (name == "numpy.generic" || name == "numpy.timedelta64" || name == "builtins.int" || name == "builtins.tuple")
      return Family::host_value;
    // Numba's managed arrays derive from NumPy's.
    if (name == "numpy.ndarray" && !nb::hasattr(type, "__cuda_array_interface__")) return Family::numpy_array;
  }
  return Family::other;
}

// Events and allocations have a `ptr` or a `handle` too.
bool is_stream(nb::handle type) {
  for (const nb::handle base : type.attr("__mro__")) {
    const std::string name = lower_case(nb::str(nb::getattr(base, "__name__")).c_str());
    if (contains(name, "stream") || name == "c_void_p") return true;
  }
  return false;
}

const dlpack::ExchangeApi* exchange_api_of(nb::handle type) {
  constexpr const char* name = "dlpack_exchange_api";
  const nb::object capsule = nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
  if (PyCapsule_IsValid(capsule.ptr(), name) == 0) return nullptr;
  const auto* api = static_cast<const dlpack::ExchangeApi*>(PyCapsule_GetPointer(capsule.ptr(), name));
  while (api != nullptr && api->major != dlpack::major_version) api = api->previous;
  return api;
}

}  // namespace

Protocol protocol_of(nb::handle object) {
  // Each entry holds a reference, so no other class can get its address.
  static auto& known = *new std::vector<std::pair<PyObject*, Protocol>>;
  const nb::handle type = object.type();
  for (const auto& [seen, protocol] : known) {
    if (seen == type.ptr()) return protocol;
  }
  const Protocol protocol{family_of(type), exchange_api_of(type), is_stream(type)};
  constexpr std::size_t most_known = 64;
  if (known.size() < most_known) known.emplace_back(type.inc_ref().ptr(), protocol);
  return protocol;
}

}  // namespace ptxsig::python
