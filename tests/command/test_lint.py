import pytest
from containers import ZSTD, dll, entry, fatbin, ptx, zip_of, zstd_frame
from harness import CORPUS, HEADER, as_json, ptxsig, verdicts, write, write_ptx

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
        ("sm_101", "sm_103", True),
        ("sm_110", "sm_103", False),
    ],
)
def test_targets(target, gpu, runs):
    write_ptx("k.ptx", KERNEL, HEADER.replace("sm_80", target).replace("8.7", "9.0"))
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


# The branches are from the toolkit's release notes; 551 is Windows's for 550.
@pytest.mark.parametrize(
    ("driver", "cuda"), [("470.256.02", "11.4"), ("535", "12.2"), ("551.23", "12.4"), ("565", "12.7")]
)
def test_a_driver_stands_for_its_release(driver, cuda):
    assert f"or later, not {cuda}\n" in ptxsig("lint", write_ptx("k.ptx", KERNEL), "--driver", driver, code=1)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["--cuda", "535"], "--driver"),
        (["--cuda", "8.6"], "no release"),
        (["--cuda", "12.40"], "no release"),
        (["--driver", "12.4"], "--cuda"),
        (["--driver", "53"], "no driver"),
        (["--driver", "550", "--cuda", "12.4"], "give one"),
        (["--no-jit"], "--arch"),
    ],
)
def test_refuses_what_would_turn_a_check_off(options, advice):
    assert advice in ptxsig("lint", write_ptx("k.ptx", KERNEL), *options, code=2)


def test_each_gpu_has_at_least_the_driver_that_knows_it():
    old = ptx("k").replace(b"8.7", b"8.0")
    write("k.fatbin", fatbin(entry(old), entry(ptx("k", 120), arch=120)))
    assert verdicts("lint", "k.fatbin", "--arch", "8.0;12.0", "--cuda", "12.0") == []
    assert verdicts("lint", "k.fatbin", "--arch", "sm_120", "--cuda", "12.0") == ["error version-too-new"]
    assert verdicts("lint", write("old.ptx", old.replace(b"sm_80", b"sm_52")), "--arch", "sm_61", "--driver", 595) == [
        "error version-too-new"
    ]
    write("k.fatbin", fatbin(entry(zstd_frame(old), flags=ZSTD, unpacked=len(old))))
    assert "zstd" in ptxsig("lint", "k.fatbin", "--cuda", "12.3", code=1)
    assert verdicts("lint", "k.fatbin", "--cuda", "12.4") == []


def test_says_what_it_did_not_check():
    path = write_ptx("k.ptx", KERNEL)
    assert "instructions not checked" in ptxsig("lint", path)
    for command in (["lint", path], ["check", path, "--block", 32]):
        assert [f["rule"] for f in as_json(*command, "--arch", "sm_130")["findings"]] == ["not-checked"]


@pytest.mark.parametrize("packed", ["folder", "wheel", "program"])
@pytest.mark.parametrize(
    ("newer", "expected"),
    [
        (ptx("_Z1ki", 90), []),
        (ptx("_Z1kl", 90, "u64"), ["error images-disagree"]),
        (ptx("other", 90), ["error arch-unsupported"]),
        (ptx("_Z1ki", 90).replace(b"{}", b"{} .entry more() {}").replace(b"sm_90", b"sm_75"), []),
    ],
)
def test_a_file_for_each_architecture(packed, newer, expected):
    files = {"out/k_80.ptx": ptx("_Z1ki"), "out/k_90.ptx": newer}
    for name, text in files.items():
        write(name, text)
    write("wheel", zip_of(files))
    write("program", dll({".rdata": b"".join(files.values())}))
    assert verdicts("lint", "out" if packed == "folder" else packed, "--arch", "sm_80,sm_90") == expected


def test_a_launch_is_checked_against_the_file_for_its_gpu():
    for target, bound in ((80, 256), (90, 64)):
        write(f"out/k_{target}.ptx", ptx("k", target).replace(b"{}", b".maxntid %d {}" % bound))
    assert verdicts("check", "out", "--arch", "sm_86", "--block", 128) == []
    assert verdicts("check", "out", "--arch", "sm_90", "--block", 128) == ["error block-size"]
    assert verdicts("check", "out", "--arch", "sm_75", "--block", 32) == ["error arch-unsupported"]


CALLS = ".extern .func f(); .extern .func unused(); .extern .func vprintf(); .entry k() { call f; call vprintf; }"


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ([], ["error link-undefined"]),
        ([".func f() {}"], ["error link-undefined"]),
        ([".visible .func f() {}"], []),
        ([".visible .func f() {}", ".weak .func f() {}"], []),
        ([".visible .func f() {}"] * 2, ["error link-duplicate"]),
    ],
)
def test_linking_functions(others, expected):
    files = [write_ptx(f"{number}.ptx", text) for number, text in enumerate([CALLS, *others])]
    assert verdicts("lint", "--link", *files) == expected
    assert "(--link)" in ptxsig("lint", files[0], code=1)


def test_text_groups_findings_of_one_cause():
    many = HEADER.replace("80", "90") + "".join(f".entry k{number}() {{}}" for number in range(500))
    write("k.fatbin", fatbin(entry(ptx("old"))) + fatbin(entry(many.encode(), arch=90)))
    text = ptxsig("lint", "k.fatbin", "--arch", "sm_80", code=1)
    assert ("500 times" in text, "k0" in text, "500 errors" in text, len(text.splitlines()) < 10) == (True,) * 4
    assert len(verdicts("lint", "k.fatbin", "--arch", "sm_80")) == 500
