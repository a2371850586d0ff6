import copy
import os
import pickle
import struct

import ptxsig
from harness import CORPUS, HEADER, needs_toolkit, write


def again(value):
    return pickle.loads(pickle.dumps(value))


def test_a_pickle_has_the_files_bytes():
    path = write("k.ptx", (CORPUS / "basics.ptx").read_bytes())
    module = ptxsig.load(path)
    path.unlink()
    other, gain = again((module, module["gain"].with_prototype("float* samples, float by, double bias")))
    assert (other.source, other.ptx) == ("k.ptx", module.ptx)
    assert again(gain).pack(0, bias=1, by=2) == struct.pack("Pfd", 0, 2, 1)
    assert gain.__reduce__()[1][0] is other._origin


def test_a_kernel_keeps_its_gpu_unit_and_host():
    load_tile = ptxsig.load(CORPUS / "tma.ptx").kernels[0].on("sm_90")
    assert [param.offset for param in again(load_tile).params] == [0, 112, 240]
    twins = ptxsig.load(f"{HEADER}.entry k(.param .u32 a) {{}}\n{HEADER}.entry k(.param .u64 a) {{}}")
    assert [kernel.size for kernel in again(twins.kernels)] == [4, 8]
    windows = ptxsig.load(HEADER + ".entry _Z1kl(.param .u32 a) {}", host="windows")["k"]
    assert again(windows).params[0].evidence == "symbol"


@needs_toolkit
def test_source_is_read_again_from_any_folder():
    write("inc/box.h", "struct Box { char tag; float side; };")
    source = '#include "box.h"\nextern "C" __global__ void k(Box box) {}'
    write("k.ptx", ptxsig.load(write("k.cu", source), include="inc").ptx)
    kernels = [ptxsig.load(each, include="inc")["k"] for each in (source, "k.cu")]
    pickled = pickle.dumps([*kernels, ptxsig.resolve("k.ptx", "k", source="k.cu", include="inc")])
    os.chdir("inc")
    assert [k.pack(box={"tag": 1, "side": 2}) for k in pickle.loads(pickled)] == [struct.pack("bf", 1, 2)] * 3


def test_a_copy_is_the_same_object():
    module = ptxsig.load(CORPUS / "basics.ptx")
    assert copy.deepcopy([module, module["gain"]]) == [copy.copy(module), copy.copy(module["gain"])]
