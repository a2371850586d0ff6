"""What ten times the input costs."""

from collections.abc import Callable
from pathlib import Path

import inputs
import ptxsig
from measure import PTXSIG, Command, cost, output_of, race_calls, report, require

Commands = dict[str, Command]


def _locked(name: str, *arguments: str | Path) -> Path:
    lock = inputs.FOLDER / f"{name}.lock"
    output_of([PTXSIG, "snapshot", *arguments, "-o", lock, "--force"])
    return lock


def _on_code(path: Path, kernel: str) -> Commands:
    return {
        "inspect json": ["inspect", path, "--format", "json"],
        "inspect": ["inspect", path],
        "check": ["check", path, "-k", kernel, "--proto", "float*, float*, float, int, bool"],
        "snapshot": ["snapshot", path, "-o", "-"],
        "diff": ["diff", _locked(path.name, path), path],
        "lint": ["lint", path, "--arch", "sm_90"],
        "bindings": ["bindings", path, "--lang", "c"],
    }


def _kernels(count: int) -> Commands:
    file = inputs.generated(str(count), count)
    pack: Command = ["pack", file, "-k", "step<float, 7>", "--", "0", "0", "1", "2", "true"]
    return {**_on_code(file, "step<float, 7>"), "pack": pack}


def _files(count: int) -> Commands:
    files = [inputs.generated(f"files{count}/{number}", 2) for number in range(count)]
    return _on_code(files[0].parent, "step<float, 1>")


def _findings(count: int) -> Commands:
    before = inputs.generated(str(count), count)
    after = inputs.FOLDER / f"changed{count}.ptx"
    after.write_text(before.read_text().replace("S1_ib", "S1_fb").replace(".u32", ".f32"))
    diff: Command = ["diff", _locked(before.name, before), after, "--format"]
    return {f"diff as {form}": [*diff, form] for form in ("text", "json", "sarif", "junit", "github")}


def _with_source(make: Callable[[int], tuple[Path, Path]]) -> Callable[[int], Commands]:
    def commands(count: int) -> Commands:
        ptx, header = make(count)
        diff: Command = ["diff", _locked(header.name, ptx, "--source", header), ptx, "--source", header]
        require("note" not in output_of([PTXSIG, *diff]), header.name)
        bindings: Command = ["bindings", ptx, "--source", header, "--lang", "c"]
        return {"check": ["check", ptx, "--source", header], "diff": diff, "bindings": bindings}

    return commands


def _python_calls(count: int) -> dict[str, Callable[[], object]]:
    values = {f"p{number}": number for number in range(count)}
    ptx = inputs.HEADER + f".entry k({', '.join(f'.param .u32 {name}' for name in values)}) {{}}"
    kernel = ptxsig.load(ptx)["k"]
    require(kernel.pack(**values) == kernel.pack(*values.values()), "keywords")
    code, header = inputs.FOLDER / "by_value.ptx", inputs.FOLDER / f"by_value{count}.h"
    code.write_text(inputs.HEADER + f".entry k(.param .align 4 .b8 s[{4 * count}]) {{}}")
    header.write_text(f'struct S {{ int {", ".join(values)}; }}; extern "C" void k(S s);')
    by_value = ptxsig.resolve(code, "k", source=header)
    return {"keywords": lambda: kernel.pack(**values), "fields in a dict": lambda: by_value.pack(values)}


def scaling() -> None:
    for what, make, few in (
        ("kernels", _kernels, 5000),
        ("files", _files, 500),
        ("findings", _findings, 5000),
        ("overloads", _with_source(inputs.overloads), 300),
        ("fields", _with_source(inputs.wide_struct), 2000),
        ("nested structs", _with_source(inputs.nested_structs), 24),
    ):
        for (name, one), other in zip(make(few).items(), make(10 * few).values(), strict=True):
            small, large = cost([PTXSIG, *one]), cost([PTXSIG, *other])
            title = f"{name}: {10 * few} {what}, {large.megabytes / small.megabytes:.1f} x memory"
            report(title, large.seconds, str(few), small.seconds)
    for (name, few_values), many_values in zip(_python_calls(100).items(), _python_calls(1000).values(), strict=True):
        many_seconds, few_seconds = race_calls(many_values, few_values, count=10, rounds=30)
        report(f"Python pack: 1000 {name}", many_seconds, "100", few_seconds)
