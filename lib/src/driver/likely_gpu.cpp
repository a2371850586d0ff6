#include "driver/cuda.hpp"
#include "ptxsig/error.hpp"
#include "support/shared_library.hpp"

// Which GPU a launch will probably use, without starting the driver: a process that has started it cannot fork.
namespace ptxsig::driver {
namespace {

bool has_started() {
  constexpr cuda::Result not_initialised = 3;
  cuda::Result (*get_context)(cuda::Context*) = nullptr;
  SharedLibrary({"libcuda.so.1"}, "the CUDA driver", "").require(get_context, "cuCtxGetCurrent");
  cuda::Context context = nullptr;
  return get_context(&context) != not_initialised;
}

Arch first_gpu_of_nvml() {
  const SharedLibrary nvml({"libnvidia-ml.so.1"}, "NVML", "");
  int (*start)() = nullptr;
  int (*device_at)(unsigned, void**) = nullptr;
  int (*capability)(void*, int*, int*) = nullptr;
  int (*stop)() = nullptr;
  nvml.require(start, "nvmlInit_v2");
  nvml.require(device_at, "nvmlDeviceGetHandleByIndex_v2");
  nvml.require(capability, "nvmlDeviceGetCudaComputeCapability");
  nvml.require(stop, "nvmlShutdown");
  if (start() != 0) return {};
  void* device = nullptr;
  int major = 0;
  int minor = 0;
  const bool is_known = device_at(0, &device) == 0 && capability(device, &major, &minor) == 0;
  stop();
  return is_known ? Arch{static_cast<std::uint16_t>(major * 10 + minor)} : Arch{};
}

}  // namespace

Arch likely_gpu() {
  try {
    if (has_started()) return current_gpu();
    static const Arch first = first_gpu_of_nvml();
    return first;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace ptxsig::driver
