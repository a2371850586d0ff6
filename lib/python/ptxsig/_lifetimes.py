"""Keeps a launch's arrays alive until its kernel is done."""

from __future__ import annotations

import threading
import time
from collections import deque
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._native import Completion

# Waking for each launch would take the GIL from the thread that launches.
_PAUSE_SECONDS = 0.005

_held: deque[tuple[Completion, list[object]]] = deque()
_lock = threading.Lock()
_is_releasing = False


def _release_held() -> None:
    global _is_releasing
    while True:
        time.sleep(_PAUSE_SECONDS)
        with _lock:
            count = len(_held)
            _is_releasing = count != 0
        if count == 0:
            return
        for _ in range(count):
            _held[0][0].wait()
            _held.popleft()


def hold(completion: Completion, arrays: list[object]) -> None:
    global _is_releasing
    with _lock:
        _held.append((completion, arrays))
        was_releasing, _is_releasing = _is_releasing, True
    if was_releasing:
        return
    try:
        # No daemon, so that it is gone before the interpreter and the driver are.
        threading.Thread(target=_release_held, name="ptxsig", daemon=False).start()
    except RuntimeError:  # The interpreter is ending.
        _release_held()


class VariableReferents:
    """The arrays that a module's variables point to. Each lives until its variable is written whole again."""

    def __init__(self) -> None:
        self._arrays: dict[str, list[object]] = {}

    def hold(self, variable: str, is_partial: bool, arrays: list[object]) -> None:
        if not is_partial:
            self._arrays.pop(variable, None)
        if arrays:
            self._arrays.setdefault(variable, []).extend(arrays)
