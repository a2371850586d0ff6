import json
import os
import pty
import subprocess

import pytest
from harness import CORPUS, HEADER, PTXSIG, as_json, kernels, layouts, ptxsig, run, write, write_ptx

EXPECTED = json.loads((CORPUS / "expected.json").read_text())


@pytest.mark.parametrize("record", EXPECTED, ids=lambda record: f"{record['file']}-{record['arch']}")
def test_corpus_has_ptxas_layout(record):
    assert layouts(CORPUS / record["file"], "--arch", record["arch"]) == record["kernels"]


def test_describes_each_parameter_with_its_evidence():
    (kernel,) = kernels(CORPUS / "legacy/ptx_1_4.ptx")
    found = [(p["name"], p["ptx_type"], *map(p["host"].get, ("kind", "type", "direction"))) for p in kernel["params"]]
    assert found == [
        ("out", ".u64", "pointer", "int*", "inout"),
        ("value", ".s32", "int", "int", "in"),
        ("keep", ".s8", "bool", "bool", "in"),
    ]


def test_ptx_alone_proves_little():
    write_ptx("k.ptx", ".entry k(.param .f32 a, .param .u32 b, .param .u64 .ptr c, .param .u64 d, .param .b32 e) {}")
    assert [p["host"]["kind"] for p in kernels("k.ptx")[0]["params"]] == ["float", "int", "pointer", "opaque", "opaque"]


def test_lists_each_layout_where_the_gpu_matters():
    (kernel,) = kernels(CORPUS / "structs.ptx", "-k", "stamp")
    assert (kernel["size"], [p["offset"] for p in kernel["params"]]) == (None, [0, None, None])
    assert [layout["offsets"] for layout in kernel["layouts"]] == [[0, 32, 96], [0, 48, 112], [0, 64, 128]]


def test_lists_hidden_parameters_apart():
    (kernel,) = kernels(CORPUS / "legacy/forms.ptx", "-k", "tiled")
    assert [len(kernel["params"]), kernel["hidden_params"][0]["offset"]] == [2, 8]


def test_keeps_order_across_many_files_and_kernels():
    for file in range(7):
        write_ptx(f"all/{file}.ptx", "\n".join(f".entry k{file}_{n}() {{}}" for n in range(file * 47)))
    expected = [f"k{file}_{n}" for file in range(7) for n in range(file * 47)]
    assert [kernel["symbol"] for kernel in kernels("all")] == expected
    assert [line for line in ptxsig("inspect", "all").splitlines() if line.startswith("k")] == expected


def test_table_stays_narrow_with_long_names():
    symbol = "_Z1kI3VecI" + "Li1234E" * 400 + "EEvPT_"
    write_ptx("k.ptx", f".entry {symbol}(.param .u64 p) {{}}")
    text = ptxsig("inspect", "k.ptx")
    assert max(map(len, text.splitlines())) <= 120
    assert text.count("1234") > 400
    assert symbol in ptxsig("inspect", "k.ptx", "--wide")


@pytest.mark.parametrize(("environment", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colours_only_a_terminal(environment, coloured):
    reader, writer = pty.openpty()
    subprocess.run(
        [PTXSIG, "inspect", CORPUS / "tma.ptx"], stdout=writer, env={"TERM": "xterm", **environment}, check=True
    )
    assert (b"\x1b[" in os.read(reader, 65536)) == coloured
    assert "\x1b" not in ptxsig("inspect", CORPUS / "tma.ptx")


def test_reads_standard_input_and_pipes():
    text = HEADER + ".entry k() {\n" + "add.s32 %r, %r, 1;\n" * 50000 + "}\n"
    assert "1 kernel" in ptxsig("inspect", "-", input=text)


@pytest.mark.parametrize(("arguments", "code"), [(["inspect"], 0), (["check", "-k", "gain", "--proto", "int"], 1)])
def test_closed_pipe_keeps_the_verdict(arguments, code):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [PTXSIG, *arguments, CORPUS / "basics.ptx"], stdout=writer, stderr=subprocess.PIPE, check=False
    )
    assert (done.returncode, done.stderr) == (code, b"")


def test_full_disk_is_a_failure():
    assert "No space left" in run("sh", "-c", '"$0" inspect "$1" >/dev/full', PTXSIG, CORPUS / "tma.ptx", code=2).stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (HEADER.encode("utf-16"), "UTF-16"),
        (HEADER.encode("utf-16-be"), "UTF-16"),
        (b"hello\n", "not PTX"),
        (b"__global__ void k() {}", "CUDA source"),
        (b"\x1f\x8b\x08\0", "gzip"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (HEADER.encode() + b".entry k(\n.param .u32 a", "bad.ptx:5:14: the text ends early"),
    ],
)
def test_names_the_cause_of_bad_input(content, cause):
    done = run(PTXSIG, "inspect", CORPUS / "tma.ptx", write("bad.ptx", content), "--format", "json", code=2)
    assert cause in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize(
    ("arguments", "code", "text"),
    [
        (["--version"], 0, "ptxsig 0."),
        (["pack", "--help"], 0, "Examples:"),
        ([], 2, "subcommand"),
        (["frob"], 2, "frob"),
        (["inspect", "missing.ptx"], 2, "No such file"),
        (["inspect", CORPUS / "tma.ptx", "--arch", "hopper"], 2, "sm_90"),
        (["inspect", CORPUS / "tma.ptx", "--format", "sarif"], 2, "text|json"),
        (["inspect", CORPUS / "tma.ptx", "-k", "load"], 1, "nearest"),
        (["check", CORPUS / "tma.ptx"], 2, "nothing to check"),
        (["check", CORPUS / "tma.ptx", "--block", "-1"], 2, "extent"),
    ],
)
def test_usage(arguments, code, text):
    assert text in ptxsig(*arguments, code=code)


def test_logs_only_when_asked():
    assert run(PTXSIG, "inspect", CORPUS / "tma.ptx").stderr == ""
    assert "1 image" in run(PTXSIG, "inspect", "-v", CORPUS / "tma.ptx").stderr


def test_pack_shows_offsets_and_padding():
    arguments = [CORPUS / "basics.ptx", "-k", "gain"]
    assert ptxsig("pack", *arguments, "--", "0x10", "-3", "2").splitlines()[3:5] == [
        "       8  00 00 40 c0              2  float = -3",
        "      12  00 00 00 00                 (padding)",
    ]
    assert [a["hex"] for a in as_json("pack", *arguments, "--", "0", "-3", "hex:0102030405060708")["args"]][1:] == [
        "000040c0",
        "0102030405060708",
    ]
    assert "takes 3 arguments, the call passes 1" in ptxsig("pack", *arguments, "--", "0", code=1)


def test_bash_completes_options_and_choices():
    def complete(*words):
        script = (
            'source <("$0" completion bash); COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _ptxsig; echo ${COMPREPLY[@]}'
        )
        return run("bash", "-c", script, PTXSIG, "ptxsig", *words).stdout.split()

    assert complete("sn") == ["snapshot"]
    assert complete("diff", "--a") == ["--arch", "--accept"]
    assert complete("lint", "--format", "j") == ["json", "junit"]
    assert complete("rules", "link-u") == ["link-undefined"]
    assert complete("inspect", "") == []


def test_man_page_has_every_option():
    page = ptxsig("man").replace("\\-", "-")
    options = {word for word in ptxsig("check", "--help").replace(",", " ").split() if word.startswith("--")}
    assert {option for option in options if option.split("=")[0] not in page} == {"--verbose"}
