"""What a trace shows and finds. These run on the real driver where there is a GPU, and on the stand-ins elsewhere."""

import re
import signal

import pytest
from harness import ptxsig, write
from tracing import PROGRAMS, traced

SOURCE = ["--source", PROGRAMS / "kernels.cu"]


def values(launch):
    return [argument["value"] for argument in launch["arguments"]]


@pytest.mark.parametrize(
    "loader",
    ["file", "data", "data-ex", "library", "library-file", "library-function", "library-module", "link", "link-file"],
)
def test_each_way_to_load_gives_the_body(built, loader):
    assert traced(built.caller, built.ptx, loader, "host-vector", code=1).verdicts == ["error pointer-invalid"]


@pytest.mark.parametrize(("form", "loader"), [("fatbin", "fatbin"), ("fatbin", "library"), ("cubin", "data")])
def test_compiled_code_in_memory(built, form, loader):
    trace = traced(built.caller, getattr(built, form), loader, "host")
    assert values(trace.launches[0])[2:] == ["2.5", "1024"]
    assert trace.verdicts == [("warning" if form == "cubin" else "error") + " pointer-invalid"]
    assert ("without PTX" in trace.notes) == (form == "cubin")


@pytest.mark.parametrize("scene", ["plain", "packed", "extended", "per-thread"])
def test_each_way_to_launch(built, scene):
    trace = traced(built.caller, built.ptx, "data", scene, code=0)
    [launch] = trace.launches
    assert (launch["kernel"], launch["grid"], launch["block"]) == ("axpy<float>", [4, 1, 1], [256, 1, 1])
    assert launch.get("cluster") == ([2, 1, 1] if scene == "extended" else None)
    assert launch["stream"] == ("0x2" if scene == "per-thread" else "0x0")
    assert values(launch)[2:] == ["2.5", "1024"]
    assert [a["memory"]["bytes_left"] for a in launch["arguments"][:2]] == [4 << 20, 4096]
    assert trace.verdicts == []
    assert "does not show the caller's types" in trace.notes


def test_graph_nodes(built):
    trace = traced(built.caller, built.ptx, "data", "graph", code=0)
    assert [(values(node)[3], node["graph_node"]) for node in trace.launches] == [(str(n), True) for n in range(1, 7)]
    assert trace.summary["graph_launches"] == 1


def test_threads_and_child_processes(built):
    command = f"{built.caller} {built.ptx} data threads 50"
    trace = traced("sh", "-c", f"{command} & {command}; wait", code=0)
    assert trace.counts == {"axpy<float>": 400}
    assert len({(launch["process"], launch["thread"]) for launch in trace.launches}) == 8
    assert len({launch["process"] for launch in trace.launches}) == 2


def test_a_handle_that_is_used_again(built):
    first, second = traced(built.caller, built.ptx, "data", "reload", code=0).launches
    assert first["arguments"][0]["memory"]["kind"] == "device"
    assert values(second) == ["2.5"]


@pytest.mark.parametrize("quiet", [[], ["--quiet"]])
@pytest.mark.parametrize(
    ("scene", "verdict", "words"),
    [
        ("host", "error pointer-invalid", "argument 2: the address is in host memory that the GPU cannot reach"),
        ("host-field", "error pointer-invalid", "argument 1, at byte 8: the address is in host memory"),
        ("host-node", "error pointer-invalid", "host memory"),
        ("freed", "error pointer-invalid", "is in no allocation"),
        ("placeholder", "warning pointer-invalid", "0x4 is in no allocation"),
        ("odd", "error pointer-align", "is not a multiple of 4"),
        ("vector", "error pointer-align", "is not a multiple of 16"),
        ("integer", "warning float-bits", "the bits of the integer 2"),
        ("narrow", "warning float-bits", "the bits of the float 2"),
        ("short", "error buffer-size", "takes 24 bytes, the buffer has 20"),
        ("long", "error buffer-size", "takes 24 bytes, the buffer has 32"),
        ("by-value", "error argument-unreadable", "argument 2"),
        ("block", "error block-size", "the launch gives 2048"),
        ("no-shared", "warning shared-missing", "`staged`"),
        ("not-cooperative", "error cooperative-missing", "synchronises its whole grid"),
    ],
)
def test_planted_faults(built, scene, verdict, words, quiet):
    trace = traced(built.caller, built.ptx, "data", scene, options=quiet)
    assert trace.verdicts == [verdict]
    place = [event["event"] for event in trace.events].index("finding")
    assert trace.events[place - 1]["event"] == "launch"
    assert words in trace.events[place]["message"]
    assert (trace.process.returncode == 0) == verdict.startswith("warning")


@pytest.mark.parametrize("scene", ["unused", "careful", "shared", "cooperative", "null", "one-based", "job"])
def test_right_launches_are_not_accused(built, scene):
    trace = traced(built.caller, built.ptx, "data", scene, options=["--fail-on", "warning"], code=0)
    assert len(trace.launches) == 1
    assert ("is null" in trace.notes) == (scene == "null")


def test_a_cubin_with_no_types_still_shows_a_host_address(built):
    trace = traced(built.caller, built.cubin, "data", "host-vector", options=["--fail-on", "warning"], code=1)
    assert trace.verdicts == ["warning pointer-invalid"]
    assert "no known type" in trace.notes


def test_source_gives_names_and_fields(built):
    text = ptxsig("trace", *SOURCE, "--", built.caller, built.cubin, "data", "job")
    assert re.match(r"run_job<<<4, 1>>>\(job = \{mode = exact, out = 0x[0-9a-f]+, gain = 0.5\}\)\n", text)
    text = ptxsig("trace", *SOURCE, "--", built.caller, built.ptx, "data", "host-field", code=1)
    assert "argument 1 `job`, field `out`: the address is in host memory" in text


def test_stale_source_is_reported_and_not_used(built):
    stale = write("stale.cu", 'extern "C" __global__ void careful(float* v, int more) {}')
    trace = traced(built.caller, built.ptx, "data", "careful", options=["--source", stale], code=1)
    assert trace.verdicts == ["error param-count"]
    assert len(trace.launches[0]["arguments"]) == 1


def test_text(built):
    text = ptxsig("trace", *SOURCE, "--", built.caller, built.ptx, "data", "integer", 3)
    launch = r"axpy<float><<<4, 256>>>\(y = 0x\w+ \[device, 4 MiB\], x = 0x\w+ \[device, 4 KiB\], a = 3e-45, n = 1024\)"
    assert len(re.findall(launch, text)) == 3
    assert re.search(r"^ +3 +axpy<float>$", text, re.M)
    assert text.count("help: pass a float") == 1
    assert "the integer 2 (3 times)" in text
    assert text.endswith("traced 3 launches of 1 kernel: 0 errors, 1 warning, 1 note\n")


def test_quiet_counts_what_it_does_not_show(built):
    trace = traced(built.caller, built.ptx, "data", "integer", 1000, options=["-q"])
    assert len(trace.launches) == 1
    assert (trace.counts, trace.summary["findings"][0]["count"]) == ({"axpy<float>": 1000}, 1000)


def test_match(built):
    both = ["sh", "-c", f"for scene in host careful; do {built.caller} {built.ptx} data $scene; done"]
    trace = traced(*both, options=["--match", "care*"], code=0)
    assert (trace.counts, trace.summary["unmatched_launches"]) == ({"careful": 1}, 1)
    assert traced(*both, options=["--match", "other"], code=1).verdicts == ["error nothing-checked"]


@pytest.mark.parametrize("quiet", [[], ["--quiet"]])
def test_nothing_is_lost_in_a_crash(built, quiet):
    trace = traced(built.caller, built.ptx, "data", "crash", 5, options=quiet, code=-signal.SIGKILL)
    assert (len(trace.launches), trace.counts) == (0 if quiet else 5, {"axpy<float>": 5})


def test_the_programs_failure_comes_first(built):
    assert traced(built.caller, built.ptx, "data", "fail", code=42).summary["exit_code"] == 42
