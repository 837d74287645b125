"""Real vectors inside a box."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from evorun.compiled import Array, Routine, Struct, Word, inline, kernel, summing_kernel
from evorun.engine.interfaces import Encoding, Space
from evorun.engine.random import Stream, uniform
from evorun.errors import InputError

# A stray gene comes back inside by a share of its overshoot, plus a share of its parent's distance
# from the bound.
REPAIRS = {"reflect": (1.0, 0.0), "clip": (0.0, 0.0), "midpoint": (0.0, 0.5)}
USUAL_REPAIR = "reflect"


class Box(Struct):
    """The bounds of each variable, and the rule that brings a value back within them."""

    low: Array
    high: Array
    overshoot_share: float = 1.0
    parent_share: float = 0.0


@inline
def _within(low: float, high: float, value: float, parent: float, shares: Any) -> float:
    bound = low if value < low else high if value > high else value
    back = shares[0] * (bound - value) + shares[1] * (parent - bound)
    value = value if bound == value else bound + back
    # Clips what is still outside, and NaN.
    value = value if value > low else low
    return value if value < high else high


@inline
def repaired(box: Box, gene: int | Word, value: float, parent: float) -> float:
    low, high = box.low[gene], box.high[gene]
    if (low <= value) & (value <= high):
        return value
    return _within(low, high, value, parent, (box.overshoot_share, box.parent_share))


@inline
def repair_point(box: Box, point: Array, parent: Array) -> bool:
    """Whether it needed any repair."""
    inside = 0
    for gene in range(len(point)):
        inside += (box.low[gene] <= point[gene]) & (point[gene] <= box.high[gene])
    if inside == len(point):
        return False
    shares = box.overshoot_share, box.parent_share
    for gene in range(len(point)):
        point[gene] = _within(box.low[gene], box.high[gene], point[gene], parent[gene], shares)
    return True


@kernel
def _sample(box: Box, rng: Stream, point: Array) -> None:
    for gene in range(len(point)):
        value = box.low[gene] + uniform(rng) * (box.high[gene] - box.low[gene])
        point[gene] = min(value, box.high[gene])


@kernel
def _repair_all(box: Box, genomes: Array) -> None:
    for point in genomes:
        repair_point(box, point, point)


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

    @property
    def ranges(self) -> Array:
        return np.asarray(self.box.high - self.box.low)

    def diversity(self) -> Routine:
        return Routine(_diversity, _Scales(per_range=1 / self.ranges))

    def from_values(self, values: Sequence[float]) -> Array:
        for gene, value in enumerate(values):
            low, high = self.box.low[gene], self.box.high[gene]
            if not low <= value <= high:
                raise ValueError(f"variable {gene + 1} is {value:g}, outside [{low:g}, {high:g}]")
        return np.array(values, self.dtype)


class Reals(Boxed):
    """Real vectors within bounds."""

    kind = "reals"
    dtype = np.float64

    def sampler(self) -> Routine:
        return Routine(_sample, self.box)

    def repair(self) -> Routine:
        return Routine(_repair_all, self.box)


def reals_of(space: Space) -> Reals:
    assert isinstance(space, Reals)
    return space


class RealCode(Encoding):
    """Real genomes, with the rule by which every method brings a stray gene back."""

    repair: Literal["reflect", "clip", "midpoint"] | None

    def genome_space(self, space: Space) -> Reals:
        box, (overshoot, parent) = reals_of(space).box, REPAIRS[self.repair or USUAL_REPAIR]
        ruled = Box(low=box.low, high=box.high, overshoot_share=overshoot, parent_share=parent)
        return Reals(space.length, ruled)
