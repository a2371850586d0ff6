"""Input past a limit, with a gigabyte of memory."""

import subprocess

import pytest
from harness import HEADER, PTXSIG, run
from past_limits import CASES, cap_memory


@pytest.mark.parametrize("name", CASES)
def test_past_a_limit(name):
    make, says, code = CASES[name]
    done = run(PTXSIG, *make(), code=code, preexec_fn=cap_memory)
    assert says in done.stdout + done.stderr


def test_a_pipe_has_no_limit():
    body = b"add.s32 %r, %r, 1;\n" * 60000
    with subprocess.Popen([PTXSIG, "lint", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as tool:
        tool.stdin.write(HEADER.encode())
        for number in range(500):
            tool.stdin.write(b".entry _Z4k%03dv() {\n%s}\n" % (number, body))
        output = tool.communicate(b".entry last() { .shared .b8 s[60000]; }\n")[0].decode()
    assert f"<stdin>:{3 + 500 * 60002 + 1}:8" in output
