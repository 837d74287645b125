"""A user's vector of reals, in which a variable with equal bounds is fixed and has no gene."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.encodings.reals import Box, Reals


class _Filling(Struct):
    score: Routine
    design: Array
    free: Array


@kernel
def _fill_and_score(data: _Filling, point: Array) -> float:
    for gene in range(len(data.free)):
        data.design[data.free[gene]] = point[gene]
    return float(data.score(data.design))


class RealVector:
    """Maps between the whole vector and the genes, which are its free variables."""

    def __init__(self, low: ArrayLike, high: ArrayLike, length: int) -> None:
        self.low, self.high = np.full(length, low, float), np.full(length, high, float)
        fixed = self.low == self.high
        # All are checked together, so that an error names a variable by the user's number.
        Reals.between(self.low, np.where(fixed, np.nextafter(self.high, np.inf), self.high), length)
        self.free = np.flatnonzero(~fixed)
        self.has_fixed = bool(fixed.any())

    def designs(self, points: Array) -> Array:
        """Of one point, or of each row. Where none is fixed, these are the points themselves."""
        if not self.has_fixed:
            return points
        designs = np.empty((*points.shape[:-1], len(self.low)))
        designs[...] = self.low
        designs[..., self.free] = points[..., : len(self.free)]
        return designs

    def genes(self, design: Sequence[float]) -> Array:
        """ValueError if it is not within the bounds."""
        if len(design) != len(self.low):
            raise ValueError(f"it has {len(design)} values, not {len(self.low)}")
        whole = Reals(len(self.low), Box(low=self.low, high=self.high))
        return np.asarray(whole.from_values(design)[self.free])

    def score_of_genes(self, score: Routine) -> Routine:
        """From a compiled score of the whole vector. Each thread needs one of its own."""
        if not self.has_fixed:
            return score
        data = _Filling(score=score.link(self.low), design=self.low.copy(), free=self.free)
        return Routine(_fill_and_score, data)
