"""Inputs just past each limit of docs/limits.md: what to run, and what it must say. The benchmarks time them too."""

import resource
import zipfile
from pathlib import Path

from containers import ZSTD, entry, fatbin, zstd_frame
from harness import HEADER, PTXSIG, write, write_ptx

CASES = {}


def cap_memory():
    if b"__asan" not in PTXSIG.read_bytes():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def case(says, code=2):
    def add(make):
        CASES[make.__name__] = make, says, code

    return add


def inspecting(statements):
    return ["inspect", write_ptx("k.ptx", statements)]


def with_debug(abbreviations, entries):
    """One unit of DWARF 2, given as lists of bytes."""
    unit = ",".join(map(str, [*(7 + entries.count(",") + 1).to_bytes(4, "little"), 2, 0, 0, 0, 0, 0, 8]))
    sections = f".section .debug_abbrev {{\n.b8 {abbreviations}\n}}\n"
    sections += f".section .debug_info {{\n.b8 {unit},{entries}\n.b8 0\n}}"
    return ["check", write_ptx("k.ptx", ".entry k(.param .u32 n) {}\n" + sections), "--proto", "int"]


@case("the limit is 65536")
def symbol():
    return inspecting(f".entry {'k' * 65537}() {{}}")


@case("_Z1k1AIiiE", code=0)
def demangled_name():
    doubling = "".join(f"S_IS{digit}_S{digit}_E" for digit in "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")
    return inspecting(f".entry _Z1k1AIiiE{doubling}() {{}}")


@case("limit")
def nesting():
    return ["pack", write_ptx("k.ptx", ".entry k(.param .u32 n) {}"), "--", "{" * 257 + "}" * 257]


@case("limit of 32768 parameters")
def parameters():
    return inspecting(f".entry k({', '.join(f'.param .u8 p{n}' for n in range(32769))}) {{}}")


@case("limit")
def variable():
    return inspecting(".global .b8 v[16777216][16777217];")


@case("limit of 33554432 calls")
def calls_to_shared_memory():
    functions = "".join(f".func f{n}() {{ call f{n + 1}; }}\n" for n in range(6000))
    kernels = "".join(f".entry k{n}() {{ call f0; }}\n" for n in range(6000))
    return inspecting(f".func f6000() {{ .shared .b8 s[4]; }}\n{functions}{kernels}")


@case("not-checked", code=0)
def calls_in_a_body():
    call = "{{ .param .b64 a; st.param.b64 [a], %rd1; call f{}, (a); }}"
    functions = "".join(
        f".func f{n}(.param .b64 p) {{ ld.param.u64 %rd1, [p]; {call.format(n + 1) * 20} }}\n" for n in range(1000)
    )
    kernel = f".entry k(.param .u64 p) {{ ld.param.u64 %rd1, [p]; {call.format(0)} }}"
    return ["check", write_ptx("k.ptx", functions + kernel), "--proto", "float*"]


@case("1 kernel", code=0)
def nesting_of_a_body():
    return inspecting(f".entry k(.param .u64 p) {'{' * 5_000_000}{'}' * 5_000_000}")


@case("limit")
def json_nesting():
    return ["diff", write("k.lock", '{"ptxsig_lock": 2, "types": ' + "[" * 5000), write("k.ptx", HEADER)]


@case("0 errors", code=0)
def debug_entries():
    return with_debug("1,17,0,0,0,0", "1," * (1 << 24) + "1")


@case("0 errors", code=0)
def debug_abbreviations():
    return with_debug("1,17,0,0,0," * (1 << 20) + "1,17,0,0,0,0", "1")


@case("within the limit of 536870912 bytes")
def stream_without_kernels():
    return ["inspect", "/dev/zero"]


@case("the limit of 536870912 bytes")
def stream_of_a_lock():
    return ["lint", write("k.ptx", HEADER), "--accept", "/dev/zero"]


def fatbin_of(sizes):
    images = (entry(zstd_frame(HEADER.encode()), flags=ZSTD, unpacked=size) for size in sizes)
    return ["inspect", write("bomb.fatbin", fatbin(*images))]


@case("the limit")
def image():
    return fatbin_of([(1 << 29) + 1])


@case("the limit")
def all_images():
    return fatbin_of([1 << 28] * 100)


def zip_of(sizes):
    with zipfile.ZipFile("bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number, size in enumerate(sizes):
            archive.writestr(f"{number}.so", b"x")
            archive.filelist[-1].file_size = size
    return ["inspect", Path("bomb.zip")]


@case("the limit")
def zip_member():
    return zip_of([(1 << 32) + 1])


@case("the limit")
def all_zip_members():
    return zip_of([1 << 28] * 100)
