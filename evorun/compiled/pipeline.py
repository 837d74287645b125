"""How Numba compiles our kernels. No setting here reaches any other code in the process."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import llvmlite.binding
import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher

# Genomes are short. With LLVM's widest and most unrolled vectors, a loop over 30 genes would spend
# all its time in the scalar remainder.
_VECTOR_WIDTH = '"prefer-vector-width"="256"'
# LLVM has these only for the whole process. Each has our value, and then its default.
_LLVM_OPTIONS = {"force-vector-interleave": ("1", "0")}
if llvmlite.binding.get_process_triple().startswith("x86"):
    # Comparisons of costs go either way at random, so their selects must not become branches.
    _LLVM_OPTIONS["x86-cmov-converter"] = ("false", "true")

# For each kernel that is being compiled, whether it checks bounds. Numba's lock guards it.
_in_progress: list[bool] = []
# Numba compiles a helper such as x**2 once, with the floating-point flags of its first caller. A
# kernel's rounding would then depend on what was compiled before, so they are kept apart by flags.
_helpers: defaultdict[tuple[Any, ...], dict[Any, Any]] = defaultdict(dict)


def caller_checks_bounds() -> bool:
    return bool(_in_progress) and _in_progress[-1]


def _set_llvm_options(are_ours: bool) -> None:
    for name, (ours, default) in _LLVM_OPTIONS.items():
        llvmlite.binding.set_option("evorun", f"-{name}={ours if are_ours else default}")


@contextmanager
def _compiling(checks_bounds: bool) -> Iterator[None]:
    if not _in_progress:
        _set_llvm_options(True)
    _in_progress.append(checks_bounds)
    try:
        yield
    finally:
        _in_progress.pop()
        if not _in_progress:
            _set_llvm_options(False)


class _Library(JITCodeLibrary):
    def add_ir_module(self, ir_module: Any) -> None:
        for function in ir_module.functions:
            if not function.is_declaration:
                # llvmlite's own `add` knows only the attributes that have no value.
                set.add(function.attributes, _VECTOR_WIDTH)
        super().add_ir_module(ir_module)


class KernelCompiler(Compiler):
    """Numba's usual pipeline, with our settings for as long as it runs."""

    library_class: type[_Library] = _Library

    def compile_extra(self, func: Any) -> Any:
        library = self.state.library = self.library_class(self.state.targetctx.codegen(), "kernel")
        library.enable_object_caching()
        checked, fastmath = bool(self.state.flags.boundscheck), self.state.flags.fastmath
        self.state.targetctx.cached_internal_func = _helpers[checked, *sorted(fastmath.flags)]
        with _compiling(checked):
            return super().compile_extra(func)


class _UnoptimisedLibrary(_Library):
    def _optimize_final_module(self) -> None:
        """Left to the outermost kernel."""

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class _CalleeCompiler(KernelCompiler):
    library_class = _UnoptimisedLibrary

    def define_pipelines(self) -> Any:
        self.state.flags.no_compile = True
        return super().define_pipelines()


class Callee(CPUDispatcher):
    """A kernel in the form that other kernels call: LLVM code to link in, and no machine code.

    Numba would optimise each callee and generate its machine code, and then do both again for every
    caller above it. Here both are done once, for the outermost kernel, which shortens the wait.
    """

    def __init__(self, source: Any, options: dict[str, Any]) -> None:
        options = options | {"nopython": True, "no_cpython_wrapper": True}
        super().__init__(source, targetoptions=options, pipeline_class=_CalleeCompiler)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Numba would compile a kernel once more for each constant that another passes to it.
        return super().get_call_template(tuple(map(numba.types.unliteral, args)), kws)

    def add_overload(self, cres: Any) -> None:
        # Numba finds a callee's code by its entry point, and this one has none.
        key = object()
        self.overloads[tuple(cres.signature.args)] = cres._replace(entry_point=key)
        self.targetctx.insert_user_function(key, cres.fndesc, [cres.library])
