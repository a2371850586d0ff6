"""`check` and `lint` against the driver: launches near the limits, and its choice of an image."""

import ctypes
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ptxsig
import pytest
from generated_kernels import hungry_module
from harness import gencode, nvcc, run, write

cupy = pytest.importorskip("cupy", reason="needs a GPU, with CuPy")

MAX_THREADS, STATIC_SHARED, MAX_DYNAMIC_SHARED = 0, 1, 8  # CUfunction_attribute


def assembled(number, gpu):
    ptx = write(f"k{number}.ptx", hungry_module(random.Random(number), 50))
    run("ptxas", f"-arch={gpu}", ptx, "-o", f"k{number}.cubin")
    return Path(f"k{number}.cubin")


def shape_near_the_limits(rng, threads, static, most_shared):
    near = rng.choice([0, 0, 0, -1, 1, 32, -32])
    block = rng.choice(
        [(max(threads + near, 1), 1, 1)] * 6 + [(32, threads // 32 + rng.randint(0, 1), 1), (1, 1, rng.randint(64, 65))]
    )
    grid = rng.choice([(2, 1, 1)] * 8 + [(1, 65535, 1), (1, 65536, 1), (1, 1, 65536), (0, 1, 1)])
    shared = rng.choice([0, 0, 49152 - static + rng.randint(-1, 1), most_shared - static + rng.randint(-1, 1)])
    return grid, block, max(shared, 0)


def test_check_refuses_exactly_what_the_driver_refuses():
    cuda, rng, outcomes = ctypes.CDLL("libcuda.so.1"), random.Random(1), Counter()
    device = cupy.zeros(1).device
    gpu, most_shared = f"sm_{device.compute_capability}", device.attributes["MaxSharedMemoryPerBlockOptin"]
    with ThreadPoolExecutor() as pool:
        cubins = list(pool.map(lambda number: assembled(number, gpu), range(20)))
    null = ctypes.c_void_p()
    params = ctypes.pointer(ctypes.pointer(null))

    def attribute(function, number):
        value = ctypes.c_int()
        assert cuda.cuFuncGetAttribute(ctypes.byref(value), number, function) == 0
        return value.value

    for cubin in cubins:
        module, handle, function = ptxsig.load(cubin), ctypes.c_void_p(), ctypes.c_void_p()
        assert cuda.cuModuleLoadData(ctypes.byref(handle), cubin.read_bytes()) == 0
        for kernel in module:
            assert cuda.cuModuleGetFunction(ctypes.byref(function), handle, kernel.symbol.encode()) == 0
            threads, static = attribute(function, MAX_THREADS), attribute(function, STATIC_SHARED)
            for has_opted_in in (False, False, True, True):
                if has_opted_in:
                    assert cuda.cuFuncSetAttribute(function, MAX_DYNAMIC_SHARED, most_shared - static) == 0
                grid, block, shared = shape_near_the_limits(rng, threads, static, most_shared)
                is_refused = cuda.cuLaunchKernel(function, *grid, *block, shared, None, params, None) != 0
                findings = ptxsig.check(module, kernel.symbol, arch=gpu, grid=grid, block=block, shared=shared)
                rules = [
                    f.rule
                    for f in findings
                    if f.severity == "error" or (f.rule == "shared-opt-in" and not has_opted_in)
                ]
                assert bool(rules) == is_refused, (cubin, kernel, grid, block, shared, threads, static, findings)
                outcomes.update(rules or ["launched"])
    assert cuda.cuCtxSynchronize() == 0
    print(outcomes)
    assert len(outcomes) == 6
    assert min(outcomes.values()) > 100


@pytest.mark.parametrize("has_cubin", [False, True])
def test_lint_misses_a_kernel_exactly_where_the_driver_does(has_cubin):
    gpu = f"sm_{cupy.zeros(1).device.compute_capability}"
    source = '__global__ void k() {}\n#if __CUDA_ARCH__ == 750\nextern "C" __global__ void old() {}\n#endif\n'
    fatbin = nvcc(source, "-fatbin", *gencode("compute_75", *[gpu] * has_cubin), output="k.fatbin")
    cuda, handle, function = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_void_p()
    assert cuda.cuModuleLoadData(ctypes.byref(handle), fatbin.read_bytes()) == 0
    is_missing = cuda.cuModuleGetFunction(ctypes.byref(function), handle, b"old") != 0
    assert is_missing == has_cubin
    assert [finding.rule for finding in ptxsig.lint(fatbin, arch=gpu)] == ["arch-unsupported"] * is_missing
