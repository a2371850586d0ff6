"""What tracing costs a launch, a start and memory."""

import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import BIN, PTXSIG, Command, output_of, race, report, require

QUIETLY: Command = [PTXSIG, "trace", "--quiet", "--fail-on", "warning", "-o", "/dev/null", "--"]
TRAINING_STEP = """import torch
model = torch.nn.Sequential(torch.nn.Conv2d(3, 8, 3), torch.nn.Flatten(), torch.nn.LazyLinear(10)).cuda()
model(torch.randn(4, 3, 16, 16, device="cuda")).sum().backward()
torch.optim.SGD(model.parameters()).step()
torch.cuda.synchronize()"""


class Launcher:
    """A process that launches when it is asked, so that traced and plain rounds can alternate."""

    def __init__(self, command: Command) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def seconds(self, count: int) -> float:
        assert self.process.stdin and self.process.stdout
        print(count, file=self.process.stdin, flush=True)
        return float(self.process.stdout.readline())

    def finish(self) -> None:
        self.process.communicate()
        require(self.process.returncode == 0, "a traced launch")


def kilobytes_of_family(process: int) -> list[int]:
    children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
    statuses = [Path(f"/proc/{member}/status").read_text() for member in (process, *children)]
    return [int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) for status in statuses]


def program_for(groups: int, folder: Path) -> Command:
    params = ", ".join(
        f"float* y{i}, const float* x{i}, float a{i}, int n{i}, double b{i}, long m{i}" for i in range(groups)
    )
    body = "".join(f"if (n{i} > m{i}) *y{i} = a{i} * *x{i} + b{i};" for i in range(groups))
    (folder / "k.cu").write_text(f"__global__ void k({params}) {{ {body} }}")
    output_of(["nvcc", "-ptx", folder / "k.cu", "-o", folder / "k.ptx"])
    return [BIN / "ptxsig_bench_on_request", folder / "k.ptx"]


def launches(program: Command, what: str, tool: Command = QUIETLY) -> None:
    """Each process has a speed of its own, so there are two of each kind."""
    launchers = [Launcher([*each, *program]) for each in ([], tool, [], tool)]
    rounds = [[launcher.seconds(200) for launcher in launchers] for _ in range(100)]
    plain, traced = (statistics.median(t for each in rounds for t in each[kind::2]) for kind in range(2))
    report(f"a launch: {what}", traced, "untraced", plain)
    for launcher in launchers:
        launcher.finish()


def trace() -> None:
    if shutil.which("nvidia-smi") is None:
        print("skipped: needs a GPU")
        return
    with tempfile.TemporaryDirectory() as folder:
        for groups in (4, 1):
            program = program_for(groups, Path(folder))
            launches(program, f"{6 * groups} arguments")
        launches([*program, "moving"], "6 arguments, addresses never seen")
        launches(program, "6 arguments, shown", [PTXSIG, "trace", "-o", "/dev/null", "--"])
        launcher = Launcher([*QUIETLY, *program])
        for count in (100_000, 10_000_000):
            launcher.seconds(count)
            print(f"kB of ptxsig and the program after {count:,} launches:", kilobytes_of_family(launcher.process.pid))
        launcher.finish()
    script = [sys.executable, "-c", TRAINING_STEP]
    traced, plain = race([*QUIETLY, *script], script)
    report("a PyTorch script with one training step", traced, "untraced", plain)
