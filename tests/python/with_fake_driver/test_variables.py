import array
import struct
import weakref

import numpy as np
import ptxsig
import pytest
from harness import CORPUS, needs_toolkit
from python.arrays import InterfaceArray

pytestmark = needs_toolkit

SOURCE = """
#include <cuda_fp16.h>
struct Light { char on; float2 at; unsigned level : 3; int tilt : 5; };
enum Mode { slow, fast = 7 };
__constant__ float table[4];
__constant__ unsigned counts[4];
__constant__ short grid[2][4];
__constant__ Light light;
__constant__ Light lights[2];
__constant__ __half halves[2];
__device__ Mode mode;
__device__ const float* pointer;
__global__ void k() {}
"""
SIZES = {"light": 24, "lights": 48, "halves": 4, "mode": 4, "pointer": 8}
LIGHT = {"on": 1, "at": (2.0, 3.0), "level": 5, "tilt": -3}
LIGHT_BYTES = struct.pack("<b7x2fB7x", 1, 2, 3, 5 | (-3 & 31) << 3)


@pytest.fixture(scope="module")
def module():
    return ptxsig.load(SOURCE)


@pytest.fixture
def written(module, driver):
    def write(name, data, **options):
        driver.variable_size = SIZES.get(name, 16)
        module.write(name, data, **options)
        return bytes(driver.variable[: driver.variable_size])

    return write


@pytest.mark.parametrize(
    "data",
    [
        [1, 2, 3.0, np.int8(4)],
        np.float32([1, 2, 3, 4]),
        np.int32([1, 2, 3, 4]),
        np.float64([1, 2, 3, 4]),
        np.float32([4, 3, 2, 1])[::-1],
        array.array("i", [1, 2, 3, 4]),
        struct.pack("4f", 1, 2, 3, 4),
    ],
)
def test_converts_to_the_variables_type(module, written, data):
    assert written("table", data) == struct.pack("4f", 1, 2, 3, 4)
    assert module.read("table") == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("name", "data", "expected", "value"),
    [
        ("light", LIGHT, LIGHT_BYTES, LIGHT),
        ("lights", [LIGHT, tuple(LIGHT.values())], LIGHT_BYTES * 2, [LIGHT] * 2),
        ("halves", [0.5, -65504], np.float16([0.5, -65504]).tobytes(), [0.5, -65504]),
        ("mode", "fast", struct.pack("i", 7), 7),
        ("pointer", InterfaceArray(address=0x2000), struct.pack("P", 0x2000), 0x2000),
        ("grid", np.arange(8).reshape(2, 4), struct.pack("8h", *range(8)), [[0, 1, 2, 3], [4, 5, 6, 7]]),
    ],
)
def test_reads_back_what_it_wrote(module, written, name, data, expected, value):
    assert written(name, data) == expected
    assert module.read(name) == value


def test_a_pointer_keeps_its_array_alive(written):
    pointee = InterfaceArray()
    is_alive = weakref.ref(pointee)
    written("pointer", pointee)
    del pointee
    assert is_alive()
    written("pointer", None)
    assert not is_alive()


def test_an_offset_counts_elements(written):
    written("table", 5, offset=3)
    written("table", np.float32([6]), offset=2)
    assert written("table", [7], offset=1) == struct.pack("4f", 0, 7, 6, 5)
    assert written("grid", [[1, 2, 3, 4]], offset=1)[8:] == struct.pack("4h", 1, 2, 3, 4)
    assert written("lights", LIGHT, offset=1)[24:] == LIGHT_BYTES


@pytest.mark.parametrize(
    ("name", "data", "offset", "reason"),
    [
        ("table", [1, 2, 3], None, "4"),
        ("table", np.float32([1, 2, 3]), None, "has 16 bytes, not 12"),
        ("table", [1, 2], 3, "too few"),
        ("table", [1], 2**62, "too few"),
        ("table", InterfaceArray("<i4", shape=(4,)), None, "holds `int"),
        ("table", np.ma.array([1, 2, 3, 4], "f", mask=[0, 1, 0, 0]), None, "masked"),
        ("table", np.float64([1, 2, 3, 1e300]), None, "range"),
        ("counts", np.int32([1, 2, 3, -4]), None, "range"),
        ("counts", np.float32([1, 2, 3, 4.5]), None, "whole number"),
        ("grid", np.zeros((4, 2), "i2"), None, "dimension 2"),
        ("mode", 1, 1, "no offset"),
        ("pointer", 12, None, "0xc is not in memory"),
    ],
)
def test_refuses_and_writes_nothing(driver, written, name, data, offset, reason):
    with pytest.raises(ptxsig.Error, match=f"(?s)`{name}`.*{reason}"):
        written(name, data, offset=offset)
    assert not any(driver.variable)


def test_comes_after_all_work_or_that_of_the_given_stream(driver, written):
    written("table", bytes(16))
    assert driver.calls() == ["wait for all", "copy 16", "wait for 0"]
    written("table", InterfaceArray(shape=(2,), stream=7), stream=9, offset=1)
    assert driver.calls() == ["record on 7", "wait on 9", "copy 8 from 4096 to 260", "wait for 9"]


def test_a_variable_of_unknown_type_takes_only_what_has_bytes():
    module = ptxsig.load(CORPUS / "basics.ptx")
    module.write("weights", np.float32([1, 2, 3, 4]))
    module.write("weights", array.array("f", [9]), offset=2)
    assert module.read("weights") == struct.pack("4f", 1, 2, 9, 4)
    with pytest.raises(ptxsig.UnknownError):
        module.write("weights", [1, 2, 3, 4])
