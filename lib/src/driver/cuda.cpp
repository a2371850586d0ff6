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
  library.require(cuda.copy_to_host, "cuMemcpyDtoHAsync_v2");
  library.require(cuda.copy, "cuMemcpyAsync");
  library.require(cuda.pointer_attributes, "cuPointerGetAttributes");
  library.require(cuda.synchronize_context, "cuCtxSynchronize");
  library.require(cuda.synchronize_event, "cuEventSynchronize");
  library.require(cuda.exchange_capture_mode, "cuThreadExchangeStreamCaptureMode");
  library.require(cuda.active_blocks, "cuOccupancyMaxActiveBlocksPerMultiprocessor");
  library.require(cuda.best_block_size, "cuOccupancyMaxPotentialBlockSize");

  library.require(cuda.launch_cooperatively, "cuLaunchCooperativeKernel");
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
  library.request(cuda.kernel_name, "cuKernelGetName");
  library.request(cuda.kernel_param_info, "cuKernelGetParamInfo");
  library.request(cuda.kernel_library, "cuKernelGetLibrary");
  library.request(cuda.function_module, "cuFuncGetModule");
  library.request(cuda.stream_context, "cuStreamGetCtx");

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

std::string to_string(Result result) { return text_of(api(), result); }

void fail(Result result, std::string_view action, std::string_view more) {
  throw Error(ErrorCode::driver,
              fmt::format("cannot {}: {}{}{}", action, to_string(result), more.empty() ? "" : "\n", more));
}

std::uint64_t current_context_id() {
  const Api& cuda = api();
  // A new context may get a destroyed one's address, but not its id.
  unsigned long long id = 0;
  if (cuda.context_id != nullptr) return cuda.context_id(nullptr, &id) == success ? id + 1 : 0;
  Context context = nullptr;
  return cuda.get_context(&context) == success ? reinterpret_cast<std::uintptr_t>(context) : 0;
}

int device_attribute(int attribute, int device) {
  int value = 0;
  require(api().device_attribute(&value, attribute, device), "read the device's attributes");
  return value;
}

bool is_capturing(Stream stream) {
  int status = 0;
  return api().stream_is_capturing(stream, &status) == success && status != 0;
}

void order_streams(Stream earlier, Stream later) {
  // The null stream and CU_STREAM_LEGACY are one stream.
  const auto number_of = [](Stream stream) { return stream == nullptr ? 1 : reinterpret_cast<std::uintptr_t>(stream); };
  if (number_of(earlier) == number_of(later)) return;
  const Api& cuda = api();
  // A graph cannot depend on work outside it, and trying would end the capture.
  if (is_capturing(earlier) != is_capturing(later)) return;

  CUevent_st* event = nullptr;
  require(cuda.create_event(&event, event_without_timing), "create an event");
  Result result = cuda.record_event(event, earlier);
  if (result == success) result = cuda.wait_for_event(later, event, 0);
  cuda.destroy_event(event);
  require(result, "order one stream after another");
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
  const int device = cuda::current_context_id() != 0 ? current_device() : 0;
  return {static_cast<std::uint16_t>(cuda::device_attribute(cuda::device_major, device) * 10 +
                                     cuda::device_attribute(cuda::device_minor, device))};
}

}  // namespace ptxsig::driver
