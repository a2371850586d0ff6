"""`inspect` on PTX, beside the quickest way to list its kernels' names."""

import inputs
from listings import entries_in, inspected
from measure import PTXSIG, Command, output_of, race, report, require

NAMES_ONLY = ("sh", "-c", 'grep -hF .entry "$@" | cu++filt', "sh")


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


def pipes() -> None:
    for name, files in inputs.ptx_sets().items():
        if name not in ("PTX of libcusparse", "PTX of libcublas", "100,000 kernels"):
            continue
        readers = ('"$0" inspect --format json -', '"$0" inspect -', "grep -F .entry | cu++filt", "cat")
        commands: list[Command] = [["sh", "-c", f'cat "$@" | {reader}', PTXSIG, *files] for reader in readers]
        ours, text, theirs, floor = race(*commands)
        report(f"inspect json: {name}, piped", ours, "grep | cu++filt", theirs)
        report("  as text", text, "grep | cu++filt", theirs)
        report("  the pipe alone", floor, "grep | cu++filt", theirs)
