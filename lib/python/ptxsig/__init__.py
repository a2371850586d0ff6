"""Knows exactly what a CUDA kernel expects.

>>> module = ptxsig.load("kernels.ptx")
>>> module["axpy<float>"].launch(blocks, 256, y, x, 2, n)
"""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, TypeAlias, TypedDict

from . import _native
from ._errors import (
    ArgumentError,
    CompileError,
    DriverError,
    Error,
    FileError,
    InputError,
    KernelLookupError,
    MismatchError,
    UnavailableError,
    UnknownError,
)
from ._native import Field, Finding, Kernel, Module, Param, Type, __version__

if sys.version_info >= (3, 11):
    from typing import Unpack
elif TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = [
    "ArgumentError",
    "Changes",
    "CompileError",
    "DriverError",
    "Error",
    "Field",
    "FileError",
    "Finding",
    "InputError",
    "Kernel",
    "KernelLookupError",
    "MismatchError",
    "Module",
    "Param",
    "SourceOptions",
    "Type",
    "UnavailableError",
    "UnknownError",
    "__version__",
    "check",
    "compile",
    "diff",
    "lint",
    "load",
    "resolve",
    "snapshot",
]

Path: TypeAlias = str | os.PathLike[str]
Input: TypeAlias = Module | Path | bytes | bytearray | memoryview
Extent: TypeAlias = int | Sequence[int]


class SourceOptions(TypedDict, total=False):
    """How to read CUDA source, and for which GPU."""

    arch: str | None
    compiler: Literal["auto", "nvcc", "nvrtc"]
    instantiate: str | Sequence[str]
    include: Path | Sequence[Path]
    define: str | Sequence[str]
    std: str
    flags: str | Sequence[str]
    host: Literal["linux", "windows"]
    build: Path | None
    cache: bool


class Changes(list[Finding]):
    """What `diff` found. Where both sides have the same evidence, `blind_spots` says what it could not show."""

    def __init__(self, findings: Sequence[Finding], blind_spots: Sequence[Finding]) -> None:
        super().__init__(findings)
        self.blind_spots = list(blind_spots)


def _strings(items: Path | Sequence[Path] | None) -> list[str]:
    if items is None:
        return []
    return [os.fspath(item) for item in ([items] if isinstance(items, str | os.PathLike) else items)]


def _request(
    options: SourceOptions, kernel: str = "", proto: str | None = None, source: Path | Sequence[Path] | None = None
) -> _native.Request:
    if unknown := set(options) - set(SourceOptions.__annotations__):
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    return _native.Request(
        kernel=kernel,
        proto=proto,
        sources=_strings(source),
        arch=options.get("arch"),
        compiler=options.get("compiler", "auto"),
        instantiate=_strings(options.get("instantiate")),
        include=_strings(options.get("include")),
        define=_strings(options.get("define")),
        std=options.get("std", ""),
        flags=_strings(options.get("flags")),
        host=options.get("host", "linux"),
        python_paths=[path for path in sys.path if path],
        build=os.fspath(options.get("build") or ""),
        cache=options.get("cache", True),
    )


def _inputs(inputs: Input | Sequence[Input], request: _native.Request) -> list[str | Module]:
    """Paths, and modules for all that is no path."""
    if isinstance(inputs, Module):
        return [inputs]
    if isinstance(inputs, bytes | bytearray | memoryview):
        return [_native.parse(bytes(inputs), request)]
    if isinstance(inputs, str) and ("\n" in inputs or "{" in inputs) and not os.path.lexists(inputs):
        return [_native.load_text(inputs, request)]
    if isinstance(inputs, str | os.PathLike):
        return [os.fspath(inputs)]
    return [each for item in inputs for each in _inputs(item, request)]


def _optional_path(path: Path | None) -> str | None:
    return None if path is None else os.fspath(path)


def _module(source: Input, request: _native.Request) -> Module:
    modules: list[Module] = []
    for item in _inputs(source, request):
        modules += [item] if isinstance(item, Module) else _native.load_inputs([item], request)
    if len(modules) != 1:
        raise InputError(f"{source!r} has {len(modules)} files of device code; name one")
    return modules[0]


def load(source: Input, **options: Unpack[SourceOptions]) -> Module:
    """Load device code from a path or bytes. A `.cu` file, or text that is CUDA source, is compiled."""
    return _module(source, _request(options))


def compile(source: str, **options: Unpack[SourceOptions]) -> Module:
    """Compile CUDA source text."""
    return _native.compile(source, _request(options))


def resolve(
    module: Input,
    kernel: str = "",
    *,
    proto: str | None = None,
    source: Path | Sequence[Path] | None = None,
    **options: Unpack[SourceOptions],
) -> Kernel:
    """Find a kernel, with the names, types and fields that a prototype or source files add."""
    request = _request(options, kernel, proto, source)
    return _native.resolve(_module(module, request), request)


def check(
    module: Input | Sequence[Input],
    kernel: str = "",
    *,
    proto: str | None = None,
    source: Path | Sequence[Path] | None = None,
    grid: Extent | None = None,
    block: Extent | None = None,
    cluster: Extent | None = None,
    shared: int | None = None,
    accept: Path | None = None,
    **options: Unpack[SourceOptions],
) -> list[Finding]:
    """Check a prototype, source files or a launch, as `ptxsig check` does."""
    request = _request(options, kernel, proto, source)
    return _native.check(_inputs(module, request), request, grid, block, cluster, shared, _optional_path(accept))


def lint(
    inputs: Input | Sequence[Input],
    *,
    cuda: str | None = None,
    link: bool = False,
    accept: Path | None = None,
    **options: Unpack[SourceOptions],
) -> list[Finding]:
    """Find what would fail when the code is loaded or linked, as `ptxsig lint` does."""
    request = _request(options)
    return _native.lint(_inputs(inputs, request), request, cuda, link, _optional_path(accept))


def snapshot(
    inputs: Input | Sequence[Input],
    lock: Path,
    *,
    source: Path | Sequence[Path] | None = None,
    force: bool = False,
    **options: Unpack[SourceOptions],
) -> list[Finding]:
    """Write a lock file, as `ptxsig snapshot` does, and return what it leaves out."""
    request = _request(options, source=source)
    return _native.snapshot(_inputs(inputs, request), request, os.fspath(lock), force)


def diff(
    old: Input,
    new: Input | Sequence[Input],
    *,
    source: Path | Sequence[Path] | None = None,
    accept: Path | None = None,
    **options: Unpack[SourceOptions],
) -> Changes:
    """Find what `new` would break for callers of `old`: a lock file, `REV:path` in git, or device code."""
    request = _request(options, source=source)
    is_path = isinstance(old, os.PathLike) or (isinstance(old, str) and "\n" not in old)
    baseline = os.fspath(old) if is_path and isinstance(old, str | os.PathLike) else _module(old, request)
    return Changes(*_native.diff(baseline, _inputs(new, request), request, _optional_path(accept)))
