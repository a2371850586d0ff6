#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "ptxsig/driver.hpp"

struct CUevent_st;

// The part of the CUDA driver API that is used, declared here so that building needs no toolkit. A test compares these
// declarations with cuda.h.
namespace ptxsig::driver::cuda {

using Result = int;
using Context = CUctx_st*;
using Stream = CUstream_st*;

inline constexpr Result success = 0;
inline constexpr Result invalid_value = 1;
inline constexpr Result no_binary_for_gpu = 209;
inline constexpr Result launch_out_of_resources = 701;
inline constexpr Result cooperative_launch_too_large = 720;

inline constexpr int device_multiprocessors = 16;
inline constexpr int device_pageable_access = 88;
inline constexpr int device_most_shared = 97;
inline constexpr int device_major = 75;
inline constexpr int device_minor = 76;
inline constexpr int function_max_threads = 0;
inline constexpr int function_static_shared = 1;
inline constexpr int function_const_size = 2;
inline constexpr int function_local_size = 3;
inline constexpr int function_registers = 4;
inline constexpr int function_ptx_version = 5;
inline constexpr int function_binary_version = 6;
inline constexpr int function_max_dynamic_shared = 8;
inline constexpr int function_non_portable_cluster = 14;
inline constexpr int jit_error_log = 5;
inline constexpr int jit_error_log_size = 6;
inline constexpr int launch_cluster_dimension = 4;
inline constexpr int launch_cooperative = 2;
inline constexpr int launch_programmatic_serialization = 6;
inline constexpr int pointer_memory_type = 2;
inline constexpr int pointer_device_address = 3;
inline constexpr int pointer_is_managed = 8;
inline constexpr int pointer_device = 9;
inline constexpr int pointer_range_start = 11;
inline constexpr int pointer_range_size = 12;
inline constexpr int memory_host = 1;
inline constexpr int capture_relaxed = 2;
inline constexpr unsigned event_blocks = 1;
inline constexpr unsigned event_without_timing = 2;

struct LaunchAttribute {
  int id;
  alignas(8) std::array<unsigned, 16> value;
};

struct LaunchParameters {
  Dim3 grid;
  Dim3 block;
  unsigned shared;
  Stream stream;
  LaunchAttribute* attributes;
  unsigned attribute_count;
};

struct Api {
  Result (*get_error_name)(Result, const char**);
  Result (*get_error_string)(Result, const char**);
  Result (*driver_version)(int*);
  Result (*device_attribute)(int*, int, int);
  Result (*retain_primary_context)(Context*, int);
  Result (*get_context)(Context*);
  Result (*set_context)(Context);
  Result (*push_context)(Context);
  Result (*pop_context)(Context*);
  Result (*context_device)(int*);
  Result (*load_module)(CUmod_st**, const void*, unsigned, int*, void**);
  Result (*unload_module)(CUmod_st*);
  Result (*get_function)(CUfunc_st**, CUmod_st*, const char*);
  Result (*get_global)(std::uint64_t*, std::size_t*, CUmod_st*, const char*);
  Result (*copy_to_device)(std::uint64_t, const void*, std::size_t, Stream);
  Result (*copy_to_host)(void*, std::uint64_t, std::size_t, Stream);
  Result (*copy)(std::uint64_t, std::uint64_t, std::size_t, Stream);
  Result (*pointer_attributes)(unsigned, int*, void**, std::uint64_t);
  Result (*synchronize_context)();
  Result (*synchronize_stream)(Stream);
  Result (*synchronize_event)(CUevent_st*);
  Result (*exchange_capture_mode)(int*);
  Result (*active_blocks)(int*, CUfunc_st*, int, std::size_t);
  Result (*best_block_size)(int*, int*, CUfunc_st*, void*, std::size_t, int);

  Result (*launch_cooperatively)(CUfunc_st*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                                 Stream, void**);
  Result (*stream_is_capturing)(Stream, int*);
  Result (*create_event)(CUevent_st**, unsigned);
  Result (*record_event)(CUevent_st*, Stream);
  Result (*wait_for_event)(Stream, CUevent_st*, unsigned);
  Result (*destroy_event)(CUevent_st*);
  Result (*function_attribute)(int*, int, CUfunc_st*);
  Result (*set_function_attribute)(CUfunc_st*, int, int);
  Result (*launch)(CUfunc_st*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Stream, void**,
                   void**);
  // Null in drivers before CUDA 11.8, 12.0, 12.3 and 12.4.
  Result (*launch_with_attributes)(const LaunchParameters*, CUfunc_st*, void**, void**);
  Result (*context_id)(Context, unsigned long long*);
  Result (*function_name)(const char**, CUfunc_st*);
  Result (*param_info)(CUfunc_st*, std::size_t, std::size_t*, std::size_t*);
  // For the tracer; null before CUDA 12.5 at the latest. A `CUkernel` is launched as if it were a `CUfunction`.
  Result (*kernel_name)(const char**, CUfunc_st*);
  Result (*kernel_param_info)(CUfunc_st*, std::size_t, std::size_t*, std::size_t*);
  Result (*kernel_library)(void**, CUfunc_st*);
  Result (*function_module)(void**, CUfunc_st*);
  Result (*stream_context)(Stream, Context*);
};

// Loads and initialises the driver on the first call.
const Api& api();

// "CUDA_ERROR_... (its description)"
std::string to_string(Result result);

// "cannot <action>: <result>", then `more`.
[[noreturn]] void fail(Result result, std::string_view action, std::string_view more = {});

inline void require(Result result, std::string_view action) {
  if (result != success) fail(result, action);
}

// Tells the current context from every other, past ones included. 0 where there is none.
std::uint64_t current_context_id();

// `device` is a device's number.
int device_attribute(int attribute, int device);

bool is_capturing(Stream stream);

// Makes work that is queued on `later` from now on wait for what `earlier` has queued so far.
void order_streams(Stream earlier, Stream later);

// Makes a context current for a while.
class ContextScope {
 public:
  explicit ContextScope(Context context) : pushed_(api_.push_context(context) == success) {}
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope() {
    Context popped = nullptr;
    if (pushed_) api_.pop_context(&popped);
  }

 private:
  const Api& api_ = api();
  bool pushed_;
};

}  // namespace ptxsig::driver::cuda
