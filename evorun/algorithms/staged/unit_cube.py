"""The stages search a unit cube. This maps it to the genes, some of which may be discrete."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from evorun.compiled import Array, Struct, inline
from evorun.encodings.mixed import GeneKind
from evorun.encodings.reals import Box

# Positive bounds that are this many times apart are searched on a logarithmic scale.
WIDE_RATIO = 1e3


class Scale(Struct):
    """A gene is origin + width * coordinate, or the exponential of that."""

    box: Box
    origin: Array
    width: Array
    is_log: Array
    any_log: bool


@inline
def write_genes(scale: Scale, point: Array, genes: Array) -> None:
    for at in range(len(point)):
        genes[at] = scale.origin[at] + scale.width[at] * point[at]
    for at in range(len(point) if scale.any_log else 0):
        if scale.is_log[at]:
            genes[at] = math.exp(genes[at])
    for at in range(len(point)):
        genes[at] = min(max(genes[at], scale.box.low[at]), scale.box.high[at])


class UnitCube:
    """Points are rows of coordinates from 0 to 1."""

    def __init__(self, box: Box, kinds: Sequence[GeneKind] | None) -> None:
        self.dimension = len(box.low)
        self.kinds = kinds or [GeneKind(f"x{at + 1}") for at in range(self.dimension)]
        given_log = np.array([kind.log for kind in self.kinds])
        self.counts = np.array([kind.count for kind in self.kinds], float)
        self.is_real = self.counts == 0
        self.is_category = np.array([not kind.ordered for kind in self.kinds])
        self.reals, self.discrete = np.flatnonzero(self.is_real), np.flatnonzero(~self.is_real)
        is_wide = ~given_log & (box.low > 0) & (box.high >= WIDE_RATIO * box.low * (1 - 1e-12))
        ends = np.array([box.low, box.high])
        ends[:, is_wide] = np.log(ends[:, is_wide])
        self.scale = Scale(
            box=box, origin=ends[0], width=ends[1] - ends[0], is_log=is_wide, any_log=any(is_wide)
        )
        self.is_log = is_wide | given_log
        self._first = np.array([kind.first for kind in self.kinds], float)[self.discrete]
        self._step = np.array([kind.step for kind in self.kinds], float)[self.discrete]

    def point_of(self, genes: Array) -> Array:
        scaled = np.log(genes, where=self.scale.is_log, out=genes.astype(float))
        return np.asarray((scaled - self.scale.origin) / self.scale.width).clip(0, 1)

    def genes_of(self, point: Array) -> Array:
        write_genes(self.scale, point.copy(), genes := np.zeros(self.dimension))
        return genes

    def levels(self, points: Array) -> Array:
        """The place of each discrete variable among its values, from 0. It is not rounded."""
        at, scale = self.discrete, self.scale
        values = scale.origin[at] + scale.width[at] * points[..., at]
        np.exp(values, where=self.is_log[at], out=values)
        return np.asarray((values - self._first) / self._step)

    def at_levels(self, points: Array, levels: Array) -> Array:
        """A copy of the points, with their discrete variables at the nearest of these levels."""
        at, scale, points = self.discrete, self.scale, points.copy()
        values = self._first + self._step * levels.round().clip(0, self.counts[at] - 1)
        np.log(values, where=self.is_log[at], out=values)
        points[..., at] = (values - scale.origin[at]) / scale.width[at]
        return points

    def rounded(self, points: Array) -> Array:
        return self.at_levels(points, self.levels(points)) if len(self.discrete) else points

    def sample(self, rng: Generator, count: int, width: float | Array = 1.0) -> Array:
        """A Latin hypercube in this middle share of each range. Categories have no middle."""
        strata = rng.permuted(np.tile(np.arange(count), (self.dimension, 1)), axis=1).T
        uniform = (strata + rng.random(strata.shape)) / count
        return self.rounded(0.5 + np.where(self.is_category, 1.0, width) * (uniform - 0.5))

    def neighbour(self, point: Array, which: int, rng: Generator) -> Array:
        """With the discrete variable of this number at a next level, or in any other category."""
        levels, at = self.levels(point).round(), self.discrete[which]
        count, step = int(self.counts[at]), rng.choice((-1, 1))
        if self.is_category[at]:
            levels[which] = (levels[which] + rng.integers(1, max(2, count))) % count
        else:
            levels[which] += step if 0 <= levels[which] + step < count else -step
        return self.at_levels(point, levels)
