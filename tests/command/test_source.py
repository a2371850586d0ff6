"""--source. The corpus's header-free files need libclang, but no toolkit."""

import os
from pathlib import Path

import pytest
from harness import CORPUS, as_json, kernels, needs_toolkit, nvcc, ptxsig, verdicts, write, write_ptx

STRUCTS = CORPUS / "structs.ptx"
SOURCE = (CORPUS / "structs.cu").read_text()


@pytest.fixture(params=["toolkit", "no toolkit"])
def _either_way(request, monkeypatch):
    if request.param == "no toolkit":
        monkeypatch.setenv("CUDA_HOME", "nowhere")


@pytest.mark.usefixtures("_either_way")
@pytest.mark.parametrize(("name", "count"), [("basics", 9), ("structs", 5)])
def test_checks_every_kernel(name, count):
    report = as_json("check", CORPUS / f"{name}.ptx", "--source", CORPUS / f"{name}.cu", "--fail-on", "warning")
    assert (report["checked"], report["undeclared"]) == (count, [])


@pytest.mark.usefixtures("_either_way")
@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("float lo, hi", "double lo, hi", ["error param-size"] * 2),
        ("alignas(64)", "", ["error param-align"]),
        ("Index = unsigned short", "Index = int", ["error param-size"]),
        ("struct Empty {}", "struct Empty { virtual void f(); }", ["error param-virtual"]),
        ("struct Narrow", "__global__ void unbuilt(); struct Narrow", ["error kernel-missing"]),
        ("struct Narrow", "__global__ void crop(int); struct Narrow", ["error kernel-missing"]),
        ("struct Narrow", "void crop(int); void launch(); struct Narrow", []),
        ("__global__ void stamp", 'extern "C" __global__ void stamp', ["error linkage"]),
    ],
)
def test_stale_source(before, after, expected):
    text = SOURCE.replace(before, after).replace("(int*, unsigned short)", "(int*, Narrow::Index)")
    assert verdicts("check", STRUCTS, "--source", write("stale.cu", text)) == expected


def test_mismatch_points_into_both_files_and_shows_fields():
    write(
        "host.h",
        "struct Sprite {\n  char tag;\n  double lo;\n};\nvoid draw(float* out, struct Sprite sprite, char depth);",
    )
    text = ptxsig("check", STRUCTS, "--source", "host.h", code=1)
    for part in ("structs.ptx:", "host.h:5:", "8  double lo", "checked 1 kernel, 4 with no declaration"):
        assert part in text
    assert ptxsig("check", STRUCTS, "--source", "host.h", "--format", "github", code=1).startswith(
        "::error file=host.h,line=5"
    )


@pytest.mark.parametrize(
    "header",
    [
        "\ufeff#pragma once\r\n// caf\u00e9\r\nvoid gain(float* samples, float by, double bias);",
        "#include <stdbool.h>\nvoid gain(float new[static 1], float class, double bias);",
        "typedef struct { float v[4]; } float4;\n#define R float\nnamespace {\nvoid gain(float4* p, R, double);\n}",
    ],
)
def test_reads_c_and_cxx_headers(header):
    assert as_json("check", CORPUS / "basics.ptx", "--source", write("host.h", header))["checked"] == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('#include "missing.h"\nvoid gain(float*, float, double);', "missing.h"),
        ("void gain(float*, real, double);", "real"),
        ("void gain(float*, const real, double);\n", "real"),
        ("struct Open; void gain(float*, struct Open, double);", "not defined"),
        ("namespace open {\nvoid gain(float*, float, double);", "ends early"),
        ("void gain(float*, float, double);".encode("utf-16"), "UTF-16"),
    ],
)
def test_bad_source_never_becomes_int(content, cause):
    assert cause in ptxsig("check", CORPUS / "basics.ptx", "--source", write("host.h", content), code=2)


def test_a_second_source_is_checked_against_the_first():
    stale = write(
        "host.h",
        SOURCE.split("__global__")[0].replace("lo, hi", "hi, lo") + "void crop(float*, Box, Edge, Channel, Empty);",
    )
    assert "no fields or enumerators to compare" in ptxsig("check", STRUCTS, "--source", stale)
    for first, second in ((stale, CORPUS / "structs.cu"), (CORPUS / "structs.cu", stale)):
        assert verdicts("check", STRUCTS, "--source", first, "--source", second) == ["error param-fields"]
        assert "param-fields" in ptxsig("inspect", STRUCTS, "--source", first, "--source", second, code=1)


def test_checking_nothing_fails():
    write("other.h", "void unrelated(int);")
    assert verdicts("check", STRUCTS, "--source", "other.h") == ["error nothing-checked"]
    assert "nothing-checked" in ptxsig("snapshot", STRUCTS, "--source", "other.h", "-o", "k.lock", code=1)


def test_says_what_to_install():
    environment = {**os.environ, "PTXSIG_LIBCLANG": "missing.so", "CUDA_HOME": "nowhere"}
    assert "install" in ptxsig("check", STRUCTS, "--source", CORPUS / "structs.cu", code=2, env=environment)


@pytest.mark.usefixtures("_either_way")
def test_headers_are_read_as_the_device_sees_them():
    write_ptx("k.ptx", ".entry k(.param .align 4 .b8 s[16]) {}")
    write(
        "k.cuh",
        """
        struct Base { int a; char b; Base() = default; };
        #if __CUDA_ARCH__ == 800 && defined __NVCC__ && defined FAST
        struct S : Base { char c; float d, e; };
        #endif
        extern "C" __global__ void k(S s);""",
    )
    fields = kernels("k.ptx", "--source", "k.cuh", "--compiler-flag=-DFAST", "--std", "20")[0]["params"][0]["host"]
    assert [field["offset"] for field in fields["fields"]] == [0, 4, 5, 8, 12]


@pytest.mark.parametrize(("name", "expected"), [("host.cpp", ["error param-size"]), ("host.h", ["warning param-size"])])
def test_a_type_that_the_host_sees_otherwise(name, expected):
    write_ptx("k.ptx", ".entry k(.param .f32 x) {}")
    write(
        name,
        '#ifdef __CUDA_ARCH__\ntypedef float Real;\n#else\ntypedef double Real;\n#endif\nextern "C" void k(Real x);',
    )
    assert verdicts("check", "k.ptx", "--source", name) == expected


def test_a_declaration_that_only_the_host_sees():
    write_ptx("k.ptx", ".entry k(.param .f32 x) {}")
    write("host.h", '#ifndef __CUDA_ARCH__\nextern "C" void k(double x);\n#endif')
    assert verdicts("check", "k.ptx", "--source", "host.h") == ["error param-size"]


def test_a_header_of_variables():
    write_ptx("k.ptx", ".const .align 4 .b8 table[16];\n.entry k() {}")
    write("host.h", "extern __constant__ float table[4];\nextern __constant__ float Table[4];")
    assert "Table: the source declares it, but no module has it" in ptxsig("check", "k.ptx", "--source", "host.h")


@pytest.mark.parametrize("library", sorted(Path("/usr/lib").glob("*/libclang-1[6-9].so.1")), ids=lambda path: path.name)
def test_each_installed_libclang_reads_a_header(library, monkeypatch):
    monkeypatch.setenv("PTXSIG_LIBCLANG", str(library))
    assert as_json("check", STRUCTS, "--source", write("structs.cuh", SOURCE), "--fail-on", "warning")["checked"] == 5


# MSVC starts a new unit for a bit-field of another size, and its long has 4 bytes.
@pytest.mark.usefixtures("_either_way")
def test_windows_layout():
    write_ptx("k.ptx", ".entry k(.param .align 16 .b8 s[48]) {}")
    write(
        "host.h",
        "#include <cstdint>\nstruct S { char a : 1; int b : 1; long c; std::int64_t d; float4 e; };\nvoid k(S s);",
    )
    fields = kernels("k.ptx", "--source", "host.h", "--host", "windows")[0]["params"][0]["host"]["fields"]
    assert [(field["offset"], field["size"]) for field in fields] == [(0, 1), (4, 4), (8, 4), (16, 8), (32, 16)]
    write("host.h", "#include <vector>\nvoid k(int);")
    assert "vector" in ptxsig("check", "k.ptx", "--source", "host.h", "--host", "windows", code=2)


def test_packs_structs_field_by_field():
    arguments = ["pack", STRUCTS, "-k", "draw", "--source", CORPUS / "structs.cu", "--format", "hex", "--", "0"]
    box, frames, flags = "01000000" + "00000040" + "000000c0", "030004000500" + "0000", "3f000000"
    assert (
        ptxsig(*arguments, "{{1, 2, -2}, {3, 4, 5}, {1, -1}, 16}", "7")
        == f"{'00' * 8}{box}{frames}{flags}10{'00' * 7}07\n"
    )
    assert "in `flags`, in `layer`, 16 does not fit" in ptxsig(*arguments, "{{1,2,3}, {3,4,5}, {1,16}, 0}", "7", code=1)


def test_prototype_may_use_the_sources_types():
    arguments = [
        "check",
        STRUCTS,
        "-k",
        "draw",
        "--source",
        write("types.h", SOURCE.split("__global__")[0] + "using Depth = char;"),
    ]
    assert verdicts(*arguments, "--proto", "float*, Sprite, Depth") == []
    assert verdicts(*arguments, "--proto", "float*, Box, Depth") == ["error param-size"]


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({"int first; float step;": "float step; int first;"}, ["error param-fields", "error param-pointee"]),
        ({"float step;": "int step;"}, ["error param-fields", "error param-pointee"]),
        ({"float lo, float hi": "float hi, float lo"}, ["error param-order"] * 2),
        ({"Range": "Span", "first": "start", "float lo": "float low", "Mode": "Kind"}, []),
    ],
)
def test_diff_sees_what_ptx_cannot(edits, expected):
    source = "struct Range { int first; float step; }; enum Mode {};\n"
    source += 'extern "C" void k(Range r, const Range* all, float lo, float hi, Mode m);'
    write_ptx(
        "k.ptx", ".entry k(.param .align 4 .b8 a[8], .param .u64 b, .param .f32 c, .param .f32 d, .param .u32 e) {}"
    )
    ptxsig("snapshot", "k.ptx", "--source", write("k.h", source), "-o", "k.lock")
    for before, after in edits.items():
        source = source.replace(before, after)
    assert verdicts("diff", "k.lock", "k.ptx", "--source", write("k.h", source)) == expected
    assert "went unchecked" in ptxsig("diff", "k.lock", "k.ptx")
    assert "--force" in ptxsig("snapshot", "k.ptx", "-o", "k.lock", code=2)


@needs_toolkit
def test_templates_overloads_and_lambdas():
    nvcc(
        """
        #include <cuda/std/tuple>
        #include <utility>
        enum class Mode { fast };
        template <class T> struct Base { T hidden; };
        template <class T, Mode M = Mode::fast> struct Vec { T x, y; };
        template <class T> struct Derived : Base<T> { T shown; };
        namespace ns { inline namespace v1 { namespace { template <class T> __global__ void put(Vec<T> v) {} } } }
        template <class T> __global__ void twice(T a) {}
        template <class T> __global__ void twice(T a, T* b) {}
        template <> __global__ void twice<int>(int special) {}
        __global__ void library(std::pair<char, double> p, cuda::std::tuple<int, float> t, Derived<int> d) {}
        static __global__ void local(struct Opaque* p, void (*f)(int), const float (&row)[3], long double x) {}
        namespace lib { inline namespace v2 { struct Point { int x; }; } }
        __device__ float half_of(float x) { return x / 2; }
        template <float (*F)(float)> __global__ void apply(lib::Point p) {}
        template __global__ void apply<half_of>(lib::Point);
        void use() {
          ns::put<<<1, 1>>>(Vec<float>{}); twice<<<1, 1>>>(1.0); twice<<<1, 1>>>(1.0, (double*)0);
          twice<<<1, 1>>>([] __device__() {}); float row[3]; local<<<1, 1>>>(0, 0, row, 0);
        }""",
        "-ptx",
        "--extended-lambda",
    )
    compiled = ["--source", "k.cu", "--compiler-flag=--extended-lambda"]
    report = as_json("check", "k.ptx", *compiled, "--fail-on", "warning")
    assert (report["checked"], report["undeclared"]) == (8, [])
    pair, _, derived = (param["host"] for param in kernels("k.ptx", "-k", "library", *compiled)[0]["params"])
    assert [(field["name"], field["offset"]) for field in pair["fields"]] == [("first", 0), ("second", 8)]
    assert [(field["name"], field["offset"]) for field in derived["fields"]] == [("hidden", 0), ("shown", 4)]

    # Without that flag nvcc refuses the file, and libclang reads it.
    report = as_json("check", "k.ptx", "--source", "k.cu", "--fail-on", "warning")
    assert (report["checked"], report["undeclared"]) == (7, ["twice<use()::'lambda'()>"])
    assert any("read by libclang" in f["message"] and "extended-lambda" in f["message"] for f in report["findings"])
    pair, _, derived = (param["host"] for param in kernels("k.ptx", "-k", "library", "--source", "k.cu")[0]["params"])
    assert [(field["name"], field["offset"]) for field in pair["fields"]] == [("first", 0), ("second", 8)]
    assert "fields" not in derived  # Part of them would be a guess.


@needs_toolkit
def test_cuda_types_on_windows():
    assert verdicts("check", CORPUS / "tma.ptx", "--source", CORPUS / "tma.cu", "--host", "windows") == []
    text = "\n".join(
        line
        for line in (CORPUS / "cuda_types.cu").read_text().splitlines()
        if "complex" not in line or "__global__" in line
    )
    write("k.cu", text.replace("cuda::std::complex<double>", "double2"))
    assert verdicts("check", CORPUS / "cuda_types.ptx", "--source", "k.cu", "--host", "windows") == []


def test_offsets_in_a_very_wide_struct():
    fields = "".join(f"char c{n}; int i{n}; " for n in range(2500))
    write("k.h", f'struct Wide {{ {fields} int bits : 3; union {{ long u; }}; }}; extern "C" void k(Wide*);')
    (kernel,) = kernels(write_ptx("k.ptx", ".entry k(.param .u64 p) {}"), "--source", "k.h", validate=False)
    offsets = [field["offset"] for field in kernel["params"][0]["host"]["pointee"]["fields"]]
    assert offsets == [*range(0, 20000, 4), 20000, 20008]
