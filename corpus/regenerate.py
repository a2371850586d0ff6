#!/usr/bin/env python3
"""Rebuilds the corpus's PTX, and expected.json from ptxas.

usage: PYTHONPATH=build/python corpus/regenerate.py OLDER_NVCC

It needs nvcc, NVRTC and ptxas of CUDA 13, clang++-19, and the path of CUDA 12.9's nvcc.
"""

import json
import subprocess
import sys
from pathlib import Path

import ptxsig
from ptxas import ptx_layout

CORPUS = Path(__file__).resolve().parent
NEED_SM_90 = {"launch", "tma"}
CLANG = [
    *("clang++-19", "-std=c++17", "-O2", "-S", "-w", "--cuda-device-only", "-nocudainc", "-nocudalib"),
    *(f"-D__{word}__=__attribute__(({word}))" for word in ("global", "device", "constant")),
    *("-include", "__clang_cuda_builtin_vars.h"),
]


def output(folder: str, source: Path) -> Path:
    (CORPUS / folder).mkdir(exist_ok=True)
    return CORPUS / folder / f"{source.stem}.ptx"


def compile_all(older_nvcc: str) -> None:
    for source in sorted(CORPUS.glob("*.cu")):
        arch = "sm_90" if source.stem in NEED_SM_90 else "sm_75"
        commands = {".": ["nvcc", "-ptx", f"-arch={arch}"], "nvcc-12.9": [older_nvcc, "-ptx", f"-arch={arch}"]}
        if "#include" not in source.read_text():
            commands["clang"] = [*CLANG, f"--cuda-gpu-arch={arch}"]
        for folder, command in commands.items():
            subprocess.run([*command, source.name, "-o", output(folder, source)], cwd=CORPUS, check=True)
        output("nvrtc", source).write_text(ptxsig.load(source, compiler="nvrtc", arch=arch).ptx or "")


def write_expectations() -> None:
    lines = []
    for ptx in sorted(CORPUS.rglob("*.ptx")):
        if ptx.name == "ptx_1_3.ptx":
            continue  # ptxas no longer takes its 32-bit pointers and .tex.
        for arch in ["sm_90", "sm_100"] if ptx.stem in NEED_SM_90 else ["sm_80", "sm_90", "sm_100"]:
            record = {"file": str(ptx.relative_to(CORPUS)), "arch": arch, "kernels": ptx_layout(ptx, arch)}
            lines.append(json.dumps(record, sort_keys=True, separators=(",", ":")))
    (CORPUS / "expected.json").write_text("[\n" + ",\n".join(lines) + "\n]\n")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    compile_all(sys.argv[1])
    write_expectations()
