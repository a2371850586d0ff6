"""check --caller, on programs that keep their own structs."""

import shutil

import pytest
from harness import as_json, needs_toolkit, ptxsig, verdicts, write
from languages import BINDINGS, RUSTC, needs, tool

pytestmark = needs_toolkit

SOURCE = """
#include <cuda_fp16.h>
enum class Mode : short { fast, exact = 4 };
template <class T> struct Pair { T low, high; };
struct Range { int first, last; };
struct Job { unsigned char flag; double scale; unsigned itemCount;
             __half bias; Mode mode; const float* data; Pair<float> limits; };
extern "C" __global__ void run(Job* job, Range range, Pair<double> more) {}
"""
RUST = """
#[derive(Debug, Default)] #[repr(i16)] enum Mode { #[default] Fast, #[allow(dead_code)] Exact = 4 }
#[derive(Debug, Default)] #[repr(C)] struct Pair<T> { low: T, high: T }
#[derive(Debug, Default)] #[repr(transparent)] struct Device<T>(u64, core::marker::PhantomData<T>);
#[derive(Debug, Default)] #[repr(C)]
struct Job { flag: u8, scale: f64, item_count: u32, bias: u16, mode: Mode, data: Device<f32>, limits: Pair<f32> }
fn main() { for _ in 0..1_u64 { println!("{:?} {:?}", Job::default(), Pair::<f64>::default()); } }
"""
GO = """package main
import "fmt"
type mode int16
type Pair[T any] struct{ Low, High T }
type Job struct { Flag uint8; _ [7]byte; Scale float64; ItemCount uint32
                  Bias uint16; Mode mode; Data uintptr; Limits Pair[float32] }
func main() { fmt.Println(Job{}, Pair[float64]{}) }
"""
C = """
typedef struct { float low, high; } PairFloat;
typedef struct { unsigned char flag; double scale; unsigned item_count;
                 unsigned short bias; short mode; const float *data; PairFloat limits; } Job;
Job job;
int main(void) { return job.flag; }
"""


def built(language, text, *flags):
    write("k.cu", SOURCE)
    if language == "rust":
        tool(*RUSTC, "-g", "-Awarnings", write("main.rs", text))
    elif language == "go":
        write("go.mod", "module example\ngo 1.21\n")
        tool("go", "build", "-o", "main", write("main.go", text), *flags)
    else:
        tool(language, "-g", *flags, write("main.c", text), "-o", "main")
    return ["check", "k.cu", "--caller", "main"]


def paired(command):
    return {pair["kernel"] for pair in as_json(*command)["paired"]}


@pytest.mark.parametrize(
    ("language", "text"), [pytest.param("rust", RUST, marks=needs("rust")), pytest.param("go", GO, marks=needs("go"))]
)
def test_right_copies_pass_and_the_standard_librarys_are_none(language, text):
    command = built(language, text)
    assert verdicts(*command) == []
    assert paired(command) == {"Job", "Mode", "Pair<float>", "Pair<double>"}
    assert "no caller has a type named like `Range`" in ptxsig(*command)


@pytest.mark.parametrize(
    "flags",
    [
        ["gcc"],
        ["gcc", "-gdwarf-4", "-gz"],
        ["gcc", "-c"],
        ["g++"],
        ["clang-19", "-gdwarf-5"],
        ["clang-19", "-c", "-gz"],
    ],
)
def test_each_form_of_debug_information(flags):
    if flags[0] == "clang-19" and not shutil.which("clang-19"):
        pytest.skip("needs clang")
    command = built(flags[0], C, *flags[1:])
    assert (verdicts(*command), paired(command)) == ([], {"Job", "Pair<float>"})
    assert "error caller-layout" in verdicts(*built(flags[0], C.replace("double", "long"), *flags[1:]))


@pytest.mark.parametrize(
    ("language", "old", "new", "words"),
    [
        pytest.param("rust", "#[repr(C)]\n", "", ["main::Job", "scale", "#[repr(C)]"], marks=needs("rust")),
        pytest.param("rust", "Exact = 4", "Exact", ["main::Mode", "exact", "#[repr(i16)]"], marks=needs("rust")),
        pytest.param("rust", "low: T, high: T", "high: T, low: T", ["Pair<f64>"], marks=needs("rust")),
        pytest.param("go", "ItemCount uint32", "ItemCount uint", ["main.Job", "int32"], marks=needs("go")),
        pytest.param("go", "Scale float64", "Scale int64", ["main.Job", "scale"], marks=needs("go")),
        ("gcc", "const float *", "const double *", ["data"]),
    ],
)
def test_a_difference_is_shown_with_its_fix(language, old, new, words):
    text = ptxsig(*built(language, {"rust": RUST, "go": GO, "gcc": C}[language].replace(old, new)), code=1)
    assert [word for word in [*words, "  kernel ", "  caller "] if word not in text] == []


@pytest.mark.parametrize(
    ("language", "program"),
    [
        pytest.param("rust", "mod kernels; fn main() { let _job = kernels::Job::default(); }", marks=needs("rust")),
        pytest.param("go", 'package main\nimport "fmt"\nfunc main() { fmt.Println(Job{}) }', marks=needs("go")),
    ],
)
def test_generated_bindings_pass(language, program):
    ptxsig("bindings", write("k.cu", SOURCE), "--lang", language, "--package", "main", "-o", BINDINGS[language])
    command = built(language, program, BINDINGS[language])
    assert (verdicts(*command), paired(command)) == ([], {"Job", "Mode", "Pair<float>"})


def test_pairing_none_is_an_error():
    command = built("gcc", "struct Other { int x; } other; int main(void) { return 0; }")
    assert verdicts(*command) == ["error nothing-checked"]
    tool("strip", "main")
    assert "no debug information" in ptxsig(*command, code=2)
    assert "must be an ELF" in ptxsig("check", "k.cu", "--caller", "main.c", code=2)


@pytest.mark.parametrize(
    ("kernels", "callers", "expected"),
    [
        ("struct T { size_t n; float* p; }", "struct T { float* data; unsigned long count; }", ["error caller-layout"]),
        ("struct T { float** p; }", "struct T { float* p; }", ["error caller-layout"]),
        ("struct T { float** p; }", "struct T { unsigned long* p; }", []),
        ("enum T { T_SUM, T_MAX }", "enum T { Max, Sum }", ["error caller-layout"]),
        ("enum T { T_SUM, T_MAX }", "enum T { Sum, Max }", []),
    ],
)
def test_what_may_stand_for_what(kernels, callers, expected):
    built("gcc", f"{callers} value; int main(void) {{ return 0; }}")
    write("k.cu", f"{kernels}; __global__ void k(T value) {{}}")
    assert verdicts("check", "k.cu", "--caller", "main") == expected


@needs("go")
def test_gos_own_slices_and_interfaces_do_not_pair():
    built("go", GO)
    write("k.cu", SOURCE + "struct Frame { int a; }; struct Error { int a; }; __global__ void k(Frame, Error) {}")
    assert verdicts("check", "k.cu", "--caller", "main") == []


def test_bindings_with_packed_and_wide_fields_pass():
    write(
        "k.cu",
        "struct __attribute__((packed)) P { char c; double d; }; struct W { __int128 i; char c; };\n"
        "__global__ void k(P, W) {}",
    )
    ptxsig("bindings", "k.cu", "--lang", "c", "-o", "k.h")
    tool("gcc", "-g", "-c", write("main.c", '#include "k.h"\nP p; W w;'))
    assert verdicts("check", "k.cu", "--caller", "main.o") == []
