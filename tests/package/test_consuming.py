"""Every way to get the library, from outside the tree."""

import os
import re
from pathlib import Path

import pytest
from consumers import COMPILERS, CONSUMER, HAS_NVCC, QUICK, build_consumer, expect_only_the_api, expect_working
from harness import BUILD, CORPUS, ROOT, run, write_ptx

pytestmark = pytest.mark.slow


def test_installed():
    run("cmake", "--install", BUILD, "--prefix", "first")
    prefix = Path("first").rename("moved").resolve()
    expect_only_the_api(prefix / "lib/libptxsig.a")
    assert not any("/usr/" in file.read_text() for file in prefix.glob("lib/cmake/ptxsig/*"))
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
    options = [
        "-DPTXSIG_BUILD_COMMAND=OFF",
        "-DPTXSIG_PRECOMPILE_HEADERS=ON",
        f"-DPTXSIG_USE_LIBCLANG={compiler == 'g++'}",
    ]
    build_consumer(folder, compiler, "-DWAY=FetchContent", f"-DFROM=file://{repository}", *options)
    # The fetched copy serves again, so nothing is compiled twice.
    build_consumer(folder, compiler, "-DWAY=add_subdirectory", f"-DFROM={folder}/_deps/ptxsig-src")


def test_all_that_is_missing_is_named_at_once():
    hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("pegtl", "zstd")]
    message = run("cmake", "-S", ROOT, "-B", "build", *QUICK, *hidden, "-DPTXSIG_LLVM_INCLUDE=/nowhere", code=1).stderr
    assert message.count("CMake Error") == 1
    assert re.findall(r"\((\S+-dev)\)", message) == ["tao-pegtl-dev", "libzstd-dev", "llvm-19-dev"]
