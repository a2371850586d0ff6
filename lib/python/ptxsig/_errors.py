"""The exceptions that the library's error codes become."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._native import Finding


class Error(Exception):
    """Any failure of ptxsig. `findings` has the details of a mismatch."""

    findings: tuple[Finding, ...] = ()


class FileError(Error, OSError):
    """A file could not be read or written."""


class InputError(Error, ValueError):
    """Input is damaged, past a limit, or not what it should be."""


class UnknownError(Error):
    """A layout or a type is needed that nothing gives."""


class KernelLookupError(Error, LookupError):
    """No kernel or variable has the name, or several do."""


class MismatchError(Error, TypeError):
    """Types, the number of arguments or a launch configuration do not fit the kernel."""


class ArgumentError(Error, ValueError):
    """A value does not fit its parameter."""


class UnavailableError(Error, RuntimeError):
    """The driver, a compiler or libclang is not installed."""


class CompileError(Error, RuntimeError):
    """A compiler rejected the source."""


class DriverError(Error, RuntimeError):
    """The CUDA driver reported a failure."""
