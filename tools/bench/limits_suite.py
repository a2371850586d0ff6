"""How soon input past each limit is answered, with a gigabyte of memory. The inputs are the tests' own."""

import contextlib
import importlib
import subprocess
import sys
import tempfile
import time

from measure import PTXSIG, ROOT, Command, duration, require


def limits() -> None:
    sys.path.append(str(ROOT / "tests"))
    past_limits = importlib.import_module("past_limits")
    for name, (make, says, _) in past_limits.CASES.items():
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            command: Command = ["prlimit", f"--as={1 << 30}", PTXSIG, *make()]
            start = time.perf_counter()
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            seconds = time.perf_counter() - start
        require(says in done.stdout + done.stderr, name)
        print(f"past the limit: {name:<30} {duration(seconds):>9}", flush=True)
