"""Programs in other languages, and real frameworks."""

import sys

import pytest
from harness import BUILD, run, write
from languages import RUSTC, has, tool
from tracing import PROGRAMS, needs_gpu, toolkit, traced

FAULTS = ["block-size", "float-bits", "pointer-align", "pointer-invalid"]
AXPY = """extern "C" __global__ void axpy(float* y, const float* x, float a, int n) {
  if (int(threadIdx.x) < n) y[threadIdx.x] += a * x[threadIdx.x];
}"""


def rules(trace):
    return sorted(verdict.split()[1] for verdict in trace.verdicts)


def test_rust(built):
    """A machine with a GPU and no compiler runs the program that another has built."""
    program = BUILD / "callers/rust_faults"
    if has("rust"):
        program.parent.mkdir(exist_ok=True)
        tool(*RUSTC, PROGRAMS / "caller.rs", f"-L{toolkit()}/lib64/stubs", "-Cstrip=symbols", "-o", program)
    if not program.exists():
        pytest.skip("needs rustc")
    assert rules(traced(program, built.ptx, code=1)) == sorted([*FAULTS, "buffer-size"])


@needs_gpu
@pytest.mark.parametrize("evidence", ["none", "source", "ptx"])
def test_cupy(evidence, monkeypatch):
    monkeypatch.setenv("CUPY_CACHE_DIR", "cache")
    if evidence == "ptx":
        monkeypatch.setenv("CUPY_COMPILE_WITH_PTX", "1")
    source = write("axpy.cu", AXPY)
    options = ["--source", source] if evidence == "source" else []
    trace = traced(sys.executable, PROGRAMS / "with_cupy.py", source, options=options, code=1)
    assert rules(trace) == (["block-size", "pointer-invalid"] if evidence == "none" else FAULTS)


@needs_gpu
def test_pytorch_and_triton_run_as_before():
    program = [sys.executable, PROGRAMS / "with_torch.py"]
    trace = traced(*program, options=["--fail-on", "warning"], code=0)
    assert trace.process.stdout == run(*program).stdout
    assert trace.counts["scale"] == 1
    assert len(trace.counts) > 50
    assert any(launch["graph_node"] for launch in trace.launches)


@needs_gpu
def test_the_runtime_and_cublas():
    run("nvcc", PROGRAMS / "with_runtime.cu", "-lcublas", "-o", "program")
    trace = traced("./program", options=["--fail-on", "warning"], code=0)
    assert trace.process.stdout == run("./program").stdout
    assert len(trace.counts) > 5
    memory, value = trace.launches[0]["arguments"]
    assert (memory["memory"]["kind"], value["value"]) == ("managed", "1.5")
    assert "error pointer-invalid" in traced("./program", "wrong").verdicts
