"""Elementary functions as polynomials: a call to libm would stop a loop from vectorising.

Each is a Taylor series on a reduced argument, good to a few units in the last place.
"""

import math

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from evorun.compiled.kernels import fused_inline, inline

LN2 = math.log(2.0)
_SINE = tuple((-1) ** k * math.pi ** (2 * k + 1) / math.factorial(2 * k + 1) for k in range(11))
_EXPONENTIAL = tuple(LN2**k / math.factorial(k) for k in range(14))
_LOGARITHM = tuple(2.0 / LN2 / (2 * k + 1) for k in range(10))
_MANTISSA_BITS = 52
_EXPONENT_BIAS = 1023
_SQRT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))


@fused_inline
def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    total = coefficients[-1]
    for power in range(len(coefficients) - 2, -1, -1):
        total = total * x + coefficients[power]
    return total


@fused_inline
def sin_pi(x: float) -> float:
    """sin(πx), for any x."""
    turn = x - 2.0 * np.rint(0.5 * x)
    size = min(abs(turn), 1.0 - abs(turn))
    return math.copysign(size * _polynomial(_SINE, size * size), turn)


@fused_inline
def cos_pi(x: float) -> float:
    """cos(πx), for any x."""
    rest = 0.5 - abs(x - 2.0 * np.rint(0.5 * x))
    return float(rest * _polynomial(_SINE, rest * rest))


@fused_inline
def log2(x: float) -> float:
    """The binary logarithm of a positive, finite, normal x."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _SQRT_HALF_BITS) >> _MANTISSA_BITS
    mantissa = np.int64(bits - (exponent << _MANTISSA_BITS)).view(np.float64)
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    return float(exponent + ratio * _polynomial(_LOGARITHM, ratio * ratio))


@fused_inline
def exp2(x: float) -> float:
    """2 to the power x, for x from -1022 to 1023."""
    whole = np.rint(x)
    scale = np.int64((np.int32(whole) + _EXPONENT_BIAS) << _MANTISSA_BITS).view(np.float64)
    return float(scale * _polynomial(_EXPONENTIAL, x - whole))


@inline
def lowest_set_bit(word: np.uint64) -> int:
    return int(np.int64(trailing_zeros(word)))


@inline
def count_set_bits(word: np.uint64) -> int:
    count = 0
    # LLVM knows this loop, and makes it one instruction.
    while word:
        word &= word - np.uint64(1)
        count += 1
    return count
