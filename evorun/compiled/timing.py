"""Keeping compilation out of measured time, and telling the user when it happens."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event


class _CompilerTime(event.Listener, threading.local):
    """Seconds that this thread has spent compiling, loading cached code or waiting for either."""

    depth = 0
    total = 0.0

    def on_start(self, _: Any) -> None:
        if self.depth == 0:
            self.entered = time.perf_counter()
        self.depth += 1

    def on_end(self, _: Any) -> None:
        self.depth -= 1
        if self.depth == 0:
            self.total += time.perf_counter() - self.entered


_compiler_time = _CompilerTime()
event.register("numba:compiler_lock", _compiler_time)


def working_seconds() -> float:
    """A clock for one thread that stands still while Numba works."""
    return time.perf_counter() - _compiler_time.total


class _FirstCompilation(event.Listener):
    def __init__(self, announce: Callable[[str], None]) -> None:
        # A forked child inherits this listener, but speaks through its own.
        self.pending = {os.getpid(): announce}

    def on_start(self, _: Any) -> None:
        if announce := self.pending.pop(os.getpid(), None):
            announce("Compiling what this run uses. This happens once, and is cached.")

    def on_end(self, _: Any) -> None:
        """Nothing to add."""


@contextmanager
def announcing_compilation(announce: Callable[[str], None]) -> Iterator[None]:
    """Call `announce` once, if a kernel is missing from the cache."""
    with event.install_listener("numba:compile", _FirstCompilation(announce)):
        yield
