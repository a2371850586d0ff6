"""Fatbins that are built here from their format, so that these tests need no toolkit."""

import resource
import struct

import pytest
from harness import HEADER, PTXSIG, as_json, kernels, ptxsig, run, verdicts, write

ZSTD = 0x8000
TEXT = (HEADER + ".entry k(.param .u32 n) {}\n").encode()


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


def test_unread_images_are_counted_and_named():
    write("k.fatbin", fatbin(entry(TEXT), entry(b"ir", kind=8), entry(b"?", kind=64)))
    assert [image["reason"] for image in as_json("inspect", "k.fatbin")["unread_images"]] == [
        "LTO IR",
        "unknown kind 64",
    ]
    assert "not read: image 2, sm_80: LTO IR" in ptxsig("inspect", "k.fatbin")
    assert verdicts("lint", "k.fatbin") == verdicts("check", "k.fatbin", "--proto", "int") == ["warning image-unread"]


def test_unpacks_only_what_is_asked_for():
    good = entry(zstd_frame(TEXT), flags=ZSTD, unpacked=len(TEXT))
    write("k.fatbin", fatbin(good, entry(b"damaged", kind=2, flags=ZSTD, unpacked=100)) + bytes(8) + fatbin(good))
    assert len(kernels("k.fatbin", "--images", "ptx")) == 2
    assert "k.fatbin(image 2): damaged" in ptxsig("inspect", "k.fatbin", code=2)


def test_every_cut_is_an_error():
    whole = fatbin(entry(TEXT))
    for length in range(4, len(whole), 7):
        assert "truncated" in ptxsig("inspect", write("cut.fatbin", whole[:length]), code=2)


@pytest.mark.parametrize("sizes", [[1 << 40], [1 << 28] * 100])
def test_refuses_a_bomb_before_unpacking_it(sizes):
    write("bomb.fatbin", fatbin(*(entry(zstd_frame(TEXT), flags=ZSTD, unpacked=size) for size in sizes)))
    is_sanitized = b"__asan" in PTXSIG.read_bytes()
    cap = None if is_sanitized else lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    assert "the limit" in ptxsig("inspect", "bomb.fatbin", code=2, preexec_fn=cap)


def test_host_files_without_device_code():
    assert "no device code" in ptxsig("inspect", "/bin/sh", code=2)
    run("cp", "/bin/sh", write("build/k.ptx", TEXT).with_name("host.so"))
    assert len(kernels("build")) == 1
    assert "truncated" in ptxsig("inspect", write("cut.so", PTXSIG.read_bytes()[:5000]), code=2)
