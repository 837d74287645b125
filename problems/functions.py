"""The classic test functions, in the boxes of Yao, Liu and Lin (1999). Each has the minimum 0."""

import math
from functools import cached_property
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Routine, Struct, inline, summing_kernel
from evorun.compiled.elementary import cos_pi, sin_pi
from evorun.encodings.reals import Reals
from evorun.engine.interfaces import Problem
from evorun.engine.random import instance_stream
from evorun.settings import GeneCount, Whole

# Shifted optima lie in this central share of the box.
SHIFT_REACH = 0.8


class Shift(Struct):
    offsets: Array


class ClassicFunction(Problem):
    dimension: GeneCount
    shift: bool
    instance: Whole

    half_width: ClassVar[float]
    textbook_optimum: ClassVar[float] = 0.0

    @staticmethod
    def formula(shift: Shift, x: Array) -> float:
        raise NotImplementedError

    @cached_property
    def space(self) -> Reals:
        return Reals.between(-self.half_width, self.half_width, self.dimension)

    @cached_property
    def optimum(self) -> Array:
        if not self.shift:
            return np.full(self.dimension, self.textbook_optimum)
        point = self.space.row()
        self.space.sampler()(instance_stream(self.instance), point)
        return SHIFT_REACH * point

    @property
    def best_possible(self) -> float:
        return 0.0

    def score(self) -> Routine:
        return Routine(self.formula, Shift(offsets=self.optimum - self.textbook_optimum))

    def metrics(self, point: Array) -> dict[str, Any]:
        return {"distance_to_optimum": math.dist(point, self.optimum)}


class Sphere(ClassicFunction):
    half_width = 100.0

    @staticmethod
    @summing_kernel
    def formula(shift: Shift, x: Array) -> float:
        total = 0.0
        for i in range(len(x)):
            total += (x[i] - shift.offsets[i]) ** 2
        return total


class Rosenbrock(ClassicFunction):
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


class Rastrigin(ClassicFunction):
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
    # Past the textbook box the wells grow deeper than the optimum. A shift brings that region into
    # reach, so it is mirrored back and charged for the distance, as in the CEC 2014 suite.
    excess = max(0.0, abs(z) - SCHWEFEL_EDGE)
    z -= math.copysign(2.0 * excess, z)
    well = z * sin_pi(math.sqrt(abs(z)) / math.pi)
    return max(0.0, SCHWEFEL_DEPTH - well) + (excess / 100.0) ** 2


class Schwefel(ClassicFunction):
    half_width = SCHWEFEL_EDGE
    textbook_optimum = 420.96874635998205

    @staticmethod
    @summing_kernel
    def formula(shift: Shift, x: Array) -> float:
        total = 0.0
        for i in range(len(x)):
            total += _schwefel_term(x[i] - shift.offsets[i])
        return total
