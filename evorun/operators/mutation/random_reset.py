"""Random resetting (Eiben and Smith 2003): with probability `rate`, a gene takes another value."""

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.encodings.integers import Integers, levels
from evorun.encodings.reals import Box
from evorun.engine.interfaces import Space
from evorun.engine.random import Stream, below
from evorun.operators.mutation.sites import Sites, next_site
from evorun.operators.roles import Mutation


class _Resets(Struct):
    sites: Sites
    box: Box


@kernel
def _mutate(data: _Resets, rng: Stream, point: Array, rate: float) -> None:
    gene = next_site(data.sites, rng, rate, 0)
    while gene < len(point):
        other = int(data.box.low[gene]) + below(rng, levels(data.box, gene) - 1)
        point[gene] = other + (other >= point[gene])
        gene = next_site(data.sites, rng, rate, gene + 1)


class RandomReset(Mutation):
    """Gives an integer or categorical gene one of its other values, uniformly."""

    def routine(self, space: Space) -> Routine:
        assert isinstance(space, Integers)
        return Routine(_mutate, _Resets(sites=Sites(), box=space.box))
