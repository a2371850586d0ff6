"""Launches an `extern "C"` kernel with one fault of each kind that CuPy allows. With n = 0 the context survives."""

import contextlib
import sys
from pathlib import Path

import cupy as cp
import numpy as np

axpy = cp.RawKernel(Path(sys.argv[1]).read_text(), "axpy")
y, host = cp.empty(1024, cp.float32), np.zeros(1 << 24, np.float32)
two, n = np.float32(2), np.int32(0)
axpy((1,), (256,), (y, host.ctypes.data, two, n))
axpy((1,), (256,), (y.data.ptr + 1, y, two, n))
axpy((1,), (256,), (y, y, 2, n))
with contextlib.suppress(cp.cuda.driver.CUDADriverError):
    axpy((1,), (2048,), (y, y, two, n))
