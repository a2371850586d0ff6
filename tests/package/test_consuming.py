"""Every way to get the library, from outside the tree."""

import os
import re
import shutil
from pathlib import Path

import pytest
from harness import BUILD, CORPUS, ROOT, run, write_ptx

pytestmark = pytest.mark.slow
CONSUMER = ROOT / "tests/package/consumer"
HAS_NVCC = shutil.which("nvcc") is not None
COMPILERS = ["g++", "clang++-19"]
QUICK = ["-G", "Ninja", "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache"]


def expect_working(folder, **options):
    assert "29 bytes, param-pointee" in run(folder / "with_cxx", CORPUS, **options).stdout
    if HAS_NVCC:
        assert run(folder / "with_nvcc", CORPUS, **options).stdout == "0041, param-kind\n"


def build_consumer(folder, compiler, *options):
    run(
        "cmake",
        "-S",
        CONSUMER,
        "-B",
        folder,
        *QUICK,
        f"-DCMAKE_CXX_COMPILER={compiler}",
        f"-DWITH_CUDA={HAS_NVCC}",
        *options,
    )
    run("cmake", "--build", folder, "--parallel", "2")
    expect_working(folder)


def installed(kind):
    build = BUILD
    if kind == "shared":
        build = Path("shared").resolve()
        run("cmake", "-S", ROOT, "-B", build, *QUICK, "-DBUILD_SHARED_LIBS=ON", "-DPTXSIG_BUILD_TESTS=OFF")
        run("cmake", "--build", build, "--parallel", "2")
    run("cmake", "--install", build, "--prefix", "first")
    return Path("first").rename("moved").resolve()


def expect_only_the_api(library):
    symbols = run("nm", "-C", "--defined-only", "-g", *(["-D"] if library.suffix == ".so" else []), library).stdout
    assert not re.search(r"\b(fmt|spdlog|llvm|hwy|rapidjson|tao)::", symbols)
    if library.suffix == ".so":
        names = [line.split(" ", 2)[2] for line in symbols.splitlines()]
        assert [name for name in names if not re.match(r"(\w[\w ]* for )?ptxsig(::|_[a-z_]+$)", name)] == []
        assert not re.search(r"ptxsig::(ptx|cxx|binary|Judge)::", symbols)
        declared = (ROOT / "lib/include/ptxsig/ptxsig.h").read_text().partition("static inline")[0]
        assert set(re.findall(r"\b(ptxsig_\w+)\(", declared)) <= set(names)


@pytest.mark.parametrize("kind", ["static", "shared"])
def test_installed(kind):
    prefix = installed(kind)
    expect_only_the_api(prefix / "lib" / ("libptxsig.so" if kind == "shared" else "libptxsig.a"))
    environment = {**os.environ, "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig", "LD_LIBRARY_PATH": f"{prefix}/lib"}
    flags = run("pkg-config", "--cflags", "--libs", "ptxsig", env=environment).stdout.split()
    run("gcc", "-std=c99", ROOT / "tests/c/api_test.c", *flags, "-o", "with_c")
    run("./with_c", CORPUS, env=environment)
    if HAS_NVCC:
        run("nvcc", "-std=c++20", CONSUMER / "main.cu", *flags, "-o", "with_nvcc")
    for compiler in COMPILERS:
        build_consumer(Path(compiler).resolve(), compiler, "-DWAY=find_package", f"-DCMAKE_PREFIX_PATH={prefix}")
        run(compiler, "-std=c++20", "-DSPDLOG_FMT_EXTERNAL", CONSUMER / "main.cpp", *flags, "-lfmt", "-o", "with_cxx")
        expect_working(Path.cwd(), env=environment)

    write_ptx("g++/k.ptx", ".entry k(.param .u32 n) {}")
    run("cmake", "--build", "g++", "--target", "kernels-update")
    run("ctest", "--test-dir", "g++")
    write_ptx("g++/k.ptx", ".entry k(.param .u64 n) {}")
    assert "param-size" in run("ctest", "--test-dir", "g++", "--output-on-failure", code=8).stdout

    run("cmake", "g++", "-DWITH_BINDINGS=ON")
    for declared, spelled in ((".f32", "float"), (".f64", "double")):
        write_ptx("g++/k.ptx", f".entry k(.param {declared} x) {{}}")
        run("cmake", "--build", "g++", "--target", "bindings")
        assert f"  {spelled} x;" in Path("g++/include/kernels.h").read_text()


@pytest.mark.parametrize("compiler", COMPILERS)
def test_built_inside_the_consumer(compiler, repository):
    folder = Path("build").resolve()
    build_consumer(folder, compiler, "-DWAY=FetchContent", f"-DFROM=file://{repository}", "-DPTXSIG_BUILD_COMMAND=OFF")
    # The fetched copy serves again, so nothing is compiled twice.
    build_consumer(folder, compiler, "-DWAY=add_subdirectory", f"-DFROM={folder}/_deps/ptxsig-src")
