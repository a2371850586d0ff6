"""What ptxsig and its peers list, for comparing them."""

import json
import re
from pathlib import Path
from typing import Any

from measure import PTXSIG, output_of


def inspected(*arguments: str | Path) -> list[dict[str, Any]]:
    document = json.loads(output_of([PTXSIG, "inspect", "--format", "json", *arguments]))
    return [kernel for module in document["modules"] for kernel in module["kernels"]]


def entries_in(text: str) -> list[str]:
    return re.findall(r"^(?!\.extern)[.\w ]*\.entry ([\w$]+)", text, re.MULTILINE)
