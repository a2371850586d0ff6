"""The command beside its peers."""

import shutil
import subprocess

import inputs
from measure import BIN, PTXSIG, ROOT, Command, output_of, race, report, require

CORPUS = ROOT / "corpus"


def start() -> None:
    tiny = inputs.generated("tiny", 1)
    commands: dict[str, Command] = {
        "inspect": ["inspect", tiny],
        "check": ["check", tiny, "--proto", "float*, const float*, float, int, bool"],
        "pack": ["pack", tiny, "--", "0", "0", "1.5", "2", "true"],
        "lint": ["lint", tiny],
        "diff": ["diff", tiny, tiny],
    }
    empty, *times = race([BIN / "ptxsig_bench_empty"], *([PTXSIG, *command] for command in commands.values()))
    for name, seconds in zip(commands, times, strict=True):
        report(f"{name}: one tiny kernel", seconds, "an empty program", empty)


def bindings() -> None:
    library, header = inputs.toolkit_library("cusparse"), inputs.FOLDER / "cusparse.h"
    output_of([PTXSIG, "bindings", library, "--lang", "c", "-o", header])
    output_of(["gcc", "-std=c11", "-Wall", "-Werror", "-fsyntax-only", "-xc", header])
    languages = ("c", "rust", "go", "csharp", "python")
    commands: list[Command] = [[PTXSIG, "bindings", library, "--lang", language] for language in languages]
    base, *times = race([PTXSIG, "inspect", library, "--format", "json"], *commands)
    for language, seconds in zip(languages, times, strict=True):
        report(f"bindings: libcusparse in {language}", seconds, "inspect json", base)


def gate() -> None:
    sets = {
        "5,000 generated kernels": [inputs.generated("5000", 5000)],
        "PTX of libcusparse": inputs.extracted("cusparse"),
    }
    for name, files in sets.items():
        lock = inputs.FOLDER / "gate.lock"
        subprocess.run([PTXSIG, "snapshot", *files, "-o", lock, "--force"], capture_output=True, check=True)
        commands: dict[str, Command] = {
            "diff": ["diff", lock, *files],
            "snapshot": ["snapshot", *files, "-o", "-"],
            "lint": ["lint", *files],
        }
        base, *times = race([PTXSIG, "inspect", "--format", "json", *files], *([PTXSIG, *c] for c in commands.values()))
        for command, seconds in zip(commands, times, strict=True):
            report(f"{command}: {name}", seconds, "inspect json", base)


def source() -> None:
    for name in ("basics", "structs", "cuda_types", "launch"):
        path = CORPUS / f"{name}.cu"
        check: Command = [PTXSIG, "check", path.with_suffix(".ptx"), "--source", path]
        require("0 errors" in output_of(check), name)
        cached, first, header, theirs = race(
            check,
            [*check, "--no-cache"],
            [*check[:-1], shutil.copy(path, inputs.FOLDER / f"{name}.cuh")],
            ["nvcc", "-ptx", "-arch=sm_90", path, "-o", inputs.FOLDER / "out.ptx"],
        )
        for how, ours in (("cached", cached), ("first run", first), ("as a header", header)):
            report(f"check --source: {name}.cu, {how}", ours, "nvcc -ptx", theirs)


def caller() -> None:
    for count in (20, 2000):
        ptx, program = inputs.kernels_and_their_caller(count)
        check: Command = [PTXSIG, "check", ptx, "--caller", program]
        require(f"paired {count} types" in output_of(check), f"{count} structs")
        ours, theirs = race(check, ["readelf", "--debug-dump=info", program])
        report(f"check --caller: {count} structs", ours, "readelf of the caller", theirs)
