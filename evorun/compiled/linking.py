"""A kernel in the form that other kernels call: LLVM code to link in, and no machine code.

Numba would optimise each callee and generate its machine code, and then do both again for every
caller above it. Here both are done once, for the outermost kernel, which shortens the wait.
"""

from typing import Any

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher


class _UnoptimisedLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """Left to the outermost kernel."""

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class _Compiler(Compiler):
    def define_pipelines(self) -> Any:
        self.state.library = _UnoptimisedLibrary(self.state.targetctx.codegen(), "callee")
        self.state.flags.no_compile = True
        return super().define_pipelines()


class Callee(CPUDispatcher):
    def __init__(self, source: Any, options: dict[str, Any]) -> None:
        options = options | {"nopython": True, "no_cpython_wrapper": True}
        super().__init__(source, targetoptions=options, pipeline_class=_Compiler)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Numba would compile a kernel once more for each constant that another passes to it.
        return super().get_call_template(tuple(map(numba.types.unliteral, args)), kws)

    def add_overload(self, cres: Any) -> None:
        # Numba finds a callee's code by its entry point, and this one has none.
        key = object()
        self.overloads[tuple(cres.signature.args)] = cres._replace(entry_point=key)
        self.targetctx.insert_user_function(key, cres.fndesc, [cres.library])
