"""A user's own Numba function, as a routine."""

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
        Routine(score, Struct()).link(point)
    except NumbaError:
        return None
    return Routine(score, Struct())
