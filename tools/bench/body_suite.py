"""What kernels' instructions show, measured against the types in their symbols."""

import json
import re
from collections import Counter
from pathlib import Path

import inputs
import other_compilers
import ptxsig
from measure import PTXSIG, race, report, require

SWAPS = {
    "float and double": {"float": "double", "double": "float"},
    "integer widths": {"int": "long", "long": "int", "unsigned int": "unsigned long", "unsigned long": "unsigned int"},
}


def without_symbols(path: Path) -> Path:
    """A copy in which the kernels are named k0, k1 and so on."""
    copy = inputs.FOLDER / f"{path.parent.name}_plain" / path.name
    if not copy.exists():
        copy.parent.mkdir(exist_ok=True)
        text = path.read_text()
        names = {symbol: f"k{number}" for number, symbol in enumerate(re.findall(r"\.entry ([\w$]+)", text))}
        copy.write_text(re.sub(r"(_Z[\w$]+?)(?=_param_\d+\b|\b)", lambda match: names.get(match[1], match[1]), text))
    return copy


def spelled(param: ptxsig.Param) -> str:
    """The true type. A prototype cannot define a class or an enum, so integers stand in for them."""
    kind, name = param.type.kind, param.type.name or ""
    if kind == "pointer":
        return "void*" if re.search(r"[(<']", name) else name
    if kind == "struct":
        return "char"
    if param.evidence != "symbol" or param.type.role == "enum":
        return f"int{8 * param.size}_t" if param.size in (1, 2, 4, 8) else "char"
    return name


def errors(kernel: ptxsig.Kernel, types: list[str], index: int) -> list[ptxsig.Finding]:
    return [
        finding for finding in kernel.check(", ".join(types)) if finding.severity == "error" and finding.param == index
    ]


def why_missed(param: ptxsig.Param) -> str:
    if param.unused:
        return "unused"
    return "no arithmetic on its elements" if param.type.kind == "pointer" else "never followed to an access"


def score(true: ptxsig.Kernel, plain: ptxsig.Kernel, counts: Counter[str]) -> None:
    # Findings about the arguments that stand in for classes are not counted.
    types = [spelled(param) for param in true.params]
    for index, param in enumerate(true.params):
        if param.evidence != "symbol" or param.type.kind == "struct":
            continue
        counts["arguments"] += 1
        for finding in errors(plain, types, index):
            counts["accused"] += 1
            print(f"accused: {true.name[:100]}: {finding}")
        pointee = param.type.element.name if param.type.kind == "pointer" and param.type.element else None
        for what, swaps in SWAPS.items():
            if pointee not in swaps:
                continue
            swapped = [*types[:index], f"{swaps[pointee]}*", *types[index + 1 :]]
            counts[what] += 1
            counts[f"{what}: {'caught' if errors(plain, swapped, index) else why_missed(plain.params[index])}"] += 1


def score_all(name: str, originals: list[Path]) -> list[Path]:
    """Prints the counts, and returns the copies with plain names."""
    counts: Counter[str] = Counter()
    copies = [without_symbols(path) for path in originals]
    for original, copy in zip(originals, copies, strict=True):
        for true, plain in zip(ptxsig.load(original), ptxsig.load(copy), strict=True):
            score(true, plain, counts)
    print(f"{name}:", json.dumps(counts, sort_keys=True))
    require(counts["accused"] == 0, "a true prototype was accused")
    return copies


def bodies() -> None:
    for name, originals in other_compilers.ptx_sets().items():
        score_all(name, originals)
    for name in ("cublas", "cusparse"):
        files = score_all(f"lib{name}", inputs.extracted(name))
        for cores, pinned in (("all cores", []), ("one core", ["taskset", "-c", "0"])):
            ours, theirs = race(
                [*pinned, PTXSIG, "inspect", "--format", "json", *files],
                [*pinned, "env", "LC_ALL=C", "wc", "-w", *files],
            )
            report(f"inspect json: lib{name}, plain names, {cores}", ours, "wc -w", theirs)
