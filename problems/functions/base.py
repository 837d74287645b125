"""What the test functions share: a box, and an optimum that can be shifted and rotated."""

import math
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import model_validator

from evorun.compiled import Array, Routine, Struct, summing_kernel
from evorun.encodings.reals import Reals
from evorun.engine.interfaces import Problem
from evorun.engine.random import fill_normal, instance_stream, seeded_stream
from evorun.settings import GeneCount, Real, Whole

# Shifted optima lie in this central share of the box.
SHIFT_RANGE = 0.8
MAX_ROTATED = 3000


class Shift(Struct):
    """How far the optimum is moved from its textbook position, in each variable."""

    offsets: Array


class _Rotation(Struct):
    formula: Routine
    centre: Array
    matrix: Array
    rotated: Array


@summing_kernel
def _rotated(rotation: _Rotation, x: Array) -> float:
    centre = rotation.centre
    for row in range(len(x)):
        total = 0.0
        for column in range(len(x)):
            total += rotation.matrix[row, column] * (x[column] - centre[column])
        rotation.rotated[row] = centre[row] + total
    return float(rotation.formula(rotation.rotated))


class ClassicFunction(Problem):
    """A test function on a box, optionally shifted and rotated."""

    dimension: GeneCount
    shift: bool
    rotate: bool
    instance: Whole
    bounds: tuple[Real, Real] | None

    half_width: ClassVar[float]
    textbook_optimum: ClassVar[float] = 0.0

    @model_validator(mode="after")
    def _stay_within_limits(self) -> Self:
        if self.rotate and self.dimension > MAX_ROTATED:
            raise ValueError(f"problem.rotate has a limit of {MAX_ROTATED:,} dimensions")
        return self

    @staticmethod
    def formula(shift: Shift, x: Array) -> float:
        raise NotImplementedError

    @cached_property
    def space(self) -> Reals:
        return Reals.between(*(self.bounds or (-self.half_width, self.half_width)), self.dimension)

    @cached_property
    def optimum(self) -> Array:
        if not self.shift:
            return np.full(self.dimension, self.textbook_optimum)
        point, box = self.space.row(), self.space.box
        self.space.sampler()(instance_stream(self.instance), point)
        centre = (box.low + box.high) / 2
        return np.asarray(centre + SHIFT_RANGE * (point - centre))

    @cached_property
    def rotation(self) -> Array:
        """Uniform over the orthogonal matrices."""
        draws = np.zeros((self.dimension, self.dimension))
        fill_normal(seeded_stream(self.instance, 1), draws.reshape(-1))
        q, r = np.linalg.qr(draws)
        return np.ascontiguousarray(q * np.sign(r.diagonal()))

    @property
    def best_possible(self) -> float | None:
        box = self.space.box
        return 0.0 if box.low[0] <= self.optimum[0] <= box.high[0] else None

    def score(self) -> Routine:
        plain = Routine(self.formula, Shift(offsets=self.optimum - self.textbook_optimum))
        if not self.rotate:
            return plain
        row = self.space.row()
        data = _Rotation(
            formula=plain.link(row), centre=self.optimum, matrix=self.rotation, rotated=row
        )
        return Routine(_rotated, data)

    def metrics(self, point: Array) -> dict[str, Any]:
        return {"distance_to_optimum": math.dist(point, self.optimum)}
