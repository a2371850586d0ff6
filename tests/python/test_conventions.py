import pickle
import struct
from collections import namedtuple
from types import SimpleNamespace

import ptxsig
import pytest
from harness import kernels, verdicts, write
from harness import ptxsig as command
from other_compilers import NUMBA_MATRIX, TRITON_JSON, TRITON_METADATA, TRITON_PTX, numba_ptx
from python.arrays import InterfaceArray


def test_a_numba_array_is_one_argument():
    f = ptxsig.load(NUMBA_MATRIX)["f"]
    assert f.name == "__main__::f"
    assert f.pack(InterfaceArray(), 5) == struct.pack("<9qi", 0, 0, 6, 4, 0x1000, 2, 3, 12, 4, 5)
    strided = struct.pack("<9qi", 0, 0, 6, 4, 0x1000, 2, 3, -4, 64, 5)
    assert f.pack(InterfaceArray(strides=(-4, 64)), 5) == f.pack(0, 0, 6, 4, 0x1000, 2, 3, -4, 64, 5) == strided


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ((InterfaceArray("<f8"), 5), "an array of `double`"),
        ((InterfaceArray(shape=(6,)), 5), "1 dimension"),
        ((0x1000, 5), "a Python `int`"),
        ((InterfaceArray(),), "2 arguments in 10 slots"),
    ],
)
def test_refuses_what_numba_did_not_compile_for(arguments, reason):
    with pytest.raises(ptxsig.Error, match=reason):
        ptxsig.load(NUMBA_MATRIX)["f"].pack(*arguments)


@pytest.mark.parametrize(("order", "right", "wrong"), [("C", (12, 4), (4, 8)), ("F", (4, 8), None)])
def test_a_numba_array_has_the_order_that_it_was_compiled_for(order, right, wrong):
    f = ptxsig.load(numba_ptx(f"5ArrayIfLi2E1{order}7mutable7alignedE", *["u64"] * 9))["f"]
    assert f.pack(InterfaceArray(strides=right))[56:] == struct.pack("2q", *right)
    with pytest.raises(ptxsig.MismatchError, match="other strides"):
        f.pack(InterfaceArray(strides=wrong))


def test_a_read_only_array_passes_unless_numbas_kernel_writes_it():
    array = InterfaceArray(read_only=True)
    assert len(ptxsig.load(NUMBA_MATRIX)["f"].pack(array, 5)) == 76
    writing = NUMBA_MATRIX.replace("{}", "{ ld.param.u64 %rd1, [p4]; st.global.f32 [%rd1], %f1; }")
    with pytest.raises(ptxsig.ArgumentError, match="read-only"):
        ptxsig.load(writing)["f"].pack(array, 5)


def test_a_numba_array_of_records_takes_no_numbers():
    f = ptxsig.load(numba_ptx("5ArrayI6RecordILi457EELi1E1C7mutable9unalignedE", *["u64"] * 7))["f"]
    assert f.pack(InterfaceArray("|V12", shape=(2,)))[24:32] == struct.pack("q", 12)
    with pytest.raises(ptxsig.MismatchError, match="an array of `double`"):
        f.pack(InterfaceArray("<f8", shape=(2,)))


def test_a_numba_array_of_records_has_the_size_that_the_kernel_steps_by():
    body = "{ ld.param.u64 %rd1, [p4]; mov.u32 %r1, %tid.x; mul.wide.s32 %rd2, %r1, 12; add.s64 %rd3, %rd1, %rd2;"
    body += "ld.u8 %rs1, [%rd3]; }"
    f = ptxsig.load(numba_ptx("5ArrayI6RecordILi457EELi1E1C7mutable9unalignedE", *["u64"] * 7).replace("{}", body))["f"]
    assert len(f.pack(InterfaceArray("|V12", shape=(2,)))) == 56
    with pytest.raises(ptxsig.MismatchError, match="records of 16 bytes, where the kernel steps by 12"):
        f.pack(InterfaceArray("|V16", shape=(2,)))


def test_numbas_tuples_and_complex_numbers():
    f = ptxsig.load(numba_ptx("9complex648UniTupleIsLi2EE", "f32", "f32", "u16", "u16"))["f"]
    assert f.pack(1 + 2j, (3, 4)) == f.pack(1, 2, 3, 4) == struct.pack("2f2h", 1, 2, 3, 4)
    with pytest.raises(ptxsig.MismatchError, match="3 items"):
        f.pack(1j, (3, 4, 5))


def test_the_command_knows_numbas_convention():
    path = write("f.ptx", NUMBA_MATRIX)
    assert "Numba: takes (float[:, :], int)" in command("inspect", path)
    assert kernels(path)[0]["arguments"] == [{"type": "float[:, :]", "first_slot": 0}, {"type": "int", "first_slot": 9}]
    assert verdicts("check", path, "--proto", "float*, int") == []
    assert verdicts("check", path, "--proto", "double*, int") == ["error param-pointee"]
    assert verdicts("check", path, "--proto", "void*, void*, long, long, float*, long, long, long, long, int") == []


def test_tritons_scratch_pointers_may_be_left_out():
    kernel = ptxsig.load(TRITON_PTX)["double_it"]
    assert kernel.pack(0x1000, 3, 5, 6) == struct.pack("PiPP", 0x1000, 3, 5, 6)
    assert kernel.pack(0x1000, 3) == struct.pack("PiPP", 0x1000, 3, 0, 0)
    assert kernel.pack((0x1000, (3,))) == kernel.pack(0x1000, 3)
    assert len(kernel.cupy_args(0x1000, 3)) == 4
    with pytest.raises(ptxsig.MismatchError, match="2 arguments, with or without 2 scratch pointers"):
        kernel.pack(0x1000)


def test_scratch_memory_that_triton_uses_must_be_given():
    write("k.json", TRITON_JSON.replace('"global_scratch_size": 0', '"global_scratch_size": 128'))
    with pytest.raises(ptxsig.MismatchError, match=r"(?s)3 arguments, with or without 1.* scratch,"):
        ptxsig.load(write("k.ptx", TRITON_PTX))["double_it"].pack(0x1000, 3)


def test_the_command_knows_tritons_convention():
    path = write("k.ptx", TRITON_PTX)
    assert verdicts("check", path, "--proto", "float*, int") == []
    assert verdicts("check", path, "--proto", "float*, int, void*, void*") == []
    assert verdicts("check", path, "--proto", "float*") == ["error param-count"]
    assert verdicts("check", path, "--shared", 16) == []
    write("k.json", TRITON_JSON)
    assert verdicts("check", path, "--shared", 16) == ["error shared-missing"]
    assert [kernels(path)[0][key] for key in ("convention", "scratch_slots", "dynamic_shared")] == ["triton", 2, 512]


def test_a_compiled_triton_kernel_has_its_authors_names_and_types():
    compiled = SimpleNamespace(
        asm={"ptx": TRITON_PTX, "cubin": b""},
        metadata=namedtuple("Metadata", TRITON_METADATA)(**TRITON_METADATA),
        src=SimpleNamespace(
            fn=SimpleNamespace(arg_names=["x", "BLOCK", "long"]),
            signature={"x": "*fp32", "BLOCK": "constexpr", "long": "i32"},
            constants={(1,): 128},
            attrs={(0,): [["tt.divisibility", 16]]},
        ),
    )
    kernel = pickle.loads(pickle.dumps(ptxsig.load(compiled)["double_it"]))
    assert kernel.pack(long=3, x=InterfaceArray()) == struct.pack("PiPP", 0x1000, 3, 0, 0)
    with pytest.raises(ptxsig.MismatchError, match="param-pointee"):
        kernel.pack(InterfaceArray("<i4"), 3)
