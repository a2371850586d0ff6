"""What tools/package builds, each run outside the checkout."""

import os
import re
import shutil
import sys
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest
from consumers import COMPILERS, build_consumer, expect_main_job, expect_only_the_api
from harness import CORPUS, PTXSIG, ROOT, run, write

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("micromamba"), reason="needs micromamba")]
RELEASE = ROOT / "build/release"
SKIPPER = RELEASE / "aarch64/build/lib/CMakeFiles/ptxsig_objects.dir/src/formats/ptx/skipper.cpp.o"
on_request = pytest.mark.skipif("PTXSIG_TEST_ARM" not in os.environ, reason="set PTXSIG_TEST_ARM=1 to cross-compile")
EACH = pytest.mark.parametrize("processor", ["x86_64", pytest.param("aarch64", marks=on_request)])


@cache
def release(processor):
    wheel, tarball, deb = (ROOT / line for line in run(ROOT / "tools/package", processor).stdout.split()[-3:])
    sysroot = RELEASE / f"compilers/{processor}-conda-linux-gnu/sysroot"
    # Either way, a program runs on glibc 2.28 itself.
    if processor == "aarch64":
        runner = [RELEASE / "compilers/bin/qemu-execve-aarch64", "-L", sysroot]
    else:
        runner = [sysroot / "lib64/ld-linux-x86-64.so.2", "--library-path", sysroot / "lib64"]
    return SimpleNamespace(wheel=wheel, tarball=tarball, deb=deb, runner=runner)


def unpacked(built):
    """The installation in each package."""
    run("dpkg-deb", "-x", built.deb, "deb")
    run("tar", "xf", built.tarball)
    run(sys.executable, "-m", "zipfile", "-e", built.wheel, "wheel")
    Path("wheel/ptxsig/bin/ptxsig").chmod(0o755)
    return [
        Path(folder).resolve() for folder in ("deb/usr", built.tarball.name.removesuffix(".tar.gz"), "wheel/ptxsig")
    ]


@EACH
def test_packages_need_only_glibc_2_28(processor):
    built = release(processor)
    verdict = run(RELEASE / "venv/bin/auditwheel", "show", built.wheel).stdout
    assert int(re.search(rf'"manylinux_2_(\d+)_{processor}"', verdict)[1]) <= 28
    for prefix in unpacked(built):
        expect_main_job(*built.runner, prefix / "bin/ptxsig")
        assert "Permission is hereby granted" in (prefix / "share/doc/ptxsig/licenses/libfmt.txt").read_text()
        for file in (path for path in prefix.rglob("*") if path.is_file()):
            content = file.read_bytes()
            assert bytes(ROOT) not in content, file
            if not content.startswith(b"\x7fELF"):
                continue
            needed = set(re.findall(r"NEEDED.*\[([a-z_+]+)", run("readelf", "-d", file).stdout))
            unwinder = {"libgcc_s"} if file.name.startswith("libptxsig.so") else set()
            assert needed <= {"libc", "libm", "libdl", "libpthread", "librt", "ld", *unwinder}, file


@EACH
@pytest.mark.parametrize("version", ["3.10", "3.11", "3.12"])
def test_one_wheel_serves_each_python(processor, version):
    built = release(processor)
    run(sys.executable, "-m", "zipfile", "-e", built.wheel, ".")
    program = f"""import ptxsig
kernel = ptxsig.load('{CORPUS}/basics.ptx')['axpy<float>']
print(kernel.pack(0, 0, 3, 1)[16:].hex())
try: kernel.pack(0, 0, 3, 0.5)
except ptxsig.Error: print('refused')"""
    runner = built.runner if processor == "aarch64" else []
    python = RELEASE / processor / f"python{version}/bin/python{version}"
    assert run(*runner, python, "-c", program).stdout == "0000404001000000\nrefused\n"


@EACH
def test_the_release_reads_as_the_tested_build_does(processor):
    built = release(processor)
    question = ["inspect", "--format", "json", CORPUS]
    assert run(*built.runner, unpacked(built)[0] / "bin/ptxsig", *question).stdout == run(PTXSIG, *question).stdout


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_cmake_project_builds_on_the_wheel_alone(compiler):
    run(sys.executable, "-m", "venv", "clean")
    run("clean/bin/pip", "install", "--no-index", release("x86_64").wheel)
    expect_main_job("clean/bin/ptxsig")
    folder = run("clean/bin/python", "-m", "ptxsig", "--cmake-dir").stdout.strip()
    build_consumer(Path("build").resolve(), compiler, "-DWAY=find_package", f"-Dptxsig_DIR={folder}")


def test_the_command_finds_its_tracer_in_a_target_folder():
    run(sys.executable, "-m", "pip", "install", "--no-index", "--target", "site", release("x86_64").wheel)
    assert "no launch was seen" in run("site/bin/ptxsig", "trace", "true", code=1).stderr


def test_c_builds_on_the_tarball():
    prefix = unpacked(release("x86_64"))[1]
    expect_only_the_api(prefix / "lib/libptxsig.so")
    environment = {**os.environ, "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig", "LD_LIBRARY_PATH": f"{prefix}/lib"}
    flags = run("pkg-config", "--cflags", "--libs", "ptxsig", env=environment).stdout.split()
    run("gcc", "-std=c99", ROOT / "tests/c/api_test.c", *flags, "-o", "with_c")
    run("./with_c", CORPUS, env=environment)


@pytest.mark.parametrize("extra", ["cu12", "cu13"])
def test_an_extra_is_all_that_compiling_needs(extra):
    run(sys.executable, "-m", "venv", "clean")
    run("clean/bin/pip", "install", f"{release('x86_64').wheel}[{extra}]")
    source = write("k.cu", "#include <cuda_fp16.h>\ntemplate <class T> __global__ void scale(T* x, T by) { *x *= by; }")
    # NVRTC comes from the first place that has one, and with this PATH the wheels are that.
    command = ["clean/bin/ptxsig", "inspect", source, "--instantiate", "scale<__half>", "--compiler", "nvrtc", "-v"]
    done = run(*command, env={"PATH": "/nowhere", "PTXSIG_CACHE_MB": "0"})
    assert re.search(r"loaded .*/clean/.*libnvrtc", done.stderr)
    assert re.search(r"source +by +__half", done.stdout)
    assert list(Path("clean").rglob("libcupti.so.*"))


@on_request
def test_the_command_on_arm():
    built = release("aarch64")
    program = unpacked(built)[0] / "bin/ptxsig"
    assert re.search(r"\btbl\b", run(RELEASE / "compilers/bin/aarch64-conda-linux-gnu-objdump", "-d", SKIPPER).stdout)
    write("arm/bin/ptxsig", f'#!/bin/sh\nexec {" ".join(map(str, built.runner))} {program} "$@"\n').chmod(0o755)
    # The other tests need a libclang for Arm, or read the command's own file.
    files = [ROOT / f"tests/command/test_{name}.py" for name in ("inspect", "containers", "lint", "reports")]
    files += ["-k", "not host_files_without_device_code"]
    run(sys.executable, "-m", "pytest", "-q", *files, env={**os.environ, "PTXSIG_BUILD": str(Path("arm").resolve())})
