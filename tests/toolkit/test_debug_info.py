"""Types from the compiler: a file's own debug information, and a `.cu` file as its own source."""

import platform
import shutil
from pathlib import Path

import ptxsig as library
import pytest
from harness import PTXSIG, as_json, kernels, needs_toolkit, nvcc, ptxsig, run, verdicts, write

pytestmark = needs_toolkit
COMPILERS = ["nvcc", "nvrtc"]
BOX = 'struct Box { char tag; float lo; };\nextern "C" __global__ void k(const short* in, Box box) {}\n'


@pytest.fixture(autouse=True)
def _without_libclang(monkeypatch):
    monkeypatch.setenv("PTXSIG_LIBCLANG", "missing.so")


def described(kernel):
    return [(param["name"], param["host"]["type"]) for param in kernel["params"]]


def fields(host):
    return [(field["name"], field["offset"]) for field in host["fields"]]


@pytest.mark.parametrize(
    ("flags", "output"),
    [
        (["-ptx"], "k.ptx"),
        (["-cubin"], "k.cubin"),
        (["-cubin", "-arch=sm_120"], "k.cubin"),
        (["-c", "-rdc=true"], "k.o"),
        (["-shared", "-Xcompiler=-fPIC", "-rdc=true"], "libk.so"),
    ],
)
def test_a_debug_build_speaks_for_itself(flags, output):
    found = kernels(nvcc(BOX, "-G", *flags, output=output))
    assert found
    for kernel in found:
        assert described(kernel) == [("in", "const short*"), ("box", "Box")]
        assert fields(kernel["params"][1]["host"]) == [("tag", 0), ("lo", 4)]
        assert {param["host"]["evidence"] for param in kernel["params"]} == {"debug"}


@pytest.mark.skipif(not shutil.which("clang-19"), reason="needs clang")
def test_clangs_debug_information():
    write(
        "k.cu",
        "struct Base { int a; }; namespace n { struct Box : Base { char tag : 3; float lo; static int all; }; }\n"
        'extern "C" __attribute__((global)) void k(const short* in, n::Box box) {}',
    )
    flags = ["--cuda-device-only", "-nocudainc", "-nocudalib", "--cuda-gpu-arch=sm_80", "-g", "-S"]
    run("clang-19", *flags, "k.cu", "-o", "k.ptx")
    (kernel,) = kernels("k.ptx")
    assert described(kernel) == [("in", "const short*"), ("box", "Box")]
    assert fields(kernel["params"][1]["host"]) == [("a", 0), ("tag", 4), ("lo", 8)]


UNUSED = """
struct A { float v[40]; }; struct B { int v[40]; };
extern "C" __global__ void k(A a, /* too, */ B b, int* out, const __grid_constant__ A) { *out = b.v[*out]; }
"""


def test_a_parameter_that_nvcc_leaves_out_moves_no_other():
    # Either of the first two could be the one that the debug information has.
    assert described(kernels(nvcc(UNUSED, "-G", "-ptx"))[0])[:3] == [(None, None), (None, None), ("out", "int*")]
    # From source, a second build asks for it.
    assert [type_ for _, type_ in described(kernels("k.cu")[0])] == ["A", "B", "int*", "A"]
    assert [name for name, _ in described(kernels("k.cu")[0])] == ["a", "b", "out", None]


@pytest.mark.parametrize("compiler", COMPILERS)
def test_types_reach_any_depth(compiler):
    write(
        "k.cu",
        """
        #include <cuda/std/complex>
        #include <cuda/std/tuple>
        namespace lib { template <class T> struct alignas(32) Cell { T value; Cell<T*>* next; }; struct Tag {}; }
        typedef float real;
        struct Scene { lib::Cell<real>** cells; cuda::std::complex<float> phase; lib::Tag tag; };
        extern "C" __global__ void k(Scene scene, cuda::std::tuple<int, float> pair) {}
        """,
    )
    scene, pair = library.load("k.cu", compiler=compiler)["k"].params
    cells, phase, tag = (field.type for field in scene.type.fields)
    cell = cells.element.element
    assert (cell.name, cell.align, cell.fields[0].type.name) == ("lib::Cell<float>", 32, "float")
    assert (phase.kind, tag.name) == ("vector", "lib::Tag")
    assert [field.type.name for field in pair.type.fields[0].type.fields] == ["int", "float"]


@pytest.mark.parametrize("compiler", COMPILERS)
def test_the_source_does_not_see_that_it_is_built_for_debugging(compiler):
    source = """
        #ifdef __CUDACC_DEBUG__
        typedef int Real;
        #else
        typedef float Real;
        #endif
        extern "C" __global__ void k(Real* x) {}"""
    assert library.compile(source, compiler=compiler)["k"].params[0].type.name == "float*"
    assert library.compile(source, compiler=compiler, flags="-G")["k"].params[0].type.name == "int*"
    assert described(kernels(nvcc(source, "-G", "-ptx"), "--source", "k.cu")[0]) == [("x", "int*")]


@pytest.mark.parametrize("use", ["struct S : Layout<TAG> { int x; };", "struct S { Tile<TAG> tile; };"])
def test_a_changed_tag_is_a_changed_type(use):
    write(
        "k.cu",
        "struct Row; struct Col; template <class> struct Layout {}; template <class> struct Tile { int x; };\n"
        f"{use} __global__ void k(S s) {{}}",
    )
    ptxsig("snapshot", "k.cu", "-DTAG=Row", "-o", "k.lock")
    assert [verdict.split()[0] for verdict in verdicts("diff", "k.lock", "k.cu", "-DTAG=Col")] == ["error"]


def test_the_symbol_stands_where_dwarf_is_less_exact():
    nvcc(
        "#include <cstddef>\nenum class Id : short;\n"
        "__global__ void k(std::byte* bytes, Id id, wchar_t, long double) {}"
    )
    assert verdicts("check", "k.ptx", "--source", "k.cu") == []
    assert described(kernels("k.cu")[0])[:3] == [("bytes", "std::byte*"), ("id", "Id"), (None, "wchar_t")]


def test_a_library_template_is_checked():
    nvcc("#include <cub/block/block_reduce.cuh>\n#include <cub/device/device_for.cuh>\n"
         "struct Op { float* out; __device__ void operator()(int i) { out[i] = 0; } };\n"
         "void run() { cub::DeviceFor::Bulk(9, Op{}); }", "-ptx", "-arch=sm_80")  # fmt: skip
    report = as_json("check", "k.ptx", "--source", "k.cu", "--fail-on", "warning")
    assert (report["checked"], report["undeclared"]) == (Path("k.ptx").read_text().count(".entry"), [])


def test_templates_that_the_source_leaves_to_its_user_are_instantiated():
    template = "template <class T> struct Pair { T x, y; };\ntemplate <class T> __global__ void k(Pair<T> pair) {}\n"
    nvcc(template + "template __global__ void k<short>(Pair<short>);")
    (kernel,) = kernels("k.ptx", "--source", write("templates.cu", template))
    assert fields(kernel["params"][0]["host"]) == [("x", 0), ("y", 2)]


def test_a_prototype_may_use_the_sources_types():
    nvcc(BOX + "typedef short Sample;")
    assert verdicts("check", "k.ptx", "--source", "k.cu", "--proto", "const Sample*, Box") == []
    assert verdicts("check", "k.ptx", "--source", "k.cu", "--proto", "const Box*, Box") == ["error param-pointee"]


BY_ARCH = """
#if __CUDA_ARCH__ >= 860
typedef float Value;
extern "C" __global__ void recent(int only) {}
#else
typedef int Value;
#endif
struct Box { Value value; };
__constant__ Box box;
extern "C" __global__ void k(Box box) {}
"""
TWO_GPUS = ["-fatbin", "-gencode=arch=compute_80,code=sm_86", "-gencode=arch=compute_90,code=sm_90"]


@pytest.mark.parametrize("own_types", [True, False])
def test_types_that_depend_on_the_architecture(own_types):
    nvcc(BY_ARCH, *TWO_GPUS, *["-G"] * own_types, output="k.fatbin")
    given = ["k.fatbin"] if own_types else ["k.fatbin", "--source", "k.cu"]
    pack = ["pack", *given, "-k", "k", "--format", "hex"]
    assert ptxsig(*pack, "--arch", "sm_86", "--", "{1}") == "01000000\n"
    assert ptxsig(*pack, "--arch", "sm_90", "--", "{1}") == "0000803f\n"
    assert "--arch" in ptxsig(*pack, "--", "{1}", code=2)
    types = [kernel["params"][0]["host"]["fields"][0]["type"] for kernel in kernels(*given, "-k", "k")]
    assert types == ["int", "float"]
    assert verdicts("check", "k.fatbin", "--source", "k.cu") == []

    ptxsig("snapshot", *given, "-o", "k.lock")
    assert verdicts("diff", "k.lock", *given) == []
    nvcc(BY_ARCH.replace("float", "int"), *TWO_GPUS, *["-G"] * own_types, output="k.fatbin")
    assert sorted(verdicts("diff", "k.lock", *given)) == ["error param-fields", "error variable-removed"]


def test_stale_source_is_held_against_the_body_but_a_cast_is_not():
    source = 'extern "C" __global__ void k(float* x, const float* raw) { *x *= 3; *(double*)raw *= 3; }'
    nvcc(source)
    assert verdicts("check", "k.ptx", "--source", "k.cu") == []
    assert described(kernels("k.ptx", "--source", "k.cu")[0]) == [("x", "float*"), ("raw", "const float*")]
    write("k.cu", source.replace("float* x", "double* x"))
    assert verdicts("check", "k.ptx", "--source", "k.cu") == ["error param-pointee"]


def test_packed_bit_fields_need_the_compilers_name():
    nvcc('#pragma pack(1)\nstruct S { unsigned c : 12, d : 30; short e; };\nextern "C" __global__ void k(S s) {}')
    pack = [PTXSIG, "pack", "k.ptx", "--source", "k.cu"]
    assert "nvcc and NVRTC lay out differently" in run(*pack, "--", "{0, 1, 0}").stderr
    assert run(*pack, "--compiler", "nvcc", "--", "{0, 1, 0}").stderr == ""


def test_enumerators_are_packed_by_name():
    source = (
        'namespace n { enum class Mode : char { fast, exact = -2 }; }\nextern "C" __global__ void k(n::Mode mode) {}'
    )
    for name in ("exact", "Mode::exact", "n::Mode::exact"):
        assert ptxsig("pack", write("k.cu", source), "--format", "hex", "--", name) == "fe\n"
    for name in ("rough", "Other::exact"):
        assert "its enumerators are `fast`, `exact`" in ptxsig("pack", "k.cu", "--", name, code=1)
    kernel = library.compile(source)["k"]
    assert (kernel.pack("exact"), kernel.params[0].type.enumerators) == (b"\xfe", {"fast": 0, "exact": -2})


@pytest.mark.parametrize(
    ("declaration", "expected"),
    [
        ("extern Settings settings; extern float table[];", []),
        ("struct Stale { int gain; int n; }; extern Stale settings;", ["error variable-type"]),
        ("extern float table[8];", ["error variable-size"]),
        ("extern int table[];", ["error variable-type"]),
        ("struct U { float gain; unsigned n; }; extern U settings;", ["warning variable-type"]),
        ("static double table[9];", []),  # The host's own.
    ],
)
def test_variables_are_checked_against_a_header(declaration, expected, monkeypatch):
    monkeypatch.delenv("PTXSIG_LIBCLANG")
    common = "struct Settings { float gain; int n; };\n"
    nvcc(common + '__constant__ Settings settings; __device__ float table[4];\nextern "C" __global__ void k() {}')
    write("host.h", common + declaration)
    assert verdicts("check", "k.ptx", "--source", "host.h", "--source", "k.cu") == expected


def test_each_file_has_its_own_static_variable():
    for name, type_ in (("a", "int"), ("b", "float")):
        nvcc(f"static __device__ {type_} v; __global__ void {name}() {{ v += 1; }}", "-ptx", output=f"{name}.ptx")
    modules = as_json("inspect", "a.ptx", "b.ptx", "--source", "a.cu", "--source", "b.cu")["modules"]
    assert [module["variables"][0]["host"]["type"] for module in modules] == ["int", "float"]


def test_damaged_debug_information_is_no_evidence():
    ptx = nvcc(BOX, "-G", "-ptx").read_text()
    head, section = ptx.split(".debug_info")
    write("k.ptx", f"{head}.debug_info{section.replace('.b32', '.b16', 3)}")
    assert described(kernels("k.ptx")[0]) == [(None, None), (None, None)]


def test_an_empty_base_that_cannot_be_seen_is_a_note():
    source = "struct Row; struct Col; template <class> struct Tag {}; struct Tile : Tag<%s> { int n; };"
    for name in ("Row", "Col"):
        nvcc(
            source % name + 'extern "C" __global__ void k(Tile t, int* p) { *p = t.n; }',
            "-ptx",
            "-G",
            output=f"{name}.ptx",
        )
    assert verdicts("diff", "Row.cu", "Col.cu") == ["error param-kind"]
    assert "NVRTC does not show those that are empty" in ptxsig("diff", "Row.cu", "Col.cu", "--compiler", "nvrtc")
    assert "does not show empty base classes" in ptxsig("diff", "Row.ptx", "Col.ptx")
    assert "does not show empty base classes" in ptxsig("check", "Row.ptx", "--source", "Col.cu")


@pytest.mark.skipif(platform.machine() == "aarch64", reason="needs another processor than the host that is checked")
def test_source_that_looks_at_the_processor_is_a_note_for_arm():
    nvcc("#ifdef __aarch64__\n#define T long\n#else\n#define T int\n#endif\n__global__ void k(T n) {}")
    assert "looks at `__aarch64__`" in ptxsig("check", "k.ptx", "--source", "k.cu", "--host", "linux-aarch64")
    assert "__aarch64__" not in ptxsig("check", "k.ptx", "--source", "k.cu")
