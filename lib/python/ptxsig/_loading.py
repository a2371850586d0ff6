"""Makes modules and kernels that know how to be made again, which is how they pickle."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TypeAlias, TypeGuard

from . import _native, _triton
from ._errors import InputError
from ._native import Kernel, Module
from ._options import Path, SourceOptions, absolute, from_any_folder, to_request
from ._pickling import Origin

Input: TypeAlias = Module | Path | bytes | bytearray | memoryview | _triton.TritonKernel


def is_path(source: object) -> TypeGuard[Path]:
    if isinstance(source, str):
        return ("\n" not in source and "{" not in source) or os.path.lexists(source)
    return isinstance(source, os.PathLike)


def _pickling_its_bytes(module: Module, options: SourceOptions) -> Module:
    detached = _native.detached(module)
    host: SourceOptions = {"host": options.get("host", "linux")}
    module._origin = Origin(_parsed, lambda: (*_native.contents(detached), detached.source, host))
    return module


def _parsed(data: bytes, triton_metadata: str, name: str, options: SourceOptions) -> Module:
    if triton_metadata:
        return _from_triton(_triton.Parts(data, b"", triton_metadata, [], [], []))
    return _pickling_its_bytes(_native.parse(data, name, to_request(options)), options)


def _from_triton(parts: _triton.Parts) -> Module:
    module = _native.from_triton(*parts)
    module._origin = Origin(_from_triton, lambda: (parts,))
    return module


def _from_file(path: Path, options: SourceOptions, may_launch: bool = True) -> Module:
    is_source = os.fspath(path).endswith(".cu")
    modules = _native.load_inputs(os.fspath(path), to_request(options), is_source and may_launch)
    if len(modules) != 1:
        raise InputError(f"{path!r} has {len(modules)} files of device code; name one")
    if not is_source:
        return _pickling_its_bytes(modules[0], options)
    arguments = absolute(path)[0], from_any_folder(options)
    modules[0]._origin = Origin(_from_file, lambda: arguments)
    return modules[0]


def compiled(source: str, options: SourceOptions, may_launch: bool = True) -> Module:
    module = _native.compile(source, to_request(options), may_launch)
    arguments = source, from_any_folder(options)
    module._origin = Origin(compiled, lambda: arguments)
    return module


def to_module(source: Input, options: SourceOptions, may_launch: bool = True) -> Module:
    """Source that may be launched is compiled for this machine's GPU."""
    if isinstance(source, Module):
        to_request(options)  # Refuses wrong options.
        return source
    if is_path(source):
        return _from_file(source, options, may_launch)
    if isinstance(source, str) and _native.is_cuda_source(source):
        return compiled(source, options, may_launch)
    if isinstance(source, str | bytes | bytearray | memoryview):
        return _parsed(source.encode() if isinstance(source, str) else bytes(source), "", "<memory>", options)
    if isinstance(source, _triton.TritonKernel):
        return _from_triton(_triton.parts_of(source))
    if isinstance(source, Sequence) and len(source) == 1:
        return to_module(source[0], options, may_launch)
    raise TypeError(f"a {type(source).__name__} is no path, text, bytes or compiled Triton kernel")


def resolved(
    module: Module, kernel: str, proto: str | None, source: Path | Sequence[Path] | None, options: SourceOptions
) -> Kernel:
    step = "resolve", kernel, proto, absolute(source), from_any_folder(options)
    return _native.resolve(module, to_request(options, kernel, proto, source), step)
