"""The traced program's streams, signals and exit, and why a trace may see nothing."""

import os
import signal
import subprocess
import sys

import pytest
from harness import PTXSIG, ptxsig, run, write
from tracing import STAND_INS, needs_stand_ins, traced

# A shell's background job inherits SIGINT and SIGQUIT as ignored, and so would the tests' programs.
DEFAULT_SIGNALS = ["env", "--default-signal"]


def test_streams_arguments_and_descriptors_are_the_programs():
    script = 'cat; printf "[%s]" "$@"; ls /proc/$$/fd; grep SigBlk /proc/self/status; echo wrong >&2'
    program = ["sh", "-c", script, "sh", "-q", "a b", "--", "", "--help", "[1,2]", "[]"]
    plain = run(*program, input="in")
    under = run(PTXSIG, "trace", "-o", "out", "--", *program, input="in", code=1)
    assert (under.stdout, under.stderr) == (plain.stdout, plain.stderr)


def test_an_option_before_the_subcommand_leaves_the_programs_alone():
    assert run(PTXSIG, "-v", "trace", "-o", "out", "echo", "-q", "[1,2]", code=1).stdout == "-q [1,2]\n"


def test_ignored_signals_stay_ignored():
    # The mask's last 7 digits: above them are those that the C library keeps for itself.
    show = r"sed -n 's/^SigIgn.*\(.......\)$/\1/p' /proc/self/status"
    scripts = (f"trap '' HUP PIPE; {tool} {show}; :" for tool in ("", f"{PTXSIG} trace --"))
    plain, under = (run(*DEFAULT_SIGNALS, "sh", "-c", script) for script in scripts)
    assert under.stdout == plain.stdout == "0001001\n"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGUSR1, signal.SIGRTMIN])
def test_signals_reach_the_program(number):
    # With a handler, Python would sleep through a signal that comes just before the sleep.
    script = f"""import signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, [{number}])
print(flush=True)
sys.exit(7 if signal.sigtimedwait([{number}], 60) else 0)"""
    with subprocess.Popen(
        [*DEFAULT_SIGNALS, PTXSIG, "trace", "-o", "out", "--", sys.executable, "-c", script], stdout=subprocess.PIPE
    ) as tool:
        tool.stdout.readline()
        tool.send_signal(number)
        assert tool.wait() == 7


def test_no_launch_is_no_pass():
    assert "no launch was seen: the program did not start the CUDA driver" in ptxsig("trace", "true", code=1)


def test_what_cannot_start():
    assert "cannot run `no-such-program`" in ptxsig("trace", "--", "no-such-program", code=2)
    assert "a program is needed" in ptxsig("trace", code=2)
    assert "cannot write" in ptxsig("trace", "-o", "no/folder", "--", "touch", "ran", code=2)
    assert "missing.cu" in ptxsig("trace", "--source", "missing.cu", "--", "touch", "ran", code=2)
    other_tool = os.environ | {"CUDA_INJECTION64_PATH": "/opt/other.so"}
    assert "another tool is attached" in ptxsig("trace", "--", "touch", "ran", code=2, env=other_tool)
    assert not list(write("mark", "").parent.glob("ran"))


@needs_stand_ins
def test_another_subscriber():
    script = """from ctypes import *
CDLL("libcupti.so.13").cuptiSubscribe(None, c_void_p(1), None)
print(CDLL("libcuda.so.1").cuInit(0))"""
    process = traced(sys.executable, "-c", script, code=2).process
    assert process.stdout == "0\n"
    assert "another tool is attached" in process.stderr


@needs_stand_ins
def test_no_cupti(built, monkeypatch):
    # The loader takes the first file of that name, so these hide any that the machine has.
    for release in (12, 13):
        write(f"hidden/libcupti.so.{release}", "")
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{STAND_INS[0]}:hidden")
    monkeypatch.setenv("CUDA_HOME", "hidden")
    trace = traced(built.caller, built.ptx, "data", "plain", code=2)
    assert trace.summary["exit_code"] == 0
    assert "cannot load CUPTI" in trace.process.stderr

    monkeypatch.setenv("CUDA_HOME", "toolkit")
    write("toolkit/extras/CUPTI/lib64/libcupti.so.13", (STAND_INS[1] / "libcupti.so.13").read_bytes())
    assert traced(built.caller, built.ptx, "data", "plain", code=0).counts == {"axpy<float>": 1}


@needs_stand_ins
def test_a_full_disk_does_not_stop_the_program(built):
    program = ["sh", "-c", f"{built.caller} {built.ptx} data plain 10 && echo done"]
    done = run(PTXSIG, "trace", "-o", "/dev/full", "--", *program, code=2)
    assert done.stdout == "done\n"
    assert "No space left" in done.stderr


@needs_stand_ins
def test_a_process_that_outlives_the_program():
    script = """import ctypes, os, time
ctypes.CDLL("libcuda.so.1").cuInit(0)
if os.fork() == 0:
    os.closerange(0, 3)
    time.sleep(5)"""
    assert "outlived the program" in traced(sys.executable, "-c", script, code=1).notes


@needs_stand_ins
def test_a_program_that_closes_the_tracers_descriptor(built):
    assert "went untraced" in traced(built.caller, built.ptx, "data", "closed", code=2).process.stderr
