"""What the Python-driven tests share."""

import json
import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
CORPUS = ROOT / "corpus"
BUILD = Path(os.environ.get("PTXSIG_BUILD", ROOT / "build")).resolve()
PTXSIG = BUILD / "bin" / "ptxsig"
HEADER = ".version 8.7\n.target sm_80\n.address_size 64\n"

needs_toolkit = pytest.mark.skipif(not shutil.which("nvcc"), reason="needs the CUDA toolkit on PATH")


def run(*command, code=0, **options):
    done = subprocess.run(
        [*map(str, command)], capture_output=True, text=True, errors="replace", check=False, **options
    )
    assert done.returncode == code, done.stdout[-3000:] + done.stderr[-3000:]
    return done


def ptxsig(*arguments, code=0, **options):
    """Standard output, or standard error where there is none."""
    done = run(PTXSIG, *arguments, code=code, **options)
    return done.stdout or done.stderr


@cache
def validator(name):
    import jsonschema

    return jsonschema.Draft202012Validator(json.loads((ROOT / "schemas" / f"{name}.schema.json").read_text()))


def as_json(command, *arguments, code=0, validate=True):
    """The command's JSON, which must follow its published schema."""
    document = json.loads(ptxsig(command, "--format", "json", *arguments, code=code))
    if validate:
        validator("findings" if command in ("check", "diff", "lint") else command).validate(document)
    return document


def kernels(*arguments, **options):
    return [kernel for module in as_json("inspect", *arguments, **options)["modules"] for kernel in module["kernels"]]


def layouts(*arguments, **options):
    return {k["symbol"]: [[p["offset"], p["size"]] for p in k["params"]] for k in kernels(*arguments, **options)}


def verdicts(command, *arguments):
    """'severity rule' for each error and warning. The exit code must agree with them."""
    done = subprocess.run([PTXSIG, command, "--format", "json", *map(str, arguments)], capture_output=True, check=False)
    assert done.returncode in (0, 1), done.stderr
    document = json.loads(done.stdout)
    validator("findings").validate(document)
    assert done.returncode == any(finding["severity"] == "error" for finding in document["findings"])
    return [f"{f['severity']} {f['rule']}" for f in document["findings"] if f["severity"] != "note"]


def verdict_on(path, gpu):
    """How the summary says that the file runs there."""
    return as_json("inspect", path, "--summary", "--arch", gpu, validate=False)["gpus"][0]["runs"]


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_ptx(name, statements, header=HEADER):
    return write(name, f"{header}{statements}\n")


def gencode(*codes):
    return [f"-gencode=arch=compute_{code.split('_')[1]},code={code}" for code in codes]


def nvcc(source, *flags, output="k.ptx"):
    """Compiles source text; to PTX unless the flags say otherwise."""
    path = write(Path(output).with_suffix(".cu"), source)
    run("nvcc", "-w", *(flags or ["-ptx"]), path, "-o", output)
    return Path(output)
