"""From source text to a kernel's first result, in a new process that has imported its packages and has a context."""

import os
import statistics
import subprocess
import sys
import tempfile

from measure import report

SOURCES = {
    "plain": 'extern "C" __global__ void k(float* y, float a) { *y = a; }',
    "cuda_fp16.h": '#include <cuda_fp16.h>\nextern "C" __global__ void k(float* y, float a) { *y = __float2half(a); }',
}
LAUNCHES = {
    "ptxsig": 'ptxsig.load(source)["k"].launch(1, 1, y, 2)',
    "CuPy": 'cupy.RawKernel(source, "k")((1,), (1,), (y, numpy.float32(2)))',
}
SCRIPT = """
import sys, time, cupy, numpy, ptxsig
source, y = sys.argv[1], cupy.asarray(numpy.zeros(1, "f"))
y.get()
start = time.perf_counter()
{launch}
assert y.get()[0] == 2
print(time.perf_counter() - start)
"""


def first_and_second_run(launch: str, source: str) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        caches = {name: f"{folder}/{name}" for name in ("PTXSIG_CACHE_DIR", "CUPY_CACHE_DIR", "CUDA_CACHE_PATH")}
        command = [sys.executable, "-c", SCRIPT.format(launch=launch), source]
        return [float(subprocess.check_output(command, env=os.environ | caches)) for _ in range(2)]


def first_result(rounds: int = 3) -> None:
    for name, source in SOURCES.items():
        samples = [[first_and_second_run(launch, source) for launch in LAUNCHES.values()] for _ in range(rounds)]
        for run, title in enumerate(("first run", "run again")):
            ours, theirs = (statistics.median(sample[way][run] for sample in samples) for way in range(2))
            report(f"source to result, {name}: {title}", ours, "CuPy", theirs)
