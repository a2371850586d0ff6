"""The options that every function takes, and their form for the extension."""

from __future__ import annotations

import os
import pathlib
import sys
from collections.abc import Sequence
from typing import Literal, TypeAlias, TypedDict

from . import _native

Path: TypeAlias = str | os.PathLike[str]


class CompilerOptions(TypedDict, total=False):
    """How to read CUDA source."""

    compiler: Literal["auto", "nvcc", "nvrtc"]
    instantiate: str | Sequence[str]
    include: Path | Sequence[Path]
    define: str | Sequence[str]
    std: str
    flags: str | Sequence[str]
    host: Literal["linux", "linux-aarch64", "windows"]
    build: Path | None
    cache: bool


class SourceOptions(CompilerOptions, total=False):
    """How to read CUDA source, and for which GPU."""

    arch: str | None


def strings(items: Path | Sequence[Path] | None) -> list[str]:
    if items is None:
        return []
    return [os.fspath(item) for item in ([items] if isinstance(items, str | os.PathLike) else items)]


def to_request(
    options: SourceOptions, kernel: str = "", proto: str | None = None, source: Path | Sequence[Path] | None = None
) -> _native.Request:
    if unknown := set(options) - set(SourceOptions.__annotations__):
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    return _native.Request(
        kernel=kernel,
        proto=proto,
        sources=strings(source),
        arch=options.get("arch"),
        compiler=options.get("compiler", "auto"),
        instantiate=strings(options.get("instantiate")),
        include=strings(options.get("include")),
        define=strings(options.get("define")),
        std=options.get("std", ""),
        flags=strings(options.get("flags")),
        host=options.get("host", "linux"),
        python_paths=[path for path in sys.path if path],
        build=os.fspath(options.get("build") or ""),
        cache=options.get("cache", True),
    )


def absolute(items: Path | Sequence[Path] | None) -> list[str]:
    return [str(pathlib.Path(item).absolute()) for item in strings(items)]


def from_any_folder(options: SourceOptions) -> SourceOptions:
    """The same options, for a process that has another working directory."""
    build = options.get("build")
    return {**options, "include": absolute(options.get("include")), "build": build and absolute(build)[0]}
