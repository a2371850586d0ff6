"""What a pickled module or kernel is made of."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from ._lifetimes import VariableReferents

if TYPE_CHECKING:
    from ._native import Kernel, Module


class Origin:
    """Unpickles as a module. Its kernels all hold this one object, so in one pickle they share one module again."""

    def __init__(self, load: Callable[..., Module], arguments: Callable[[], tuple[object, ...]]) -> None:
        self.load, self.arguments = load, arguments
        self.variables = VariableReferents()

    def __reduce__(self) -> tuple[Callable[..., Module], tuple[object, ...]]:
        return self.load, self.arguments()


def same(module: Module) -> Module:
    return module


def kernel(module: Module, symbol: str, unit: str, steps: Sequence[tuple[Any, ...]]) -> Kernel:
    """Each step is a function's name and its arguments. `resolve` can only be the first."""
    from ._loading import resolved

    if steps and steps[0][0] == "resolve":
        found, steps = resolved(module, *steps[0][1:]), steps[1:]
    else:
        found = module[f"{symbol}@{unit}" if unit else symbol]
    for method, *arguments in steps:
        found = getattr(found, method)(*arguments)
    return found
