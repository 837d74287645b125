"""Real vectors inside a box."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from evorun.compiled import Array, Routine, Struct, Word, inline, kernel, summing_kernel
from evorun.engine.interfaces import Space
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


class _Scales(Struct):
    per_range: Array


@summing_kernel
def _diversity(scales: _Scales, genomes: Array, best: Array) -> float:
    """Each gene's difference counts as a share of its range."""
    total = 0.0
    for member in range(len(genomes)):
        distance = 0.0
        for gene in range(len(best)):
            distance += abs(genomes[member, gene] - best[gene]) * scales.per_range[gene]
        total += distance
    return total / genomes.size


@dataclass(frozen=True, eq=False)
class Boxed(Space):
    """Vectors whose every variable has two bounds."""

    box: Box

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

    def diversity(self) -> Routine:
        return Routine(_diversity, _Scales(per_range=1 / (self.box.high - self.box.low)))

    def from_values(self, values: Sequence[float]) -> Array:
        for gene, value in enumerate(values):
            low, high = self.box.low[gene], self.box.high[gene]
            if not low <= value <= high:
                raise ValueError(f"variable {gene + 1} is {value:g}, outside [{low:g}, {high:g}]")
        return np.array(values, self.dtype)


class Reals(Boxed):
    dtype = np.float64

    def sampler(self) -> Routine:
        return Routine(_sample, self.box)
