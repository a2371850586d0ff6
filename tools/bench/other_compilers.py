"""PTX from compilers other than the toolkit's, in which each kernel's symbol has its true types."""

import subprocess
import sys
from pathlib import Path

from inputs import FOLDER

TYPICAL = Path(__file__).with_name("typical_kernels.cu")
PACKAGES = ["nvidia-cuda-nvcc==13.5.*", "nvidia-cuda-runtime==13.5.*", "nvidia-cuda-cccl", "triton==3.9.*"]
# Each kernel is renamed to the symbol that its C++ twin would have.
TRITON = """
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

@triton.jit
def add(x, y, out, n, B: tl.constexpr):
    i = tl.program_id(0) * B + tl.arange(0, B)
    tl.store(out + i, tl.load(x + i, mask=i < n) + tl.load(y + i, mask=i < n), mask=i < n)

@triton.jit
def softmax(x, y, out, n, B: tl.constexpr):
    i = tl.arange(0, B)
    row = tl.program_id(0) * n + i
    scaled = tl.load(x + row, mask=i < n, other=0).to(tl.float32) * tl.load(y + i, mask=i < n).to(tl.float32)
    powers = tl.exp(scaled - tl.max(scaled, 0))
    tl.store(out + row, powers / tl.sum(powers, 0), mask=i < n)

@triton.jit
def choose(x, y, out, n, B: tl.constexpr):
    i = tl.program_id(0) * B + tl.arange(0, B)
    tl.store(out + i, tl.where(i < n, tl.load(x + i), tl.load(y + i)))

@triton.jit
def dot(x, y, out, n, B: tl.constexpr):
    i = tl.program_id(0) * B + tl.arange(0, B)
    tl.atomic_add(out, tl.sum(tl.load(x + i, mask=i < n) * tl.load(y + i, mask=i < n), 0))

for kernel in (add, softmax, choose, dot):
    for element, mangled in (("fp32", "f"), ("fp64", "d"), ("i32", "i"), ("i64", "l")):
        for gpu in (80, 90):
            types = {"x": f"*{element}", "y": f"*{element}", "out": f"*{element}", "n": "i32", "B": "constexpr"}
            source = triton.compiler.ASTSource(kernel, types, {"B": 512})
            ptx = triton.compile(source, target=GPUTarget("cuda", gpu, 32)).asm["ptx"]
            name = kernel.__name__
            symbol = f"_Z{len(name)}{name}P{mangled}S_S_iPvS0_"
            text = ptx.replace(f"{name}_param_", f"{symbol}_param_").replace(f".entry {name}", f".entry {symbol}")
            open(f"{name}-{element}-{gpu}.ptx", "w").write(text)
"""


def environment() -> Path:
    folder = FOLDER / "compilers"
    if not (folder / "complete").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "-q", "--disable-pip-version-check", *PACKAGES], check=True)
        (folder / "complete").touch()
    return folder


def made(name: str, command: list[str | Path]) -> list[Path]:
    folder = FOLDER / name
    if not list(folder.glob("*.ptx")):
        folder.mkdir(exist_ok=True)
        subprocess.run(command, cwd=folder, check=True)
    return sorted(folder.glob("*.ptx"))


def ptx_sets() -> dict[str, list[Path]]:
    (newer_nvcc,) = environment().glob("lib/*/site-packages/nvidia/cu13/bin/nvcc")
    clang = ["clang-19", "--cuda-device-only", "-nocudainc", "-nocudalib", "--cuda-gpu-arch=sm_80", "-O3", "-w", "-S"]
    script = FOLDER / "triton_kernels.py"
    script.write_text(TRITON)
    return {
        "nvcc 13.0": made("nvcc_13_0", ["nvcc", "-ptx", "-arch=sm_80", TYPICAL]),
        "nvcc 13.5": made("nvcc_13_5", [newer_nvcc, "-ptx", "-arch=sm_120", TYPICAL]),
        "clang": made("clang", [*clang, TYPICAL, "-o", "typical_kernels.ptx"]),
        "Triton": made("triton_ptx", [environment() / "bin/python", script]),
    }
