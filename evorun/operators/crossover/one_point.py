"""One-point crossover (Holland 1975): the parents swap all that follows a random cut."""

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.engine.interfaces import Space
from evorun.engine.random import Stream, below
from evorun.operators.crossover.exchange import swap_genes
from evorun.operators.roles import Crossover


@kernel
def _cross(_: Struct, rng: Stream, family: Array) -> None:
    length = family.shape[1]
    swap_genes(family, 1 + below(rng, length - 1), length)


class OnePoint(Crossover):
    @property
    def fits_schema_theorem(self) -> bool:
        return True

    def routine(self, space: Space) -> Routine:
        return Routine(_cross, Struct())
