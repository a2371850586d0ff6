"""Whether real builds run on a GPU, against what the compilers say."""

import json
import random
import re
import subprocess
from pathlib import Path

import pytest
from generated_kernels import hungry_module
from harness import (
    HEADER,
    as_json,
    gencode,
    kernels,
    needs_toolkit,
    nvcc,
    ptxsig,
    run,
    validator,
    verdict_on,
    verdicts,
    write,
    write_ptx,
)

pytestmark = needs_toolkit
PLAIN = 'extern "C" __global__ void k(float* p) { *p = 1; }'


def assembles(path, gpu):
    return subprocess.run(["ptxas", f"-arch={gpu}", path], capture_output=True, check=False).returncode == 0


@pytest.mark.parametrize(("seed", "gpu"), list(enumerate(["sm_80", "sm_90", "sm_90", "sm_120"])))
def test_resources_are_what_ptxas_reports(seed, gpu):
    write("k.ptx", hungry_module(random.Random(seed), 12))
    log = run("ptxas", "-v", f"-arch={gpu}", "k.ptx", "-o", "k.cubin").stderr
    reported = {
        name: (int(registers), int(stack), int((re.findall(r"(\d+) bytes smem", rest) or [0])[0]))
        for name, stack, registers, rest in re.findall(
            r"for (\w+)\n +(\d+) bytes stack.*\n.*Used (\d+) registers(.*)", log
        )
    }
    found = {kernel["name"]: kernel["resources"] for kernel in kernels("k.cubin")}
    assert {name: (r["registers"], r["stack"], r["static_shared"]) for name, r in found.items()} == reported
    assert {k["name"]: k["resources"]["static_shared"] for k in kernels("k.ptx")} == {
        n: r[2] for n, r in reported.items()
    }

    rows = [
        line.split()
        for line in ptxsig("inspect", "k.cubin", "--resources", "--sort", "registers", "--match", "k?").splitlines()
    ]
    assert [int(row[0]) for row in rows[1:]] == sorted(
        (r[0] for name, r in reported.items() if len(name) == 2), reverse=True
    )
    hungriest, most = rows[1][-1], int(rows[1][4])
    assert verdicts("check", "k.cubin", "-k", hungriest, "--block", most) == []
    assert verdicts("check", "k.cubin", "-k", hungriest, "--block", most + 1)[0].startswith("error block-")


def static_shared(path):
    return {kernel["name"]: kernel["resources"].get("static_shared") for kernel in kernels(path)}


def test_static_shared_memory_behind_pointers_to_functions():
    function = "__device__ __noinline__ float %s(int i) { __shared__ float t[%d]; t[i] = i; return t[i / 2]; }"
    source = "".join(function % each for each in [("stored", 100), ("passed", 10), ("called", 1000)])
    source += """__device__ float (*pointer)(int) = stored;
    __global__ void indirect(float* p, float (*f)(int)) { *p = f(*p); }
    __global__ void takes(void** p) { *p = (void*)passed; }
    __global__ void reads(void** p) { *p = (void*)pointer; }
    __global__ void direct(float* p) { *p = called(*p); }
    __global__ void plain(float* p) { *p = 1; }"""
    run("ptxas", "-arch=sm_80", nvcc(source), "-o", "k.cubin")
    assert static_shared("k.ptx") == static_shared("k.cubin")
    assert static_shared("k.ptx")["indirect"] == 440


def test_static_shared_memory_of_a_debug_build():
    source = """__shared__ float a[100], b[10]; extern __shared__ float rest[];
    __global__ void own(int i) { __shared__ char c[3]; __shared__ double d[5]; c[i] = d[i]; }
    __global__ void padded(int i) { __shared__ char c[3]; c[i] = rest[i]; }
    __global__ void both(int i) { a[i] = b[i]; }
    __global__ void one(int i) { b[i] = 1; }
    __global__ void other(int i) { a[i] = rest[i]; }"""
    run("ptxas", "-arch=sm_80", nvcc(source, "-ptx", "-G"), "-o", "k.cubin")
    assert static_shared("k.ptx") == {**static_shared("k.cubin"), "padded": None, "one": None, "other": None}
    assert "static shared memory is not known" in ptxsig("check", "k.ptx", "-k", "one", "--block", 1)


def test_a_kernel_that_the_loaded_build_lacks():
    source = PLAIN + '\n#if __CUDA_ARCH__ < 900\nextern "C" __global__ void old() {}\n#endif\n'
    nvcc(source, "-fatbin", *gencode("compute_80", "sm_90"), output="k.fatbin")
    assert verdicts("lint", "k.fatbin", "--arch", "sm_86,sm_120") == []
    assert "old: it is built for compute_80, but sm_90 loads" in ptxsig("lint", "k.fatbin", "--arch", "sm_90", code=1)


@pytest.mark.parametrize("flag", ["-O3", "-lineinfo", "-G"])
def test_static_shared_memory_with_line_information(flag):
    source = """__shared__ float common[8];
    __device__ __noinline__ float f(int i) { __shared__ float own[16]; own[i] = common[i]; return own[i / 2]; }
    __global__ void k(float* p, int i) { __shared__ float tile[32]; tile[i] = common[i] = *p; *p = tile[3] + f(i); }
    __global__ void j(float* p, int i) { common[i] = *p; __syncthreads(); *p = common[1]; }"""
    nvcc(source, "-ptx", flag)
    run("ptxas", "-arch=sm_80", "k.ptx", "-o", "k.cubin")
    assert static_shared("k.ptx")["k"] == static_shared("k.cubin")["k"] == 224


@pytest.mark.parametrize(
    "target", ["sm_75", "sm_86", "sm_87", "sm_89", "sm_90a", "sm_100f", "sm_103", "sm_110", "sm_121a"]
)
def test_versions_and_targets_agree_with_ptxas(target):
    for version in ("6.2", "6.3", "7.0", "7.1", "7.3", "7.4", "7.7", "7.8", "8.0", "8.6", "8.7", "8.8", "9.0"):
        path = write("k.ptx", f".version {version}\n.target {target}\n.address_size 64\n.entry k() {{ ret; }}")
        assert (verdicts("lint", path) == []) == assembles(path, target), version


@pytest.mark.parametrize("target", ["sm_90", "sm_90a"])
@pytest.mark.parametrize(
    "text",
    [
        ".entry k() { .shared .b8 s[49152]; ret; }",
        ".entry k() { .shared .b8 s[49153]; ret; }",
        ".entry k() { { .shared .b8 s[232449]; } ret; }",
        ".entry k() { /* ; .shared .b8 s[999999]; */ ret; }",
        ".shared .b8 g[30000]; .func f() { st.volatile.shared.u8 [g], 1; ret; }"
        ".entry k() { .shared .b8 s[30000]; call f; ret; }",
        ".shared .b8 g[30000]; .entry k() { .shared .b8 s[30000]; ret; }",
        ".const .b8 c[65536]; .entry k() { ret; }",
        ".const .b8 c[65536]; .const .b8 d; .entry k() { ret; }",
        ".func f(); .entry k() { call f; ret; }",
        ".func f(); .entry k() { call f; ret; } .func f() { ret; }",
        ".func g() { ret; } .func f(); .alias f, g; .entry k() { call f; ret; }",
    ],
)
def test_declarations_agree_with_ptxas(target, text):
    path = write_ptx("k.ptx", text, HEADER.replace("sm_80", target))
    assert (verdicts("lint", path) == []) == assembles(path, target)


def test_assemble_finds_the_rest():
    write_ptx(
        "k.ptx", ".entry k() {\n.reg .b32 r;\nredux.sync.add.s32 r, 1, 0xff;\n}", HEADER.replace("sm_80", "sm_52")
    )
    assert verdicts("lint", "k.ptx") == []
    (finding,) = as_json("lint", "k.ptx", "--assemble", "--arch", "sm_61,sm_90", code=1)["findings"]
    assert (finding["kernel"], finding["location"]["line"], "redux" in finding["message"]) == ("k", 6, True)
    write_ptx("new.ptx", ".entry k() {}", HEADER.replace("8.7", "19.9"))
    assert verdicts("lint", "new.ptx", "--assemble") == ["warning image-unread"]
    assert "ptxas was not found" in ptxsig("lint", "k.ptx", "--assemble", code=2, env={"CUDA_HOME": "."})


def test_jetsons_and_jit():
    nvcc(PLAIN, "-fatbin", *gencode("sm_87"), output="jetson.fatbin")
    nvcc(PLAIN, "-fatbin", *gencode("sm_80", "compute_80"), output="desktop.fatbin")
    assert verdicts("lint", "jetson.fatbin", "--arch", "sm_87") == []
    assert verdicts("lint", "jetson.fatbin", "--arch", "sm_89") == ["error arch-unsupported"]
    assert verdicts("lint", "desktop.fatbin", "--arch", "sm_87") == ["warning jetson-cubin"]
    assert verdicts("lint", "desktop.fatbin", "--arch", "sm_86,sm_90", "--no-jit") == ["error jit-needed"]


def test_summary():
    nvcc(PLAIN, "-c", *gencode("sm_80", "compute_90"), output="a.o")
    nvcc(PLAIN.replace("k(", "j("), "-c", *gencode("sm_86", "sm_90", "sm_120"), output="b.o")
    summary = json.loads(ptxsig("inspect", "a.o", "b.o", "--summary", "--format", "json"))
    validator("summary").validate(summary)
    runs = {gpu["gpu"]: gpu["runs"] for gpu in summary["gpus"]}
    assert [runs[f"sm_{number}"] for number in (75, 80, 89, 90, 100, 121)] == [
        "none",
        "partial",
        "native",
        "jit",
        "partial",
        "jit",
    ]
    assert [size["code"] for size in summary["sizes"]] == ["sm_80", "sm_86", "sm_90", "sm_120", "compute_90"]
    assert len(ptxsig("inspect", "a.o", "b.o", "--summary").splitlines()) <= 24


def test_a_stub_that_only_traps():
    stubs = [
        "__trap()",
        "assert(false)",
        'printf("no %d", 1); __trap()',
        'asm("brkpt;")',
        'if (threadIdx.x == 0) printf("no"); __trap()',
    ]
    real = ["assert(*p); *p = 2", "if (*p) __trap(); *p = 2", "for (;;) atomicAdd(p, 1)"]
    source = "#include <cassert>\n#include <cstdio>\n" + "".join(
        f'extern "C" __global__ void k{number}(float* p) {{\n'
        f"#if __CUDA_ARCH__ >= 900\n*p = 1;\n#else\n{body};\n#endif\n}}\n"
        for number, body in enumerate(stubs + real)
    )
    nvcc(source, "-fatbin", *gencode("sm_80", "compute_80", "sm_90"), output="k.fatbin")
    for gpu, count in (("sm_86", len(stubs)), ("sm_90", 0), ("sm_120", len(stubs))):
        findings = as_json("lint", "k.fatbin", "--arch", gpu)["findings"]
        assert [(f["rule"], f["kernel"]) for f in findings] == [("kernel-stub", f"k{n}") for n in range(count)]


def test_what_was_linked_links():
    calls = (
        "extern __constant__ float table[4]; __device__ float f();__global__ void a(float* p) { *p = table[0] + f(); }"
    )
    flags = ["-c", "-rdc=true", "-Xcompiler=-fPIC"]
    nvcc(calls, *flags, output="a.o")
    nvcc("__constant__ float table[4]; __device__ float f() { return table[1]; }", *flags, output="b.o")
    run("nvcc", "-dlink", "-Xcompiler=-fPIC", "a.o", "b.o", "-o", "link.o")
    run("nvcc", "-shared", "a.o", "b.o", "-o", "k.so")
    run("ar", "rc", "k.a", "a.o", "b.o", "link.o")
    for files in (["k.so"], ["k.a"], ["a.o", "b.o"], ["a.o", "b.o", "link.o"]):
        assert verdicts("lint", "--link", *files) == [], files
    assert verdicts("lint", "a.o") == []
    assert verdicts("lint", "--link", "a.o") == ["error link-undefined"] * 2


def test_a_kernel_that_the_loaded_build_lacks_is_missing():
    source = PLAIN + "\n#if __CUDA_ARCH__ < 900\n__global__ void old(int* p) { *p = 2; }\n#endif\n"
    nvcc(source, "-fatbin", *gencode("compute_80", "sm_90"), output="k.fatbin")
    assert "sm_90 loads another build of its unit" in ptxsig("lint", "k.fatbin", "--arch", "sm_90", code=1)
    assert verdict_on("k.fatbin", "sm_90") == "partial"
    assert verdicts("lint", "k.fatbin", "--arch", "sm_89") == []
    assert verdict_on("k.fatbin", "sm_89") == "jit"


def test_large_parameters_need_a_newer_driver():
    cubin = nvcc("struct S { char c[5000]; }; __global__ void k(S) {}", "-cubin", output="k.cubin").read_bytes()
    # The attribute that has the toolkit's release, as 12.1 would write it.
    write("k.cubin", re.sub(rb"(?s)\x04\x37\x04\0.", b"\x04\x37\x04\0" + bytes([121]), cubin))
    assert "4 KiB" in ptxsig("lint", "k.cubin", "--cuda", "12.0", code=1)
    assert verdicts("lint", "k.cubin", "--cuda", "12.1") == []


def test_a_tile_kernel_has_a_block_of_one():
    text = ".visible .global .b8 ___NV_TILE_LAUNCH_META_DATA___[64]; .visible .entry %s() .reqntid 128 { ret; }"
    for name in "ab":
        run("ptxas", "-c", "-arch=sm_90", write_ptx("k.ptx", text % name), "-o", f"{name}.cubin")
    assert verdicts("lint", "--link", "a.cubin", "b.cubin") == []
    # In place of the attribute for the toolkit's release, that for the language.
    write("tile.cubin", re.sub(rb"(?s)\x04\x37\x04\0.", b"\x04\x66\x04\0\x07", Path("a.cubin").read_bytes()))
    assert verdicts("check", "tile.cubin", "--block", 1) == []
    assert "block of 1" in ptxsig("check", "tile.cubin", "--block", 128, code=1)
