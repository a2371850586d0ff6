"""Timing and reporting."""

import os
import re
import statistics
import subprocess
import time
import timeit
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = ROOT / "build/bin"
PTXSIG = BIN / "ptxsig"

Command = Sequence[str | Path]


@dataclass
class Cost:
    seconds: float
    megabytes: float


def output_of(command: Command) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def _seconds(command: Command, codes: Container[int]) -> float:
    words = list(map(str, command))
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawnp(words[0], words, os.environ, file_actions=quiet), 0)
    elapsed = time.perf_counter() - start
    if os.waitstatus_to_exitcode(status) not in codes:
        raise RuntimeError(f"{words[:4]} failed")
    return elapsed


def race(*commands: Command, budget: float = 1.5, codes: Container[int] = (0,)) -> list[float]:
    """The median seconds of each. They take turns, so that drift hits all alike."""
    rounds = int(min(max(budget / sum(_seconds(command, codes) for command in commands), 3), 400))
    samples = [[_seconds(command, codes) for command in commands] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def cost(command: Command) -> Cost:
    """GNU time reports the peak: a child of Python would inherit Python's own."""
    timed = ["/usr/bin/time", "-f", "%M", *command]
    done = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    return Cost(race(command, budget=0.5, codes=(0, 1))[0], int(done.stderr.split()[-1]) / 1024)


def heap_megabytes(command: Command) -> float:
    """The most anonymous memory that polling sees."""
    most = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        status = Path(f"/proc/{process.pid}/status")
        while process.poll() is None:
            most = max([most, *map(int, re.findall(r"RssAnon:\s*(\d+)", status.read_text()))])
            time.sleep(0.001)
    return most / 1024


def race_loops(
    *loops: Callable[[int], object], count: int = 200, rounds: int = 200, between: Callable[[], object] = int
) -> list[float]:
    """The median seconds of one step of each loop."""

    def one_round(loop: Callable[[int], object]) -> float:
        between()
        start = time.perf_counter()
        loop(count)
        return (time.perf_counter() - start) / count

    samples = [[one_round(loop) for loop in loops] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def race_calls(*calls: Callable[[], object], count: int = 200, rounds: int = 200) -> list[float]:
    return race_loops(*(timeit.Timer(call).timeit for call in calls), count=count, rounds=rounds)


def duration(seconds: float) -> str:
    scale, unit = next(pair for pair in ((1, "s"), (1e-3, "ms"), (1e-6, "us"), (0, "ns")) if seconds >= pair[0])
    return f"{seconds / (scale or 1e-9):.3g} {unit}"


def report(what: str, ours: float, peer: str, theirs: float) -> None:
    print(f"{what:<46} {duration(ours):>9}   {ours / theirs:6.2f} x {peer} ({duration(theirs)})", flush=True)


def require(holds: bool, what: str) -> None:
    if not holds:
        raise RuntimeError(f"wrong answer: {what}")
