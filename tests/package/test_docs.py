"""The examples in the README and the docs."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from harness import BUILD, CORPUS, ROOT, needs_toolkit, run, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    return [
        pytest.param(text, id=f"{page.name}-{number}")
        for page in PAGES
        for number, text in enumerate(
            re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
        )
    ]


@pytest.fixture(autouse=True)
def _beside_the_corpus():
    shutil.copytree(CORPUS, "corpus")


@pytest.mark.parametrize("session", blocks("console"))
def test_commands_print_what_is_shown(session):
    environment = {**os.environ, "PATH": f"{BUILD}/bin:{os.environ['PATH']}"}
    for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        command, _, shown = step.partition("\n")
        done = subprocess.run(command, shell=True, env=environment, capture_output=True, text=True, check=False)
        assert done.stdout == shown, done.stderr


@needs_toolkit
@pytest.mark.parametrize("text", blocks("cpp"))
def test_cxx_examples_compile(text):
    source = write("example.cu", text)
    run(
        "g++",
        "-x",
        "c++",
        "-std=c++20",
        "-fsyntax-only",
        "-Wall",
        "-Werror",
        f"-I{ROOT}/lib/include",
        "-isystem",
        os.path.realpath(shutil.which("nvcc") + "/../../include"),
        source,
    )


@pytest.mark.parametrize("text", blocks("c"))
def test_c_example_runs(text):
    libraries = [BUILD / "lib/libptxsig.a", "-lzstd", "-llz4", "-ldeflate", "-lstdc++", "-lm"]
    run("gcc", "-std=c99", "-Wall", "-Werror", f"-I{ROOT}/lib/include", write("example.c", text), *libraries)
    assert run("./a.out").stdout == "24 bytes\n"


@pytest.mark.parametrize("text", blocks("python"))
def test_python_examples_run(text):
    for package in re.findall(r"^import (cupy|torch|triton)$", text, re.MULTILINE):
        pytest.importorskip(package, reason=f"needs a GPU, with {package}")
    assert "assert" in text
    run(sys.executable, write("example.py", text), env={**os.environ, "PYTHONPATH": str(BUILD / "python")})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
