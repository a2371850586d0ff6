"""Reads what Triton's compiler returns."""

from __future__ import annotations

import json
from typing import Any, NamedTuple, Protocol, runtime_checkable

_C_TYPES = {
    **{f"i{bits}": f"int{bits}_t" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}_t" for bits in (8, 16, 32, 64)},
    **{"i1": "bool", "u1": "bool", "fp16": "__half", "bf16": "__nv_bfloat16", "fp32": "float", "fp64": "double"},
    **{"fp8e4nv": "__nv_fp8_e4m3", "fp8e5": "__nv_fp8_e5m2"},
}


@runtime_checkable
class TritonKernel(Protocol):
    """What `triton.compile`, a kernel's `warmup` and its launch return."""

    asm: Any
    metadata: Any
    src: Any


class Parts(NamedTuple):
    ptx: bytes
    cubin: bytes
    metadata: str
    types: list[str]
    names: list[str]
    divisors: list[int]


def _c_type(triton_type: object) -> str | None:
    if not isinstance(triton_type, str):
        return None
    if triton_type.startswith("*"):
        return _C_TYPES.get(triton_type.removeprefix("*").removeprefix("k"), "void") + "*"
    return _C_TYPES.get(triton_type)


def _leaves(name: str, path: tuple[int, ...], triton_type: object) -> list[tuple[str, tuple[int, ...], object]]:
    """Each item of a tuple is a parameter of its own."""
    if not isinstance(triton_type, tuple | list):
        return [(name, path, triton_type)]
    return [leaf for i, item in enumerate(triton_type) for leaf in _leaves(f"{name}_{i}", (*path, i), item)]


def _parameters(source: Any) -> list[tuple[str, str, int]]:
    """The type, name and divisor of each, up to the first whose slots are not known, such as a tensor descriptor."""
    attributes = getattr(source, "attrs", None)
    if not isinstance(attributes, dict):
        return []
    parameters: list[tuple[str, str, int]] = []
    for position, argument in enumerate(source.fn.arg_names):
        for name, path, triton_type in _leaves(argument, (position,), source.signature.get(argument, "constexpr")):
            if triton_type == "constexpr" or path in source.constants:
                continue
            if (c_type := _c_type(triton_type)) is None:
                return parameters
            parameters.append((c_type, name, dict(attributes.get(path, ())).get("tt.divisibility", 1)))
    return parameters


def parts_of(kernel: TritonKernel) -> Parts:
    parameters = _parameters(kernel.src)
    return Parts(
        ptx=kernel.asm["ptx"].encode(),
        cubin=bytes(kernel.asm["cubin"]),
        metadata=json.dumps(kernel.metadata._asdict(), default=str),
        types=[c_type for c_type, _, _ in parameters],
        names=[name for _, name, _ in parameters],
        divisors=[divisor for _, _, divisor in parameters],
    )
