"""A kernel's layout in the notations of NumPy, PyCUDA, CuPy and cuda.core."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ._errors import KernelLookupError, UnknownError

if TYPE_CHECKING:
    import numpy as np

    from ._native import Kernel, Param, Type

_FLOAT_CODES = {"f16": "<f2", "f32": "<f4", "f64": "<f8"}
# PyCUDA's own packer has no code for a half.
_STRUCT_CODES = {
    **{"<f4": "f", "<f8": "d", "?": "?"},
    **{f"<i{size}": code for size, code in zip((1, 2, 4, 8), "bhiq", strict=True)},
    **{f"<u{size}": code for size, code in zip((1, 2, 4, 8), "BHIQ", strict=True)},
}


class SuggestedLaunch(NamedTuple):
    min_grid_size: int
    max_block_size: int


def _scalar_code(type_: Type) -> str | None:
    if type_.kind == "bool":
        return "?"
    if type_.kind == "float":
        return _FLOAT_CODES.get(type_.format or "")
    if type_.kind == "pointer" or type_.role == "word":
        return f"<{'i' if type_.sign == 'signed' else 'u'}{type_.size}"
    if type_.kind == "int" and type_.size <= 8:
        return f"<{'u' if type_.sign == 'unsigned' else 'i'}{type_.size}"
    return None


def _record(members: Sequence[tuple[str | None, int, Type]], size: int) -> np.dtype[Any]:
    import numpy as np

    return np.dtype(
        {
            "names": [name or f"f{index}" for index, (name, _, _) in enumerate(members)],
            "formats": [_dtype_of(type_) for _, _, type_ in members],
            "offsets": [offset for _, offset, _ in members],
            "itemsize": size,
        }
    )


def _dtype_of(type_: Type) -> np.dtype[Any]:
    import numpy as np

    if code := _scalar_code(type_):
        return np.dtype(code)
    if type_.kind == "array" and type_.element is not None:
        return np.dtype((_dtype_of(type_.element), (type_.count,)))
    fields = [] if type_.partial else type_.fields
    has_distinct_names = len({field.name or index for index, field in enumerate(fields)}) == len(fields)
    if fields and has_distinct_names and not any(field.bit_width for field in fields):
        return _record([(field.name, field.offset, field.type) for field in fields], type_.size)
    return np.dtype(f"V{type_.size}")


def _is_known(type_: Type) -> bool:
    return type_.size != 0 and not type_.partial and (type_.kind not in ("opaque", "struct") or bool(type_.fields))


def dtype_of(type_: Type) -> np.dtype[Any]:
    if not _is_known(type_) and not _scalar_code(type_):
        raise UnknownError(f"the fields of {type_.name or 'the type'} are unknown; they come from source (source=)")
    return _dtype_of(type_)


def converted(array: np.ndarray[Any, Any], element: Type) -> np.ndarray[Any, Any] | None:
    """None unless each number fits, rounded at most to a float."""
    import numpy as np

    code = _scalar_code(element)
    if code is None or element.kind not in ("float", "int") or array.dtype.kind not in "iuf":
        return None
    with np.errstate(all="ignore"):
        result = np.ascontiguousarray(array, code)
        fits = np.isinf(result) == np.isinf(array) if element.kind == "float" else result == array
    return result if fits.all() else None


def dtype_named(name: str, types: Sequence[Type]) -> np.dtype[Any]:
    """`name` may leave out the scopes, as long as one type has it."""
    wanted = name.replace(" ", "")
    spelled = [((type_.name or "").replace(" ", ""), type_) for type_ in types]
    found = [type_ for spelling, type_ in spelled if spelling == wanted]
    found = found or [type_ for spelling, type_ in spelled if spelling.endswith(f"::{wanted}")]
    if not found:
        structs = ", ".join(sorted({type_.name or "" for type_ in types if type_.kind == "struct"})[:20])
        raise KernelLookupError(f"no kernel or variable uses a type {name!r}; the structs are: {structs or 'none'}")
    dtypes = {dtype_of(type_) for type_ in [type_ for type_ in found if _is_known(type_)] or found}
    if len(dtypes) != 1:
        raise KernelLookupError(f"{name!r} is ambiguous: {', '.join(sorted({type_.name or '' for type_ in found}))}")
    return dtypes.pop()


def _layout(kernel: Kernel) -> tuple[list[tuple[Param, int]], int]:
    if kernel.size is None:
        raise UnknownError(f"the offsets of {kernel.name} depend on the GPU; name it with kernel.on('sm_90')")
    return [(param, param.offset or 0) for param in kernel.params], kernel.size


def dtype(kernel: Kernel) -> np.dtype[Any]:
    placed, size = _layout(kernel)
    return _record([(param.name, offset, param.type) for param, offset in placed], size)


def struct_format(kernel: Kernel) -> str:
    placed, size = _layout(kernel)
    text, end = "", 0
    for param, offset in placed:
        is_address = param.size == 8 and (param.type.kind == "pointer" or param.type.role == "word")
        code = "P" if is_address and param.type.sign != "signed" else _STRUCT_CODES.get(_scalar_code(param.type) or "")
        text += (f"{offset - end}x" if offset > end else "") + (code or f"{param.size}s")
        end = offset + param.size
    return text + (f"{size - end}x" if size > end else "")


def cupy_args(kernel: Kernel, arguments: Sequence[tuple[object, bytes]]) -> tuple[object, ...]:
    """Takes each argument as it was given, with its converted bytes."""
    import numpy as np

    def converted(param: Param, given: object, packed: bytes) -> object:
        # CuPy keeps its own arrays alive and checks their device.
        if any(base.__module__.split(".")[0] == "cupy" and base.__name__ == "ndarray" for base in type(given).__mro__):
            return given
        if code := _scalar_code(param.type):
            return np.frombuffer(packed, code)[0]
        # CuPy passes a NumPy array of one element by value.
        return np.frombuffer(packed, [("bytes", f"V{len(packed)}")]).copy()

    return tuple(converted(param, *argument) for param, argument in zip(kernel.params, arguments, strict=True))
