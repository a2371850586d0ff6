"""Running programs under `ptxsig trace`."""

import json
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from harness import BUILD, PTXSIG, ROOT, validator

PROGRAMS = ROOT / "tests/trace/programs"
STAND_INS = [BUILD / "traced_driver", BUILD / "fake_cupti"]
HAS_GPU = shutil.which("nvidia-smi") is not None

needs_gpu = pytest.mark.skipif(not HAS_GPU, reason="needs a GPU, with CuPy, PyTorch and Triton")
needs_stand_ins = pytest.mark.skipif(HAS_GPU or not STAND_INS[0].exists(), reason="needs the stand-in driver")


def toolkit():
    return Path(shutil.which("nvcc")).resolve().parents[1]


def traced(*program, options=(), code=None):
    command = [PTXSIG, "trace", "--format", "json", "-o", "trace.jsonl", *options, "--", *program]
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, check=False)
    events = [json.loads(line) for line in Path("trace.jsonl").read_text().splitlines()]
    assert events, done.stderr
    if not HAS_GPU:
        for event in events[:20] + events[-1:]:
            validator("trace").validate(event)
    summary = events[-1]
    assert code in (None, done.returncode), (done.stderr[-3000:], summary["findings"], summary["failure"])
    return SimpleNamespace(
        process=done,
        events=events,
        launches=[event for event in events if event["event"] == "launch"],
        summary=summary,
        verdicts=[f"{f['severity']} {f['rule']}" for f in summary["findings"] if f["severity"] != "note"],
        notes="\n".join(f["message"] for f in summary["findings"] if f["severity"] == "note"),
        counts={kernel["kernel"]: kernel["launches"] for kernel in summary["kernels"]},
    )
