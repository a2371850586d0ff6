import os
import shutil
from types import SimpleNamespace

import pytest
from harness import run
from tracing import HAS_GPU, PROGRAMS, STAND_INS, toolkit


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The kernels in each form, and the C program that launches them."""
    if not shutil.which("nvcc") or not (HAS_GPU or STAND_INS[0].exists()):
        pytest.skip("needs the CUDA toolkit with CUPTI")
    folder = tmp_path_factory.mktemp("trace")
    files = {form: folder / f"kernels.{form}" for form in ("ptx", "cubin", "fatbin")}
    for form, path in files.items():
        run("nvcc", "-w", f"-{form}", "-arch=sm_90", PROGRAMS / "kernels.cu", "-o", path)
    driver = [f"-I{toolkit()}/include", f"-L{toolkit()}/lib64/stubs", "-lcuda", "-pthread"]
    run("gcc", PROGRAMS / "caller.c", *driver, "-o", folder / "caller")
    return SimpleNamespace(caller=folder / "caller", **files)


@pytest.fixture(autouse=True)
def with_a_driver(monkeypatch):
    """The real one where there is a GPU."""
    if not HAS_GPU:
        monkeypatch.setenv("LD_LIBRARY_PATH", os.pathsep.join(map(str, STAND_INS)))
