"""The chain rule through each operation, over a block of rows."""

import numpy as np

from evorun.compiled import Array, inline, kernel
from evorun.compiled.blockwise import cos, log, sin
from evorun.gp import primitives as op

ZERO, HALF, ONE = np.float32(0), np.float32(0.5), np.float32(1)


@inline
def _or_zero(derivative: float) -> float:
    """A root or a power of 0 has no finite derivative, but its row must not spoil the rest."""
    return derivative if abs(derivative) < np.float32(np.inf) else ZERO  # type: ignore[return-value]


@kernel
def chain_rule(
    operation: int, which: int, above: Array, out: Array, a: Array, b: Array, below: Array
) -> None:
    """`below` becomes `above` times the derivative of `out` with respect to operand `which`."""
    rows = range(len(below))
    if operation in (op.ADD, op.SUB):
        sign = -ONE if operation == op.SUB and which else ONE
        for i in rows:
            below[i] = sign * above[i]
    elif operation in (op.MUL, op.EXP):
        factor = out if operation == op.EXP else a if which else b
        for i in rows:
            below[i] = above[i] * factor[i]
    elif operation == op.LOG or (operation == op.DIV and which == 0):
        divisor = a if operation == op.LOG else b
        for i in rows:
            below[i] = above[i] / divisor[i]
    elif operation == op.DIV:
        for i in rows:
            below[i] = -above[i] * out[i] / b[i]
    elif operation == op.SQUARE:
        for i in rows:
            below[i] = above[i] * (a[i] + a[i])
    elif operation == op.SQRT:
        for i in rows:
            below[i] = _or_zero(HALF * above[i] / out[i])
    elif operation == op.POW and which == 0:
        for i in rows:
            below[i] = _or_zero(above[i] * b[i] * out[i] / a[i])
    elif operation == op.POW:
        for i in rows:
            below[i] = _or_zero(above[i] * out[i] * log(a[i]))
    elif operation == op.SIN:
        for i in rows:
            below[i] = above[i] * cos(a[i])
    elif operation == op.COS:
        for i in rows:
            below[i] = -above[i] * sin(a[i])
    elif operation == op.TANH:
        for i in rows:
            below[i] = above[i] * (ONE - out[i] * out[i])
    elif operation == op.ASIN:
        for i in rows:
            below[i] = _or_zero(above[i] / np.sqrt(ONE - a[i] * a[i]))
    elif operation == op.ATAN:
        for i in rows:
            below[i] = above[i] / (ONE + a[i] * a[i])
    elif operation == op.ABS:
        for i in rows:
            below[i] = -above[i] if a[i] < ZERO else above[i]
    elif operation in (op.MIN, op.MAX):
        for i in rows:
            below[i] = above[i] if (out[i] == a[i]) == (which == 0) else ZERO
    elif operation == op.IF and which:
        for i in rows:
            below[i] = above[i] if (a[i] > ZERO) == (which == 1) else ZERO
    else:
        below.fill(0)
