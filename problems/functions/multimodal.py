"""The functions with many local optima, f8 to f13."""

import math

from evorun.problems.functions.base import ClassicFunction, Shift

from evorun.compiled import Array, inline, summing_kernel
from evorun.compiled.elementary import cos_pi, sin_pi


class Rastrigin(ClassicFunction):
    """f9: a sphere with a regular grid of local optima."""

    half_width = 5.12

    @staticmethod
    @summing_kernel
    def formula(shift: Shift, x: Array) -> float:
        total = 0.0
        for i in range(len(x)):
            z = x[i] - shift.offsets[i]
            # 10 - 10 cos(2πz), in a form that keeps its digits near the optimum.
            total += z * z + 20.0 * sin_pi(z) ** 2
        return total


class Ackley(ClassicFunction):
    """f10: a funnel with many local optima, in a nearly flat region."""

    half_width = 32.0

    @staticmethod
    @summing_kernel
    def formula(shift: Shift, x: Array) -> float:
        squares, ripples = 0.0, 0.0
        for i in range(len(x)):
            z = x[i] - shift.offsets[i]
            squares += z * z
            ripples += 2.0 * sin_pi(z) ** 2
        funnel = -20.0 * math.expm1(-0.2 * math.sqrt(squares / len(x)))
        return abs(funnel - math.e * math.expm1(-ripples / len(x)))


class Griewank(ClassicFunction):
    """f11: a sphere minus a product of cosines."""

    half_width = 600.0

    @staticmethod
    @summing_kernel
    def formula(shift: Shift, x: Array) -> float:
        squares, product = 0.0, 1.0
        for i in range(len(x)):
            z = x[i] - shift.offsets[i]
            squares += z * z
            product *= cos_pi(z / (math.pi * math.sqrt(i + 1.0)))
        return squares / 4000.0 + max(0.0, 1.0 - product)


SCHWEFEL_EDGE = 500.0
SCHWEFEL_DEPTH = 418.9828872724338


@inline
def _schwefel_term(z: float) -> float:
    # Past the textbook box there are lower minima than the optimum. A shift brings that region into
    # reach, so it is mirrored back and penalised for the distance, as in the CEC 2014 suite.
    excess = max(0.0, abs(z) - SCHWEFEL_EDGE)
    z -= math.copysign(2.0 * excess, z)
    wave = z * sin_pi(math.sqrt(abs(z)) / math.pi)
    return max(0.0, SCHWEFEL_DEPTH - wave) + (excess / 100.0) ** 2


class Schwefel(ClassicFunction):
    """f8: Schwefel's problem 2.26, whose best local optima lie far apart."""

    half_width = SCHWEFEL_EDGE
    textbook_optimum = 420.96874635998205

    @staticmethod
    @summing_kernel
    def formula(shift: Shift, x: Array) -> float:
        total = 0.0
        for i in range(len(x)):
            total += _schwefel_term(x[i] - shift.offsets[i])
        return total


@inline
def _penalty(z: float, edge: float) -> float:
    return float(100.0 * max(0.0, abs(z) - edge) ** 4)


class Penalized1(ClassicFunction):
    """f12: the first generalised penalised function."""

    half_width = 50.0
    textbook_optimum = -1.0

    @staticmethod
    @summing_kernel
    def formula(shift: Shift, x: Array) -> float:
        # y is the paper's y - 1.
        y = (x[0] - shift.offsets[0] + 1.0) / 4.0
        total, penalties = 10.0 * sin_pi(y) ** 2, _penalty(x[0] - shift.offsets[0], 10.0)
        for i in range(1, len(x)):
            y, z = (x[i - 1] - shift.offsets[i - 1] + 1.0) / 4.0, x[i] - shift.offsets[i]
            total += y * y * (1.0 + 10.0 * sin_pi((z + 1.0) / 4.0) ** 2)
            penalties += _penalty(z, 10.0)
        total += ((x[-1] - shift.offsets[-1] + 1.0) / 4.0) ** 2
        return float(math.pi / len(x) * total + penalties)


class Penalized2(ClassicFunction):
    """f13: the second generalised penalised function."""

    half_width = 50.0
    textbook_optimum = 1.0

    @staticmethod
    @summing_kernel
    def formula(shift: Shift, x: Array) -> float:
        first, last = x[0] - shift.offsets[0], x[-1] - shift.offsets[-1]
        total, penalties = sin_pi(3.0 * first) ** 2, _penalty(first, 5.0)
        for i in range(1, len(x)):
            previous, z = x[i - 1] - shift.offsets[i - 1], x[i] - shift.offsets[i]
            total += (previous - 1.0) ** 2 * (1.0 + sin_pi(3.0 * z) ** 2)
            penalties += _penalty(z, 5.0)
        total += (last - 1.0) ** 2 * (1.0 + sin_pi(2.0 * last) ** 2)
        return float(0.1 * total + penalties)
