import gc
import threading
import weakref

import numpy as np
import ptxsig
import pytest
from harness import CORPUS, HEADER, needs_toolkit, write
from other_compilers import TRITON_JSON, TRITON_PTX
from python.arrays import DlpackArray, InterfaceArray, JaxArray


@pytest.fixture
def k(driver):
    return driver.loads(ptxsig.load(HEADER + ".entry _Z1kPfPKf(.param .u64 a, .param .u64 b) {}")["k"])


def test_the_driver_gets_the_arguments_bytes(driver, k):
    k.launch(1, 1, 0x1120, 0x33440000_00000000)
    assert driver.launched.decode() == "2011000000000000" + "0000000000004433"


def test_launches_on_the_producers_stream(driver, k):
    k.launch((2, 1), 32, InterfaceArray(stream=7), 0)
    assert driver.calls() == ["launch 2 by 32 on 7"]
    k.launch(2, 32, InterfaceArray(stream=1), InterfaceArray(), stream=0)
    assert driver.calls() == ["launch 2 by 32 on 0"]


@pytest.mark.parametrize(("stream", "handle"), [(7, 7), (None, 0)])
def test_orders_other_streams_around_the_launch(driver, k, stream, handle):
    k.launch(1, 1, InterfaceArray(stream=stream), 0, stream=9)
    assert driver.calls() == [
        f"record on {handle}",
        "wait on 9",
        "launch 1 by 1 on 9",
        "record on 9",
        f"wait on {handle}",
    ]


def test_tells_a_dlpack_producer_the_stream_and_waits_since_it_has_no_other_way(driver, k):
    array = DlpackArray(np.zeros(1, "f"))
    k.launch(1, 1, array, 0, stream=9)
    assert driver.calls() == ["launch 1 by 1 on 9", "wait for 9"]
    k.launch(1, 1, array, 0)
    assert array.streams == [9, 1]


def test_an_interface_with_no_streams_gives_way_to_dlpack(driver, k):
    array = JaxArray(np.zeros(1, "f"))
    k.launch(1, 1, 0, array, stream=9)
    assert (array.streams, driver.calls()) == ([9], ["launch 1 by 1 on 9"])
    with pytest.raises(ptxsig.ArgumentError, match="read-only"):
        k.launch(1, 1, array, 0)


def test_an_array_lives_until_the_kernel_is_done(driver, k):
    driver.kernel_milliseconds = 300
    array, is_gone = InterfaceArray(), threading.Event()
    weakref.finalize(array, is_gone.set)
    k.launch(1, 1, array, 0)
    del array
    gc.collect()
    assert not is_gone.is_set()
    assert is_gone.wait(30)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ((InterfaceArray("<f8"), 0), "param-pointee"),
        ((0,), "param-count"),
        ((DlpackArray(np.zeros(1, "f"), 1), 0), "device 1"),
        ((0, 12), "`b`: the address 0xc is not in memory"),
        ((np.uint64(12), 0), "`a`: the address 0xc"),
        ((InterfaceArray(address=16), 0), "`a`: the address 0x10"),
        ((np.zeros(1, "f"), 0), "host memory"),
        ((0x1001, 0), "not aligned"),
        (((0, 0),), "one by one"),
    ],
)
def test_wrong_calls_never_launch(driver, k, arguments, reason):
    with pytest.raises(ptxsig.Error, match=reason):
        k.launch(1, 1, *arguments)
    assert driver.calls() == []


def test_an_address_must_be_reachable(driver, k):
    driver.memory_end = 0x100000
    k.launch(1, 1, None, 0x100000)
    with pytest.raises(ptxsig.ArgumentError, match="0x100004 is not in memory"):
        k.launch(1, 1, 0, 0x100004)
    driver.has_pageable_access = 1
    k.launch(1, 1, 0, 0x100004)
    with pytest.raises(ptxsig.ArgumentError, match="0x40 is not"):
        k.launch(1, 1, 0, 64)
    driver.memory_device = 1
    for other_devices in (0x2000, InterfaceArray()):
        with pytest.raises(ptxsig.ArgumentError, match="on device 1"):
            k.launch(1, 1, 0, other_devices)
    assert len(driver.calls()) == 2


@needs_toolkit
def test_addresses_inside_structs_are_checked_but_not_those_of_functions(driver):
    source = "struct View { int n; float* p[2]; }; __global__ void k(View v, void (*f)(), size_t n) {}"
    k = driver.loads(ptxsig.load(source)["k"])
    k.launch(1, 1, (1, [0, 0x1000]), 8, 8)
    with pytest.raises(ptxsig.ArgumentError, match="`v`: the address 0x8"):
        k.launch(1, 1, (1, [0, 8]), 8, 8)
    with pytest.raises(ptxsig.MismatchError, match="`n`"):
        k.launch(1, 1, (1, [0, 0]), 8, InterfaceArray())


def test_takes_pinned_arrays(driver, k):
    driver.memory_type = 1
    array = np.zeros(4, "f")
    k.launch(1, 1, array, 0)
    assert bytes.fromhex(driver.launched.decode())[:8] == array.ctypes.data.to_bytes(8, "little")
    with pytest.raises(ptxsig.MismatchError, match="param-pointee"):
        k.launch(1, 1, np.zeros(4), 0)


def test_forgotten_shared_memory_never_launches(driver):
    reduce = driver.loads(ptxsig.load(CORPUS / "launch.ptx")["reduce"])
    arguments = [0] * len(reduce.params)
    reduce.launch(1, 32, *arguments, shared=128)
    with pytest.raises(ptxsig.MismatchError, match=r"(?s)shared-missing.*shared="):
        reduce.launch(1, 32, *arguments)
    assert driver.calls() == ["launch 1 by 32 on 0"]


@needs_toolkit
def test_a_kernel_that_synchronises_its_grid_launches_only_cooperatively(driver):
    module = ptxsig.load(
        "#include <cooperative_groups.h>\n__global__ void k() { cooperative_groups::this_grid().sync(); }"
    )
    with pytest.raises(ptxsig.MismatchError, match="cooperative=True"):
        module["k"].launch(2, 32)
    module["k"].launch(2, 32, cooperative=True)
    assert driver.calls() == ["launch 2 cooperatively"]
    assert [f.rule for f in ptxsig.check(module, "k", grid=2)] == ["cooperative-missing"]
    assert [f.rule for f in ptxsig.check(module, "k", grid=2, cooperative=True)] == ["not-checked"]
    module["k"].launch(2, 32, force=True)
    assert driver.calls() == ["launch 2 by 32 on 0"]


@needs_toolkit
def test_source_is_compiled_for_the_gpu_but_not_in_gates(driver, k):
    k.launch(1, 1, 0, 0)  # Starts the driver.
    source = "#if __CUDA_ARCH__ >= 900\n__global__ void hopper() {}\n#endif\n__global__ void any() {}"
    module = ptxsig.load(source)
    assert ".target sm_90" in module.ptx
    assert "hopper" in module
    assert ".target sm_80" in ptxsig.load(source, arch="sm_80").ptx
    assert ptxsig.lint(module, arch="sm_80") == ptxsig.lint(source, arch="sm_80") == []
    assert ptxsig.diff(module, source) == ptxsig.diff(source, module) == []


@needs_toolkit
def test_a_build_for_another_gpu_must_take_the_same_arguments(driver, k):
    k.launch(1, 1, 0, 0)
    driver.gpu = 80
    source = "#if __CUDA_ARCH__ >= 900\nusing T = int;\n#else\nusing T = float;\n#endif\n"
    kernel = driver.loads(ptxsig.load(source + 'extern "C" __global__ void k(T x) {}')["k"])
    driver.gpu = 90
    with pytest.raises(ptxsig.MismatchError, match="compiled for sm_90"):
        kernel.launch(1, 1, 2)


def test_only_a_stream_is_a_stream(driver, k):
    k.launch(1, 1, 0, 0, stream=type("Stream", (), {"ptr": 5})())
    with pytest.raises(ptxsig.MismatchError, match="not a CUDA stream"):
        k.launch(1, 1, 0, 0, stream=type("Event", (), {"ptr": 6})())
    assert driver.calls() == ["launch 1 by 1 on 5"]


def test_occupancy_and_the_handle(k):
    assert k.occupancy.max_active_blocks_per_multiprocessor(256) == 8
    assert k.occupancy.max_potential_block_size(block_size_limit=128).max_block_size == 128
    assert k.handle != 0
    with pytest.raises(ptxsig.ArgumentError, match="does not fix its block"):
        k.launch(1, None, 0, 0)


def test_tritons_metadata_gives_the_block_and_the_shared_memory(driver):
    write("k.json", TRITON_JSON)
    driver.loads(ptxsig.load(write("k.ptx", TRITON_PTX))["double_it"]).launch(3, None, InterfaceArray(), 5)
    assert (driver.calls(), driver.launched_shared) == (["launch 3 by 128 on 0"], 512)
    with pytest.raises(ptxsig.MismatchError, match="param-count"):
        ptxsig.load("k.ptx")["double_it"].launch(3, None, InterfaceArray(), 1, 8)
    with pytest.raises(ptxsig.ArgumentError, match="scratch pointer"):
        ptxsig.load(TRITON_PTX)["double_it"].launch(3, None, InterfaceArray(), 1, 8, shared=512)
    with pytest.raises(ptxsig.MismatchError, match="shared-missing"):
        ptxsig.load(TRITON_PTX)["double_it"].launch(3, None, InterfaceArray(), 5)
