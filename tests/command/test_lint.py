import pytest
from harness import CORPUS, HEADER, ptxsig, verdicts, write, write_ptx

KERNEL = ".entry k() {}\n"


def test_corpus_is_clean():
    assert verdicts("lint", *CORPUS.glob("*.ptx"), "--cuda", "13.0", "--arch", "sm_90") == []


# From ptxas's description of --gpu-name.
@pytest.mark.parametrize(
    ("target", "gpu", "runs"),
    [
        ("sm_80", "sm_120", True),
        ("sm_90", "sm_89", False),
        ("sm_90a", "sm_90", True),
        ("sm_90a", "sm_100", False),
        ("sm_100f", "sm_103", True),
        ("sm_103f", "sm_100", False),
        ("sm_100f", "sm_120", False),
    ],
)
def test_targets(target, gpu, runs):
    write_ptx("k.ptx", KERNEL, HEADER.replace("sm_80", target))
    assert verdicts("lint", "k.ptx", "--arch", gpu) == ([] if runs else ["error arch-unsupported"])


@pytest.mark.parametrize(
    ("version", "cuda", "loads"), [("8.7", "12.8", True), ("8.7", "12.6", False), ("9.9", "13.3", False)]
)
def test_versions(version, cuda, loads):
    write_ptx("k.ptx", KERNEL, HEADER.replace("8.7", version))
    assert verdicts("lint", "k.ptx", "--cuda", cuda) == ([] if loads else ["error version-too-new"])


@pytest.mark.parametrize(
    ("version", "size", "expected"),
    [
        ("8.0", 4096, []),
        ("8.0", 4352, ["warning"]),
        ("8.0", 4353, ["error"]),
        ("8.1", 32764, []),
        ("8.1", 32765, ["error"]),
    ],
)
def test_parameter_space(version, size, expected):
    write_ptx("k.ptx", f".entry k(.param .b8 table[{size}]) {{}}", HEADER.replace("8.7", version))
    assert verdicts("lint", "k.ptx") == [f"{severity} param-space" for severity in expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("// fine\n/* too */" + HEADER + KERNEL + "\0", []),
        ("// .target in a comment\n" + HEADER + KERNEL, []),
        ("\ufeff" + HEADER + KERNEL, ["error ptx-text"]),
        ("Compiling\n" + HEADER + KERNEL, ["error ptx-text"]),
        (HEADER + "// caf\u00e9\n" + KERNEL, ["error ptx-text"]),
        (HEADER + KERNEL + HEADER + KERNEL, ["error ptx-text"]),
        (KERNEL, ["error ptx-text"]),
        (HEADER.replace("64", "32") + KERNEL, ["error address-size"]),
        (HEADER + ".entry k(.param .texref t, .param .u64 .ptr .local p) {}", ["error param-form"] * 2),
        (HEADER, ["warning no-kernels"]),
    ],
)
def test_forms_and_bytes(text, expected):
    assert verdicts("lint", write("k.ptx", text)) == expected


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (".extern .const .b8 v[16];", []),
        (".extern .const .b8 v[];", []),
        (".const .b8 v[4];", []),
        (".weak .const .b8 v[16];", []),
        (".visible .const .b8 v[16];", ["error link-duplicate"]),
        (".extern .const .b8 v[32];", ["error link-size"]),
        (".extern .global .b8 w[4]; .extern .shared .b8 s[];", ["error link-undefined"]),
    ],
)
def test_linking(other, expected):
    files = [write_ptx("a.ptx", ".visible .const .b8 v[16];" + KERNEL), write_ptx("b.ptx", other)]
    assert verdicts("lint", "--link", *files) == expected
    assert not expected or "extern" in ptxsig("lint", "--link", *files, code=1)
