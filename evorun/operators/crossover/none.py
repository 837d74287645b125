"""No crossover: children are copies of their parents, changed by mutation alone."""

from typing import Self

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.engine.interfaces import Space
from evorun.engine.random import Stream
from evorun.operators.roles import Crossover


@kernel
def _leave(_: Struct, rng: Stream, family: Array) -> None:
    return


class NoCrossover(Crossover):
    """Leaves the parents as they are."""

    @property
    def fits_schema_theorem(self) -> bool:
        return True

    def fitted_to(self, space: Space) -> Self:
        return self.model_copy(update={"probability": 0.0})

    def routine(self, space: Space) -> Routine:
        return Routine(_leave, Struct())
