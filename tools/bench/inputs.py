"""Benchmark inputs, made once under build/bench."""

import shutil
import subprocess
import zipfile
from collections.abc import Iterable
from pathlib import Path

from measure import ROOT

FOLDER = ROOT / "build/bench"
HEADER = ".version 8.7\n.target sm_80\n.address_size 64\n"
BODY = "\tld.global.v2.f32 {%f1, %f2}, [%rd1];\n\tfma.rn.f32 %f3, %f1, %f2, %f3;\n\tadd.s64 %rd1, %rd1, 8;\n"
# In the manner of Triton's output, where comments and source locations outweigh instructions.
COMMENTED = (
    "\t.loc\t1 42 18                         // kernel.py:42:18\n\t// begin inline asm\n\tmov.u32 %r1, 0x0;\n"
    "\t@%p1 ld.global.b32 { %r1 }, [ %rd1 + 0 ];\n\t// end inline asm\n"
)
SORTS = """#include <cub/cub.cuh>
template <class... Ts> void all(size_t& n) { (cub::DeviceRadixSort::SortKeys(nullptr, n, (Ts*)0, (Ts*)0, 1), ...); }
void use(size_t& n) { all<int, float, double, short>(n); }
"""


def kernel(number: int, body: str, arguments: str = "") -> str:
    symbol = f"_ZN3lib4stepIfLi{number}E{arguments}EEvPT_PKS1_S1_ib"
    types = (".u64", ".u64", ".f32", ".u32", ".u8")
    params = ",\n".join(f"\t.param {type_} {symbol}_param_{index}" for index, type_ in enumerate(types))
    return f".visible .entry {symbol}(\n{params}\n)\n{{\n{body}\tret;\n}}\n"


def generated(name: str, count: int, body: str = BODY * 8, arguments: str = "") -> Path:
    path = FOLDER / f"{name}.ptx"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(HEADER + "".join(kernel(number, body, arguments) for number in range(count)))
    return path


def toolkit_library(name: str) -> Path:
    return Path(shutil.which("nvcc") or "nvcc").resolve().parents[1] / "lib64" / f"lib{name}.so"


def installed_libraries(names: Iterable[str]) -> list[Path]:
    return [path for path in map(toolkit_library, names) if path.exists()]


def wheel_of(library: Path) -> Path:
    path = FOLDER / f"{library.stem}.whl"
    if not path.exists():
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
            wheel.write(library, f"package/{library.name}")
    return path


def extracted(name: str) -> list[Path]:
    folder = FOLDER / name
    if not folder.exists():
        folder.mkdir(parents=True)
        subprocess.run(
            ["cuobjdump", "-xptx", "all", toolkit_library(name)], cwd=folder, capture_output=True, check=True
        )
    return sorted(folder.glob("*.ptx"))


def debug_ptx() -> Path:
    path = FOLDER / "debug.ptx"
    if not path.exists():
        path.with_suffix(".cu").write_text(SORTS)
        subprocess.run(["nvcc", "-ptx", "-G", path.with_suffix(".cu"), "-o", path], check=True)
    return path


def ptx_sets() -> dict[str, list[Path]]:
    return {
        "100,000 kernels": [generated("100000", 100_000)],
        "2,000-character names": [generated("long", 3000, BODY * 100, "N6detail9very_longILi64EEE" * 70)],
        "comment-heavy": [generated("comments", 200, COMMENTED * 1000)],
        "1,000 small files": [generated(f"small/{number}", 2) for number in range(1000)],
        "-G debug": [debug_ptx()],
        **{f"PTX of lib{name}": extracted(name) for name in ("cusparse", "cublas", "cublasLt")},
    }


def overloads(count: int) -> tuple[Path, Path]:
    """One name with that many parameter lists, and a header that declares them."""
    ptx, header = FOLDER / f"overloads{count}.ptx", FOLDER / f"overloads{count}.hpp"
    names = [f"S{number}" for number in range(count)]
    ptx.write_text(HEADER + "".join(f".entry _Z1kP{len(n)}{n}i(.param .u64 a, .param .u32 b) {{}}\n" for n in names))
    header.write_text("".join(f"struct {name} {{ int a; }}; void k({name}*, int);\n" for name in names))
    return ptx, header


def nested_structs(depth: int) -> tuple[Path, Path]:
    """Structs that each hold the one before, and point to it."""
    ptx, header = FOLDER / "nested.ptx", FOLDER / f"nested{depth}.hpp"
    ptx.write_text(HEADER + ".entry k(.param .u64 a) {}\n")
    structs = "".join(f"struct S{n + 1} {{ S{n} a, *b, *c; }};\n" for n in range(depth))
    header.write_text(f'struct S0 {{ int a; }};\n{structs}extern "C" void k(S{depth}*);\n')
    return ptx, header


def wide_struct(count: int) -> tuple[Path, Path]:
    ptx, header = FOLDER / "wide.ptx", FOLDER / f"wide{count}.hpp"
    ptx.write_text(HEADER + ".entry k(.param .u64 a) {}\n")
    fields = "".join(f"  {('int', 'float')[number % 2]} f{number};\n" for number in range(count))
    header.write_text(f'struct Wide {{\n{fields}}};\nextern "C" void k(Wide*);\n')
    return ptx, header


def kernels_and_their_caller(count: int) -> tuple[Path, Path]:
    """Both have debug information, and their own copies of that many structs."""
    ptx, program = FOLDER / f"called{count}.ptx", FOLDER / f"caller{count}.o"
    if not program.exists():
        structs = [
            f"struct Job{number} {{ float* data; int n; double scale[{1 + number % 5}]; }}" for number in range(count)
        ]
        kernels = (f"{s}; __global__ void k{n}(Job{n} job) {{ *job.data = job.n; }}\n" for n, s in enumerate(structs))
        ptx.with_suffix(".cu").write_text("".join(kernels))
        program.with_suffix(".c").write_text("".join(f"{struct} job{n};\n" for n, struct in enumerate(structs)))
        subprocess.run(["nvcc", "-ptx", "-G", ptx.with_suffix(".cu"), "-o", ptx], check=True)
        subprocess.run(["gcc", "-g", "-c", program.with_suffix(".c"), "-o", program], check=True)
    return ptx, program
