"""What an algorithm can expect of the operator in each role."""

from typing import Self

from evorun.compiled import Routine
from evorun.engine.interfaces import Part, Space, Task
from evorun.settings import Probability


class Operator(Part):
    @property
    def fits_schema_theorem(self) -> bool:
        return False


class Selection(Operator):
    def routine(self, task: Task, population: int) -> Routine:
        """(rng, population, chosen): fill `chosen` with members' indices, in random order."""
        raise NotImplementedError


class Crossover(Operator):
    probability: Probability

    @property
    def family_size(self) -> int:
        """How many parents become as many children."""
        return 2

    def routine(self, space: Space) -> Routine:
        """(rng, family): turn the rows from parents into children.

        If its data has an array `cuts`, a trace shows it as the last crossing's cut points.
        """
        raise NotImplementedError


class Mutation(Operator):
    """A rate of null means one gene in each genome, on average."""

    rate: Probability | None

    def fitted_to(self, space: Space) -> Self:
        return self.with_defaults(rate=1 / space.length)

    def routine(self, space: Space) -> Routine:
        """(rng, genome, rate): change the genome in place."""
        raise NotImplementedError
