"""With --arch, only some images are unpacked, and the answers are those that all of them would give."""

import ptxsig as library
import pytest
from containers import ZSTD, entry, fatbin, ptx
from harness import PTXSIG, as_json, gencode, kernels, needs_toolkit, nvcc, ptxsig, run, verdicts, write

DAMAGED = entry(b"damaged", kind=2, arch=80, flags=ZSTD, unpacked=100)
ARCH = ["--arch", "sm_90"]


@pytest.mark.parametrize(
    "command",
    [
        ["inspect"],
        ["inspect", "--resources"],
        ["inspect", "--format", "json"],
        ["check", "--proto", "void k(int)"],
        ["pack", "-k", "k", "7"],
        ["bindings", "--lang", "c"],
    ],
)
def test_another_gpus_image_stays_packed(command):
    name, *rest = command
    write("k.fatbin", fatbin(DAMAGED, entry(ptx("k", 90), arch=90)))
    assert "damaged" in ptxsig(name, "k.fatbin", *rest, code=2)
    assert "damaged" not in ptxsig(name, "k.fatbin", *rest, *ARCH)


def test_a_gate_reads_everything():
    write("k.fatbin", fatbin(DAMAGED, entry(ptx("k", 90), arch=90)))
    for command in (["lint"], ["snapshot", "-o", "-"], ["inspect", "--summary"]):
        assert "damaged" in ptxsig(*command, "k.fatbin", *ARCH, code=2)
    assert len(library.load("k.fatbin", arch="sm_90")) == 1
    with pytest.raises(library.Error, match="damaged"):
        library.lint(library.load("k.fatbin", arch="sm_90"))


def test_a_listing_says_what_it_left_out():
    write("k.fatbin", fatbin(entry(ptx("old"))) + fatbin(entry(ptx("new", 100), arch=100)))
    assert [kernel["name"] for kernel in kernels("k.fatbin", *ARCH)] == ["old"]
    assert "left out 1 image that sm_90 does not load" in run(PTXSIG, "inspect", "k.fatbin", *ARCH).stderr
    assert [kernel["name"] for kernel in kernels("k.fatbin", *ARCH, "-k", "new")] == ["new"]
    assert len(kernels("k.fatbin", "--arch", "sm_75")) == 2


def test_a_name_means_the_same_kernel():
    inner = fatbin(entry(ptx("_ZN2ns1kEi")))
    write("k.fatbin", inner + fatbin(entry(ptx("_Z1kf", 100, "f32"), arch=100)))
    assert as_json("pack", "k.fatbin", *ARCH, "-k", "k", "1")["symbol"] == "_Z1kf"
    assert verdicts("check", "k.fatbin", *ARCH, "-k", "k", "--block", 1) == ["error arch-unsupported"]


def cubin(source, gpu):
    return entry(nvcc(source, "-cubin", f"-arch=sm_{gpu}", output="k.cubin").read_bytes(), kind=2, arch=gpu)


@needs_toolkit
def test_a_kernel_that_only_another_build_has():
    both = "__global__ void k(int) {}"
    write("k.fatbin", fatbin(cubin(both, 90), cubin(both + "__constant__ int v; __global__ void j(int) {}", 100)))
    assert verdicts("check", "k.fatbin", *ARCH, "-k", "j", "--block", 1) == ["error arch-unsupported"]
    assert ptxsig("pack", "k.fatbin", *ARCH, "-k", "j", "--format", "hex", "1") == "01000000\n"
    assert library.load("k.fatbin", arch="sm_90")["j"].size == 4


@needs_toolkit
def test_ptx_still_gives_the_types():
    source = 'extern "C" __global__ void k(float* p) { *p *= 3; }'
    nvcc(source, "-fatbin", *gencode("sm_80", "sm_90", "compute_120"), output="k.fatbin")
    assert verdicts("check", "k.fatbin", *ARCH, "--proto", "void k(double*)") == ["error param-pointee"]
    assert "float*" in ptxsig("inspect", "k.fatbin", *ARCH)
    assert "PTX for another architecture" in ptxsig("check", "k.fatbin", *ARCH, "--proto", "void k(float*)")


def test_a_check_for_a_gpu_that_nothing_serves_says_so():
    write("k.ptx", ptx("k", 100))
    assert "no build of it runs on that GPU" in ptxsig("check", "k.ptx", *ARCH, "--proto", "int")


@needs_toolkit
def test_bounds_are_those_of_the_build_that_serves():
    source = '#if __CUDA_ARCH__ < 900\n#define N 256\n#else\n#define N 128\n#endif\nextern "C" __global__ '
    nvcc(source + "__launch_bounds__(N) void k() {}", "-fatbin", *gencode("compute_80", "sm_90"), output="k.fatbin")
    assert "at most 128 threads" in ptxsig("inspect", "k.fatbin", *ARCH)


@needs_toolkit
def test_an_empty_cubin_serves_nobody():
    nvcc("__global__ void k() {}", "-c", "-Xcompiler=-fPIC", *gencode("sm_90"), output="k.o")
    run("nvcc", "-shared", "-arch=sm_80", "k.o", "-o", "k.so")
    assert [kernel["name"] for kernel in kernels("k.so", "--arch", "sm_80")] == ["k"]


@needs_toolkit
def test_units_stay_apart():
    source = 'extern "C" __global__ __launch_bounds__(%d) void k(float* p) {}'
    nvcc(source % 64, "-c", *gencode("sm_80", "compute_80"), output="a.o")
    nvcc(source % 256, "-c", *gencode("sm_80", "sm_90"), output="b.o")
    run("ar", "rc", "k.a", "a.o", "b.o")
    for files in (["k.a"], ["a.o", "b.o"]):
        assert verdicts("check", *files, *ARCH, "-k", "k", "--block", 128) == ["error block-size"]


@needs_toolkit
def test_a_links_inputs_are_listed_only_where_it_lacks_their_kernels():
    flags = ["-dc", "-Xcompiler=-fPIC", *gencode("sm_80", "sm_90", "sm_120")]
    nvcc("__global__ void linked(int) {}", *flags, output="a.o")
    nvcc("__global__ void forgotten(int) {}", *flags, output="b.o")
    run("nvcc", "-dlink", *flags[1:], "a.o", "-o", "link.o")
    run("g++", "-shared", "a.o", "b.o", "link.o", "-o", "k.so")
    assert sorted(kernel["name"] for kernel in kernels("k.so")) == ["forgotten"] * 3 + ["linked"] * 4
    assert "forgotten: it was compiled with -rdc" in ptxsig("lint", "k.so", *ARCH, code=1)
