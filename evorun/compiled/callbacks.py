"""Calling plain Python from a kernel, for well under a microsecond."""

import ctypes
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from evorun.compiled.kernels import inline
from evorun.compiled.sharing import calling
from evorun.compiled.structs import Struct, Word

_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)
_raised = threading.local()


class _CallbackError(Exception):
    """Carries a kernel out to Python, where the real error is waiting."""


class Callback(Struct):
    """A Python function of two whole numbers, as a C pointer."""

    address: Word

    @property
    def function(self) -> Any:
        return vars(self)["_function"]


def callback_to(function: Callable[[int, int], Any]) -> Callback:
    def guarded(first: int, second: int) -> int:
        calling.active = True
        try:
            function(first, second)
        except BaseException as error:
            _raised.error = error
            return 0
        finally:
            calling.active = False
        return 1

    entry = _SIGNATURE(guarded)
    callback = Callback(address=Word(ctypes.cast(entry, ctypes.c_void_p).value or 0))
    # The code at that address lives only as long as this object.
    vars(callback).update(_entry=entry, _function=function)
    return callback


@intrinsic
def _call_address(_: Any, address: Any, first: Any, second: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        function = builder.inttoptr(arguments[0], ir.FunctionType(word, [word, word]).as_pointer())
        return builder.call(function, arguments[1:])

    return types.int64(types.uint64, types.int64, types.int64), generate


@inline
def call_back(callback: Callback, first: int, second: int) -> None:
    if _call_address(callback.address, first, second) != 1:
        raise _CallbackError


@contextmanager
def raising_python_errors() -> Iterator[None]:
    """An error in a callback comes out of the kernels inside as itself."""
    try:
        yield
    except _CallbackError:
        # Ctrl-C can strike before the callback's own guard.
        raise vars(_raised).pop("error", KeyboardInterrupt()) from None
