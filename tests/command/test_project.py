"""Many files at once: folders, one name in several units, host headers and accept files."""

import json
from pathlib import Path

import pytest
from harness import PTXSIG, as_json, needs_toolkit, nvcc, ptxsig, run, verdicts, write, write_ptx


def notes(*arguments, **options):
    return [f["message"] for f in as_json(*arguments, **options)["findings"] if f["rule"] == "not-checked"]


def accept(*entries):
    return write("accept.json", json.dumps({"ptxsig_accept": 1, "accept": [{**e, "reason": "meant"} for e in entries]}))


@pytest.fixture
def project():
    for name in ("rope_f32", "rope_f64", "affine_e4m3", "unused"):
        write_ptx(f"out/{name}.ptx", f".entry {name}(.param .u64 p, .param .u32 n) {{}}")
    return write("host.c", "void rope_f32(float*, long), rope_f64(double*, long), affineE4M3(char*), other(int);")


def test_checks_each_file_and_names_near_misses(project):
    assert verdicts("check", "out", "--source", project) == [*["error param-size"] * 2, "warning name-near-miss"]


def test_one_note_for_each_cause(project):
    messages = notes("check", "out", "--source", project, code=1)
    assert len(messages) == 2
    assert any("2 kernels (`affine_e4m3`, `unused`): not declared" in message for message in messages)


def test_a_glob_accepts_all_that_it_matches(project):
    arguments = ["check", "out", "--source", project, "--accept"]
    everything = accept({"rule": "param-size", "match": "rope_f??"}, {"rule": "name-near-miss", "match": "*"})
    assert verdicts(*arguments, everything) == []
    narrow = accept({"rule": "param-size", "match": "rope", "param": 1}, {"rule": "kernel-removed", "kernel": "k"})
    assert verdicts(*arguments, narrow).count("warning accept-unused") == 1
    assert "either" in ptxsig(*arguments, accept({"rule": "param-size", "match": "a", "kernel": "a"}), code=2)


def test_lint_takes_an_accept_file():
    write_ptx("k.ptx", ".entry k() {}")
    assert verdicts("lint", "k.ptx", "--arch", "sm_75") == ["error arch-unsupported"]
    assert (
        verdicts("lint", "k.ptx", "--arch", "sm_75", "--accept", accept({"rule": "arch-unsupported", "match": "*"}))
        == []
    )


def test_a_folder_leaves_nothing_unmentioned():
    for name in ("d/A.PTX", "d/.hidden/b.ptx", "d/c.txt", "real/linked.ptx"):
        write_ptx(name, f".entry {Path(name).stem}() {{}}")
    Path("d/sub").symlink_to("../real")
    Path("d/loop").symlink_to(".")
    Path("d/gone.ptx").symlink_to("nowhere")
    report = ptxsig("lint", "d")
    assert all(part in report for part in ("linted 2 files", "gone.ptx", ".hidden", "c.txt"))
    assert "gone.ptx" in run(PTXSIG, "snapshot", "d", "-o", "k.lock").stderr


def test_a_linked_build_folder_keeps_its_name():
    write_ptx("cache/1234/k.ptx", ".entry k() {}")
    Path("out").symlink_to("cache/1234")
    ptxsig("snapshot", "out", "-o", "k.lock")
    assert json.loads(Path("k.lock").read_text())["modules"][0]["path"] == "out/k.ptx"


def test_the_host_is_stated():
    write_ptx("k.ptx", ".entry _Z1kPl(.param .u64 p) {}")
    assert verdicts("check", "k.ptx", "--host", "windows", "--proto", "int32_t*") == []
    assert verdicts("check", "k.ptx", "--host", "windows", "--proto", "int64_t*") == ["error param-pointee"]
    assert verdicts("check", "k.ptx", "--proto", "int32_t*") == ["error param-pointee"]


def test_time_does_not_double_with_each_struct():
    write_ptx("k.ptx", ".entry k(.param .u64 p) {}")
    structs = "".join(f"struct S{n + 1} {{ S{n} a, b; }};" for n in range(36))
    old = write("old.hpp", f'struct S0 {{ int a, b; }}; {structs} extern "C" void k(S36*);')
    ptxsig("snapshot", "k.ptx", "--source", old, "-o", "k.lock")
    assert notes("diff", "k.lock", "k.ptx", "--source", old) == []
    new = write("new.hpp", old.read_text().replace("int a", "float a"))
    assert verdicts("diff", "k.lock", "k.ptx", "--source", new) == ["error param-pointee"]
    assert len(ptxsig("inspect", "k.ptx", "--source", old, "--format", "json")) < 20_000_000


@needs_toolkit
class TestOneNameInTwoUnits:
    @staticmethod
    def build(first="int n;", second="double x, y;"):
        for name, members in (("a", first), ("b", second)):
            source = (
                f"struct P {{ {members} }}; static __global__ void k(P p) {{}} void {name}() {{ k<<<1, 1>>>({{}}); }}"
            )
            nvcc(source, "-c", output=f"{name}.o")
        run("ar", "rcs", "ab.a", "a.o", "b.o")

    def test_each_is_packed_checked_and_locked(self):
        self.build()
        both = ["--source", "a.cu", "--source", "b.cu"]
        assert "k@a.o" in ptxsig("pack", "ab.a", "-k", "k", "--", "{1}", code=1)
        assert ptxsig("pack", "ab.a", "-k", "k@a.o", *both, "--format", "hex", "--", "{1}") == "01000000\n"
        assert len(ptxsig("pack", "ab.a", "-k", "k", "--source", "b.cu", "--format", "hex", "--", "{1,2}")) == 33
        assert verdicts("check", "ab.a", *both) == []
        ptxsig("snapshot", "ab.a", *both, "-o", "k.lock")
        assert verdicts("diff", "k.lock", "ab.a", *both) == []

        self.build("double x, y;", "int n;")
        assert verdicts("diff", "k.lock", "ab.a", *both) == ["error param-size"] * 2

    def test_copies_that_take_the_same_arguments_need_no_unit(self):
        self.build("int n;", "int n;")
        assert ptxsig("pack", "ab.a", "-k", "k", "--format", "hex", "--", "hex:01020304") == "01020304\n"
        self.build("int n;", "float x;")
        both = ["--source", "a.cu", "--source", "b.cu"]
        assert "ambiguous" in ptxsig("pack", "ab.a", "-k", "k", *both, "--", "{1}", code=1)


def test_a_kernel_that_an_included_header_defines_must_be_there():
    write("more.cuh", "__global__ void defined(int) {}\n__global__ void elsewhere(int);")
    write("k.cu", '#include "more.cuh"\n__global__ void k() {}')
    findings = as_json("check", write_ptx("k.ptx", ".entry _Z1kv() {}"), "--source", "k.cu", code=1)["findings"]
    assert [(finding["rule"], finding["kernel"]) for finding in findings] == [("kernel-missing", "defined")]


@needs_toolkit
@pytest.mark.parametrize("container", ["k.a", "k.so"])
def test_a_change_in_one_of_two_units_is_found(container):
    def build(first, second):
        for name, (scalar, length) in (("a", first), ("b", second)):
            kernel = (
                f"static __constant__ float t[{length}]; static __global__ void k(float* p, {scalar}) {{ *p = t[0]; }}"
            )
            nvcc(f"{kernel} void {name}() {{ k<<<1, 1>>>(0, 0); }}", "-c", "-Xcompiler=-fPIC", output=f"{name}.o")
        run(*(["ar", "rcs"] if container == "k.a" else ["g++", "-shared", "-o"]), container, "a.o", "b.o")
        return container

    ptxsig("snapshot", build(("int", 4), ("int", 4)), "-o", "k.lock")
    assert verdicts("diff", "k.lock", build(("float", 8), ("int", 4))) == ["error param-kind", "error variable-size"]


def test_typedefs_in_template_arguments_follow_the_host():
    write_ptx("k.ptx", ".entry _Z1kIlEvP1WIT_E(.param .u64 p) {} .entry _Z1kIxEvP1WIT_E(.param .u64 p) {}")
    for host, name in (("linux", "long"), ("windows", "long long")):
        arguments = ["check", "k.ptx", "--host", host, "--proto", "W<int64_t>*", "-k"]
        assert verdicts(*arguments, "k<int64_t>") == verdicts(*arguments, f"k<{name}>") == []
    assert verdicts(*arguments, "k<long>") == ["error param-pointee"]
