"""Wheels and system packages that are built from source, each run outside the checkout."""

import os
import re
import sys
from pathlib import Path

import pytest
from consumers import expect_main_job
from harness import BUILD, CORPUS, PTXSIG, run, write

pytestmark = pytest.mark.slow


def test_pip_builds_from_git(repository):
    # test_release.py has the optimised wheel.
    quick = {
        **os.environ,
        "SKBUILD_CMAKE_BUILD_TYPE": "None",
        "SKBUILD_CMAKE_DEFINE": "PTXSIG_PRECOMPILE_HEADERS=ON",
        "CMAKE_BUILD_PARALLEL_LEVEL": "2",
    }
    run(sys.executable, "-m", "venv", "clean")
    run("clean/bin/pip", "install", f"git+file://{repository}", env=quick)
    expect_main_job("clean/bin/ptxsig")
    program = f"import ptxsig; print(ptxsig.load('{CORPUS}/basics.ptx')['axpy<float>'].pack(0, 0, 3, 1)[16:].hex())"
    assert run("clean/bin/python", "-I", "-c", program).stdout == "0000404001000000\n"
    assert next(Path("clean").rglob("ptxsig/_native.pyi")).with_name("py.typed").exists()
    assert Path(run("clean/bin/python", "-m", "ptxsig", "--cmake-dir").stdout.strip(), "ptxsigConfig.cmake").exists()
    assert "no launch was seen" in run("clean/bin/ptxsig", "trace", "true", code=1).stderr


def test_the_recommended_wheels_are_enough():
    source = write(
        "k.cu",
        "#include <cuda_fp16.h>\n#include <cuda_fp8.h>\n#include <mma.h>\n#include <cooperative_groups.h>\n"
        "#include <cuda/std/array>\n"
        'extern "C" __global__ void k(cuda::std::array<__half, 2> pair, __nv_fp8_e4m3* out) {}',
    )
    advice = run(PTXSIG, "inspect", source, code=2, env={**os.environ, "CUDA_HOME": "nowhere"}).stderr
    run(sys.executable, "-m", "venv", "clean")
    run("clean/bin/pip", "install", *re.search(r"`pip install (.*)`", advice)[1].split())
    (wheels,) = Path("clean").resolve().glob("lib/*/site-packages/nvidia/cu*")
    # CUDA_HOME hides any other toolkit, and NVRTC searches no folder of the system's.
    done = run(PTXSIG, "inspect", source, env={**os.environ, "CUDA_HOME": str(wheels)})
    assert done.stderr.startswith("compiled with NVRTC")
    assert re.search(r"source +out +__nv_fp8_e4m3\*", done.stdout)
    assert "__half[2]" in done.stdout


def test_deb_and_tarball():
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", Path.cwd() / "packages")
    (deb,), (tarball,) = (Path("packages").glob(pattern) for pattern in ("*.deb", "*.tar.gz"))
    run("dpkg-deb", "-x", deb, "deb")
    run("tar", "xf", tarball)
    assert "libzstd1" in run("dpkg-deb", "-f", deb, "Depends").stdout
    for prefix in (Path("deb/usr"), Path(tarball.name.removesuffix(".tar.gz"))):
        expect_main_job(prefix / "bin/ptxsig")
        assert (prefix / "share/man/man1/ptxsig.1").read_text().startswith(".TH PTXSIG")
        assert "complete" in (prefix / "share/bash-completion/completions/ptxsig").read_text()
