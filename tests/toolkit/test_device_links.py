"""Programs and libraries built with -rdc, which hold a link's inputs beside its result."""

from pathlib import Path

import pytest
from containers import zip_of
from harness import as_json, gencode, kernels, needs_toolkit, nvcc, ptxsig, run, verdict_on, verdicts, write

pytestmark = needs_toolkit
LAUNCHED = "__global__ void k(float* p) { *p = 1; } void call_k() { k<<<1, 1>>>(0); }"
LIBRARY = ["-shared", "-Xcompiler=-fPIC", "-cudart=shared"]


def test_only_what_was_device_linked_runs():
    source = "__device__ float f(); __global__ void a(float* p) { *p = f(); }"
    flags = ["-dc", "-Xcompiler=-fPIC"]
    nvcc(source, *flags, *gencode("sm_80", "sm_90"), output="a.o")
    nvcc("__device__ float f() { return 1; }", *flags, *gencode("sm_80"), output="f.o")
    nvcc("int host() { return 1; }", "-c", "-Xcompiler=-fPIC", output="host.o")
    run("nvcc", "-dlink", "-Xcompiler=-fPIC", *gencode("sm_80"), "a.o", "f.o", "-o", "link.o")
    run("g++", "-shared", "a.o", "f.o", "link.o", "host.o", "-o", "k.so")
    assert verdicts("lint", "k.so", "--arch", "sm_80") == []
    assert "not device-linked for sm_90" in ptxsig("lint", "k.so", "--arch", "sm_90", code=1)
    assert "not for the GPUs" in ptxsig("lint", "--link", "a.o", "f.o", "--arch", "sm_90", code=1)
    assert "is linked" in ptxsig("check", "a.o", "--block", 1024, "--arch", "sm_80")


@pytest.mark.parametrize("codes", [["sm_90"], ["sm_90", "compute_90"]])
@pytest.mark.parametrize(
    "beside",
    ["", "template <class T> __global__ void t(T) {} void f() { t<<<1, 1>>>(1); }", LAUNCHED.replace("k", "j")],
)
def test_a_kernel_that_the_link_left_out_spoils_no_verdict(codes, beside):
    sources = [write("a.cu", LAUNCHED + "int main() {}"), write("b.cu", beside + "__global__ void unused(int*) {}")]
    run("nvcc", "-rdc=true", *gencode(*codes), *sources, "-o", "program")
    assert verdicts("lint", "program", "--arch", "sm_90", "--no-jit") == []
    assert "unused: the device link left it out" in ptxsig("lint", "program", "--arch", "sm_90")
    assert verdict_on("program", "sm_90") == "native"
    assert verdict_on("program", "sm_80") == "none"


def test_a_shared_template_does_not_hide_that_an_object_was_never_linked():
    template = "template <class T> __global__ void t(T) {} template __global__ void t(int);"
    flags = ["-dc", "-Xcompiler=-fPIC", *gencode("sm_90")]
    nvcc(template, *flags, output="a.o")
    nvcc(template + "__global__ void forgotten() {}", *flags, output="b.o")
    run("nvcc", "-dlink", *flags[1:], "a.o", "-o", "link.o")
    run("g++", "-shared", "a.o", "b.o", "link.o", "-o", "k.so")
    assert "forgotten: it was compiled with -rdc" in ptxsig("lint", "k.so", "--arch", "sm_90", code=1)


def test_each_library_of_a_wheel_has_its_own_link():
    files = {
        f"{gpu}.so": nvcc(LAUNCHED, *LIBRARY, "-rdc=true", f"-arch={gpu}", output=f"{gpu}.so")
        for gpu in ("sm_80", "sm_90")
    }
    files["copy.so"] = Path("sm_80.so")
    write("k.whl", zip_of({name: path.read_bytes() for name, path in files.items()}))
    assert as_json("lint", "k.whl", "--arch", "sm_90,sm_120")["findings"] == []
    assert "3 kernels" in ptxsig("inspect", "k.whl", "--summary").splitlines()[0]
    assert len(kernels("k.whl", "--arch", "sm_90")) == 3


@pytest.mark.parametrize(
    ("declaration", "use", "definition"),
    [("float f()", "f()", "float f() { return 1; }"), ("float f", "f", "float f = 1;")],
)
def test_jit_needs_the_ptx_of_all_that_is_used(declaration, use, definition):
    flags = ["-dc", "-Xcompiler=-fPIC"]
    nvcc(
        f"extern __device__ {declaration};" + LAUNCHED.replace("*p = 1", f"*p = {use}"),
        *flags,
        "-arch=sm_80",
        output="k.o",
    )
    for codes, is_linkable in ((["sm_80"], False), (["sm_80", "compute_80"], True)):
        nvcc("__device__ " + definition, *flags, *gencode(*codes), output="f.o")
        run("nvcc", "-arch=sm_90", "-dlink", "k.o", "f.o", code=0 if is_linkable else 255)
        run("nvcc", *LIBRARY, *gencode("sm_80"), "k.o", "f.o", "-o", "k.so")
        assert verdicts("lint", "k.so", "--arch", "sm_80,sm_90") == ([] if is_linkable else ["error arch-unsupported"])
        assert verdict_on("k.so", "sm_90") == ("jit" if is_linkable else "none")


def test_a_link_for_another_gpu_is_an_error_beside_code_for_the_right_one():
    nvcc(LAUNCHED, "-dc", *gencode("sm_90"), output="a.o")
    nvcc("__global__ void j() {} int main() {}", "-c", *gencode("sm_90"), output="main.o")
    run("nvcc", "-dlink", *gencode("sm_80"), "a.o", "-o", "link.o")
    run("nvcc", "--no-device-link", "a.o", "main.o", "link.o", "-o", "program")
    assert "not device-linked for sm_90" in ptxsig("lint", "program", "--arch", "sm_90", code=1)
