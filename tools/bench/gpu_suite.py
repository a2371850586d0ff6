"""Launches. Bare means cuLaunchKernel called from C++, so whatever Python costs counts against every launcher."""

import ctypes
import importlib.util
import timeit
from typing import Any

import ptxsig
from first_result import first_result
from measure import BIN, duration, output_of, race_loops, report, require

SOURCE = """
__global__ void k(float* y, const float* x, float a, int n, double b, bool negate) {
  if (n > 0) *y = (negate ? -a : a) * *x + b;
}"""


# The least that a wrapper can do: no checks, and the driver's own launch.
TVM_FFI_WRAPPER = """
#include <dlfcn.h>
#include <tvm/ffi/extra/c_env_api.h>
static void* function;
void use(int64_t handle) { function = reinterpret_cast<void*>(handle); }
void k(tvm::ffi::TensorView y, tvm::ffi::TensorView x, float a, int n, double b, bool negate) {
  using Launch = int(void*, int, int, int, int, int, int, int, void*, void**, void**);
  static auto* launch = reinterpret_cast<Launch*>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuLaunchKernel"));
  void* addresses[] = {y.data_ptr(), x.data_ptr()};
  void* params[] = {&addresses[0], &addresses[1], &a, &n, &b, &negate};
  void* stream = TVMFFIEnvGetStream(y.device().device_type, y.device().device_id);
  launch(function, 1, 1, 1, 1, 1, 1, 0, stream, params, nullptr);
}"""
TVM_FFI_RUNTIME_WRAPPER = f"""
#include <tvm/ffi/extra/c_env_api.h>
namespace device {{ {SOURCE} }}
void k(tvm::ffi::TensorView y, tvm::ffi::TensorView x, float a, int n, double b, bool negate) {{
  auto stream = static_cast<cudaStream_t>(TVMFFIEnvGetStream(y.device().device_type, y.device().device_id));
  device::k<<<1, 1, 0, stream>>>(static_cast<float*>(y.data_ptr()), static_cast<float*>(x.data_ptr()), a, n, b, negate);
}}"""


def tvm_ffi_wrappers(handle: int) -> dict[str, Any]:
    if importlib.util.find_spec("tvm_ffi") is None:
        print("skipped: TVM-FFI (pip install apache-tvm-ffi ninja)")
        return {}
    from tvm_ffi import cpp

    through_driver = cpp.load_inline("driver", cpp_sources=TVM_FFI_WRAPPER, functions=["use", "k"])
    through_driver.use(handle)
    through_runtime = cpp.load_inline("runtime", cuda_sources=TVM_FFI_RUNTIME_WRAPPER, functions=["k"])
    return {"cuLaunchKernel": through_driver.k, "chevrons": through_runtime.k}


def gpu() -> None:
    native = output_of([BIN / "ptxsig_bench_launch"])
    print(native, end="")
    if native.startswith("skipped"):
        return
    import cupy
    import numpy as np
    import torch
    from cuda import core

    module = ptxsig.load(SOURCE, compiler="nvrtc")
    kernel = module["k"]
    raw_kernel = cupy.RawKernel(SOURCE.replace("__global__", 'extern "C" __global__'), "k")
    y, x = cupy.zeros(1, "f"), cupy.ones(1, "f")
    torch_y, torch_x = torch.from_dlpack(y), torch.from_dlpack(x)
    device = core.Device()
    device.set_current()
    stream = device.default_stream
    core_kernel = core.ObjectCode.from_ptx((module.ptx or "").encode()).get_kernel(kernel.symbol)
    config = core.LaunchConfig(grid=1, block=1)
    # The peers get their scalars ready-made, which flatters them.
    a, n, b, negate = np.float32(2), np.int32(1), np.float64(0.5), np.bool_(True)
    y_address, x_address = y.data.ptr, x.data.ptr

    names = dict(kernel=kernel, raw_kernel=raw_kernel, core=core, stream=stream, config=config, core_kernel=core_kernel)
    names |= dict(y=y, x=x, torch_y=torch_y, torch_x=torch_x, y_address=y_address, x_address=x_address)
    names |= dict(a=a, n=n, b=b, negate=negate)
    ways = {
        "ptxsig, CuPy arrays": "kernel.launch(1, 1, y, x, 2, 1, 0.5, True)",
        "ptxsig, PyTorch tensors": "kernel.launch(1, 1, torch_y, torch_x, 2, 1, 0.5, True)",
        "ptxsig, addresses": "kernel.launch(1, 1, y_address, x_address, 2, 1, 0.5, True)",
        "CuPy RawKernel": "raw_kernel((1,), (1,), (y, x, a, n, b, negate))",
        "cuda.core": "core.launch(stream, config, core_kernel, y_address, x_address, a, n, b, negate)",
    }
    wrappers = tvm_ffi_wrappers(kernel.handle)
    names |= wrappers
    ways |= {f"TVM-FFI, {name}": f"{name}(torch_y, torch_x, 2.0, 1, 0.5, True)" for name in wrappers}
    timers = [timeit.Timer(statement, globals=names).timeit for statement in ways.values()]
    for name, timer in zip(ways, timers, strict=True):
        y.fill(0)
        timer(1)
        require(float(y[0]) == -1.5, name)
    launch_bare = ctypes.CDLL(str(BIN / "libptxsig_bench_bare.so")).launch_bare
    pointers = [ctypes.c_void_p(address) for address in (kernel.handle, y_address, x_address)]
    require(launch_bare(*pointers, 1) == 0, "bare launch")
    loops = [lambda count: launch_bare(*pointers, count), *timers]
    bare, *times = race_loops(*loops, between=cupy.cuda.runtime.deviceSynchronize, rounds=500)
    added = {name: seconds - bare for name, seconds in zip(ways, times, strict=True)}
    print(f"bare launch in this process: {duration(bare)}")
    for ours, peer in (
        ("CuPy arrays", "CuPy RawKernel"),
        ("PyTorch tensors", "CuPy RawKernel"),
        *(("PyTorch tensors", f"TVM-FFI, {name}") for name in wrappers),
        ("addresses", "cuda.core"),
    ):
        report(f"added to a launch: {ours}", added[f"ptxsig, {ours}"], peer, added[peer])
    first_result()
