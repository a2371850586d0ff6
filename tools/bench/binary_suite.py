"""Libraries and wheels, beside cuobjdump."""

import json
import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

import inputs
from listings import entries_in, inspected
from measure import PTXSIG, Command, heap_megabytes, output_of, race, report, require

# NCCL and cuRAND have few, large cubins.
LIBRARIES = ("cusparse", "cublas", "cublasLt", "cusolver", "curand", "nccl")


def places(kernel: dict[str, Any]) -> list[tuple[int, int]]:
    return [(param["offset"], param["size"]) for param in kernel["params"]]


def require_layouts(library: Path) -> None:
    """Cubins against cuobjdump -elf on a sample, and PTX against the cubins of the same GPU."""
    modules = json.loads(output_of([PTXSIG, "inspect", library, "--format", "json", "--arch", "sm_120"]))["modules"]
    cubins: dict[tuple[str, str], list[list[tuple[int, int]]]] = {}
    for module in modules:
        for kernel in module["kernels"] if module["kind"] == "cubin" else []:
            cubins.setdefault((module["target"].rstrip("af"), kernel["symbol"]), []).append(places(kernel))
    ptx = inspected(library, "--arch", "sm_120", "--images", "ptx")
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


def require_kernels(library: Path, dump_options: list[str], options: list[str]) -> None:
    """ptxsig may find more: cuobjdump looks only in .nv_fatbin."""
    dump = output_of(["cuobjdump", "-symbols", *dump_options, library])
    theirs = Counter(re.findall(r"STO_ENTRY\s+(\S+)$", dump, re.MULTILINE))
    ours = Counter(kernel["symbol"] for kernel in inspected(library, "--images", "cubin", *options))
    require(len(theirs) > 0 and theirs <= ours, library.name)


def libraries() -> None:
    for library in inputs.installed_libraries(LIBRARIES):
        require_kernels(library, [], [])
        entries = entries_in(output_of(["sh", "-c", 'cuobjdump -ptx "$0" | grep -F .entry', library]))
        ptx = Counter(kernel["symbol"] for kernel in inspected(library, "--images", "ptx"))
        require(Counter(entries) <= ptx, f"{library.name}'s PTX")
        require_layouts(library)
        text: Command = [PTXSIG, "inspect", library]
        *times, theirs = race(
            [*text, "--format", "json"], text, [*text, "--summary"], ["cuobjdump", "-symbols", library]
        )
        for what, ours in zip((f"inspect json: all of {library.name}", "  as text", "  --summary"), times, strict=True):
            report(what, ours, "cuobjdump -symbols", theirs)
        print(f"  heap, without the mapped file: {heap_megabytes([*text, '--format', 'json']):.0f} MB")


def one_gpu() -> None:
    for library in inputs.installed_libraries(LIBRARIES):
        require_kernels(library, ["-arch", "sm_90"], ["--arch", "sm_90"])
        target: Command = [library, "--arch", "sm_90"]
        symbol = inspected(*target)[-1]["symbol"]
        commands: dict[str, Command] = {
            f"inspect json: {library.name} for sm_90": ["inspect", "--format", "json"],
            "  as text": ["inspect"],
            "  check of one kernel": ["check", "-k", symbol],
            "  --resources": ["inspect", "--resources"],
        }
        *times, symbols, usage = race(
            *([PTXSIG, *command, *target] for command in commands.values()),
            *(["cuobjdump", what, "-arch", "sm_90", library] for what in ("-symbols", "-res-usage")),
        )
        for what, ours in zip(commands, times, strict=True):
            peer, theirs = ("-res-usage", usage) if "--resources" in what else ("-symbols", symbols)
            report(what, ours, f"cuobjdump {peer}", theirs)


def wheels() -> None:
    unzipping = 'unzip -qo "$0" -d "$1" && cuobjdump -lelf "$1"/*/*.so'
    for library in inputs.installed_libraries(("cusparse", "cublas", "curand")):
        wheel = inputs.wheel_of(library)
        lint: Command = [PTXSIG, "lint", wheel, "--arch", "sm_80,sm_90"]
        require(len(inspected(wheel)) == len(inspected(library)), wheel.name)
        ours, theirs = race(lint, ["sh", "-c", unzipping, wheel, wheel.with_suffix("")], codes=(0, 1))
        report(f"lint --arch: {wheel.name}", ours, "unzip, cuobjdump -lelf", theirs)
