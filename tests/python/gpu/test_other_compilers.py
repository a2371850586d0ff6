import numpy as np
import ptxsig
import pytest
from harness import write

cupy = pytest.importorskip("cupy", reason="needs a GPU, with CuPy and PyTorch")
torch = pytest.importorskip("torch", reason="needs a GPU, with CuPy and PyTorch")
triton = pytest.importorskip("triton")
tl = pytest.importorskip("triton.language")
numba = pytest.importorskip("numba")

FRAMEWORKS = pytest.mark.parametrize(
    "to_gpu", [cupy.asarray, lambda array: torch.from_numpy(array).cuda()], ids=["cupy", "torch"]
)


@triton.jit
def row_sums(out, x, n, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    tl.store(out + tl.program_id(0), tl.sum(tl.load(x + tl.program_id(0) * n + at, at < n, 0.0)))


def compiled_for(n):
    return row_sums.warmup(torch.float32, torch.float32, n, BLOCK=1024, grid=(1,))


@FRAMEWORKS
@pytest.mark.parametrize("way", ["object", "ptx", "cubin", "text"])
def test_triton(to_gpu, way):
    compiled, block, options = compiled_for(1000), None, {}
    assert compiled.metadata.shared > 0
    if way == "object":
        kernel = ptxsig.load(compiled)["row_sums"]
    elif way == "text":
        kernel, options = ptxsig.load(compiled.asm["ptx"])["row_sums"], {"shared": compiled.metadata.shared}
    else:
        kernel = ptxsig.load(compiled.metadata_group[f"row_sums.{way}"])["row_sums"]
    if way == "cubin":
        kernel = kernel.with_prototype("float*, float*, int")
    out, x = to_gpu(np.zeros(3, "f")), to_gpu(np.repeat(np.float32([1, 2, 3]), 1000))
    kernel.launch(3, block, out, x, 1000, **options)
    assert out.tolist() == [1000, 2000, 3000]
    kernel.launch(3, 128, out, x, 500, 0, 0, **options)
    assert out.tolist() == [500, 500, 1000]
    with pytest.raises(ptxsig.MismatchError, match="param-pointee"):
        kernel.launch(3, block, out, to_gpu(np.zeros(3000)), 1000, **options)


def test_what_triton_assumed_is_checked():
    kernel, x = ptxsig.load(compiled_for(1024))["row_sums"], cupy.ones(2048, "f")
    with pytest.raises(ptxsig.ArgumentError, match=r"`n`.*multiples of 16"):
        kernel.launch(1, None, x, x, n=1000)
    with pytest.raises(ptxsig.ArgumentError, match=r"`x`.*(multiples of 16|aligned)"):
        kernel.launch(1, None, x, x[1:], 1024)


@FRAMEWORKS
def test_numba(to_gpu, monkeypatch):
    monkeypatch.setattr(np, "row_stack", np.vstack, raising=False)  # Numba needs what NumPy 2.5 dropped.
    from numba import cuda

    @cuda.jit("void(float32[:, :], int16[::1], float32, complex64, UniTuple(int32, 2))")
    def fill(out, steps, scale, z, pair):
        row, column = cuda.grid(2)
        if row < out.shape[0] and column < out.shape[1]:
            out[row, column] = scale * row + steps[column] + steps.size + z.imag + pair[1]

    kernel = ptxsig.load(write("fill.ptx", fill.inspect_asm(fill.signatures[0])))["fill"]
    whole, steps = to_gpu(np.zeros((3, 4), "f")), to_gpu(np.int16([1, 2, 3]))
    kernel.launch(1, (8, 8), whole[:, ::2].T, steps, 10, 100j, (0, 1000))
    assert whole.tolist() == [[1103 + step, 0, 1113 + step, 0] for step in (1, 2, 3)]
    for out, reason in ((whole[0], "1 dimension"), (to_gpu(np.zeros((3, 4))), "double")):
        with pytest.raises(ptxsig.MismatchError, match=reason):
            kernel.launch(1, 1, out, steps, 10, 0, (0, 0))
