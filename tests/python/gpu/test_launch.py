import contextlib
import random

import numpy as np
import ptxsig
import pytest
from generated_structs import OPTIONS, PRELUDE, random_records, random_value

cupy = pytest.importorskip("cupy", reason="needs a GPU, with CuPy and PyTorch")
torch = pytest.importorskip("torch", reason="needs a GPU, with CuPy and PyTorch")

N = 1 << 16
SOURCE = """
#include <cuda_bf16.h>
#include <cuda_fp16.h>
__constant__ float offset;
template <class T, int Repeats>
__global__ void axpy(T* y, const T* x, T a, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int r = 0; r < Repeats && i < n; ++r) y[i] += a * x[i] + T(offset);
}
__global__ void slow_fill(__half* y, float4 value, int n) {
  for (long start = clock64(); clock64() - start < 100000000;) {}
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = value.w;
}
"""


@pytest.fixture(scope="module")
def module():
    return ptxsig.load(
        SOURCE, compiler="nvrtc", arch="sm_80", instantiate=["axpy<__half, 2>", "axpy<__nv_bfloat16, 1>"]
    )


def launch_axpy(module, y, x, **options):
    module["axpy<half, 2>"].launch(N // 256, 256, y, x, 3, N, **options)


FRAMEWORKS = {
    "cupy": (lambda: cupy.ones(N, cupy.float16), lambda: cupy.cuda.Stream(non_blocking=True), lambda stream: stream),
    "torch": (lambda: torch.ones(N, dtype=torch.float16, device="cuda"), torch.cuda.Stream, torch.cuda.stream),
}


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_half_precision_template(module, framework):
    ones = FRAMEWORKS[framework][0]
    y = ones()
    launch_axpy(module, y, ones() * 2)
    assert (y == 13).all()


@pytest.mark.parametrize("framework", FRAMEWORKS)
@pytest.mark.parametrize("elsewhere", [False, True])
def test_stays_ordered_on_a_non_default_stream(module, framework, elsewhere):
    ones, new_stream, using = FRAMEWORKS[framework]
    stream, other = new_stream(), new_stream()
    with using(stream):
        y, x = ones(), ones()
        for _ in range(2):  # The first round loads the kernels, which waits for the GPU and would hide a race.
            y *= 0
            x *= 0
            module["slow_fill"].launch(1, 256, x, (0, 0, 0, 2), N, stream=stream)
            launch_axpy(module, y, x, stream=other if elsewhere else None)
            module["slow_fill"].launch(1, 256, x, (0, 0, 0, 5), N, stream=other if elsewhere else None)
            assert ((y + x) == 17).all()


def test_bfloat16_numba_and_a_constant(module):
    from numba import cuda

    module.write("offset", np.float32(1))
    y = torch.ones(N, dtype=torch.bfloat16, device="cuda", requires_grad=True)
    module["axpy<__nv_bfloat16>"].launch(N // 256, 256, y, torch.ones_like(y), 2, N)
    z = cuda.to_device(np.ones(N, np.float16))
    launch_axpy(module, z, cupy.ones(N, cupy.float16))
    assert ((y == 4).all().item(), (z.copy_to_host() == 9).all()) == (True, True)
    module.write("offset", np.float32(0))


def test_arguments_for_a_raw_kernel():
    source = 'extern "C" __global__ void k(double* y, double a, float4 v, short s) { *y = a + v.w + s; }'
    kernel = ptxsig.load(source, compiler="nvrtc")["k"].with_prototype("double*, double, float4, short")
    y = cupy.zeros(1)
    cupy.RawKernel(source, "k")((1,), (1,), kernel.cupy_args(y, np.float32(1), (0, 0, 0, 20), 300))
    assert y[0] == 321


def test_wrong_calls_raise_before_any_launch(module):
    y = cupy.ones(N, cupy.float16)
    halves = torch.ones(2 * N, dtype=torch.float16, device="cuda")
    frozen = type(
        "Frozen", (), {"__cuda_array_interface__": {**y.__cuda_array_interface__, "data": (y.data.ptr, True)}}
    )
    for arguments, reason in [
        ((y, y, 1e6, N), "argument 3.*out of range"),
        ((y, y, 3, 2**31), "argument 4.*range"),
        ((y, y.astype(cupy.float32), 3, N), "param-pointee.*argument 2"),
        ((y, halves.bfloat16(), 3, N), "param-pointee.*argument 2"),
        ((y, y.get(), 3, N), "argument 2.*host memory"),
        ((y, halves.cpu(), 3, N), "argument 2.*host memory"),
        ((frozen(), y, 3, N), "argument 1.*read-only"),
        ((y, y[::2], 3, N), "argument 2.*not contiguous"),
        ((y, halves[::2], 3, N), "argument 2.*not contiguous"),
    ]:
        with pytest.raises(ptxsig.Error, match=reason):
            module["axpy<half, 2>"].launch(N // 256, 256, *arguments)
    assert (y == 1).all()


def test_pycuda_in_its_own_context():
    driver = pytest.importorskip("pycuda.driver", reason="needs PyCUDA")
    from pycuda import gpuarray

    source = 'extern "C" __global__ void k(double* y, bool add, float4 v, short s) { *y += add ? v.w + s : 0; }'
    module = ptxsig.load(source, compiler="nvrtc")
    kernel = module["k"].with_prototype("double*, bool, float4, short")
    driver.init()
    context = driver.Device(0).make_context()
    try:
        y = gpuarray.to_gpu(np.ones(1))
        kernel.launch(1, 1, y, True, (0, 0, 0, 20), 300)
        assert y.get()[0] == 321
        prepared = driver.module_from_buffer(module.ptx.encode()).get_function("k").prepare(kernel.struct_format)
        prepared.prepared_call((1, 1), (1, 1, 1), y.gpudata, True, np.float32([0, 0, 0, 4]).tobytes(), 50)
        assert y.get()[0] == 375
        with pytest.raises(ptxsig.Error, match="double"):
            kernel.launch(1, 1, gpuarray.to_gpu(np.ones(1, "f")), True, (0, 0, 0, 0), 0)
    finally:
        context.pop()


@pytest.mark.parametrize(("compiler", "count"), [("auto", 1300), ("nvrtc", 200)])
def test_generated_classes_arrive_whole(compiler, count):
    rng = random.Random(7)
    # Code that reads a vector in a packed struct traps on its alignment.
    records, kernels, values = random_records(rng, count, may_pack=False), [], []
    for number, record in enumerate(records):
        leaves = []
        values.append(random_value(rng, record, "s", leaves))
        comparisons = " && ".join(f"{path} == {literal}" for path, literal in leaves)
        body = f"out[{number}] = 1 + ({comparisons});"
        kernels.append(f'extern "C" __global__ void k{number}({record.name} s, int* out) {{ {body} }}')
    source = "\n".join([PRELUDE, *(record.text for record in records), *kernels])
    module = ptxsig.compile(source, compiler=compiler, std="20", **OPTIONS)
    out = cupy.zeros(count, cupy.int32)
    for number, value in enumerate(values):
        kernel = module[f"k{number}"]
        with contextlib.suppress(ptxsig.UnknownError):
            # As bytes, since a launch would refuse the made-up pointers inside.
            kernel.launch(1, 1, kernel.pack(value, out)[: kernel.params[0].size], out)
    refused, wrong, right = np.bincount(out.get(), minlength=3)
    assert wrong == 0
    # One class that nvcc lays out in two ways is refused, and with it all that contain it.
    assert right >= count * 10 // 13, refused


def test_compiled_source_knows_its_element_types():
    copy = ptxsig.compile('extern "C" __global__ void copy(float* to, const float* from) { *to = *from; }')["copy"]
    to = cupy.zeros(1, cupy.float32)
    with pytest.raises(ptxsig.MismatchError, match="`from`"):
        copy.launch(1, 1, to, cupy.ones(1, cupy.float64))
    copy.launch(1, 1, to, cupy.ones(1, cupy.float32))
    assert to[0] == 1
