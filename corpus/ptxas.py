"""Asks ptxas where it puts each parameter. It shares no code with ptxsig, so tests can use it as the truth."""

import re
import struct
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

Layout = dict[str, list[list[int]]]

_SECTION = re.compile(r"\] \.nv\.info\.(\S+)\s+\S+\s+[0-9a-f]+ ([0-9a-f]+) ([0-9a-f]+)")
# EIATTR_KPARAM_INFO and its second form, each with the way to get the size from its last word.
_SIZE_BITS = {0x17: (18, 0x3FFF), 0x45: (0, 0xFFFF)}


def _params(records: bytes) -> Iterator[tuple[int, int, int]]:
    while records:
        length = int.from_bytes(records[2:4], "little") if records[0] == 4 else 0
        if length and records[1] in _SIZE_BITS:
            shift, mask = _SIZE_BITS[records[1]]
            ordinal, offset, word = struct.unpack("<HHI", records[8:16])
            yield ordinal, offset, (word >> shift) & mask
        records = records[4 + length :]


def cubin_layout(cubin: Path) -> Layout:
    """For each kernel's symbol, [offset, size] of each parameter."""
    listing = subprocess.run(["readelf", "-SW", cubin], capture_output=True, text=True, check=True).stdout
    image = cubin.read_bytes()
    return {
        symbol: [[offset, size] for _, offset, size in sorted(_params(image[int(start, 16) :][: int(length, 16)]))]
        for symbol, start, length in _SECTION.findall(listing)
    }


def ptx_layout(ptx: Path, arch: str) -> Layout:
    with tempfile.TemporaryDirectory() as folder:
        cubin = Path(folder, "out.cubin")
        subprocess.run(["ptxas", "-w", "-O0", f"-arch={arch}", ptx, "-o", cubin], check=True)
        entries = set(re.findall(r"\.entry\s+([\w$%]+)", ptx.read_text()))
        return {symbol: params for symbol, params in cubin_layout(cubin).items() if symbol in entries}
