"""The C++, C and Python interfaces."""

import json
import os
import struct
import subprocess
from pathlib import Path

import inputs
import numpy as np
import ptxsig
from measure import BIN, PTXSIG, race, race_calls, report, require


def _results(pattern: str, file: Path | None = None) -> dict[str, dict[str, float]]:
    """Google Benchmark's medians, by name."""
    options = ["format=json", "repetitions=5", "min_time=0.1", "enable_random_interleaving=true", f"filter={pattern}"]
    command = [str(BIN / "ptxsig_bench"), *(f"--benchmark_{option}" for option in options)]
    done = subprocess.run(command, env={**os.environ, "PTXSIG_BENCH_FILE": str(file)}, capture_output=True, check=True)
    runs = json.loads(done.stdout)["benchmarks"]
    require(not any(run.get("error_occurred") for run in runs), pattern)
    return {run["run_name"]: run for run in runs if run.get("aggregate_name") == "median"}


def memory() -> None:
    for name, files in inputs.ptx_sets().items():
        largest = max(files, key=lambda path: path.stat().st_size)
        speeds = {key: run["bytes_per_second"] / 1e9 for key, run in _results("^read_", largest).items()}
        memchr = speeds["read_memchr"]
        shares = ", ".join(
            f"{key[5:]} {speeds[key] / memchr:.2f}" for key in ("read_bodies", "read_module", "read_module_c")
        )
        print(f"in memory: {name:<35} of memchr's {memchr:.0f} GB/s: {shares}", flush=True)


def calls() -> None:
    runs = _results("^(pack|lookup|check)")
    seconds = {name: run["cpu_time"] / 1e9 for name, run in runs.items()}
    for count in (6, 24):
        for ours, peer in (("typed", "by_hand"), ("dynamic", "copies"), ("c", "copies")):
            require(runs[f"pack_{ours}/{count}"]["allocations"] == 0, f"{ours} packing allocates")
            report(
                f"pack, {ours}: {count} arguments",
                seconds[f"pack_{ours}/{count}"],
                peer,
                seconds[f"pack_{peer}/{count}"],
            )
    report("two look-ups among 100,000 kernels", seconds["lookup/100000"], "among 100", seconds["lookup/100"])
    report("parse and check a prototype", seconds["check_prototype"], "two look-ups", seconds["lookup/100"])


def python() -> None:
    kernel = ptxsig.load(inputs.generated("tiny", 1))["step"]
    packer = struct.Struct("PPfi?")
    require(kernel.pack(16, 32, 2, 7, True) == packer.pack(16, 32, 2, 7, True), "pack")
    ours, unchecked, wrapped = race_calls(
        lambda: kernel.pack(16, 32, 2, 7, True),
        lambda: packer.pack(16, 32, 2, 7, True),
        lambda: (np.uint64(16), np.uint64(32), np.float32(2), np.int32(7), np.bool_(True)),
    )
    report("Python pack: 5 arguments", ours, "struct.pack", unchecked)
    report("", ours, "making NumPy scalars", wrapped)
    scalar = np.float32(2)
    ours, unchecked = race_calls(
        lambda: kernel.pack(16, 32, scalar, 7, True), lambda: packer.pack(16, 32, scalar, 7, True)
    )
    report("Python pack: one a NumPy scalar", ours, "struct.pack", unchecked)
    path = inputs.generated("5000", 5000)
    require(len(ptxsig.load(path)) == 5000, "load")
    ours, read = race_calls(lambda: ptxsig.load(path), path.read_bytes, count=1, rounds=20)
    report("Python load: 5,000 kernels", ours, "reading the file", read)


def interfaces() -> None:
    """One question through each interface, beside the command."""
    library, source = inputs.toolkit_library("cublas"), inputs.generated("5000", 5000)
    command, for_one_gpu = race(
        [PTXSIG, "lint", library], [PTXSIG, "inspect", library, "--arch", "sm_90", "--resources"]
    )
    seconds = {name: run["real_time"] / 1e9 for name, run in _results("^load_", library).items()}
    whole, part, linting = race_calls(
        lambda: len(ptxsig.load(library)),
        lambda: len(ptxsig.load(library, arch="sm_90")),
        lambda: ptxsig.lint(library),
        count=1,
        rounds=5,
    )
    for how, ours in (("C++", seconds["load_file/0"]), ("C", seconds["load_file_c"]), ("Python", whole)):
        report(f"{how} load: {library.name}", ours, "ptxsig lint", command)
    for how, ours in (("C++", seconds["load_file/90"]), ("Python", part)):
        report(f"{how} load: {library.name} for sm_90", ours, "ptxsig inspect --resources", for_one_gpu)
    report(f"Python lint: {library.name}", linting, "ptxsig lint", command)
    for name, call, arguments in (
        ("diff", lambda: ptxsig.diff(source, source), ["diff", str(source)]),
        ("bindings", lambda: ptxsig.bindings(source, "c"), ["bindings", "--lang", "c"]),
    ):
        (ours,) = race_calls(call, count=1, rounds=10)
        report(f"Python {name}: 5,000 kernels", ours, "the command", race([PTXSIG, *arguments, source])[0])
