"""Each operation over a block of rows: on numbers, and on truth values packed 64 to a word."""

import math

import numpy as np

from evorun.compiled import Array, inline, kernel
from evorun.compiled.blockwise import cos, exp, log, power, sin, tanh
from evorun.gp import primitives as op
from evorun.gp.code import constant_of, operation_of

# A float64 would widen a float32 loop.
ZERO, ONE = np.float32(0), np.float32(1)


# For and, or, not, nand, nor and xor: bit 2a + b is the result for the operands a and b.
TRUTH_TABLES = np.array([0b1000, 0b1110, 0b0011, 0b0111, 0b0001, 0b0110])


@inline
def _gate(operation: int, a: int, b: int) -> int:
    """Bit by bit. Masks take the place of branches, which a mix of gates would mispredict."""
    table = TRUTH_TABLES[operation - op.AND]
    if_a = (b & -(table >> 3)) | (~b & -((table >> 2) & 1))
    if_not_a = (b & -((table >> 1) & 1)) | (~b & -(table & 1))
    return int((a & if_a) | (~a & if_not_a))


@kernel
def compute(values: Array, word: int, result: int, first: int, second: int, third: int) -> None:
    out, a, b = values[result], values[first], values[second]
    operation, rows = operation_of(word), range(len(out))
    if operation == op.CONSTANT:
        value = constant_of(word)
        for i in rows:
            out[i] = value
    elif operation == op.ADD:
        for i in rows:
            out[i] = a[i] + b[i]
    elif operation == op.SUB:
        for i in rows:
            out[i] = a[i] - b[i]
    elif operation == op.MUL:
        for i in rows:
            out[i] = a[i] * b[i]
    elif operation == op.DIV:
        for i in rows:
            out[i] = a[i] / b[i]
    elif operation == op.SQUARE:
        for i in rows:
            out[i] = a[i] * a[i]
    elif operation == op.SQRT:
        for i in rows:
            out[i] = np.sqrt(a[i])
    elif operation == op.POW:
        for i in rows:
            out[i] = power(a[i], b[i])
    elif operation == op.EXP:
        for i in rows:
            out[i] = exp(a[i])
    elif operation == op.LOG:
        for i in rows:
            out[i] = log(a[i])
    elif operation == op.SIN:
        for i in rows:
            out[i] = sin(a[i])
    elif operation == op.COS:
        for i in rows:
            out[i] = cos(a[i])
    elif operation == op.TANH:
        for i in rows:
            out[i] = tanh(a[i])
    elif operation == op.ASIN:
        for i in rows:
            out[i] = math.asin(a[i])
    elif operation == op.ATAN:
        for i in rows:
            out[i] = math.atan(a[i])
    elif operation == op.ABS:
        for i in rows:
            out[i] = abs(a[i])
    elif operation in (op.MIN, op.MAX):
        low, high = (a, b) if operation == op.MIN else (b, a)
        for i in rows:
            # As in NumPy, NaN wins.
            one, other = a[i], b[i]
            out[i] = one if (low[i] < high[i]) | (one != one) else other
    elif operation in (op.LT, op.GT):
        low, high = (a, b) if operation == op.LT else (b, a)
        for i in rows:
            out[i] = ONE if low[i] < high[i] else ZERO
    elif operation == op.IF:
        c = values[third]
        for i in rows:
            then, otherwise = b[i], c[i]
            out[i] = then if a[i] > ZERO else otherwise
    else:
        for i in rows:
            out[i] = ONE if _gate(operation, int(a[i] > ZERO), int(b[i] > ZERO)) & 1 else ZERO


@kernel
def compute_bits(
    values: Array, word: int, result: int, first: int, second: int, third: int
) -> None:
    out, a, b, c = values[result], values[first], values[second], values[third]
    operation = operation_of(word)
    if operation == op.IF:
        for i in range(len(out)):
            out[i] = (a[i] & b[i]) | (~a[i] & c[i])
    else:
        for i in range(len(out)):
            out[i] = _gate(operation, a[i], b[i])
