"""Calls that would give wrong results, or end the context, if they were launched as they stand."""

import ctypes
import sys
import time
import weakref

import numpy as np
import ptxsig
import pytest
from harness import run

cupy = pytest.importorskip("cupy", reason="needs a GPU, with CuPy and PyTorch")
torch = pytest.importorskip("torch", reason="needs a GPU, with CuPy and PyTorch")

N = 1024
SOURCE = """
__device__ void pause() { for (long start = clock64(); clock64() - start < 200000000;) {} }
__constant__ float table[4];
__global__ void copy(float* to, const float* from) { to[threadIdx.x] = from[threadIdx.x]; }
__global__ void slow_copy(float* to, const float* from) { pause(); to[threadIdx.x] = from[threadIdx.x]; }
__global__ void slow_look_up(float* to, int at) { pause(); to[at] = table[0]; }
__global__ void count_back(float* end, size_t n) { end[-1] = n; }
__global__ void architecture(int* out) { *out = __CUDA_ARCH__; }
__global__ void reverse(float* values) {
  extern __shared__ float cells[];
  cells[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = cells[blockDim.x - 1 - threadIdx.x];
}
__global__ void __launch_bounds__(64) bounded() {}
struct Particle { char tag; double mass; };
__global__ void weigh(double* out, const Particle* particles) { *out = particles[0].mass + particles[1].tag; }
"""


@pytest.fixture(scope="module")
def module():
    return ptxsig.load(SOURCE)


class Exported:
    """Shows an array through one protocol only."""

    def __init__(self, array, *names):
        self.array, self.names = array, names

    def __getattr__(self, name):
        if name not in self.names:
            raise AttributeError(name)
        return getattr(self.array, name)


def test_a_jax_array_is_ready_before_it_is_read(module, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")

    @jax.jit
    def slow_ones(matrix):
        for _ in range(30):
            matrix = matrix @ matrix / 8192
        return matrix[0, :N]

    out = cupy.zeros(N, "f")
    for _ in range(3):
        with cupy.cuda.Stream(non_blocking=True):
            out.fill(0)
            module["copy"].launch(1, N, out, slow_ones(jax.numpy.ones((8192, 8192))))
            assert (out == 1).all()
    with pytest.raises(ptxsig.ArgumentError, match="read-only"):
        module["copy"].launch(1, N, jax.numpy.ones(N), out)


@pytest.mark.parametrize("protocol", [("__dlpack__", "__dlpack_device__"), ("__cuda_array_interface__",)])
def test_an_exported_array_is_ordered_both_ways(module, protocol):
    twos, other = cupy.full(N, 2, "f"), cupy.cuda.Stream(non_blocking=True)
    cupy.cuda.runtime.deviceSynchronize()
    with cupy.cuda.Stream(non_blocking=True):
        for _ in range(2):
            between, out = cupy.zeros(N, "f"), cupy.zeros(N, "f")
            module["slow_copy"].launch(1, N, between, twos)
            module["slow_copy"].launch(1, N, Exported(out, *protocol), Exported(between, *protocol), stream=other)
            between.fill(9)
            assert (out == 2).all()


def test_numbas_default_stream_is_ordered_both_ways(module):
    from numba import cuda

    twos, stream = cupy.full(N, 2, "f"), cupy.cuda.Stream(non_blocking=True)
    for _ in range(2):
        between, out = (cuda.to_device(np.zeros(N, "f")) for _ in range(2))
        module["slow_copy"].launch(1, N, between, twos, stream=0)
        module["slow_copy"].launch(1, N, out, between, stream=stream)
        assert (out.copy_to_host() == 2).all()


def test_an_exported_array_lives_until_the_kernel_is_done(module):
    out, source = cupy.zeros(N, "f"), Exported(cupy.ones(N, "f"), "__cuda_array_interface__")
    was_done = []
    weakref.finalize(source, lambda: was_done.append(cupy.cuda.Stream.null.done))
    module["slow_copy"].launch(1, N, out, source)
    del source
    while not was_done:
        time.sleep(0.01)
    assert was_done == [True]


@pytest.mark.parametrize("gives_stream", [False, True])
def test_each_launch_sees_the_write_before_it(module, gives_stream):
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        out = torch.zeros(3, device="cuda")
        for at in range(3):
            module.write("table", [at + 1] * 4, stream=stream if gives_stream else None)
            module["slow_look_up"].launch(1, 1, out, at)
        assert out.tolist() == [1, 2, 3]


def test_a_table_gets_values_of_its_own_type(module):
    module.write("table", np.int32([1, 2, 3, 4]))
    with cupy.cuda.Stream(non_blocking=True) as stream:
        late = cupy.zeros(1, "f")
        module["slow_copy"].launch(1, 1, late, cupy.full(1, 7, "f"))
        module.write("table", late, offset=1, stream=cupy.cuda.Stream(non_blocking=True))
        stream.synchronize()
    module.write("table", torch.tensor([8.0], device="cuda"), offset=2)
    module.write("table", torch.tensor([9]), offset=3)
    with pytest.raises(ptxsig.MismatchError, match="convert"):
        module.write("table", cupy.ones(4, "i"))
    assert module.read("table") == [1, 7, 8, 9]


def test_source_is_compiled_for_this_gpu(module):
    out = cupy.zeros(1, "i")
    module["architecture"].launch(1, 1, out)
    assert out[0] == int(cupy.cuda.Device().compute_capability) * 10


def test_a_process_that_only_loaded_source_can_fork():
    program = f"""if True:
        import os, ptxsig
        module = ptxsig.load({SOURCE!r})
        print(module.ptx.split(".target ")[1].split()[0], flush=True)
        if os.fork() == 0:
            module["bounded"].launch(1, 1)
            print("launched", flush=True)
        else:
            os.wait()"""
    assert run(sys.executable, "-c", program).stdout.split() == [
        f"sm_{cupy.cuda.Device().compute_capability}",
        "launched",
    ]


def test_addresses(module):
    size = 2 << 20
    memory = cupy.cuda.Memory(size)
    values = cupy.ndarray(size // 4, "f", cupy.cuda.MemoryPointer(memory, 0))
    module["count_back"].launch(1, 1, memory.ptr + size, 5)
    assert values[-1] == 5
    with pytest.raises(ptxsig.MismatchError, match="`n`"):
        module["count_back"].launch(1, 1, values, values)
    with pytest.raises(ptxsig.ArgumentError, match="0x400 is not in memory"):
        module["count_back"].launch(1, 1, 1024, 5)

    host = np.zeros(2, "f")
    if cupy.cuda.Device().attributes["PageableMemoryAccess"]:
        module["count_back"].launch(1, 1, host.ctypes.data + 4, 5)
        cupy.cuda.runtime.deviceSynchronize()
        assert host[0] == 5
        return
    for address in (host.ctypes.data, ctypes.c_void_p(host.ctypes.data)):
        with pytest.raises(ptxsig.ArgumentError, match="not in memory that the GPU can reach"):
            module["count_back"].launch(1, 1, address, 5)


def test_pinned_and_managed_arrays(module):
    import cupyx
    from numba import cuda

    ones = cupy.ones(N, "f")
    for array in (
        torch.zeros(N, pin_memory=True),
        cupyx.zeros_pinned(N, "f"),
        cuda.mapped_array(N, "f"),
        cuda.managed_array(N, "f"),
        cupy.ndarray(N, "f", cupy.cuda.malloc_managed(N * 4)),
    ):
        module["copy"].launch(1, N, array, ones)
        cupy.cuda.runtime.deviceSynchronize()
        assert (array == 1).all()


def test_a_wrong_shape_leaves_the_context_alive(module):
    values = cupy.arange(4, dtype="f")
    module["reverse"].launch(1, 4, values, shared=16)
    with pytest.raises(ptxsig.MismatchError, match="shared-missing"):
        module["reverse"].launch(1, 4, values)
    for grid, block, options, rule in [
        (1, 128, {}, "block-size"),
        (1, (1, 1, 0), {}, "block-size"),
        ((1, 65536), 1, {}, "grid-size"),
        (0, 1, {}, "grid-size"),
        (3, 1, {"cluster": 2}, "cluster-shape"),
        (1, 1, {"shared": 1 << 20}, "shared-size"),
    ]:
        with pytest.raises(ptxsig.MismatchError, match=rule):
            module["bounded"].launch(grid, block, **options)
    assert values.tolist() == [3, 2, 1, 0]


def test_arrays_of_records(module):
    from numba import cuda

    out, particles = cupy.zeros(1), np.array([(1, 0.5), (2, 8)], module.dtype("Particle"))
    module["weigh"].launch(1, 1, out, cuda.to_device(particles))
    assert out[0] == 2.5
    with pytest.raises(ptxsig.MismatchError, match="param-pointee"):
        module["weigh"].launch(1, 1, out, cuda.to_device(np.zeros(2, [("mass", "f8"), ("tag", "i8")])))


def test_a_fortran_array_gets_a_hint(module):
    matrix = cupy.ones((2, 3), "f", order="F")
    for array in (matrix, torch.from_dlpack(matrix)):
        with pytest.raises(ptxsig.ArgumentError, match=r"\.T"):
            module["copy"].launch(1, 6, array, array)
        module["copy"].launch(1, 6, array.T, array.T)


def test_a_tensor_whose_memory_has_other_values_is_refused(module):
    out = torch.zeros(1, device="cuda")
    for tensor in (torch.tensor([1 + 2j]).cuda().conj().imag, torch.ones(2).to_sparse().cuda()):
        with pytest.raises(ptxsig.ArgumentError, match=r"negated|no plain memory"):
            module["copy"].launch(1, 1, out, tensor)
