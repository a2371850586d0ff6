#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

// Calls the driver without linking it, so that programs start where there is none.
namespace ptxsig::test {

template <class Function>
Function* driver_function(const char* name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  return reinterpret_cast<Function*>(dlsym(library, name));
}

inline void require_success(CUresult result, const char* call) {
  if (result != CUDA_SUCCESS) throw std::runtime_error(std::string(call) + " gave error " + std::to_string(result));
}

// The second level lets cuda.h's macros add their suffixes first.
#define PTXSIG_CUDA_TEXT(name) #name
#define PTXSIG_CUDA_FUNCTION(name) ptxsig::test::driver_function<decltype(name)>(PTXSIG_CUDA_TEXT(name))
#define PTXSIG_CUDA(name, ...) ptxsig::test::require_success(PTXSIG_CUDA_FUNCTION(name)(__VA_ARGS__), #name)

// Memory in the current context.
template <class T>
class DeviceVector {
 public:
  explicit DeviceVector(const std::vector<T>& values) : count_(values.size()) {
    PTXSIG_CUDA(cuMemAlloc, &address_, count_ * sizeof(T));
    PTXSIG_CUDA(cuMemcpyHtoD, address_, values.data(), count_ * sizeof(T));
    PTXSIG_CUDA(cuCtxSynchronize);
  }
  explicit DeviceVector(std::size_t count) : DeviceVector(std::vector<T>(count)) {}
  DeviceVector(const DeviceVector&) = delete;
  DeviceVector& operator=(const DeviceVector&) = delete;
  ~DeviceVector() { PTXSIG_CUDA_FUNCTION(cuMemFree)(address_); }

  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(address_); }  // NOLINT(performance-no-int-to-ptr)

  [[nodiscard]] std::vector<T> read() const {
    std::vector<T> values(count_);
    PTXSIG_CUDA(cuCtxSynchronize);
    PTXSIG_CUDA(cuMemcpyDtoH, values.data(), address_, count_ * sizeof(T));
    return values;
  }

 private:
  std::size_t count_;
  CUdeviceptr address_ = 0;
};

}  // namespace ptxsig::test
