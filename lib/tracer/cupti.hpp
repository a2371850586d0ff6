#pragma once

#include <array>
#include <cstdint>

#include "driver/cuda.hpp"

// The part of CUPTI's callback API that is used, declared here so that building needs no toolkit. The tests' stand-in
// driver calls back with NVIDIA's own declarations.
namespace ptxsig::tracing::cupti {

inline constexpr int success = 0;
inline constexpr int already_subscribed = 39;
inline constexpr int driver_domain = 1;
inline constexpr int on_entry = 0;

// Where several of the driver's functions share a name, the arguments that are read here lie alike.
enum Call : std::uint16_t {
  module_load = 18,
  module_load_data = 19,
  module_load_data_ex = 20,
  module_load_fat_binary = 21,
  module_unload = 22,
  module_get_function = 23,
  launch = 115,
  launch_grid = 116,
  launch_grid_async = 117,
  launch_kernel = 307,
  link_complete = 365,
  link_destroy = 366,
  link_add_data = 382,
  link_add_file = 383,
  launch_kernel_per_thread = 442,
  launch_cooperative = 477,
  launch_cooperative_per_thread = 478,
  launch_cooperative_multi_device = 480,
  graph_add_kernel_node = 502,
  graph_launch = 514,
  graph_launch_per_thread = 515,
  graph_set_kernel_node = 521,
  graph_exec_set_kernel_node = 538,
  launch_kernel_ex = 652,
  launch_kernel_ex_per_thread = 653,
  library_load_data = 678,
  library_load_from_file = 679,
  library_unload = 680,
  library_get_kernel = 681,
  library_get_module = 682,
  kernel_get_function = 683,
  graph_add_kernel_node_v2 = 689,
  graph_set_kernel_node_v2 = 691,
  graph_exec_set_kernel_node_v2 = 692,
  graph_add_node = 712,
  graph_set_node = 713,
  graph_exec_set_node = 714,
  graph_add_node_v2 = 723,
};

// After these, memory may be out of reach.
inline constexpr auto releasing_calls = std::to_array<std::uint32_t>({
    33,  245,       // cuMemFree
    38,             // cuMemFreeHost
    600, 601,       // cuMemFreeAsync
    302,            // cuMemHostUnregister
    552, 553,       // cuMemUnmap, cuMemSetAccess
    602, 605, 608,  // cuMemPoolTrimTo, cuMemPoolSetAccess, cuMemPoolDestroy
    330,            // cuIpcCloseMemHandle
    134, 444,       // cuGraphicsUnmapResources
    314,            // cuCtxDisablePeerAccess
    11,  322,       // cuCtxDestroy
    387, 544,       // cuDevicePrimaryCtxRelease
    389, 545,       // cuDevicePrimaryCtxReset
});

struct CallbackData {
  int site;
  const char* function_name;
  const void* arguments;
  const driver::cuda::Result* result;
  const char* symbol;
  void* context;
  std::uint32_t context_number;
};

using Callback = void (*)(void* state, int domain, std::uint32_t call, const CallbackData* data);

struct Api {
  int (*subscribe)(void** subscriber, Callback, void* state);
  int (*enable_callback)(std::uint32_t enable, void* subscriber, int domain, std::uint32_t call);
  int (*result_string)(int, const char**);
};

using Handle = const void*;

struct Load {
  Handle* loaded;
  const char* code_or_path;
};

// A function or kernel of a module or library, a library's module, or a kernel's function.
struct GetPart {
  Handle* part;
  Handle whole;
  const char* symbol;  // Only for the first two.
};

struct LinkAdd {
  Handle link;
  int kind;
  const char* code_or_path;
  std::size_t size;  // Only for code.
};

struct LinkComplete {
  Handle link;
  const char** cubin;
};

// The whole of a cooperative launch, which has no `extra`.
struct Launch {
  CUfunc_st* function;
  Dim3 grid;
  Dim3 block;
  unsigned shared;
  CUstream_st* stream;
  void** params;
};

struct PlainLaunch {
  Launch launch;
  void** extra;
};

struct LaunchEx {
  const driver::cuda::LaunchParameters* config;
  CUfunc_st* function;
  void** params;
  void** extra;
};

struct MultiDeviceLaunch {
  const Launch* launches;
  unsigned count;
};

struct KernelNode {
  CUfunc_st* function;
  Dim3 grid;
  Dim3 block;
  unsigned shared;
  void** params;
  void** extra;
};

struct KernelNodeV2 {
  KernelNode node;
  CUfunc_st* kernel;  // Counts where the node has no function.
};

struct AnyNode {
  static constexpr int kernel_type = 0;

  int type;
  std::array<int, 3> reserved;
  KernelNodeV2 kernel;
};

// The keys of a launch's `extra`.
enum ExtraKey : std::uint8_t { extra_end, extra_buffer, extra_buffer_size };

}  // namespace ptxsig::tracing::cupti
