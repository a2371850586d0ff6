#include "fake_driver.hpp"

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string>
#include <thread>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming,readability-named-parameter,performance-no-int-to-ptr,readability-non-const-parameter)
namespace {

using Handle = std::uintptr_t;
thread_local Handle context = 0;
thread_local std::vector<Handle> earlier_contexts;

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
  if (attribute == 88) return give(value, fake_driver.has_pageable_access);
  return give(value, attribute == 75 ? fake_driver.gpu / 10 : fake_driver.gpu % 10);
}
int cuDevicePrimaryCtxRetain(Handle* primary, int) { return give<Handle>(primary, 1); }
int cuCtxGetCurrent(Handle* current) { return give(current, context); }
int cuCtxSetCurrent(Handle current) { return give(&context, current); }
int cuCtxPushCurrent_v2(Handle pushed) {
  earlier_contexts.push_back(context);
  return give(&context, pushed);
}
int cuCtxPopCurrent_v2(Handle*) {
  context = earlier_contexts.back();
  earlier_contexts.pop_back();
  return 0;
}
int cuCtxGetDevice(int* device) { return give(device, 0); }
int cuModuleUnload(Handle) { return note("unload"); }
int cuModuleGetFunction(Handle* function, Handle, const char*) { return give<Handle>(function, 3); }
int cuMemcpyHtoDAsync_v2(std::uint64_t to, const void* from, std::size_t size, Handle) {
  std::memcpy(&fake_driver.variable.at(to - 256), from, size);
  return note("copy " + std::to_string(size));
}
int cuMemcpyDtoHAsync_v2(void* to, std::uint64_t from, std::size_t size, Handle) {
  std::memcpy(to, &fake_driver.variable.at(from - 256), size);
  return 0;
}
int cuMemcpyAsync(std::uint64_t to, std::uint64_t from, std::size_t size, Handle) {
  return note("copy " + std::to_string(size) + " from " + std::to_string(from) + " to " + std::to_string(to));
}
int cuPointerGetAttributes(unsigned count, int* attributes, void** values, std::uint64_t address) {
  const int type = address >= 0x1000 && address < fake_driver.memory_end ? fake_driver.memory_type : 0;
  for (unsigned i = 0; i < count; ++i) {
    if (attributes[i] == 2) give(static_cast<int*>(values[i]), type);
    if (attributes[i] == 3)
      give<std::uint64_t>(static_cast<std::uint64_t*>(values[i]),
                          type != 0 && fake_driver.memory_device == 0 ? address : 0);
    if (attributes[i] == 9) give(static_cast<int*>(values[i]), fake_driver.memory_device);
  }
  return 0;
}
int cuCtxSynchronize() { return note("wait for all"); }
int cuStreamSynchronize(Handle stream) { return note("wait for " + std::to_string(stream)); }
int cuEventSynchronize(Handle) {
  std::this_thread::sleep_for(std::chrono::milliseconds(fake_driver.kernel_milliseconds));
  return 0;
}
int cuThreadExchangeStreamCaptureMode(int*) { return 0; }
int cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Handle, int size, std::size_t) {
  return give(blocks, 2048 / size);
}
int cuOccupancyMaxPotentialBlockSize(int* grid, int* block, Handle, void*, std::size_t, int limit) {
  return give(grid, 264) + give(block, limit != 0 ? limit : 1024);
}
int cuStreamIsCapturing(Handle, int* status) { return give(status, 0); }
// Those that the host waits for are left out of the log.
int cuEventCreate(Handle* event, unsigned flags) { return give<Handle>(event, (flags & 1U) != 0 ? 5 : 4); }
int cuEventRecord(Handle event, Handle stream) { return event == 5 ? 0 : note("record on " + std::to_string(stream)); }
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
  return give<std::uint64_t>(address, 256) + give(size, fake_driver.variable_size);
}

int cuFuncGetParamInfo(Handle, std::size_t index, std::size_t* offset, std::size_t* size) {
  if (index >= static_cast<std::size_t>(fake_driver.param_count)) return 1;
  return give(offset, fake_driver.params.at(index)[0]) + give(size, fake_driver.params.at(index)[1]);
}

int cuLaunchKernel(Handle, unsigned grid, unsigned, unsigned, unsigned block, unsigned, unsigned, unsigned shared,
                   Handle stream, void** arguments, void**) {
  record_arguments(arguments);
  note("launch " + std::to_string(grid) + " by " + std::to_string(block) + " on " + std::to_string(stream));
  fake_driver.launched_shared = shared;
  return fake_driver.launch_result;
}

int cuLaunchCooperativeKernel(Handle, unsigned grid, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle,
                              void**) {
  return note("launch " + std::to_string(grid) + " cooperatively");
}
}
// NOLINTEND(readability-identifier-naming,readability-named-parameter,performance-no-int-to-ptr,readability-non-const-parameter)
