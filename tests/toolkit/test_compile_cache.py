"""The compile cache: the second run is free, and no run is stale."""

import os
import stat
import subprocess
from pathlib import Path

import ptxsig as library
import pytest
from harness import PTXSIG, kernels, needs_toolkit, nvcc, ptxsig, run, write

pytestmark = needs_toolkit
KERNEL = 'extern "C" __global__ void k(Real* x) {}'


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PTXSIG_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache" / "compiled"


@pytest.fixture(params=["nvcc", "nvrtc"])
def compiler(request):
    return ["--compiler", request.param]


def type_seen(*arguments):
    return kernels("k.cu", *arguments)[0]["params"][0]["host"]["type"]


def compiles(*arguments):
    log = run(PTXSIG, "-v", *arguments).stderr
    return "running" in log or "libnvrtc" in log


def test_the_second_run_compiles_nothing(compiler, cache):
    write("my headers/real #1.h", "#include <cuda_fp16.h>\nstruct Real { __half value; };")
    nvcc(f'#include "my headers/real #1.h"\n{KERNEL}')
    for command in (["inspect", "k.cu"], ["check", "k.ptx", "--source", "k.cu"]):
        assert [compiles(*command, *compiler) for _ in range(2)] == [True, False]
        assert compiles(*command, *compiler, "--no-cache")
    assert stat.S_IMODE(cache.stat().st_mode) == 0o700


def test_a_changed_header_counts_whatever_its_time(compiler):
    header = write("deep/inner.h", "typedef float Real;")
    write("deep/outer.h", '#include "inner.h"')
    write("k.cu", f"#include <outer.h>\n{KERNEL}")
    assert type_seen("-Ideep", *compiler) == "float*"
    before = header.stat()
    header.write_text("typedef short Real;")
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert type_seen("-Ideep", *compiler) == "short*"


def test_a_header_that_appears_counts(compiler):
    write("second/real.h", "typedef float Real;")
    Path("first").mkdir()
    write("k.cu", f"#if __has_include(<own.h>)\n#include <own.h>\n#else\n#include <real.h>\n#endif\n{KERNEL}")
    options = ["-Ifirst", "--compiler-flag=-Isecond", *compiler]
    assert type_seen(*options) == "float*"
    write("first/real.h", "typedef short Real;")
    assert type_seen(*options) == "short*"
    write("second/own.h", "typedef int Real;")
    assert type_seen(*options) == "int*"


def test_a_header_behind_a_macro_counts(compiler):
    write("k.cu", f'#define NAME "real.h"\n#include NAME\n{KERNEL}')
    for real in ("float", "short"):
        write("real.h", f"typedef {real} Real;")
        assert type_seen(*compiler) == f"{real}*"


@pytest.mark.parametrize(
    "test", ['#define NAME "own.h"\n#if __has_include(NAME)', "#define HAS(x) __has_include(x)\n#if \\\n HAS(<own.h>)"]
)
def test_a_header_that_a_macro_asks_for_counts(compiler, test):
    write("k.cu", f"{test}\ntypedef int Real;\n#else\ntypedef float Real;\n#endif\n{KERNEL}")
    assert type_seen("-I.", *compiler) == "float*"
    write("own.h", "")
    assert type_seen("-I.", *compiler) == "int*"


def test_a_header_whose_name_is_put_together_can_be_shadowed(compiler):
    write("k.cu", f"#define TEXT(x) #x\n#include TEXT(sub/real.h)\n{KERNEL}")
    for folder, real in (("second", "float"), ("first", "short")):
        write(f"{folder}/sub/real.h", f"typedef {real} Real;")
        assert type_seen("-Ifirst", "-Isecond", *compiler) == f"{real}*"


def test_options_count(compiler, monkeypatch):
    write(
        "k.cu", f"#if __CUDA_ARCH__ >= 900\n#define Real long\n#elif !defined Real\n#define Real char\n#endif\n{KERNEL}"
    )
    for options, real in [
        ([], "char"),
        (["-DReal=int"], "int"),
        (["--compiler-flag=-DReal=short"], "short"),
        (["--arch=90"], "long"),
    ]:
        assert type_seen(*options, *compiler) == f"{real}*"
    monkeypatch.setenv("NVCC_APPEND_FLAGS", "-DReal=float")
    assert type_seen("--compiler", "nvcc") == "float*"


def test_a_file_of_options_counts():
    write("k.cu", KERNEL)
    for real in ("float", "short"):
        write("options.txt", f"-DReal={real}")
        assert type_seen("--compiler-flag=--options-file=options.txt") == f"{real}*"


def test_the_toolkit_counts(monkeypatch):
    """A toolkit made of links to the real NVRTC, with one header of its own."""
    log = run(PTXSIG, "-v", "inspect", write("k.cu", "__global__ void k() {}"), "--compiler", "nvrtc").stderr
    nvrtc = Path(next(line.split()[-1] for line in log.splitlines() if "libnvrtc.so" in line))
    Path("toolkit/lib").mkdir(parents=True)
    for each in nvrtc.parent.glob("libnvrtc*"):
        Path("toolkit/lib", each.name).symlink_to(each)
    write("toolkit/include/cuda_runtime_api.h", f"#define CUDART_VERSION {nvrtc.name.split('.')[2]}000")
    monkeypatch.setenv("CUDA_HOME", str(Path("toolkit").resolve()))
    write("k.cu", f"#include <real.h>\n{KERNEL}")
    for real in ("float", "short"):
        write("toolkit/include/real.h", f"typedef {real} Real;")
        assert type_seen() == f"{real}*"


def test_a_damaged_entry_is_compiled_again(cache):
    write("k.cu", f"typedef float Real;\n{KERNEL}")
    expected = ptxsig("inspect", "k.cu")
    for damage in (lambda data: data.replace(b".u64", b".u32"), lambda data: data[: len(data) // 2], lambda _: b""):
        for entry in cache.iterdir():
            entry.write_bytes(damage(entry.read_bytes()))
        assert ptxsig("inspect", "k.cu") == expected


def test_writers_at_the_same_time_agree(cache):
    write("k.cu", f"typedef float Real;\n{KERNEL}")
    command = [PTXSIG, "inspect", "k.cu", "--compiler", "nvrtc"]
    writers = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) for _ in range(8)]
    assert len({writer.communicate()[0] for writer in writers}) == 1
    assert [writer.returncode for writer in writers] == [0] * 8
    assert len(list(cache.iterdir())) == 2  # The code and the types.


def test_its_size_is_bounded(cache, monkeypatch):
    monkeypatch.setenv("PTXSIG_CACHE_MB", "1")
    library.compile("__global__ void first() {}", compiler="nvrtc")
    own = write(cache / "notes.txt", "not an entry")
    left_by_a_kill = write(cache / f"{'0' * 32}.12345678.tmp", bytes(900_000))
    os.utime(left_by_a_kill, (0, 0))
    for number in range(4):
        table = f"__device__ int table[] = {{{', '.join(str(1_000_000 + i) for i in range(20_000))}}};"
        library.compile(f"{table} __global__ void k{number}() {{}}", compiler="nvrtc")
    assert 500_000 < sum(entry.stat().st_size for entry in cache.iterdir()) <= 2**20
    assert own.exists()
    assert not left_by_a_kill.exists()


def test_it_can_be_turned_off_and_is_never_shared(cache, monkeypatch):
    source = "__global__ void k() {}"
    library.compile(source, compiler="nvrtc", cache=False)
    assert not cache.exists()
    cache.mkdir(parents=True)
    cache.chmod(0o777)
    library.compile(source, compiler="nvrtc")
    cache.chmod(0o700)
    monkeypatch.setenv("PTXSIG_CACHE_MB", "0")
    library.compile(source, compiler="nvrtc")
    assert list(cache.iterdir()) == []
    monkeypatch.setenv("PTXSIG_CACHE_MB", "1G")
    assert "PTXSIG_CACHE_MB" in ptxsig("inspect", write("k.cu", source), code=2)
