"""Polynomial mutation (Deb and Goyal 1996): each gene takes a step with probability `rate`."""

from evorun.compiled import Array, Routine, Struct, inline, kernel
from evorun.encodings.reals import Box, Reals, repaired
from evorun.engine.interfaces import Space
from evorun.engine.random import Stream, uniform
from evorun.operators.mutation.sites import Sites, next_site
from evorun.operators.roles import Mutation
from evorun.settings import NonNegative


class _Steps(Struct):
    sites: Sites
    box: Box
    exponent: float


@inline
def polynomial_step(draw: float, exponent: float) -> float:
    """The paper's δ, from -1 to 1, for a uniform draw."""
    size = 1.0 - (2.0 * min(draw, 1.0 - draw)) ** exponent
    return float(-size if draw < 0.5 else size)


@kernel
def _mutate(data: _Steps, rng: Stream, point: Array, rate: float) -> None:
    gene = next_site(data.sites, rng, rate, 0)
    while gene < len(point):
        span = data.box.high[gene] - data.box.low[gene]
        value = point[gene] + span * polynomial_step(uniform(rng), data.exponent)
        point[gene] = repaired(data.box, gene, value, point[gene])
        gene = next_site(data.sites, rng, rate, gene + 1)


class Polynomial(Mutation):
    """Polynomial mutation with the distribution index η_m."""

    distribution_index: NonNegative

    def routine(self, space: Space) -> Routine:
        assert isinstance(space, Reals)
        exponent = 1 / (self.distribution_index + 1)
        return Routine(_mutate, _Steps(sites=Sites(), box=space.box, exponent=exponent))
