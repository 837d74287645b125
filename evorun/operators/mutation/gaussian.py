"""Gaussian mutation (Schwefel 1981): each gene takes a normal step with probability `rate`."""

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.encodings.reals import Box, Reals, repaired
from evorun.engine.interfaces import Space
from evorun.engine.random import Stream, normal
from evorun.operators.mutation.sites import Sites, next_site
from evorun.operators.roles import Mutation
from evorun.settings import Positive


class _Noise(Struct):
    sites: Sites
    box: Box
    deviations: Array


@kernel
def _mutate(noise: _Noise, rng: Stream, point: Array, rate: float) -> None:
    gene = next_site(noise.sites, rng, rate, 0)
    while gene < len(point):
        value = point[gene] + noise.deviations[gene] * normal(rng)
        point[gene] = repaired(noise.box, gene, value, point[gene])
        gene = next_site(noise.sites, rng, rate, gene + 1)


class Gaussian(Mutation):
    """Adds normal noise whose standard deviation is `scale` times the gene's range."""

    scale: Positive

    def routine(self, space: Space) -> Routine:
        assert isinstance(space, Reals)
        deviations = self.scale * (space.box.high - space.box.low)
        return Routine(_mutate, _Noise(sites=Sites(), box=space.box, deviations=deviations))
