import re
import sys
from pathlib import Path

import pytest
from harness import CORPUS, PTXSIG, ROOT, needs_toolkit, ptxsig, run, write, write_ptx
from languages import BINDINGS, EACH, RUSTC, needs, output_of, tool

AWKWARD = r"""
#include <cuda.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
namespace a { struct Item { int x; }; enum Kind { None, self, nothing = 0, least = -2147483647 - 1 }; }
struct a_Item { double x; };
struct Self { a::Kind Kind; int n, N, type, func, lambda, _, set_n, errno_, größe; a::Item Item; int Self_; };
struct Node { Node* next; const Node* const* back; float (*rows)[4];
              void (*call)(int); struct Hidden* hidden; int rest[]; };
enum class Wide : unsigned long long { most = ~0ull };
enum class Empty : char {};
struct Flags { bool on : 1; a::Kind kind : 32; char letter : 7; Wide wide : 40; union { int i; float f; }; };
struct Tag {};
struct Pointer { __half2 h; __nv_bfloat16 b[2]; __nv_fp8_e4m3 e; __int128 big; };
__constant__ a::Item items[3];
__device__ int type;
__global__ void k(a::Item, a_Item, Self self, Node* match, Flags, Tag, Pointer, Empty,
                  const char* params, int SYMBOL) {}
__global__ void k(const __grid_constant__ CUtensorMap with_params, Wide symbol) {}
__global__ void K() {}
struct KArgs { int n; };
__global__ void __launch_bounds__(128) bounded(KArgs max_threads) {}
template <class T, int N> __global__ void a_name_that_goes_on_and_on_for_a_good_while_longer_than_a_line(T) {}
template __global__ void a_name_that_goes_on_and_on_for_a_good_while_longer_than_a_line<const float*, -1>(const float*);
template __global__ void a_name_that_goes_on_and_on_for_a_good_while_longer_than_a_line<const float*, 1>(const float*);
"""
PRINTS_A_BOUND = {
    "c": '#include <stdio.h>\n#include "kernels.h"\nint main(void) { printf("%d", BOUNDED_MAX_THREADS); }',
    "rust": 'mod kernels; fn main() { print!("{}", kernels::BoundedArgs::MAX_THREADS); }',
    "go": 'package main\nimport "fmt"\nfunc main() { fmt.Print(BoundedMaxThreads) }',
    "csharp": "System.Console.Write(main.BoundedArgs.MaxThreads);",
    "python": "import kernels; print(kernels.BoundedArgs.MAX_THREADS, end='')",
}


@needs_toolkit
@EACH
def test_awkward_names_and_unknown_types_compile(language):
    untyped = write_ptx(
        "*/\n.ptx",
        ".entry $odd(.param .u64 a, .param .b32 b, .param .align 16 .b8 c[32]) {} .global .b8 raw[7];"
        ".entry _Z1jP3Box4Edge3Box(.param .u64 a, .param .u32 b, .param .align 4 .b8 c[12]) {}"
        ".entry _Z4a$$bv() {}",
    )
    files = [write("k.cu", AWKWARD), untyped, *sorted(CORPUS.glob("[bclst]*.ptx"))]
    ptxsig("bindings", *files, "--lang", language, "--package", "main", "-o", BINDINGS[language])
    assert output_of(language, PRINTS_A_BOUND[language]) == "128"
    assert "only its size is known" in Path(BINDINGS[language]).read_text()
    ptxsig("bindings", *reversed(files), "--lang", language, "--package", "main", "-o", BINDINGS[language], "--check")


@needs_toolkit
@pytest.mark.parametrize(
    ("language", "old", "new", "command"),
    [
        ("c", "int16_t tag", "int64_t tag[2]", ["gcc", "-fsyntax-only", "kernels.h"]),
        pytest.param("rust", "tag: i16", "tag: i64", [*RUSTC, "--crate-type=lib", "kernels.rs"], marks=needs("rust")),
        pytest.param("go", "int16", "int64", ["go", "build", "kernels.go"], marks=needs("go")),
        ("python", "c_int16", "c_int64", [sys.executable, "kernels.py"]),
    ],
)
def test_another_layout_does_not_build(language, old, new, command):
    source = write("k.cu", "struct S { short tag; double x; }; __global__ void k(S) {}")
    text = ptxsig("bindings", source, "--lang", language)
    write(BINDINGS[language], text)
    tool(*command)
    write(BINDINGS[language], text.replace(old, new))
    tool(*command, code=1)


@needs_toolkit
def test_numpy_takes_the_dtypes():
    source = (
        "struct In { char c; float4 v; }; struct Out { bool b; In in[2]; const int* p; }; __global__ void k(Out*) {}"
    )
    ptxsig("bindings", write("k.cu", source), "--lang", "python", "-o", "kernels.py")
    program = (
        "import numpy, kernels; d = numpy.dtype(kernels.OUT_DTYPE); print(d.itemsize, d['in_'].base.fields['v'][1])"
    )
    assert run(sys.executable, "-c", program, env={}).stdout.split() == ["96", "16"]


def test_c_has_the_prototypes_that_matlab_takes():
    text = ptxsig("bindings", CORPUS / "basics.ptx", "--lang", "c", "--match", "scale")
    assert '#define SCALE_PROTOTYPE "float*, const float*, float, int, bool"' in text
    assert "gain" not in text


def test_a_stale_file_fails_with_a_diff_and_stays():
    command = ["bindings", write_ptx("k.ptx", ".entry k(.param .f32 a) {}"), "--lang", "rust", "-o", "k.rs"]
    assert "stale" in ptxsig(*command, "--check", code=1)
    ptxsig(*command)
    saved = write("k.rs", b"\xef\xbb\xbf" + Path("k.rs").read_bytes().replace(b"\n", b"\r\n")).read_bytes()
    assert "up to date" in ptxsig(*command, "--check")
    write_ptx("k.ptx", ".entry k(.param .f64 a) {}")
    assert "\n-    pub a: f32,\n+    pub a: f64,\n" in ptxsig(*command, "--check", code=1)
    assert Path("k.rs").read_bytes() == saved


def test_keeps_a_file_that_it_did_not_write():
    command = ["bindings", CORPUS / "basics.ptx", "--lang", "c", "-o", write("k.h", "int mine;")]
    assert "--force" in ptxsig(*command, code=2)
    assert Path("k.h").read_text() == "int mine;"
    ptxsig(*command, "--force")
    assert "no name for a package" in ptxsig(*command, "--package", "a; b", code=2)


def recipe(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/bindings.md").read_text(), re.DOTALL)


JOB = (ROOT / "tests/bindings/launch/kernels.cu").read_text


@needs_toolkit
@needs("rust")
def test_the_recipe_for_cargo():
    write("Cargo.toml", '[package]\nname = "example"\nversion = "0.1.0"\nedition = "2021"\n')
    write("kernels.cu", JOB())
    for name, text in zip(("build.rs", "src/main.rs"), recipe("rust"), strict=True):
        write(name, text)
    tool("cargo", "run", "--offline", "-q")
    write("kernels.cu", JOB().replace("double scale", "int scale"))
    assert "mismatched types" in tool("cargo", "build", "--offline", code=101).stderr


@needs_toolkit
@needs("go")
def test_the_recipe_for_go_generate():
    write("go.mod", "module example\ngo 1.21\n")
    write("cuda/kernels.cu", JOB())
    write("main.go", recipe("go")[0])
    tool("go", "generate")
    assert tool("go", "run", ".").stdout == "run true\n"


@needs_toolkit
def test_a_symbol_that_only_the_real_build_knows_is_left_out():
    write(
        "k.cu",
        "namespace { __global__ void hidden() {} }\n__global__ void shown() {} void use() { hidden<<<1, 1>>>(); }",
    )
    done = run(PTXSIG, "bindings", "k.cu", "--lang", "c")
    assert "shown" in done.stdout
    assert "hidden" not in done.stdout
    assert "hidden is left out" in done.stderr


@needs_toolkit
def test_an_enumerator_that_fills_its_bit_field():
    write("k.cu", "enum Mode { a, b, c, d }; struct Flags { Mode mode : 2; }; __global__ void k(Flags) {}")
    ptxsig("bindings", "k.cu", "--lang", "c", "-o", "kernels.h")
    body = 'Flags flags = {0}; Flags_set_mode(&flags, Mode_d); printf("%d", Flags_get_mode(&flags));'
    assert output_of("c", f'#include <stdio.h>\n#include "kernels.h"\nint main(void) {{ {body} }}\n') == "3"


@pytest.mark.parametrize(("language", "name"), [("go", "type"), ("csharp", "A.class")])
def test_a_keyword_names_no_package(language, name):
    assert "no name for a package" in ptxsig(
        "bindings", CORPUS / "basics.ptx", "--lang", language, "--package", name, code=2
    )


def test_another_languages_keyword_names_a_package():
    assert "package internal" in ptxsig("bindings", CORPUS / "basics.ptx", "--lang", "go", "--package", "internal")
