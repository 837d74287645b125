"""Vectors of whole numbers, and of unordered categories."""

from collections.abc import Sequence

import numpy as np

from evorun.compiled import Array, Routine, Struct, inline, kernel
from evorun.encodings.reals import Box, Boxed
from evorun.engine.population import mismatch_share
from evorun.engine.random import Stream, below


@inline
def levels(box: Box, gene: int) -> int:
    return int(box.high[gene] - box.low[gene]) + 1


@kernel
def _sample(box: Box, rng: Stream, point: Array) -> None:
    for gene in range(len(point)):
        point[gene] = box.low[gene] + below(rng, levels(box, gene))


@kernel
def _clip(box: Box, genomes: Array) -> None:
    for point in genomes:
        for gene in range(len(point)):
            point[gene] = min(max(point[gene], box.low[gene]), box.high[gene])


class Integers(Boxed):
    """Vectors of whole numbers within bounds."""

    kind = "integers"
    dtype = np.int64

    def sampler(self) -> Routine:
        return Routine(_sample, self.box)

    def repair(self) -> Routine:
        return Routine(_clip, self.box)

    def from_values(self, values: Sequence[float]) -> Array:
        for gene, value in enumerate(values):
            if value % 1:
                raise ValueError(f"variable {gene + 1} is {value:g}, not a whole number")
        return super().from_values(values)


class Categories(Integers):
    """Numbers that are only labels: two are the same or different, never near."""

    kind = "categories"

    def diversity(self) -> Routine:
        return Routine(mismatch_share, Struct())
