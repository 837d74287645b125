"""What the methods that keep one population of a given size have in common."""

from typing import Any

from evorun.compiled import inline
from evorun.compiled.structs import fields_of
from evorun.encodings.reals import Box, reals_of
from evorun.engine.interfaces import Algorithm, AlgorithmState, Task
from evorun.settings import PopulationSize


class BoxState(AlgorithmState):
    """The state of a method on real vectors, with the bounds that they must keep."""

    box: Box


class PopulationMethod(Algorithm):
    """An algorithm that keeps one population of a given size."""

    population: PopulationSize

    @property
    def generation_size(self) -> int:
        return self.population

    @property
    def starting_size(self) -> int:
        return self.population

    def box_state(self, task: Task) -> BoxState:
        """With the starting population as its first batch. A method's own state extends it."""
        capacity = max(self.generation_size, self.starting_size)
        return BoxState(
            rng=task.rng,
            batch=task.starting_batch(self.starting_size, capacity),
            population=task.population(self.members),
            box=reals_of(task.space).box,
        )

    def box_fields(self, task: Task) -> dict[str, Any]:
        """The fields of `box_state` as keywords, which is how released plug-ins take them."""
        return dict(fields_of(self.box_state(task)))


@inline
def geometric_between(start: float, final: float, share: float) -> float:
    """A schedule's value after this share of its horizon. Past the horizon it stays."""
    return float(start * (final / start) ** min(share, 1.0))
