#include <dlfcn.h>
#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>

#include "stand_in.hpp"

// A driver that runs no kernel, and calls back as the real one does: with the numbers and the structs of NVIDIA's
// headers. Like those before CUDA 12.3, it tells nothing about a function.

Subscription& subscription() {
  static Subscription only;
  return only;
}

// NOLINTBEGIN(readability-identifier-naming,readability-named-parameter,performance-no-int-to-ptr)
namespace {

std::mutex mutex;
std::map<CUdeviceptr, std::size_t> allocations;
std::map<CUlinkState, std::string> links;

// As with the real driver, a handle that was freed is soon given out again.
template <class Handle>
CUresult make(Handle* handle) {
  *handle = static_cast<Handle>(std::malloc(200));
  return CUDA_SUCCESS;
}

CUresult destroy(void* handle) {
  std::free(handle);
  return CUDA_SUCCESS;
}

CUresult release(CUdeviceptr address) {
  const std::scoped_lock lock(mutex);
  allocations.erase(address);
  return CUDA_SUCCESS;
}

template <class Arguments, class Work>
CUresult call(CUpti_CallbackId id, const Arguments& arguments, Work work) {
  CUresult result = CUDA_SUCCESS;
  CUpti_CallbackData data{};
  data.functionParams = &arguments;
  data.functionReturnValue = &result;
  const auto call_back = [&](CUpti_ApiCallbackSite site) {
    data.callbackSite = site;
    if (subscription().calls.contains(id))
      subscription().callback(subscription().state, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
  };
  call_back(CUPTI_API_ENTER);
  result = work();
  call_back(CUPTI_API_EXIT);
  return result;
}

CUresult run(unsigned threads) { return threads <= 1024 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE; }

}  // namespace

#define CALL(name, work, ...) \
  return call(CUPTI_DRIVER_TRACE_CBID_##name, name##_params{__VA_ARGS__}, [&] { return work; })

extern "C" {

CUresult cuInit(unsigned) {
  static std::once_flag started;
  std::call_once(started, [] {
    const char* path = std::getenv("CUDA_INJECTION64_PATH");
    void* tool = path != nullptr ? dlopen(path, RTLD_NOW) : nullptr;
    if (tool != nullptr) reinterpret_cast<int (*)()>(dlsym(tool, "InitializeInjection"))();
  });
  return CUDA_SUCCESS;
}

// The host cannot read it.
CUresult cuMemAlloc(CUdeviceptr* address, size_t size) {
  const std::scoped_lock lock(mutex);
  *address = reinterpret_cast<CUdeviceptr>(mmap(nullptr, size + 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  allocations[*address] = size;
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) { CALL(cuMemFree_v2, release(address), address); }

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values, CUdeviceptr address) {
  const std::scoped_lock lock(mutex);
  const auto next = allocations.upper_bound(address);
  if (next == allocations.begin()) return CUDA_SUCCESS;
  const auto holder = std::prev(next);
  if (address - holder->first >= holder->second) return CUDA_SUCCESS;
  for (unsigned i = 0; i < count; ++i) {
    if (attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE) *static_cast<unsigned*>(values[i]) = CU_MEMORYTYPE_DEVICE;
    if (attributes[i] == CU_POINTER_ATTRIBUTE_DEVICE_POINTER) *static_cast<CUdeviceptr*>(values[i]) = address;
    if (attributes[i] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR) *static_cast<CUdeviceptr*>(values[i]) = holder->first;
    if (attributes[i] == CU_POINTER_ATTRIBUTE_RANGE_SIZE) *static_cast<size_t*>(values[i]) = holder->second;
  }
  return CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction, size_t, size_t*, size_t*) { return CUDA_ERROR_NOT_SUPPORTED; }

CUresult cuModuleLoad(CUmodule* module, const char* path) { CALL(cuModuleLoad, make(module), module, path); }
CUresult cuModuleLoadData(CUmodule* module, const void* code) { CALL(cuModuleLoadData, make(module), module, code); }
CUresult cuModuleLoadDataEx(CUmodule* module, const void* code, unsigned count, CUjit_option* options, void** values) {
  CALL(cuModuleLoadDataEx, make(module), module, code, count, options, values);
}
CUresult cuModuleLoadFatBinary(CUmodule* module, const void* code) {
  CALL(cuModuleLoadFatBinary, make(module), module, code);
}
CUresult cuModuleUnload(CUmodule module) { CALL(cuModuleUnload, destroy(module), module); }
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  CALL(cuModuleGetFunction,
       (*function = reinterpret_cast<CUfunction>(reinterpret_cast<char*>(module) + std::strlen(name)), CUDA_SUCCESS),
       function, module, name);
}

CUresult cuLibraryLoadData(CUlibrary* library, const void* code, CUjit_option*, void**, unsigned, CUlibraryOption*,
                           void**, unsigned) {
  CALL(cuLibraryLoadData, make(library), library, code, nullptr, nullptr, 0, nullptr, nullptr, 0);
}
CUresult cuLibraryLoadFromFile(CUlibrary* library, const char* path, CUjit_option*, void**, unsigned, CUlibraryOption*,
                               void**, unsigned) {
  CALL(cuLibraryLoadFromFile, make(library), library, path, nullptr, nullptr, 0, nullptr, nullptr, 0);
}
CUresult cuLibraryUnload(CUlibrary library) { CALL(cuLibraryUnload, destroy(library), library); }
CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary library, const char* name) {
  CALL(cuLibraryGetKernel, make(kernel), kernel, library, name);
}
CUresult cuLibraryGetModule(CUmodule* module, CUlibrary library) {
  CALL(cuLibraryGetModule, make(module), module, library);
}
CUresult cuKernelGetFunction(CUfunction* function, CUkernel kernel) {
  CALL(cuKernelGetFunction, make(function), function, kernel);
}

CUresult cuLinkCreate(unsigned, CUjit_option*, void**, CUlinkState* link) { return make(link); }
CUresult cuLinkAddData(CUlinkState link, CUjitInputType kind, void* code, size_t size, const char* name, unsigned,
                       CUjit_option*, void**) {
  CALL(cuLinkAddData_v2, CUDA_SUCCESS, link, kind, code, size, name, 0, nullptr, nullptr);
}
CUresult cuLinkAddFile(CUlinkState link, CUjitInputType kind, const char* path, unsigned, CUjit_option*, void**) {
  CALL(cuLinkAddFile_v2, CUDA_SUCCESS, link, kind, path, 0, nullptr, nullptr);
}
CUresult cuLinkComplete(CUlinkState link, void** result, size_t* size) {
  std::string& linked = links[link] = "the result of a link";
  CALL(cuLinkComplete, (*result = linked.data(), *size = linked.size() + 1, CUDA_SUCCESS), link, result, size);
}
CUresult cuLinkDestroy(CUlinkState link) { CALL(cuLinkDestroy, destroy(link), link); }

CUresult cuLaunchKernel(CUfunction function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                        unsigned bz, unsigned shared, CUstream stream, void** params, void** extra) {
  CALL(cuLaunchKernel, run(bx * by * bz), function, gx, gy, gz, bx, by, bz, shared, stream, params, extra);
}
CUresult cuLaunchKernel_ptsz(CUfunction function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                             unsigned bz, unsigned shared, CUstream stream, void** params, void** extra) {
  CALL(cuLaunchKernel_ptsz, run(bx * by * bz), function, gx, gy, gz, bx, by, bz, shared, stream, params, extra);
}
CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                                   unsigned bz, unsigned shared, CUstream stream, void** params) {
  CALL(cuLaunchCooperativeKernel, run(bx * by * bz), function, gx, gy, gz, bx, by, bz, shared, stream, params);
}
CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** params, void** extra) {
  CALL(cuLaunchKernelEx, run(config->blockDimX), config, function, params, extra);
}

CUresult cuGraphCreate(CUgraph* graph, unsigned) { return make(graph); }
CUresult cuGraphInstantiate(CUgraphExec* runnable, CUgraph, unsigned long long) { return make(runnable); }
CUresult cuGraphLaunch(CUgraphExec runnable, CUstream stream) { CALL(cuGraphLaunch, CUDA_SUCCESS, runnable, stream); }
CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS* launch) {
  CALL(cuGraphAddKernelNode_v2, make(node), node, graph, after, count, launch);
}
CUresult cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* launch) {
  CALL(cuGraphKernelNodeSetParams_v2, CUDA_SUCCESS, node, launch);
}
CUresult cuGraphExecKernelNodeSetParams(CUgraphExec runnable, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* launch) {
  CALL(cuGraphExecKernelNodeSetParams_v2, CUDA_SUCCESS, runnable, node, launch);
}
CUresult cuGraphAddNode_v2(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, const CUgraphEdgeData* edges,
                           size_t count, CUgraphNodeParams* launch) {
  CALL(cuGraphAddNode_v2, make(node), node, graph, after, edges, count, launch);
}
CUresult cuGraphNodeSetParams(CUgraphNode node, CUgraphNodeParams* launch) {
  CALL(cuGraphNodeSetParams, CUDA_SUCCESS, node, launch);
}
CUresult cuGraphExecNodeSetParams(CUgraphExec runnable, CUgraphNode node, CUgraphNodeParams* launch) {
  CALL(cuGraphExecNodeSetParams, CUDA_SUCCESS, runnable, node, launch);
}
}
// NOLINTEND(readability-identifier-naming,readability-named-parameter,performance-no-int-to-ptr)
