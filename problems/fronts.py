"""Multi-objective test problems, all minimised over the unit box."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from evorun.compiled import Array, Routine, Struct, inline, kernel
from evorun.encodings.reals import Reals
from evorun.engine.interfaces import Problem, Traits
from evorun.engine.population import Population
from evorun.settings import Count, GeneCount, Real

# The reference point lies this far out, as a multiple of the Pareto front's worst values.
REFERENCE_FACTOR = 1.1


class FunctionNumber(Struct):
    """Which function of its suite a problem is."""

    number: int


class MultiObjectiveProblem(Problem):
    """A multi-objective test problem, with the reference point of its hypervolume."""

    dimension: Annotated[GeneCount, Field(ge=2)] | None
    reference: list[Real] | None

    @property
    def default_evaluations(self) -> int:
        return 25_000 * self.objectives // 2


@kernel
def _zdt(function: FunctionNumber, batch: Population, start: int, stop: int) -> None:
    number = function.number
    for row in range(start, stop):
        x = batch.genomes[row]
        f1, rest = x[0], x[1:]
        g = 1.0 + 9.0 * rest.mean()
        if number == 4:
            g = 1.0 + (10.0 + rest**2 - 10.0 * np.cos(4.0 * np.pi * rest)).sum()
        elif number == 6:
            f1 = 1.0 - math.exp(-4.0 * f1) * math.sin(6.0 * math.pi * f1) ** 6
            g = 1.0 + 9.0 * rest.mean() ** 0.25
        h = 1.0 - ((f1 / g) ** 2 if number in (2, 6) else math.sqrt(f1 / g))
        if number == 3:
            h -= f1 / g * math.sin(10.0 * math.pi * f1)
        batch.costs[row, 0], batch.costs[row, 1] = f1, g * h


class ZDT(MultiObjectiveProblem):
    """Zitzler, Deb and Thiele (2000). Their fifth is on bits, and is left out."""

    function: Literal[1, 2, 3, 4, 6]

    @property
    def objectives(self) -> int:
        return 2

    @cached_property
    def space(self) -> Reals:
        length = self.dimension or (30 if self.function <= 3 else 10)
        low, high = (-5, 5) if self.function == 4 else (0, 1)
        return Reals.between([0] + [low] * (length - 1), [1] + [high] * (length - 1), length)

    @property
    def reference_point(self) -> Sequence[float]:
        return self.reference or [REFERENCE_FACTOR] * 2

    def objective(self) -> Routine:
        return Routine(_zdt, FunctionNumber(number=self.function))


@inline
def _distance(number: int, tail: Array) -> float:
    """The paper's g, which is least on the Pareto front."""
    total = 0.0
    for x in tail:
        if number in (1, 3):
            total += 100.0 * (1.0 + (x - 0.5) ** 2 - math.cos(20.0 * math.pi * (x - 0.5)))
        else:
            total += (
                x**0.1 if number == 6 else 9.0 * x / len(tail) if number == 7 else (x - 0.5) ** 2
            )
    return total


@kernel
def _dtlz(function: FunctionNumber, batch: Population, start: int, stop: int) -> None:
    number, last = function.number, batch.costs.shape[1] - 1
    for row in range(start, stop):
        x, f = batch.genomes[row], batch.costs[row]
        g = _distance(number, x[last:])
        size = 0.5 * (1.0 + g) if number == 1 else 1.0 + g
        ripples = 0.0
        for i in range(last):
            if number == 1:
                f[last - i], size = size * (1.0 - x[i]), size * x[i]
            elif number == 7:
                f[i], ripples = x[i], ripples + x[i] * (1.0 + math.sin(3.0 * math.pi * x[i]))
            else:
                turn = x[i] ** 100 if number == 4 else x[i]
                turn = (0.5 + g * turn) / (1.0 + g) if number >= 5 and i else turn
                angle = 0.5 * math.pi * turn
                f[last - i], size = size * math.sin(angle), size * math.cos(angle)
        if number == 7:
            f[last] = (2.0 + g) * (last + 1) - ripples
        else:
            f[0] = size


class DTLZ(MultiObjectiveProblem):
    """Deb, Thiele, Laumanns and Zitzler (2005)."""

    function: Annotated[Count, Field(le=7)]
    objective_count: Annotated[Count, Field(ge=2, le=30)]

    @model_validator(mode="after")
    def _have_distance_variables(self) -> Self:
        if self.dimension and self.dimension < self.objectives:
            raise ValueError(f"problem.dimension must be at least the {self.objectives} objectives")
        return self

    @property
    def objectives(self) -> int:
        return self.objective_count

    @property
    def traits(self) -> Traits:
        return Traits(preferred_algorithm="nsga2" if self.objectives == 2 else None)

    @cached_property
    def space(self) -> Reals:
        tail = {1: 5, 7: 20}.get(self.function, 10)
        return Reals.between(0, 1, self.dimension or self.objectives - 1 + tail)

    @property
    def reference_point(self) -> Sequence[float]:
        worst = np.full(self.objectives, 0.5 if self.function == 1 else 1.0)
        worst[-1] = 2 * self.objectives if self.function == 7 else worst[-1]
        return self.reference or (REFERENCE_FACTOR * worst).tolist()

    def objective(self) -> Routine:
        return Routine(_dtlz, FunctionNumber(number=self.function))
