"""Programs that launch through their bindings. A machine with a GPU and no compilers runs those built elsewhere."""

import shutil
from pathlib import Path

import pytest
from harness import BUILD, ROOT, needs_toolkit, ptxsig, run, write
from languages import BINDINGS, RUSTC, has, tool

SOURCES = ROOT / "tests/bindings/launch"


def build(language, program):
    toolkit = Path(shutil.which("nvcc")).resolve().parents[1]
    ptxsig("bindings", SOURCES / "kernels.cu", "--lang", language, "--package", "main", "-o", BINDINGS[language])
    program.parent.mkdir(exist_ok=True)
    if language == "rust":
        tool(
            *RUSTC, shutil.copy(SOURCES / "main.rs", "."), f"-L{toolkit}/lib64/stubs", "-Cstrip=symbols", "-o", program
        )
    else:
        shutil.copy(SOURCES / "main.go", ".")
        write("go.mod", "module example\ngo 1.21\n")
        folders = {"CGO_CFLAGS": f"-I{toolkit}/include", "CGO_LDFLAGS": f"-L{toolkit}/lib64/stubs"}
        tool("go", "build", "-o", program, CGO_ENABLED="1", **folders)


@needs_toolkit
@pytest.mark.parametrize("language", ["rust", "go"])
def test_a_padded_struct_arrives(language):
    program = BUILD / "callers" / language
    if has(language):
        build(language, program)
    if not program.exists() or not shutil.which("nvidia-smi"):
        pytest.skip("needs a GPU, and the program")
    run("nvcc", "-ptx", SOURCES / "kernels.cu")
    assert run(program, "kernels.ptx").stdout == "-321\n"
