import json
from pathlib import Path

import pytest
from harness import (
    CORPUS,
    as_json,
    gencode,
    kernels,
    layouts,
    needs_toolkit,
    nvcc,
    ptxsig,
    run,
    validator,
    verdicts,
    write,
)
from ptxas import cubin_layout

pytestmark = needs_toolkit
STRUCTS = (CORPUS / "structs.cu").read_text()


def test_every_container_gives_the_cubins_layout():
    expected = cubin_layout(nvcc(STRUCTS, "-cubin", "-arch=sm_90", output="k.cubin"))
    files = [
        nvcc(STRUCTS, "-fatbin", "-arch=sm_90", f"--compress-mode={mode}", output=f"{mode}.fatbin")
        for mode in ("none", "speed", "size")
    ]
    files.append(nvcc(STRUCTS, "-c", "-arch=sm_90", "-rdc=true", output="a_relocatable_object.o"))
    files.append(nvcc(STRUCTS + "int main() {}", "-c", "-arch=sm_90", "-Xcompiler=-fPIC", output="k.o"))
    run("ar", "rcs", "k.a", write("odd.txt", "x"), "a_relocatable_object.o")
    run("nvcc", "-shared", "k.o", "-o", "k.so")
    run("nvcc", "k.o", "-o", "program")
    for file in ["k.cubin", *files, "k.a", "k.so", "program"]:
        assert layouts(file, "--images", "cubin") == layouts(file, "--arch", "sm_90") == expected, file
        assert verdicts("diff", "k.cubin", file) == []
    for file in ("k.cubin", "k.a", "k.o"):
        assert "truncated" in ptxsig("inspect", write("cut", Path(file).read_bytes()[:-100]), code=2)


@pytest.mark.parametrize("flags", [["-arch=sm_90"], ["-arch=sm_90a", "-rdc=true"], ["-arch=sm_120a"]])
def test_cubin_has_what_its_ptx_has(flags):
    source = (CORPUS / "basics.cu").read_text() + (CORPUS / "launch.cu").read_text() + "__managed__ int shared_count;"
    files = [nvcc(source, "-ptx", *flags), nvcc(source, "-cubin", *flags, output="k.cubin")]

    def facts(file):
        (module,) = as_json("inspect", file)["modules"]
        variables = {
            v["name"]: (v["space"], v["size"], v["managed"]) for v in module["variables"] if v["space"] != "shared"
        }
        return module["target"], variables, {kernel["name"]: kernel.get("bounds") for kernel in module["kernels"]}

    assert facts(files[1]) == facts(files[0])
    assert verdicts("diff", *files, "--fail-on", "warning") == []
    assert verdicts("diff", *reversed(files)) == ["warning arch-dropped"]


def test_one_kernel_for_all_architectures():
    nvcc(STRUCTS, "-fatbin", *gencode("sm_80", "sm_86", "sm_90"), output="k.fatbin")
    assert len(kernels("k.fatbin", "-k", "stamp")) == 3
    assert ptxsig("inspect", "k.fatbin", "-k", "stamp").count("size depends on the GPU; sm_80, sm_86, sm_90") == 1
    assert verdicts("check", "k.fatbin", "--proto", "void stamp(int*, Tile, bool)") == []
    values = ["-k", "stamp", "--format", "hex", "--", "0", "hex:" + "00" * 64, "true"]
    assert "--arch" in ptxsig("pack", "k.fatbin", *values, code=2)
    assert [len(ptxsig("pack", "k.fatbin", "--arch", arch, *values)) // 2 for arch in ("sm_89", "sm_90")] == [97, 113]
    assert verdicts("lint", "k.fatbin", "--arch", "sm_100") == ["error arch-unsupported"]
    assert verdicts("lint", "k.fatbin", "--cuda", "11.8") == ["error version-too-new"]

    ptxsig("snapshot", "k.fatbin", "-o", "k.lock")
    lock = json.loads(Path("k.lock").read_text())
    validator("lock").validate(lock)
    assert len(lock["modules"][0]["kernels"]) == 5
    nvcc(STRUCTS, "-fatbin", *gencode("sm_80"), output="k.fatbin")
    assert verdicts("diff", "k.lock", "k.fatbin") == ["error arch-dropped", "warning arch-dropped"]


def test_a_cubins_offsets_show_a_change_of_alignment():
    nvcc(STRUCTS, "-cubin", "-arch=sm_100", output="old.cubin")
    nvcc(STRUCTS.replace("alignas(64)", ""), "-cubin", "-arch=sm_100", output="new.cubin")
    assert verdicts("diff", "old.cubin", "new.cubin") == ["error param-align"]
    assert verdicts("check", "old.cubin", "--source", "new.cu") == ["error param-align"]


def test_images_that_disagree():
    source = """
        #if __CUDA_ARCH__ >= 900
        typedef long long Count;
        extern "C" __global__ void newer() {}
        #else
        typedef int Count;
        #endif
        extern "C" __global__ void k(Count n) {}"""
    nvcc(source, "-fatbin", *gencode("sm_80", "sm_90"), output="k.fatbin")
    assert verdicts("lint", "k.fatbin", "--arch", "sm_80") == ["error images-disagree", "error arch-unsupported"]
    assert "(in sm_90)" in ptxsig("check", "k.fatbin", "--proto", "void k(int)", code=1)
    assert verdicts("check", "k.fatbin", "--proto", "void k(int)", "--arch", "sm_80") == []
    assert "--arch" in ptxsig("pack", "k.fatbin", "-k", "k", "--", "hex:00000000", code=2)
    ptxsig("snapshot", "k.fatbin", "-o", "k.lock")
    assert verdicts("diff", "k.lock", "k.fatbin") == []


def test_a_body_is_no_part_of_a_relocatable_cubins_contract():
    old = nvcc("__global__ void k(float* p) { *p = sinf(*p); }", "-cubin", "-rdc=true", output="old.cubin")
    assert verdicts("diff", old, nvcc("__global__ void k(float* p) { *p = 1; }", "-cubin", output="new.cubin")) == []


def test_lto_ir_is_named():
    nvcc(STRUCTS, "-c", "-rdc=true", "-gencode=arch=compute_80,code=lto_80", output="k.o")
    assert "LTO IR" in ptxsig("inspect", "k.o")


def test_a_library_with_no_table_of_sections():
    library = nvcc("__global__ void k(int) {}", "-shared", "-Xcompiler=-fPIC", output="k.so")
    whole = layouts(library)
    content = bytearray(library.read_bytes())
    content[40:48], content[60:64] = bytes(8), bytes(4)  # e_shoff; e_shnum and e_shstrndx
    assert layouts(write("bare.so", bytes(content))) == whole


@pytest.mark.parametrize("compiler", ["nvcc", "nvrtc"])
def test_source_for_arm_has_unsigned_char(compiler):
    source = write("k.cu", "struct S { char c; }; __global__ void k(S s, int* out) { *out = s.c; }")
    for inputs in ([source], [nvcc(source.read_text()), "--source", source]):
        question = ["pack", *inputs, "--compiler", compiler]
        ptxsig(*question, "--", "{-1}", 0)
        assert "0 to 255" in ptxsig(*question, "--host", "linux-aarch64", "--", "{-1}", 0, code=1)
