"""Blend crossover, BLX-alpha (Eshelman and Schaffer 1993).

A child's gene is uniform between its parents' values, widened on each side by alpha times the gap.
"""

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.encodings.reals import Box, Reals, repaired
from evorun.engine.interfaces import Space
from evorun.engine.random import Stream, uniform
from evorun.operators.roles import Crossover
from evorun.settings import NonNegative


class _Blending(Struct):
    box: Box
    alpha: float


@kernel
def _cross(data: _Blending, rng: Stream, family: Array) -> None:
    for gene in range(family.shape[1]):
        start, gap = family[0, gene], family[1, gene] - family[0, gene]
        for child in range(2):
            share = (1.0 + 2.0 * data.alpha) * uniform(rng) - data.alpha
            family[child, gene] = repaired(data.box, gene, start + share * gap, start + gap / 2)


class Blend(Crossover):
    """BLX-alpha crossover of real vectors."""

    alpha: NonNegative

    def routine(self, space: Space) -> Routine:
        assert isinstance(space, Reals)
        return Routine(_cross, _Blending(box=space.box, alpha=self.alpha))
