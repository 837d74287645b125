"""Decorators that compile a function at its first use and cache it on disk."""

import sys
from collections.abc import Callable
from functools import update_wrapper
from typing import Any, Generic, ParamSpec, TypeVar, cast

import llvmlite.binding
import numba
import numpy as np
from numba.core.compiler_lock import global_compiler_lock

from evorun.compiled.cache import cache_for
from evorun.compiled.pipeline import Callee, KernelCompiler, caller_checks_bounds
from evorun.errors import InputError

if numba.config.DISABLE_JIT:
    raise InputError(
        "evorun cannot run with NUMBA_DISABLE_JIT set, since its loops need Numba. Unset it. "
        "To debug your own Numba function, call its .py_func from a plain function."
    )

COMPILER_VERSION: str = numba.__version__
PROCESSOR: str = llvmlite.binding.get_host_cpu_name()

P = ParamSpec("P")
R = TypeVar("R")


_OPTIONS = {
    "error_model": "numpy",
    "nogil": True,
    "no_cfunc_wrapper": True,
    "fastmath": False,
    "forceinline": False,
}


def is_called_from_outside() -> bool:
    """Whether the function that asks was called by a plug-in or a script, and not by evorun."""
    return not str(sys._getframe(2).f_globals.get("__name__")).startswith("evorun.")


def _owning(result: Any) -> Any:
    """A struct's array leaves a kernel with no owner, and could outlive its memory."""
    if isinstance(result, tuple):
        return tuple(map(_owning, result)) if type(result) is tuple else result
    is_loose = isinstance(result, np.ndarray) and result.base is None and not result.flags.owndata
    return result.copy() if is_loose else result


class Kernel(Generic[P, R]):
    """A function that is compiled, unless an argument holds plain Python code.

    Python code outside evorun gets a build that checks every index.
    """

    def __init__(self, source: Callable[P, R], **options: Any) -> None:
        self.source = source
        self._options = _OPTIONS | options
        # Both are by whether they check bounds.
        self._dispatchers: dict[bool, Any] = {}
        self._callees: dict[bool, Any] = {}
        self._entries: dict[tuple[Any, ...], tuple[int, Any]] = {}
        self._returns_word = source.__annotations__.get("return") is np.uint64
        update_wrapper(self, source)

    def _dispatcher(self, checked: bool = False) -> Any:
        # NUMBA_BOUNDSCHECK decides for both builds, which are then the same.
        checked &= numba.config.BOUNDSCHECK is None
        if checked not in self._dispatchers:
            with global_compiler_lock:
                self._dispatchers.setdefault(checked, self._make_dispatcher(checked))
        return self._dispatchers[checked]

    def _make_dispatcher(self, checked: bool) -> Any:
        options = self._options | {"boundscheck": checked, "pipeline_class": KernelCompiler}
        dispatcher = numba.njit(self.source, **options)
        # Held while the types of a first call are worked out, which so counts as compiling too.
        dispatcher._compile_for_args = global_compiler_lock(dispatcher._compile_for_args)
        if cache := cache_for(self.source, checked):
            dispatcher._cache = cache
        return dispatcher

    def entry(self, argument_types: tuple[Any, ...]) -> tuple[int, Any]:
        """The address and the return type of the code for these argument types."""
        if argument_types not in self._entries:
            with global_compiler_lock:
                self._dispatcher().compile(argument_types)
                result = self._dispatcher().overloads[argument_types]
                address = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
            returned = numba.types.unliteral(result.signature.return_type)
            self._entries[argument_types] = address, returned
        return self._entries[argument_types]

    @property
    def _numba_type_(self) -> Any:
        # Numba's threads look their work up as machine code.
        if "parallel" in self._options:
            return numba.typeof(self._dispatcher())
        with global_compiler_lock:
            if (checked := caller_checks_bounds()) not in self._callees:
                options = self._options | {"boundscheck": checked}
                self._callees[checked] = Callee(self.source, options)
            return numba.typeof(self._callees[checked])

    def call(self, checked: bool, *args: P.args, **kwargs: P.kwargs) -> R:
        for argument in args:
            if getattr(argument, "interpreted", False):
                return self.source(*args, **kwargs)
        result = self._dispatcher(checked)(*args, **kwargs)
        # Numba returns a word as an int, which the next kernel would take for a signed one.
        result = np.uint64(result) if self._returns_word else result
        return cast(R, _owning(result) if checked else result)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.call(is_called_from_outside(), *args, **kwargs)


def kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """Compile with IEEE arithmetic: no reordering, and division by zero gives infinity."""
    return Kernel(function)


def inline(function: Callable[P, R]) -> Kernel[P, R]:
    """A small kernel that is always merged into its callers, so that their loops vectorise."""
    return Kernel(function, forceinline=True)


def fused_inline(function: Callable[P, R]) -> Kernel[P, R]:
    """An inline kernel that may use fused multiply-adds."""
    return Kernel(function, forceinline=True, fastmath={"contract"})


def summing_kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """A kernel whose sums may be reordered to vectorise. NaN and infinity keep their meaning."""
    return Kernel(function, fastmath={"reassoc", "contract", "nsz"})
