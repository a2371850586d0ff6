#include "driver/cuda.hpp"

#include "ptxsig/error.hpp"
#include "support/shared_library.hpp"
#include "support/text.hpp"

namespace ptxsig::driver {
namespace cuda {
namespace {

std::string text_of(const Api& cuda, Result result) {
  const char* name = nullptr;
  const char* description = nullptr;
  if (cuda.get_error_name(result, &name) != success || cuda.get_error_string(result, &description) != success) {
    return fmt::format("CUDA error {}", result);
  }
  return fmt::format("{} ({})", name, description);
}

Api load_api() {
  const SharedLibrary library({"libcuda.so.1"}, "the CUDA driver",
                              "install NVIDIA's driver; only loading and launching kernels need it");
  Api cuda{};
  library.require(cuda.get_error_name, "cuGetErrorName");
  library.require(cuda.get_error_string, "cuGetErrorString");
  library.require(cuda.driver_version, "cuDriverGetVersion");
  library.require(cuda.device_attribute, "cuDeviceGetAttribute");
  library.require(cuda.retain_primary_context, "cuDevicePrimaryCtxRetain");
  library.require(cuda.get_context, "cuCtxGetCurrent");
  library.require(cuda.set_context, "cuCtxSetCurrent");
  library.require(cuda.push_context, "cuCtxPushCurrent_v2");
  library.require(cuda.pop_context, "cuCtxPopCurrent_v2");
  library.require(cuda.context_device, "cuCtxGetDevice");
  library.require(cuda.load_module, "cuModuleLoadDataEx");
  library.require(cuda.unload_module, "cuModuleUnload");
  library.require(cuda.get_function, "cuModuleGetFunction");
  library.require(cuda.get_global, "cuModuleGetGlobal_v2");
  library.require(cuda.copy_to_device, "cuMemcpyHtoDAsync_v2");
  library.require(cuda.synchronize_stream, "cuStreamSynchronize");
  library.require(cuda.stream_is_capturing, "cuStreamIsCapturing");
  library.require(cuda.create_event, "cuEventCreate");
  library.require(cuda.record_event, "cuEventRecord");
  library.require(cuda.wait_for_event, "cuStreamWaitEvent");
  library.require(cuda.destroy_event, "cuEventDestroy_v2");
  library.require(cuda.function_attribute, "cuFuncGetAttribute");
  library.require(cuda.set_function_attribute, "cuFuncSetAttribute");
  library.require(cuda.launch, "cuLaunchKernel");
  library.request(cuda.launch_with_attributes, "cuLaunchKernelEx");
  library.request(cuda.context_id, "cuCtxGetId");
  library.request(cuda.function_name, "cuFuncGetName");
  library.request(cuda.param_info, "cuFuncGetParamInfo");

  Result (*init)(unsigned) = nullptr;
  library.require(init, "cuInit");
  if (const Result result = init(0); result != success) {
    throw Error(ErrorCode::unavailable, "cannot start the CUDA driver: " + text_of(cuda, result));
  }
  return cuda;
}

}  // namespace

const Api& api() {
  static const Api loaded = load_api();
  return loaded;
}

void fail(Result result, std::string_view action, std::string_view more) {
  throw Error(ErrorCode::driver,
              fmt::format("cannot {}: {}{}{}", action, text_of(api(), result), more.empty() ? "" : "\n", more));
}

std::uint64_t current_context_id() {
  const Api& cuda = api();
  // A new context may get a destroyed one's address, but not its id.
  unsigned long long id = 0;
  if (cuda.context_id != nullptr) return cuda.context_id(nullptr, &id) == success ? id + 1 : 0;
  Context context = nullptr;
  return cuda.get_context(&context) == success ? reinterpret_cast<std::uintptr_t>(context) : 0;
}

}  // namespace cuda

bool is_available() noexcept {
  try {
    cuda::api();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

int current_device(int fallback_device) {
  const cuda::Api& api = cuda::api();
  if (cuda::current_context_id() == 0) {
    // Retained for good, as the CUDA runtime does: the thread goes on using it.
    cuda::Context primary = nullptr;
    cuda::require(api.retain_primary_context(&primary, fallback_device), "open the device's primary context");
    cuda::require(api.set_context(primary), "make the primary context current");
  }
  int device = 0;
  cuda::require(api.context_device(&device), "find the context's device");
  return device;
}

Arch current_gpu() {
  const int device = current_device();
  int major = 0;
  int minor = 0;
  cuda::require(cuda::api().device_attribute(&major, cuda::device_major, device), "read the device's architecture");
  cuda::require(cuda::api().device_attribute(&minor, cuda::device_minor, device), "read the device's architecture");
  return {static_cast<std::uint16_t>(major * 10 + minor)};
}

}  // namespace ptxsig::driver
