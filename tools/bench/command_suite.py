"""The command beside its peers."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

import inputs
from measure import BIN, PTXSIG, ROOT, Command, cost, output_of, race, report, require

CORPUS = ROOT / "corpus"
NAMES_ONLY = ("sh", "-c", 'grep -hF .entry "$@" | cu++filt', "sh")


def inspected(*arguments: str | Path) -> list[dict[str, Any]]:
    document = json.loads(output_of([PTXSIG, "inspect", "--format", "json", *arguments]))
    return [kernel for module in document["modules"] for kernel in module["kernels"]]


def entries_in(text: str) -> list[str]:
    return re.findall(r"^(?!\.extern)[.\w ]*\.entry ([\w$]+)", text, re.MULTILINE)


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


def inspect() -> None:
    for name, files in inputs.ptx_sets().items():
        kernels = inspected(*files)
        listed = output_of(["grep", "-hF", ".entry", *files])
        require([kernel["symbol"] for kernel in kernels] == entries_in(listed), name)
        require(not any(kernel["name"].startswith("_Z") for kernel in kernels), f"{name}, demangled")
        ours, text, theirs, floor = race(
            [PTXSIG, "inspect", "--format", "json", *files],
            [PTXSIG, "inspect", *files],
            [*NAMES_ONLY, *files],
            ["cat", *files],
        )
        report(f"inspect json: {name}", ours, "grep | cu++filt", theirs)
        report("  as text", text, "grep | cu++filt", theirs)
        report("  cat, one core", floor, "grep | cu++filt", theirs)
    largest = max(inputs.extracted("cusparse"), key=lambda path: path.stat().st_size)
    ours, theirs = race(
        ["sh", "-c", 'cat "$1" | "$0" inspect --format json -', PTXSIG, largest],
        ["sh", "-c", 'cat "$0" | grep -F .entry | cu++filt', largest],
    )
    report("inspect json: a pipe", ours, "grep | cu++filt", theirs)


def places(kernel: dict[str, Any]) -> list[tuple[int, int]]:
    return [(param["offset"], param["size"]) for param in kernel["params"]]


def require_layouts(library: Path) -> None:
    """Cubins against cuobjdump -elf on a sample, and PTX against the cubins of the same GPU."""
    modules = json.loads(output_of([PTXSIG, "inspect", library, "--format", "json", "--arch", "sm_120"]))["modules"]
    cubins: dict[tuple[str, str], list[list[tuple[int, int]]]] = {}
    for module in modules:
        for kernel in module["kernels"] if module["kind"] == "cubin" else []:
            cubins.setdefault((module["target"].rstrip("af"), kernel["symbol"]), []).append(places(kernel))
    ptx = [kernel for module in modules if module["kind"] == "ptx" for kernel in module["kernels"]]
    twins = [kernel for kernel in ptx if ("sm_120", kernel["symbol"]) in cubins]
    require(all(places(kernel) in cubins["sm_120", kernel["symbol"]] for kernel in twins), "PTX against cubins")

    compared = 0
    names = re.findall(r"\S+\.cubin", output_of(["cuobjdump", "-lelf", library]))
    for name in names[:: len(names) // 8]:
        subprocess.run(["cuobjdump", "-xelf", name, library], cwd=inputs.FOLDER, capture_output=True, check=True)
        cubin = inputs.FOLDER / name
        dump = output_of(["cuobjdump", "-elf", cubin])
        sections = dict(re.findall(r"^\.nv\.info\.(\S+)\n(.*?)(?=^\.|\Z)", dump, re.DOTALL | re.MULTILINE))
        for kernel in inspected(cubin):
            listed = re.findall(r"Offset\s*: (\w+)\s+Size\s*: (\w+)", sections[kernel["symbol"]])
            require(places(kernel) == sorted((int(at, 16), int(size, 16)) for at, size in listed), name)
            compared += 1
        cubin.unlink()
    print(f"{library.name}: {len(twins)} PTX layouts equal their cubins', {compared} cubin layouts cuobjdump's")


def libraries() -> None:
    for name in ("cusparse", "cublas", "cublasLt"):
        library = inputs.toolkit_library(name)
        symbols = re.findall(r"STO_ENTRY\s+(\S+)$", output_of(["cuobjdump", "-symbols", library]), re.MULTILINE)
        require(sorted(kernel["symbol"] for kernel in inspected(library, "--images", "cubin")) == sorted(symbols), name)
        entries = entries_in(output_of(["sh", "-c", 'cuobjdump -ptx "$0" | grep -F .entry', library]))
        require([kernel["symbol"] for kernel in inspected(library, "--images", "ptx")] == entries, f"{name}'s PTX")
        require_layouts(library)
        whole: Command = [PTXSIG, "inspect", library, "--format", "json"]
        ours, theirs = race([*whole, "--images", "ptx"], ["cuobjdump", "-ptx", library])
        report(f"inspect json: PTX in lib{name}", ours, "cuobjdump -ptx", theirs)
        ours, text, theirs = race(whole, whole[:3], ["cuobjdump", "-symbols", library])
        report(f"inspect json: all of lib{name}", ours, "cuobjdump -symbols", theirs)
        report("  as text", text, "cuobjdump -symbols", theirs)
        print(f"  peak memory, with the mapped file: {cost(whole).megabytes:.0f} MB")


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


def scaling() -> None:
    def commands(count: int) -> dict[str, Command]:
        file, lock = inputs.generated(str(count), count), inputs.FOLDER / f"{count}.lock"
        subprocess.run([PTXSIG, "snapshot", file, "-o", lock, "--force"], capture_output=True, check=True)
        return {
            "inspect json": ["inspect", file, "--format", "json"],
            "inspect": ["inspect", file],
            "check": ["check", file, "-k", "step<float, 7>", "--proto", "float*, float*, float, int, bool"],
            "pack": ["pack", file, "-k", "step<float, 7>", "--", "0", "0", "1", "2", "true"],
            "snapshot": ["snapshot", file, "-o", "-"],
            "diff": ["diff", lock, file],
            "lint": ["lint", file, "--arch", "sm_90"],
        }

    for (name, few), many in zip(commands(5000).items(), commands(50_000).values(), strict=True):
        small, large = cost([PTXSIG, *few]), cost([PTXSIG, *many])
        report(
            f"{name}: 50,000 kernels, {large.megabytes / small.megabytes:.1f} x memory",
            large.seconds,
            "5,000",
            small.seconds,
        )


def types() -> None:
    def commands(ptx: Path, header: Path) -> dict[str, Command]:
        lock = header.with_suffix(".lock")
        output_of([PTXSIG, "snapshot", ptx, "--source", header, "-o", lock, "--force"])
        require("note" not in output_of([PTXSIG, "diff", lock, ptx, "--source", header]), header.name)
        return {"check": ["check", ptx, "--source", header], "diff": ["diff", lock, ptx, "--source", header]}

    inputs.FOLDER.mkdir(exist_ok=True)
    for what, make, few, many in (
        ("overloads", inputs.overloads, 100, 300),
        ("overloads", inputs.overloads, 1000, 3000),
        ("nested structs", inputs.nested_structs, 80, 240),
    ):
        for (name, small), large in zip(commands(*make(few)).items(), commands(*make(many)).values(), strict=True):
            ours, base = race([PTXSIG, *large], [PTXSIG, *small])
            report(f"{name} --source: {many} {what}", ours, str(few), base)
