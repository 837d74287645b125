"""Real vectors inside a box."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from evorun.compiled import Array, Routine, Struct, Word, inline, kernel, summing_kernel
from evorun.engine.interfaces import Space
from evorun.engine.population import Population
from evorun.engine.random import Stream, uniform
from evorun.errors import InputError


class Box(Struct):
    low: Array
    high: Array


@inline
def reflect_into_bounds(box: Box, gene: int | Word, value: float) -> float:
    """Mirror a stray value in the bound that it crossed. One that is still outside is clipped."""
    low, high = box.low[gene], box.high[gene]
    value = low + (low - value) if value < low else value
    value = high - (value - high) if value > high else value
    return float(value if value > low else low)


@kernel
def _sample(box: Box, rng: Stream, point: Array) -> None:
    for gene in range(len(point)):
        value = box.low[gene] + uniform(rng) * (box.high[gene] - box.low[gene])
        point[gene] = min(value, box.high[gene])


class _Moments(Struct):
    box: Box
    totals: Array
    squares: Array


@summing_kernel
def _diversity(moments: _Moments, group: Population) -> float:
    """The mean over genes of the standard deviation, as a share of half the gene's range."""
    totals, squares, origin = moments.totals, moments.squares, group.genomes[0]
    totals.fill(0.0)
    squares.fill(0.0)
    for member in range(1, group.size):
        for gene in range(len(origin)):
            offset = group.genomes[member, gene] - origin[gene]
            totals[gene] += offset
            squares[gene] += offset * offset
    spread = 0.0
    for gene in range(len(origin)):
        variance = abs(squares[gene] / group.size - (totals[gene] / group.size) ** 2)
        spread += math.sqrt(variance) / (moments.box.high[gene] - moments.box.low[gene])
    return 2.0 * spread / len(origin)


@dataclass(frozen=True, eq=False)
class Reals(Space):
    box: Box
    dtype = np.float64

    @classmethod
    def between(cls, low: ArrayLike, high: ArrayLike, dimension: int) -> Self:
        box = Box(low=np.full(dimension, low, float), high=np.full(dimension, high, float))
        with np.errstate(invalid="ignore", over="ignore"):
            usable = np.isfinite(box.high - box.low) & (box.low < box.high)
        if not usable.all():
            gene = int(usable.argmin())
            raise InputError(
                f"Variable {gene + 1} has the bounds [{box.low[gene]:g}, {box.high[gene]:g}]. "
                "They must be finite, with the lower one first."
            )
        return cls(dimension, box)

    def sampler(self) -> Routine:
        return Routine(_sample, self.box)

    def diversity(self) -> Routine:
        return Routine(_diversity, _Moments(box=self.box, totals=self.row(), squares=self.row()))

    def from_values(self, values: Sequence[float]) -> Array:
        for gene, value in enumerate(values):
            low, high = self.box.low[gene], self.box.high[gene]
            if not low <= value <= high:
                raise ValueError(f"variable {gene + 1} is {value:g}, outside [{low:g}, {high:g}]")
        return np.array(values, self.dtype)
