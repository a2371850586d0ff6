"""Small files of each container's format, built from its specification."""

import io
import struct
import zipfile

ZSTD = 0x8000


def zstd_frame(data):
    """One raw block, as RFC 8878 has it."""
    return struct.pack("<IBI", 0xFD2FB528, 0xA0, len(data)) + (len(data) << 3 | 1).to_bytes(3, "little") + data


def entry(payload, kind=1, arch=80, flags=0, unpacked=0):
    padded = payload + bytes(-len(payload) % 8)
    return (
        struct.pack("<HHIQI4xHHI8xQ8xQ", kind, 0x101, 64, len(padded), len(payload), 7, 8, arch, flags, unpacked)
        + padded
    )


def fatbin(*entries):
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, sum(map(len, entries))) + b"".join(entries)


def concatenated(*images):
    """One entry for several PTX texts, each given with its architecture."""
    headers, payload = b"", b""
    for text, arch in images:
        headers += struct.pack("<HHIQ8xHHI32x", 1, 0x101, len(payload), len(text), 7, 8, arch)
        payload += text
    more = struct.pack("<II", len(images), 8 + len(headers)) + headers
    plain = entry(zstd_frame(payload), kind=0x100, arch=0, flags=ZSTD, unpacked=len(payload))
    return plain[:4] + struct.pack("<I", 64 + len(more)) + plain[8:64] + more + plain[64:]


def ptx(name, target=80, param="u32"):
    header = f".version 8.7\n.target sm_{target}\n.address_size 64\n"
    return f"{header}.visible .entry {name}(.param .{param} n) {{}}\n".encode()


def dll(sections):
    """Only the headers that lead to the sections."""
    table, data, start = b"", b"", 512
    for name, content in sections.items():
        padded = content + b"\xcc" * (-len(content) % 512)
        flags = 0x60000020 if name == ".text" else 0x40000040
        table += struct.pack("<8sI4xII12xI", name.encode(), len(content), len(padded), start + len(data), flags)
        data += padded
    head = struct.pack("<2s58xI4sHH12xHH", b"MZ", 64, b"PE", 0x8664, len(sections), 0, 0x2022)
    return (head + table).ljust(start, b"\0") + data


def zip_of(members, method=zipfile.ZIP_DEFLATED, comment=b""):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        archive.comment = comment
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()
