"""Kernels in the forms that Triton and Numba write."""

import json

from harness import HEADER

_POINTER = ".param .u64 .ptr .global .align 1"
TRITON_PTX = f"""{HEADER}.extern .shared .align 16 .b8 global_smem[];
.visible .entry double_it({_POINTER} p0, .param .u32 p1, {_POINTER} p2, {_POINTER} p3) .reqntid 128 {{
  ld.param.b64 %rd1, [p0];
  ld.param.b32 %r2, [p1];
  mov.b32 %r3, global_smem;
  ld.global.b32 %r1, [%rd1];
  add.f32 %r4, %r1, %r1;
  st.global.b32 [%rd1], %r4;
}}
"""
TRITON_METADATA = {
    "name": "double_it",
    "num_warps": 4,
    "shared": 512,
    "global_scratch_size": 0,
    "profile_scratch_size": 0,
}
TRITON_JSON = json.dumps(TRITON_METADATA)


def numba_ptx(arguments, *slots):
    params = ", ".join(f".param .{slot} p{number}" for number, slot in enumerate(slots))
    return f"{HEADER}.visible .entry _ZN8__main__1fB2v1B4cw51E{arguments}({params}) {{}}\n"


# f(float32[:, :], int32)
NUMBA_MATRIX = numba_ptx("5ArrayIfLi2E1A7mutable7alignedEi", *["u64"] * 9, "u32")
