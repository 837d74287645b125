"""A user's own Numba function, as a routine."""

from contextlib import suppress
from typing import Any

import numba
from numba.core.errors import NumbaError

from evorun.compiled.kernels import kernel
from evorun.compiled.structs import Array, Routine, Struct


def compiled_score(function: Any, point: Array) -> Routine | None:
    """None unless it is compiled, and gives a number for such a point."""
    if not numba.extending.is_jitted(function):
        return None

    @kernel
    def score(_: Struct, row: Array) -> float:
        return float(function(row.copy()))

    try:
        # On its own first, so that it gets Numba's usual settings and not ours.
        with suppress(RuntimeError):
            function.compile((numba.typeof(point),))
        Routine(score, Struct()).link(point)
    except NumbaError:
        return None
    return Routine(score, Struct())
