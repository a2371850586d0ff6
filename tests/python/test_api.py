import gc
import sys

import ptxsig
import pytest
from harness import CORPUS, HEADER, ROOT, needs_toolkit, run, write, write_ptx


def test_loads_paths_bytes_and_text():
    path = CORPUS / "basics.ptx"
    assert {len(ptxsig.load(source)) for source in (path, str(path), path.read_bytes(), path.read_text())} == {9}


def test_reads_like_a_mapping_with_readable_reprs():
    module = ptxsig.load(CORPUS / "basics.ptx")
    assert ("fill" in module, "fil" in module, len(module.find("fill")), next(iter(module)).name) == (
        True,
        False,
        2,
        "scale",
    )
    assert repr(module["fill<float, 4>"]) == "<Kernel img::fill<float, 4u>(float*, float)>"
    param = module["scale"].params[1]
    pointee = module["scale"].params[1].type.element
    del module
    gc.collect()
    assert repr(param) == "<Param const float*: 8 bytes at 8>"
    assert (param.direction, param.evidence, param.ptx_type, pointee.format) == ("in", "symbol", ".u64", "f32")


@pytest.mark.parametrize(
    ("action", "error", "text"),
    [
        (lambda: ptxsig.load("missing.ptx"), OSError, "missing.ptx"),
        (lambda: ptxsig.load(HEADER + ".entry k("), ValueError, "4:10"),
        (lambda: ptxsig.load(CORPUS / "basics.ptx")["scael"], LookupError, "nearest"),
        (lambda: ptxsig.load(CORPUS / "basics.ptx")["gain"].pack(1), TypeError, "takes 3 arguments"),
        (lambda: ptxsig.load(CORPUS / "basics.ptx", compiler="gcc"), ValueError, "nvrtc"),
    ],
)
def test_exceptions_are_also_the_builtin_ones(action, error, text):
    with pytest.raises(error, match=text) as caught:
        action()
    assert isinstance(caught.value, ptxsig.Error)


def test_check_lint_snapshot_and_diff():
    (finding,) = ptxsig.check(CORPUS / "basics.ptx", "scale", proto="float*, float*, double, int, bool")
    assert (finding.rule, finding.severity, finding.param, finding.help) == ("param-size", "error", 2, "pass float")
    assert [f.rule for f in ptxsig.check(CORPUS / "launch.ptx", "reduce", block=(32, 32))] == [
        "block-size",
        "shared-missing",
    ]
    assert [f.rule for f in ptxsig.lint([CORPUS / "tma.ptx"], arch="sm_80")] == ["arch-unsupported"]
    ptxsig.snapshot(write_ptx("k.ptx", ".entry k(.param .u32 n) {}"), "k.lock")
    new = ptxsig.load(HEADER + ".entry k(.param .f32 n) {}")
    for old in ("k.lock", "k.ptx", ptxsig.load("k.ptx")):
        assert [f.rule for f in ptxsig.diff(old, new)] == ["param-kind"]
    accept = write(
        "accept.json", '{"ptxsig_accept": 1, "accept": [{"rule": "param-kind", "kernel": "k", "reason": "r"}]}'
    )
    assert [f.severity for f in ptxsig.diff("k.lock", new, accept=accept)] == ["note"]


def test_diff_pairs_a_shared_name_by_its_path_in_each_folder(tmp_path):
    for folder, types in {"old": ("u32", "f64"), "same": ("u32", "f64"), "swapped": ("f64", "u32")}.items():
        (tmp_path / folder).mkdir()
        for name, type_ in zip("ab", types, strict=True):
            (tmp_path / folder / f"{name}.ptx").write_text(f"{HEADER}.entry k(.param .{type_} p) {{}}")
    assert ptxsig.diff(tmp_path / "old", tmp_path / "same") == []
    assert [f.rule for f in ptxsig.diff(tmp_path / "old", [tmp_path / "swapped"])] == ["param-size"] * 2


@needs_toolkit
def test_compiles_source_text():
    source = "template <class T> __global__ void put(T* p, T v) { *p = v; }"
    assert ptxsig.load(source, instantiate="put<short>", compiler="nvrtc")["put"].pack(0, -2)[8:] == b"\xfe\xff"
    with pytest.raises(ptxsig.CompileError, match="undefined"):
        ptxsig.compile("__global__ void k() { missing(); }")


def test_stubs_match_the_extension():
    import ast

    stub = ast.parse((ROOT / "lib/python/ptxsig/_native.pyi").read_text())
    for node in stub.body:
        if isinstance(node, ast.ClassDef):
            public = {name for name in vars(getattr(ptxsig._native, node.name)) if not name.startswith("_")}
            assert {
                name for member in node.body if not (name := getattr(member, "name", "_")).startswith("_")
            } == public, node.name


def test_launches_and_variables_through_the_fake_driver():
    run(sys.executable, "-m", "pytest", "-q", "--tb=short", ROOT / "tests/python/with_fake_driver")


def test_checks_a_project_and_says_what_a_diff_cannot_show():
    for name in "ab":
        write_ptx(f"out/{name}.ptx", f".entry {name}(.param .u64 p, .param .u32 n) {{}}")
    write("host.c", "void a(float*, int); void b(float*, long);")
    errors = [f for f in ptxsig.check("out", source="host.c") if f.severity == "error"]
    assert [(f.kernel, f.rule) for f in errors] == [("b", "param-size")]
    write("accept.json", '{"ptxsig_accept": 1, "accept": [{"rule": "param-size", "match": "*", "reason": "meant"}]}')
    assert {f.severity for f in ptxsig.check(["out/a.ptx", "out/b.ptx"], source="host.c", accept="accept.json")} == {
        "note"
    }

    unchanged = ptxsig.diff("out/a.ptx", "out/a.ptx")
    assert (unchanged, [f.rule for f in unchanged.blind_spots]) == ([], ["not-checked"])
    untyped = write_ptx("a.ptx", ".entry a(.param .u64 p, .param .b32 n) {}")
    assert {f.rule for f in ptxsig.diff("out/a.ptx", untyped)} == {"not-checked"}
    with pytest.raises(ptxsig.UnknownError, match="proto="):
        ptxsig.load(untyped)["a"].pack(0, 1)


@needs_toolkit
def test_source_with_no_kernel_compiles():
    assert ".global" in ptxsig.compile("__device__ int count;").ptx
