"""Knows exactly what a CUDA kernel expects.

>>> module = ptxsig.load("kernels.ptx")
>>> module["axpy<float>"].launch(blocks, 256, y, x, 2, n)
"""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, TypeAlias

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
from ._loading import Input, compiled, is_path, resolved, to_module
from ._native import Attributes, Field, Finding, Kernel, Module, Occupancy, Param, Type, __version__
from ._options import CompilerOptions, Path, SourceOptions, strings, to_request
from ._triton import TritonKernel

if sys.version_info >= (3, 11):
    from typing import Unpack
elif TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = [
    "ArgumentError",
    "Attributes",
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
    "Occupancy",
    "Param",
    "SourceOptions",
    "Type",
    "UnavailableError",
    "UnknownError",
    "__version__",
    "bindings",
    "check",
    "compile",
    "diff",
    "lint",
    "load",
    "resolve",
    "snapshot",
]

Extent: TypeAlias = int | Sequence[int]


class Changes(list[Finding]):
    """What `diff` found. Where both sides have the same evidence, `blind_spots` says what it could not show."""

    def __init__(self, findings: Sequence[Finding], blind_spots: Sequence[Finding]) -> None:
        super().__init__(findings)
        self.blind_spots = list(blind_spots)


def _inputs(inputs: Input | Sequence[Input], options: SourceOptions) -> list[str | Module]:
    """Paths, and modules for all that is no path."""
    if is_path(inputs):
        return [os.fspath(inputs)]
    if isinstance(inputs, Module | os.PathLike | bytes | bytearray | memoryview | str | TritonKernel):
        return [to_module(inputs, options, may_launch=False)]
    return [each for item in inputs for each in _inputs(item, options)]


def _optional_path(path: Path | None) -> str | None:
    return None if path is None else os.fspath(path)


def load(source: Input, **options: Unpack[SourceOptions]) -> Module:
    """Load device code from a path, bytes or a compiled Triton kernel. CUDA source, as a file or text, is compiled."""
    return to_module(source, options)


def compile(source: str, **options: Unpack[SourceOptions]) -> Module:
    """Compile CUDA source text."""
    return compiled(source, options)


def resolve(
    module: Input,
    kernel: str = "",
    *,
    proto: str | None = None,
    source: Path | Sequence[Path] | None = None,
    **options: Unpack[SourceOptions],
) -> Kernel:
    """Find a kernel, with the names, types and fields that a prototype or source files add."""
    return resolved(to_module(module, options), kernel, proto, source, options)


def check(
    module: Input | Sequence[Input],
    kernel: str = "",
    *,
    proto: str | None = None,
    source: Path | Sequence[Path] | None = None,
    caller: Path | Sequence[Path] | None = None,
    grid: Extent | None = None,
    block: Extent | None = None,
    cluster: Extent | None = None,
    shared: int | None = None,
    cooperative: bool = False,
    accept: Path | None = None,
    **options: Unpack[SourceOptions],
) -> list[Finding]:
    """Check a prototype, source files, a program or a launch, as `ptxsig check` does."""
    request = to_request(options, kernel, proto, source)
    return _native.check(
        _inputs(module, options),
        request,
        strings(caller),
        grid,
        block,
        cluster,
        shared,
        cooperative,
        _optional_path(accept),
    )


def lint(
    inputs: Input | Sequence[Input],
    *,
    arch: str | Sequence[str] | None = None,
    no_jit: bool = False,
    cuda: str | None = None,
    driver: str | int | None = None,
    assemble: bool = False,
    link: bool = False,
    accept: Path | None = None,
    **options: Unpack[CompilerOptions],
) -> list[Finding]:
    """Find what would fail when the code is loaded or linked, as `ptxsig lint` does."""
    gpus = None if arch is None else ",".join(strings(arch))
    for_oldest: SourceOptions = {**options, "arch": gpus and _native.oldest_gpu(gpus)}
    branch = None if driver is None else str(driver)
    modules, request = _inputs(inputs, for_oldest), to_request(for_oldest)
    return _native.lint(modules, request, gpus, cuda, branch, link, no_jit, assemble, _optional_path(accept))


def snapshot(
    inputs: Input | Sequence[Input],
    lock: Path,
    *,
    source: Path | Sequence[Path] | None = None,
    force: bool = False,
    **options: Unpack[SourceOptions],
) -> list[Finding]:
    """Write a lock file, as `ptxsig snapshot` does, and return what it leaves out."""
    request = to_request(options, source=source)
    return _native.snapshot(_inputs(inputs, options), request, os.fspath(lock), force)


def diff(
    old: Input,
    new: Input | Sequence[Input],
    *,
    source: Path | Sequence[Path] | None = None,
    accept: Path | None = None,
    **options: Unpack[SourceOptions],
) -> Changes:
    """Find what `new` would break for callers of `old`: a lock file, `REV:path` in git, or device code."""
    request = to_request(options, source=source)
    baseline = os.fspath(old) if is_path(old) else to_module(old, options, may_launch=False)
    return Changes(*_native.diff(baseline, _inputs(new, options), request, _optional_path(accept)))


def bindings(
    inputs: Input | Sequence[Input],
    lang: Literal["c", "rust", "go", "csharp", "python"],
    *,
    source: Path | Sequence[Path] | None = None,
    match: str = "",
    package: str = "",
    **options: Unpack[SourceOptions],
) -> str:
    """The text that `ptxsig bindings` writes."""
    return _native.bindings(_inputs(inputs, options), to_request(options, source=source), lang, match, package)
