import collections
import ctypes
import struct

import numpy as np
import ptxsig
import pytest
from harness import CORPUS, HEADER, write
from python.arrays import DlpackArray, InterfaceArray

BASICS = ptxsig.load(CORPUS / "basics.ptx")
TYPES = ptxsig.load(CORPUS / "cuda_types.ptx")
SCALE = BASICS["scale"]  # (float* y, const float* x, float by, int n, bool negate)


class Box(ctypes.Structure):
    _fields_ = (("tag", ctypes.c_byte), ("lo", ctypes.c_float), ("hi", ctypes.c_float))


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize("three", [3, 3.0, np.float64(3), np.float16(3), np.int8(3), np.array(3.0), ctypes.c_double(3)])
def test_converts_by_the_signature(three):
    assert SCALE.pack(16, None, three, three, True) == struct.pack("<QQfi?", 16, 0, 3, 3, True)


def test_packs_vectors_halves_and_wide_integers():
    colour = struct.pack("<Q8x4fi", 0, 1, 2, 0, -2, 7)
    assert TYPES["tint"].pack(0, (1, 2, 0, -2), 7) == TYPES["tint"].pack(0, np.array([1, 2, 0, -2]), 7) == colour
    assert TYPES["mix"].pack(0, 0.1, 2.5, [1, 2], 1, 1) == struct.pack(
        "<Qe2s2e2B", 0, 0.1, b"\x20\x40", 1, 2, 0x38, 0x3C
    )
    assert TYPES["rotate"].pack(0, np.complex64(1j), 2 + 3j) == struct.pack("<Q2f2d", 0, 0, 1, 2, 3)
    assert TYPES["stride"].pack(0, -1, 2**64 - 1, -(2**100))[32:] == (-(2**100)).to_bytes(16, "little", signed=True)


def test_packs_structs():
    bare = ptxsig.load(CORPUS / "structs.ptx")["crop"]
    known = ptxsig.resolve(CORPUS / "structs.ptx", "crop", source=CORPUS / "structs.cu")
    expected = struct.pack("<Qb3x2fB3xIx", 0, 1, 2, 3, 1, 2)
    record = np.zeros((), np.dtype([("tag", "i1"), ("lo", "f4"), ("hi", "f4")], align=True))
    record["tag"], record["lo"], record["hi"] = 1, 2, 3
    for box in (Box(1, 2, 3), record, record[()], bytes(Box(1, 2, 3))):
        assert bare.pack(0, box, 1, 2, ()) == known.pack(0, box, 1, 2, ()) == expected
    reordered = np.array((3, 2, 1), [("hi", "f8"), ("lo", "f8"), ("tag", "i8")])
    for box in ((1, 2, 3), {"hi": 3, "lo": 2, "tag": 1}, reordered):
        assert known.pack(0, box, 1, 2, ()) == expected
    head = type("Head", (ctypes.Structure,), {"_fields_": Box._fields_[:1]})
    assert known.pack(0, type("Derived", (head,), {"_fields_": Box._fields_[1:]})(1, 2, 3), 1, 2, ()) == expected
    with pytest.raises(ptxsig.MismatchError, match="typo"):
        known.pack(0, {"hi": 3, "lo": 2, "tag": 1, "typo": 0}, 1, 2, ())
    with pytest.raises(ptxsig.UnknownError, match="members of `Box` are unknown"):
        bare.pack(0, (1, 2, 3), 1, 2, ())
    with pytest.raises(ptxsig.ArgumentError, match="12 bytes, not 24"):
        bare.pack(0, reordered, 1, 2, ())


def test_checks_an_array_inside_a_struct():
    draw = ptxsig.resolve(CORPUS / "structs.ptx", "draw", source=CORPUS / "structs.cu")
    assert draw.pack(0, ((0, 0, 0), (0, 0, 0), (0, 0), InterfaceArray()), 0)[32:40] == struct.pack("<Q", 0x1000)
    with pytest.raises(ptxsig.MismatchError, match=r"argument 2 `sprite`.*double"):
        draw.pack(0, ((0, 0, 0), (0, 0, 0), (0, 0), InterfaceArray("<f8")), 0)


def test_arrays_for_a_pointer_to_a_struct():
    write("k.h", "struct Pair { float a; int n; }; struct Point { float x, y; }; void k(Pair*, Point*);")
    kernel = ptxsig.resolve(HEADER + ".entry k(.param .u64 a, .param .u64 b) {}", source="k.h")
    assert kernel.pack(InterfaceArray("|V8"), InterfaceArray()) == kernel.pack(InterfaceArray("|u1"), 0x1000)
    for wrong in ("<f8", "<f4", "|V4"):
        with pytest.raises(ptxsig.MismatchError, match="argument 1"):
            kernel.pack(InterfaceArray(wrong), 0)


def test_takes_keywords_where_names_are_known():
    gain = BASICS["gain"].with_prototype("float* samples, float by, double bias")
    assert gain.pack(16, bias=2, by=3) == struct.pack("<Qf4xd", 16, 3, 2)
    with pytest.raises(ptxsig.MismatchError, match="two values for `samples`"):
        gain.pack(16, 3, samples=16)
    with pytest.raises(ptxsig.InputError, match="no parameter `gain`"):
        gain.pack(16, 3, gain=2)


def test_takes_device_arrays():
    values = np.zeros((4, 4), np.float32)
    packed = SCALE.pack(InterfaceArray(strides=(12, 4)), DlpackArray(read_only(values[1:])), 0, 0, False)
    assert struct.unpack_from("<QQ", packed) == (0x1000, values.ctypes.data + 16)
    assert TYPES["tint"].pack(InterfaceArray(), (0, 0, 0, 0), 0)[:8] == struct.pack("<Q", 0x1000)


@pytest.mark.parametrize(
    ("index", "value", "reason"),
    [
        (0, InterfaceArray("<f8"), "param-pointee"),
        (0, InterfaceArray("<i4"), "param-pointee"),
        (0, InterfaceArray(">f4"), "little-endian"),
        (0, InterfaceArray(read_only=True), "read-only"),
        (0, InterfaceArray(strides=(4, 8)), "not contiguous"),
        (0, InterfaceArray(address=0x1002), "not aligned"),
        (0, InterfaceArray(mask=InterfaceArray()), "mask"),
        (0, DlpackArray(np.zeros(4)), "param-pointee"),
        (0, DlpackArray(read_only(np.zeros(4, np.float32))), "read-only"),
        (1, DlpackArray(np.zeros(4, np.float32)[::2]), "not contiguous"),
        (1, np.zeros(4, np.float32), "host memory"),
        (1, (ctypes.c_float * 2)(), "host memory"),
        (1, bytes(8), "host memory"),
        (1, 1.0, "address"),
        (1, -1, "range"),
        (2, 1e39, "out of range"),
        (2, 10**400, "out of range"),
        (2, "3", "`str` cannot be passed"),
        (2, None, "cannot be passed"),
        (3, 2**31, "range"),
        (3, np.float32(1.5), "whole number"),
        (3, InterfaceArray(), "param-size"),
        (4, 2, "range"),
    ],
)
def test_refuses_naming_the_argument(index, value, reason):
    values = [0, 0, 0, 0, False]
    values[index] = value
    with pytest.raises((ptxsig.ArgumentError, ptxsig.MismatchError)) as caught:
        SCALE.pack(*values)
    assert f"scale, argument {index + 1}" in str(caught.value)
    assert reason in str(caught.value)


def test_never_guesses_an_untyped_parameter():
    kernel = ptxsig.load(HEADER + ".entry k(.param .b32 a) {}")["k"]
    assert kernel.pack(np.float32(3)) == kernel.pack(ctypes.c_float(3)) == struct.pack("<f", 3)
    with pytest.raises(ptxsig.UnknownError):
        kernel.pack(3)


def test_serves_existing_code():
    assert (SCALE.struct_format, TYPES["tint"].struct_format) == ("PPfi?", "P8x16si")
    assert struct.pack(BASICS["gain"].struct_format, 16, 3, 2) == BASICS["gain"].pack(16, 3, 2)
    assert np.array((16, (1, 2, 3, 4), 5), TYPES["tint"].dtype)[()].item() == (16, (1, 2, 3, 4), 5)
    assert np.frombuffer(TYPES["tint"].pack(16, (1, 2, 3, 4), 5), TYPES["tint"].dtype)[0]["f1"]["w"] == 4
    converted = SCALE.cupy_args(InterfaceArray(), 0, 3, 3.0, 1)
    assert [(value.dtype.str, value) for value in converted] == [
        ("<u8", 0x1000),
        ("<u8", 0),
        ("<f4", 3),
        ("<i4", 3),
        ("|b1", True),
    ]
    tma = ptxsig.load(CORPUS / "tma.ptx")["load_tile"]
    assert tma.on("sm_90").struct_format == "P104x128si"
    with pytest.raises(ptxsig.UnknownError):
        _ = tma.dtype


def test_values_that_would_give_other_bytes_than_they_show():
    text = ".version 8.0\n.entry _Z1k6float2(.param .align 8 .b8 a[8]) {} .entry _Z1s1S(.param .align 4 .b8 a[8]) {}"
    module = ptxsig.load(text + " .entry _Z1dd(.param .f64 a) {}")
    swapped = collections.namedtuple("Swapped", "y x")(y=1, x=2)
    assert module["k"].pack(swapped) == struct.pack("<2f", 2, 1)
    assert module["k"].pack(collections.namedtuple("Other", "a b")(1, 2)) == struct.pack("<2f", 1, 2)
    assert module["k"].pack(memoryview(np.arange(2, dtype="i4"))) == struct.pack("<2f", 0, 1)
    for name, value in (
        ("d", np.ma.masked),
        ("k", np.ma.array([1.0, 2.0], mask=[0, 1])),
        ("d", np.longdouble("1e400")),
        ("s", np.zeros(1, ">f4,>i4")[0]),
        ("s", np.float64(1)),
        ("s", ctypes.c_double(1)),
        ("s", np.zeros(1, "O")),
    ):
        with pytest.raises(ptxsig.Error):
            module[name].pack(value)
