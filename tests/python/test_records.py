"""Arrays of structs."""

import random

import numpy as np
import ptxsig
import pytest
from generated_structs import OPTIONS, PRELUDE, random_records
from harness import CORPUS, needs_toolkit
from python.arrays import InterfaceArray

pytestmark = needs_toolkit

PARTICLE = np.dtype([("alive", "?"), ("at", "f4", 3), ("mass", "f8")], align=True)


@pytest.fixture(scope="module")
def module():
    return ptxsig.load("""
        namespace sim { struct Particle { bool alive; float at[3]; double mass; }; }
        struct Cell { int count; sim::Particle* first; Cell* next; };
        struct Limits { short low; int high; };
        __constant__ Limits limits;
        __global__ void move(sim::Particle* particles) {}
        __global__ void walk(Cell cell) {}
        __global__ void sum(double* values) {}""")


def array_of(dtype):
    return InterfaceArray(dtype.str, descr=dtype.descr)


def test_any_struct_has_a_dtype(module):
    assert module.dtype("Particle") == module.dtype("sim::Particle") == PARTICLE
    assert module["move"].params[0].type.element.dtype == PARTICLE
    assert module.dtype("Cell") == np.dtype([("count", "i4"), ("first", "u8"), ("next", "u8")], align=True)
    assert module.dtype("Limits") == np.dtype([("low", "i2"), ("high", "i4")], align=True)
    with pytest.raises(LookupError, match="Cell, Limits, sim::Particle"):
        module.dtype("particle")
    with pytest.raises(ptxsig.UnknownError, match="source="):
        ptxsig.load(CORPUS / "structs.ptx").dtype("Box")


@pytest.mark.parametrize(
    "fields",
    [
        [("alive", "?"), ("at", "i4", 3), ("mass", "f8")],
        [("mass", "f8"), ("at", "f4", 3), ("alive", "?")],
        [("alive", "?"), ("at", "f4", 3), ("mass", "f4", 2)],
        [("alive", "?"), ("at", "f4", 3), ("mass", ">f8")],
    ],
)
def test_an_array_of_records_is_compared_field_by_field(module, fields):
    assert len(module["move"].pack(array_of(PARTICLE))) == 8
    assert np.dtype(fields, align=True).itemsize == PARTICLE.itemsize
    with pytest.raises(ptxsig.MismatchError):
        module["move"].pack(array_of(np.dtype(fields, align=True)))


def test_the_fields_may_come_from_the_arrays_dtype(module):
    array = InterfaceArray("|V24")
    module["move"].pack(array)
    array.dtype = np.dtype([("a", "i8", 3)])
    with pytest.raises(ptxsig.MismatchError):
        module["move"].pack(array)
    with pytest.raises(ptxsig.MismatchError):
        module["sum"].pack(InterfaceArray("<M8[ns]"))


def test_a_structs_own_dtype_always_passes():
    records = random_records(random.Random(5), 150)
    kernels = [
        f'extern "C" __global__ void k{i}({record.name}* p) {{ p[0] = p[1]; }}' for i, record in enumerate(records)
    ]
    module = ptxsig.compile("\n".join([PRELUDE, *(record.text for record in records), *kernels]), std="20", **OPTIONS)
    known = [kernel for kernel in module if kernel.params[0].type.element.fields]
    assert len(known) > 130
    for kernel in known:
        array = InterfaceArray(f"|V{kernel.params[0].type.element.size}")
        array.dtype = kernel.params[0].type.element.dtype
        assert len(kernel.pack(array)) == 8
