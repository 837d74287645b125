"""Functions for loops over rows of data.

A float64 gets the system's own function, so that exported code gives the same figures. A float32
gets a Taylor series on a reduced argument, which vectorises and is good to about 1e-6.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from evorun.compiled.kernels import fused_inline
from evorun.compiled.structs import Array

F = np.float32
CACHE_LINE = 64
_SINE = tuple(F((-1) ** k / math.factorial(2 * k + 1)) for k in range(6))
_EXPONENTIAL = tuple(F(1 / math.factorial(k)) for k in range(7))
_LOGARITHM = tuple(F(2 / (2 * k + 1)) for k in range(4))
_PI, _PI_REST = F(math.pi), F(math.pi - float(F(math.pi)))
_LN2, _LN2_REST = F(math.log(2)), F(math.log(2) - float(F(math.log(2))))
_SQRT_HALF_BITS = int(F(math.sqrt(0.5)).view(np.int32))
# Past this, neighbouring float32 numbers are a fair part of a period apart.
_LARGEST_ANGLE = F(2**20)


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> Array:
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(size + CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % CACHE_LINE
    return np.asarray(raw[start : start + size].view(dtype).reshape(shape))


@fused_inline
def _series(coefficients: Any, x: Any) -> Any:
    total = coefficients[-1]
    for power in range(len(coefficients) - 2, -1, -1):
        total = total * x + coefficients[power]
    return total


@fused_inline
def _wave(x: Any, lead: Any) -> Any:
    """sin(x + lead π)."""
    half_turns = np.rint(x * F(1 / math.pi) + lead)
    rest = x - (half_turns - lead) * _PI - (half_turns - lead) * _PI_REST
    value = rest * _series(_SINE, rest * rest)
    value = value if np.rint(F(0.5) * half_turns) == F(0.5) * half_turns else -value
    return value if abs(x) < _LARGEST_ANGLE else F(np.nan)


@fused_inline
def _sin(x: Any) -> Any:
    return _wave(x, F(0))


@fused_inline
def _cos(x: Any) -> Any:
    return _wave(x, F(0.5))


@fused_inline
def _exp(x: Any) -> Any:
    whole = np.rint(x * F(1 / math.log(2)))
    rest = x - whole * _LN2 - whole * _LN2_REST
    # Adding 1.5 * 2**23 leaves a whole number in the low bits.
    bits = F(whole + F(1.5 * 2**23 + 127)).view(np.int32)
    value = np.int32(bits << 23).view(np.float32) * _series(_EXPONENTIAL, rest)
    value = F(0) if x < F(-87) else value
    return F(np.inf) if x > F(88) else value


@fused_inline
def _log(x: Any) -> Any:
    bits = F(x).view(np.int32)
    exponent = np.int32(np.int32(bits - _SQRT_HALF_BITS) >> 23)
    mantissa = np.int32(bits - (exponent << 23)).view(np.float32)
    ratio = (mantissa - F(1)) / (mantissa + F(1))
    value = F(exponent) * _LN2 + ratio * _series(_LOGARITHM, ratio * ratio)
    value = value if x < F(np.inf) else x
    value = F(-np.inf) if x == F(0) else value
    return F(np.nan) if x < F(0) else value


@fused_inline
def _tanh(x: Any) -> Any:
    near_zero = x - x * x * x * (F(1 / 3) - F(2 / 15) * x * x)
    elsewhere = F(1) - F(2) / (_exp(x + x) + F(1))
    return near_zero if abs(x) < F(0.1) else elsewhere


@fused_inline
def _power(x: Any, y: Any) -> Any:
    size = _exp(y * _log(abs(x)))
    signed = size if np.rint(F(0.5) * y) == F(0.5) * y else -size
    of_negative = signed if np.rint(y) == y else F(np.nan)
    value = of_negative if x < F(0) else size
    return F(1) if y == F(0) else value


def _by_precision(single: Any, double: Any) -> Callable[..., Any]:
    def function(*numbers: Any) -> Any:
        return double(*numbers)

    @overload(function, jit_options={"forceinline": True, "error_model": "numpy"})
    def _choose(*numbers: Any) -> Any:
        chosen = single if numbers[0] == types.float32 else double

        def implementation(*numbers: Any) -> Any:
            return chosen(*numbers)

        return implementation

    return function


sin = _by_precision(_sin, np.sin)
cos = _by_precision(_cos, np.cos)
exp = _by_precision(_exp, np.exp)
log = _by_precision(_log, np.log)
tanh = _by_precision(_tanh, np.tanh)
power = _by_precision(_power, np.power)
