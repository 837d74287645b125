"""The unimodal functions, f1 to f7."""

from typing import Annotated

import numpy as np
from evorun.problems.functions.base import ClassicFunction, Shift
from pydantic import Field

from evorun.compiled import Array, Word, kernel, summing_kernel
from evorun.settings import GeneCount

# In hundreds of dimensions the product of f2 would overflow at almost every point.
LARGEST_PRODUCT = 1e300
MIXER = Word(0x9E3779B97F4A7C15)


class Sphere(ClassicFunction):
    """f1: the sum of squares."""

    half_width = 100.0

    @staticmethod
    @summing_kernel
    def formula(shift: Shift, x: Array) -> float:
        total = 0.0
        for i in range(len(x)):
            total += (x[i] - shift.offsets[i]) ** 2
        return total


class Rosenbrock(ClassicFunction):
    """f5: a narrow, curved valley."""

    dimension: Annotated[GeneCount, Field(ge=2)]
    half_width = 30.0
    textbook_optimum = 1.0

    @staticmethod
    @summing_kernel
    def formula(shift: Shift, x: Array) -> float:
        walls, floor = 0.0, 0.0
        for i in range(len(x) - 1):
            z, following = x[i] - shift.offsets[i], x[i + 1] - shift.offsets[i + 1]
            walls += (following - z * z) ** 2
            floor += (z - 1.0) ** 2
        return 100.0 * walls + floor


class Schwefel222(ClassicFunction):
    """f2: the sum plus the product of the absolute values."""

    half_width = 10.0

    @staticmethod
    @kernel
    def formula(shift: Shift, x: Array) -> float:
        total, product = 0.0, 1.0
        for i in range(len(x)):
            size = abs(x[i] - shift.offsets[i])
            total, product = total + size, min(product * size, LARGEST_PRODUCT)
        return total + product


class Schwefel12(ClassicFunction):
    """f3: the sum of the squared partial sums."""

    half_width = 100.0

    @staticmethod
    @kernel
    def formula(shift: Shift, x: Array) -> float:
        total = running = 0.0
        for i in range(len(x)):
            running += x[i] - shift.offsets[i]
            total += running * running
        return total


class Schwefel221(ClassicFunction):
    """f4: the largest absolute value."""

    half_width = 100.0

    @staticmethod
    @kernel
    def formula(shift: Shift, x: Array) -> float:
        largest = 0.0
        for i in range(len(x)):
            largest = max(largest, abs(x[i] - shift.offsets[i]))
        return largest


class Step(ClassicFunction):
    """f6: the sum of squares of the rounded variables."""

    half_width = 100.0

    @staticmethod
    @summing_kernel
    def formula(shift: Shift, x: Array) -> float:
        total = 0.0
        for i in range(len(x)):
            total += np.floor(x[i] - shift.offsets[i] + 0.5) ** 2
        return total


class NoisyQuartic(ClassicFunction):
    """The noise is a hash of the point, so that a run can be replayed and verified."""

    half_width = 1.28

    @staticmethod
    @kernel
    def formula(shift: Shift, x: Array) -> float:
        total, mixed = 0.0, MIXER
        for i in range(len(x)):
            total += (i + 1) * (x[i] - shift.offsets[i]) ** 4
            mixed = (mixed ^ np.float64(x[i]).view(np.uint64)) * MIXER
            mixed ^= mixed >> Word(32)
        return total + float((mixed * MIXER) >> Word(11)) * 2.0**-53
