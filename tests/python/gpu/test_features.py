import ctypes
import multiprocessing
from collections import namedtuple

import numpy as np
import ptxsig
import pytest

cupy = pytest.importorskip("cupy", reason="needs a GPU, with CuPy and PyTorch")
torch = pytest.importorskip("torch", reason="needs a GPU, with CuPy and PyTorch")

SOURCE = """
#include <cooperative_groups.h>
extern "C" __global__ void rotate(int* values) {
  __shared__ int mine[64];
  mine[threadIdx.x] = values[(blockIdx.x + 1) % gridDim.x];
  cooperative_groups::this_grid().sync();
  values[blockIdx.x] = mine[blockDim.x - 1];
}
// With a dependent launch, `second` starts while `first` still waits for it.
__global__ void first(volatile int* flags) {
  asm volatile("griddepcontrol.launch_dependents;");
  for (long start = clock64(); flags[0] == 0 && clock64() - start < 500000000;) {}
  flags[1] = flags[0];
}
__global__ void second(volatile int* flags) { flags[0] = 1; }
struct Range { int low, high; };
__global__ void width(double* out, Range range, double bias) { *out = range.high - range.low + bias; }
"""


@pytest.fixture(scope="module")
def module():
    return ptxsig.load(SOURCE)


def test_cooperative_launch(module):
    values = cupy.arange(100, dtype="i")
    with pytest.raises(ptxsig.MismatchError, match="cooperative=True"):
        module["rotate"].launch(100, 1, values)
    with pytest.raises(ptxsig.DriverError, match="blocks run at once"):
        module["rotate"].launch(100_000, 1, values, cooperative=True)
    module["rotate"].launch(100, 1, values, cooperative=True)
    assert values.tolist() == [*range(1, 100), 0]


def test_programmatic_dependent_launch(module):
    with cupy.cuda.Stream(non_blocking=True):
        for pdl in (False, True):
            flags = cupy.zeros(2, "i")
            module["first"].launch(1, 1, flags)
            module["second"].launch(1, 1, flags, pdl=pdl)
            assert flags.tolist() == [1, pdl]


def test_resources_agree_with_cuda_core(module):
    from cuda import core

    core.Device().set_current()
    ours, theirs = module["rotate"], core.ObjectCode.from_ptx(module.ptx.encode()).get_kernel("rotate")
    for name in ("num_regs", "shared_size_bytes", "local_size_bytes", "max_threads_per_block", "binary_version"):
        expected = getattr(theirs.attributes, name)
        assert getattr(ours.attributes, name) == (expected() if callable(expected) else expected)
    for name, arguments in [
        ("max_active_blocks_per_multiprocessor", (256, 40000)),
        ("max_potential_block_size", (0, 512)),
    ]:
        assert getattr(ours.occupancy, name)(*arguments) == getattr(theirs.occupancy, name)(*arguments)
    fit = ours.occupancy.max_active_blocks_per_multiprocessor
    for blocks in (2, 3, 16):
        most = ours.occupancy.available_dynamic_shared_memory_per_block(blocks, 32)
        assert fit(32, most) == blocks > fit(32, most + 1)
    name = ctypes.c_char_p()
    assert ctypes.CDLL("libcuda.so.1").cuFuncGetName(ctypes.byref(name), ctypes.c_void_p(ours.handle)) == 0
    assert name.value == b"rotate"


def test_values_keep_their_meaning(module):
    out = cupy.zeros(1)
    module["width"].launch(1, 1, out, namedtuple("Range", "high low")(5, 2), np.longdouble(0.5))
    assert out[0] == 3.5
    for wrong in ((np.int64(1), 0), ((1, 2), np.ma.masked)):
        with pytest.raises(ptxsig.Error):
            module["width"].launch(1, 1, out, *wrong)


def test_a_kernel_goes_to_another_process(module):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(getattr, (module["rotate"], "handle")) != 0


def test_a_graph_captures_a_launch(module):
    out, graph = torch.zeros(1, dtype=torch.float64, device="cuda"), torch.cuda.CUDAGraph()
    module["width"].launch(1, 1, out, (0, 0), 0)
    with torch.cuda.graph(graph):
        inner = torch.empty_like(out)
        module["width"].launch(1, 1, inner.data_ptr(), (0, 3), 0, stream=torch.cuda.current_stream())
        module["width"].launch(1, 1, out, (0, 4), 0)
    assert out.item() == 0
    graph.replay()
    assert (inner.item(), out.item()) == (3, 4)


def test_a_graph_keeps_its_kernel_loaded():
    source = 'extern "C" __global__ void add(float* y) { *y += %d; }'
    y, graph, doomed = torch.zeros(1, device="cuda"), torch.cuda.CUDAGraph(), ptxsig.load(source % 0)
    doomed["add"].launch(1, 1, y)
    with torch.cuda.graph(graph):
        ptxsig.load(source % 1)["add"].launch(1, 1, y)
        del doomed
    for number in range(2, 22):
        ptxsig.load(source % number)["add"].launch(1, 1, torch.zeros_like(y))
    graph.replay()
    assert y.item() == 1
