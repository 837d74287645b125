"""What an algorithm can expect of the operator in each role."""

from typing import Protocol, Self, runtime_checkable

from evorun.compiled import Array, Routine
from evorun.engine.interfaces import Part, Space, Task
from evorun.settings import Probability


class Operator(Part):
    """A selection, crossover or mutation operator."""

    @property
    def fits_schema_theorem(self) -> bool:
        return False


class Selection(Operator):
    """An operator that chooses parents from the population."""

    def routine(self, task: Task, population: int) -> Routine:
        """(rng, population, chosen): fill `chosen` with members' indices, in random order."""
        raise NotImplementedError


@runtime_checkable
class HasCutPoints(Protocol):
    """The data of a crossover that keeps its last cut points, for a trace to show."""

    cuts: Array


class Crossover(Operator):
    """An operator that recombines a family of parents into as many offspring."""

    probability: Probability

    @property
    def family_size(self) -> int:
        """How many parents become as many children."""
        return 2

    def routine(self, space: Space) -> Routine:
        """(rng, family): turn the rows from parents into children.

        A trace shows the cut points if the routine's data satisfies `HasCutPoints`.
        """
        raise NotImplementedError


class Mutation(Operator):
    """An operator that changes one genome. A rate of null means one gene of it, on average."""

    rate: Probability | None

    def fitted_to(self, space: Space) -> Self:
        return self.with_defaults(rate=1 / space.length)

    def routine(self, space: Space) -> Routine:
        """(rng, genome, rate): change the genome in place."""
        raise NotImplementedError
