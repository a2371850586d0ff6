#include "fake_driver.hpp"

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string>

// NOLINTBEGIN(readability-identifier-naming,readability-named-parameter,performance-no-int-to-ptr,readability-non-const-parameter)
namespace {

using Handle = std::uintptr_t;
thread_local Handle context = 0;

int note(const std::string& line) {
  const std::size_t used = std::strlen(fake_driver.log.data());
  std::snprintf(fake_driver.log.data() + used, fake_driver.log.size() - used, "%s\n", line.c_str());
  return 0;
}

template <class T>
int give(T* target, T value) {
  *target = value;
  return 0;
}

// As the driver does: each pointer's bytes go to that parameter's offset.
void record_arguments(void** arguments) {
  std::string buffer;
  for (std::size_t i = 0; i < static_cast<std::size_t>(fake_driver.param_count); ++i) {
    const auto [offset, size] = fake_driver.params.at(i);
    buffer.resize(offset);
    buffer.append(static_cast<const char*>(arguments[i]), size);
  }
  fake_driver.launched = {};
  for (std::size_t i = 0; i < buffer.size(); ++i) {
    std::snprintf(&fake_driver.launched.at(2 * i + 2) - 2, 3, "%02x", static_cast<unsigned char>(buffer[i]));
  }
}

}  // namespace

extern "C" {

FakeDriver fake_driver;

int cuInit(unsigned) { return 0; }
int cuGetErrorName(int, const char** text) { return give(text, "CUDA_ERROR_FAKE"); }
int cuGetErrorString(int, const char** text) { return give(text, "as the test asked"); }
int cuDriverGetVersion(int* version) { return give(version, 12040); }
int cuDeviceGetAttribute(int* value, int attribute, int) {
  return give(value, attribute == 75 ? fake_driver.gpu / 10 : fake_driver.gpu % 10);
}
int cuDevicePrimaryCtxRetain(Handle* primary, int) { return give<Handle>(primary, 1); }
int cuCtxGetCurrent(Handle* current) { return give(current, context); }
int cuCtxSetCurrent(Handle current) { return give(&context, current); }
int cuCtxPushCurrent_v2(Handle) { return 0; }
int cuCtxPopCurrent_v2(Handle*) { return 0; }
int cuCtxGetDevice(int* device) { return give(device, 0); }
int cuModuleUnload(Handle) { return note("unload"); }
int cuModuleGetFunction(Handle* function, Handle, const char*) { return give<Handle>(function, 3); }
int cuMemcpyHtoDAsync_v2(std::uint64_t, const void*, std::size_t size, Handle) {
  return note("copy " + std::to_string(size));
}
int cuStreamSynchronize(Handle) { return 0; }
int cuStreamIsCapturing(Handle, int* status) { return give(status, 0); }
int cuEventCreate(Handle* event, unsigned) { return give<Handle>(event, 4); }
int cuEventRecord(Handle, Handle stream) { return note("record on " + std::to_string(stream)); }
int cuStreamWaitEvent(Handle stream, Handle, unsigned) { return note("wait on " + std::to_string(stream)); }
int cuEventDestroy_v2(Handle) { return 0; }
int cuFuncGetAttribute(int* value, int attribute, Handle) { return give(value, attribute == 8 ? 49152 : 0); }
int cuFuncSetAttribute(Handle, int attribute, int value) {
  return note("attribute " + std::to_string(attribute) + " = " + std::to_string(value));
}

int cuModuleLoadDataEx(Handle* module, const char* image, unsigned, int*, void** values) {
  if (fake_driver.load_result != 0) std::snprintf(static_cast<char*>(values[0]), 100, "ptxas: the log");
  note("load " + std::string(image, 8));
  return give<Handle>(module, 2) + fake_driver.load_result;
}

int cuModuleGetGlobal_v2(std::uint64_t* address, std::size_t* size, Handle, const char*) {
  return give<std::uint64_t>(address, 256) + give<std::size_t>(size, 16);
}

int cuFuncGetParamInfo(Handle, std::size_t index, std::size_t* offset, std::size_t* size) {
  if (index >= static_cast<std::size_t>(fake_driver.param_count)) return 1;
  return give(offset, fake_driver.params.at(index)[0]) + give(size, fake_driver.params.at(index)[1]);
}

int cuLaunchKernel(Handle, unsigned grid, unsigned, unsigned, unsigned block, unsigned, unsigned, unsigned,
                   Handle stream, void** arguments, void**) {
  record_arguments(arguments);
  note("launch " + std::to_string(grid) + " by " + std::to_string(block) + " on " + std::to_string(stream));
  return fake_driver.launch_result;
}
}
// NOLINTEND(readability-identifier-naming,readability-named-parameter,performance-no-int-to-ptr,readability-non-const-parameter)
