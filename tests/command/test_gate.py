"""snapshot and diff."""

import json
import resource
import shlex
import shutil
from pathlib import Path

import pytest
from harness import CORPUS, HEADER, as_json, ptxsig, run, validator, verdicts, write, write_ptx

OLD = ".entry k(.param .u64 p, .param .u32 n) {}"
NEW = ".entry k(.param .u64 p, .param .u64 n) {}"


@pytest.fixture
def lock():
    write_ptx("k.ptx", OLD)
    assert as_json("snapshot", "k.ptx", "-o", "k.lock")["kernels"] == 1
    return Path("k.lock")


def test_lock_is_the_same_anywhere_and_follows_its_schema():
    shutil.copytree(CORPUS, "elsewhere")
    ptxsig("snapshot", *sorted(Path("elsewhere").resolve().glob("*.ptx"), reverse=True), "-o", "elsewhere/new.lock")
    text = Path("elsewhere/new.lock").read_text()
    assert text == (CORPUS / "ptxsig.lock").read_text()
    validator("lock").validate(json.loads(text))
    assert all(line.count('"evidence"') <= 1 for line in text.splitlines())


@pytest.mark.parametrize("other", ["nvrtc", "clang", "nvcc-12.9"])
def test_compilers_agree_except_on_the_tensor_map(other):
    for ptx in (CORPUS / other).glob("*.ptx"):
        expected = ["error param-align"] if (other, ptx.stem) == ("nvcc-12.9", "tma") else []
        for pair in ((ptx, CORPUS / ptx.name), (CORPUS / ptx.name, ptx)):
            assert [verdict for verdict in verdicts("diff", *pair) if verdict.startswith("error")] == expected


def test_only_a_shared_name_is_paired_by_path():
    write_ptx("b/one.ptx", OLD + ".entry moves() {}")
    write_ptx("b/two.ptx", NEW)
    ptxsig("snapshot", "b", "-o", "k.lock")
    write_ptx("b/one.ptx", OLD)
    write_ptx("b/two.ptx", NEW + ".entry moves() {}")
    assert verdicts("diff", "k.lock", "b") == ["warning kernel-moved"]
    write_ptx("b/one.ptx", NEW)
    assert verdicts("diff", "k.lock", "b") == ["error param-size", "warning kernel-moved"]
    Path("b/one.ptx").unlink()
    assert verdicts("diff", "k.lock", "b") == ["error kernel-removed"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            ".entry _Z1kf(.param .f32 a) {} .entry _Z1ki(.param .u32 a) {}",
            ".entry _Z1ki(.param .u32 a) {}",
            ["error kernel-removed"],
        ),
        (
            ".entry _Z1kv() {} .entry _Z1kf(.param .f32 a) {}",
            ".entry _Z1kd(.param .f64 a) {} .entry _Z1kv() {}",
            ["error param-size"],
        ),
        (".entry _Z1kv() {}", ".entry _ZL1kv() {}", []),
        (".entry _Z1kv() {}", ".entry _ZN12_GLOBAL__N_11kEv() {}", ["error symbol-changed"]),
        (".entry _Z1kIZ1fvEUlvE_Evv() {}", ".entry _Z1kIZ1fvEUlvE0_Evv() {} .entry _Z1kIZ1fvEUlvE_Evv() {}", []),
        (".entry _Z1kIZ1fiEUlvE_Evv() {}", ".entry _Z1kIZ1gfbEUlvE_Evv() {}", []),
        (".entry _ZN3cub9CUB_1_SM81kEv() {}", ".entry _ZN3cub9CUB_2_SM91kEv() {}", []),
        (
            ".entry _Z1kPN6thrust11THRUST_1_NS1PE(.param .u64 a) {}",
            ".entry _Z1kPN6thrust11THRUST_2_NS1PE(.param .u64 a) {}",
            ["error symbol-changed"],
        ),
        (".entry _ZN6cudapy1kB2v1B3abcEv() {}", ".entry _ZN6cudapy1kB2v7B3abcEv() {}", []),
        (".const .b8 v[4];", ".global .b8 v[4];", ["error variable-space"]),
        (".global .attribute(.managed) .b8 v[4];", ".global .b8 v[4];", ["error variable-space"]),
        (".global .b8 v[4];", ".global .attribute(.managed) .b8 v[4];", []),
        (".global .b8 llvm_count[4], k$230[1], mrg32k3aM1[8];", "", ["error variable-removed"]),
        (".const .b8 _ZL1v[4]; .global .b8 _ZZ1kvE1q[4], $str[2];", ".const .b8 v[4];", []),
        (
            ".entry k(.param .u8 a, .hidden .param .u8 h, .param .u8 b) {}",
            ".entry k(.param .u8 a, .param .u8 b) {}",
            ["error param-align"],
        ),
    ],
)
def test_changes(old, new, expected):
    ptxsig("snapshot", write_ptx("k.ptx", old), "-o", "k.lock")
    assert verdicts("diff", "k.lock", write_ptx("k.ptx", new)) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("8.7", "8.8", ["warning version-raised"]),
        ("sm_80", "sm_90", ["warning target-raised"]),
        ("64", "32", ["error address-size-changed"]),
    ],
)
def test_module_changes(lock, before, after, expected):
    assert verdicts("diff", lock, write_ptx("k.ptx", OLD, HEADER.replace(before, after))) == expected


def test_failure_says_how_to_update_or_accept(lock):
    write_ptx("k.ptx", NEW)
    lines = ptxsig("diff", lock, "k.ptx", code=1).splitlines()
    write("accept.json", lines[-1])
    assert "needs a reason" in ptxsig("diff", lock, "k.ptx", "--accept", "accept.json", code=2)
    write("accept.json", "\ufeff// Reviewed.\r\n" + lines[-1].replace("WHY", "counts pass 2^32"))
    assert "accepted: counts pass" in ptxsig("diff", lock, "k.ptx", "--accept", "accept.json")
    ptxsig(*shlex.split(lines[-3])[1:])
    assert verdicts("diff", lock, "k.ptx", "--accept", "accept.json") == ["warning accept-unused"]


def test_an_entry_accepts_only_one_finding(lock):
    write_ptx("k.ptx", ".entry k(.param .u8 p, .param .u8 n) {}")
    write("accept.json", '{"ptxsig_accept": 1, "accept": [{"rule": "param-size", "kernel": "k", "reason": "meant"},]}')
    assert verdicts("diff", lock, "k.ptx", "--accept", "accept.json") == ["error param-size"]


def test_reads_a_git_revision(lock):
    write_ptx("sub/k.ptx", OLD)
    for command in (
        ["init", "-q"],
        ["add", "."],
        ["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm", "t"],
    ):
        run("git", *command)
    write_ptx("k.ptx", NEW)
    assert (
        verdicts("diff", "HEAD:k.lock", "k.ptx") == verdicts("diff", "HEAD:sub/k.ptx", "k.ptx") == ["error param-size"]
    )
    assert "revision" in ptxsig("diff", "nowhere:k.lock", "k.ptx", code=2)
    assert "revision" in ptxsig("diff", "HEAD:missing", "k.ptx", code=2)


def test_lock_as_editors_save_it(lock):
    text = lock.read_text()
    for form in ("\ufeff" + text.replace("\n", "\r\n"), json.dumps(json.loads(text), indent=4, sort_keys=True)):
        assert verdicts("diff", write("saved.lock", form), write_ptx("new.ptx", NEW)) == ["error param-size"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:-20], "truncated"),
        (lambda text: text.replace("\n", "\n<<<<<<< HEAD\n", 1), "merge-conflict"),
        (lambda text: "<<<<<<< HEAD\n" + text, "merge-conflict"),
        (lambda text: text.replace('lock": 2', 'lock": 3'), "newer"),
        (lambda text: text.replace('"size": 4', '"size": "4"'), "`size` must be"),
        (lambda text: text.replace('"version"', '"versions"'), "unknown key"),
        (lambda text: text.replace('"kernels"', '"kernel"'), "lacks `kernels`"),
        (lambda text: text.replace('"kind": "int", ', ""), "not in `types`"),
        (lambda text: '{"ptxsig_lock": 1}', "lacks `modules`"),
        (lambda text: '{"ptxsig_lock": 1, "modules": ' + "[" * 1000000, "damaged"),
        (lambda text: text.encode("utf-16"), "UTF-16"),
        (lambda text: "{}", "no lock file"),
    ],
)
def test_bad_lock_neither_passes_nor_is_lost(lock, damage, cause):
    damaged = write(lock, damage(lock.read_text())).read_bytes()
    assert cause in ptxsig("diff", lock, "k.ptx", code=2)
    assert "--force" in ptxsig("snapshot", "k.ptx", "-o", lock, code=2)
    assert lock.read_bytes() == damaged
    ptxsig("snapshot", "k.ptx", "-o", lock, "--force")
    assert verdicts("diff", lock, "k.ptx") == []


def test_failed_snapshot_leaves_the_old_lock_whole(lock):
    old = lock.read_bytes()
    ptxsig("snapshot", "k.ptx", "missing.ptx", "-o", lock, code=2)
    limited = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))}
    assert "cannot write" in ptxsig("snapshot", CORPUS / "basics.ptx", "-o", lock, code=2, **limited)
    assert lock.read_bytes() == old
    assert sorted(path.name for path in Path().iterdir()) == ["k.lock", "k.ptx"]


def test_snapshot_keeps_a_link_and_its_permissions(lock):
    lock.chmod(0o640)
    Path("link.lock").symlink_to(lock)
    ptxsig("snapshot", write_ptx("k.ptx", NEW), "-o", "link.lock")
    assert (Path("link.lock").is_symlink(), lock.stat().st_mode & 0o777) == (True, 0o640)
    assert verdicts("diff", lock, "k.ptx") == []


def test_a_lock_is_written_through_a_link_to_nothing():
    Path("link.lock").symlink_to("real.lock")
    ptxsig("snapshot", CORPUS / "tma.ptx", "-o", "link.lock")
    assert Path("link.lock").is_symlink()
    assert "load_tile" in Path("real.lock").read_text()
