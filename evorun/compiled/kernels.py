"""Decorators that compile a function at its first use and cache it on disk."""

from collections.abc import Callable
from functools import update_wrapper
from typing import Any, Generic, ParamSpec, TypeVar

import llvmlite.binding
import numba
from numba.core.codegen import get_host_cpu_features
from numba.core.compiler_lock import global_compiler_lock

from evorun.compiled.cache import cache_for
from evorun.compiled.linking import Callee

# Genomes are short. With LLVM's widest and most unrolled vectors, a loop over 30 genes would spend
# all its time in the scalar remainder.
llvmlite.binding.set_option("evorun", "-force-vector-interleave=1")
# Comparisons of costs go either way at random, so LLVM must not turn their selects into branches.
if llvmlite.binding.get_process_triple().startswith("x86"):
    llvmlite.binding.set_option("evorun", "-x86-cmov-converter=false")
if "+avx512f" in get_host_cpu_features() and numba.config.CPU_FEATURES is None:
    numba.config.CPU_FEATURES = get_host_cpu_features() + ",+prefer-256-bit"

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


class Kernel(Generic[P, R]):
    """A function that is compiled, unless an argument holds plain Python code."""

    def __init__(self, source: Callable[P, R], **options: Any) -> None:
        self.source = source
        self._options = _OPTIONS | options
        self._dispatcher: Any = None
        self._callee: Any = None
        self._entries: dict[tuple[Any, ...], tuple[int, Any]] = {}
        update_wrapper(self, source)

    @property
    def dispatcher(self) -> Any:
        # Python 3.11's cached_property has a lock of its own, which could deadlock with Numba's.
        if self._dispatcher is None:
            with global_compiler_lock:
                self._dispatcher = self._dispatcher or self._make_dispatcher()
        return self._dispatcher

    def _make_dispatcher(self) -> Any:
        dispatcher = numba.njit(self.source, **self._options)
        # Held while the types of a first call are worked out, which so counts as compiling too.
        dispatcher._compile_for_args = global_compiler_lock(dispatcher._compile_for_args)
        if cache := cache_for(self.source):
            dispatcher._cache = cache
        return dispatcher

    def entry(self, argument_types: tuple[Any, ...]) -> tuple[int, Any]:
        """The address and the return type of the code for these argument types."""
        if argument_types not in self._entries:
            with global_compiler_lock:
                self.dispatcher.compile(argument_types)
                result = self.dispatcher.overloads[argument_types]
                address = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
            returned = numba.types.unliteral(result.signature.return_type)
            self._entries[argument_types] = address, returned
        return self._entries[argument_types]

    @property
    def _numba_type_(self) -> Any:
        # Numba's threads look their work up as machine code.
        if "parallel" in self._options:
            return self.dispatcher._numba_type_
        with global_compiler_lock:
            self._callee = self._callee or Callee(self.source, self._options)
        return self._callee._numba_type_

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        for argument in args:
            if getattr(argument, "interpreted", False):
                return self.source(*args, **kwargs)
        result: R = self.dispatcher(*args, **kwargs)
        return result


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
