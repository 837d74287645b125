"""What the methods that keep one population of a given size have in common."""

from typing import Any

from evorun.compiled import inline
from evorun.encodings.reals import Box, reals_of
from evorun.engine.interfaces import Algorithm, AlgorithmState, Task
from evorun.settings import PopulationSize


class BoxState(AlgorithmState):
    box: Box


class PopulationMethod(Algorithm):
    population: PopulationSize

    @property
    def generation_size(self) -> int:
        return self.population

    @property
    def starting_size(self) -> int:
        return self.population

    def box_fields(self, task: Task) -> dict[str, Any]:
        """The fields of a BoxState, with the starting population as its first batch."""
        capacity = max(self.generation_size, self.starting_size)
        return {
            "rng": task.rng,
            "batch": task.starting_batch(self.starting_size, capacity),
            "population": task.population(self.members),
            "box": reals_of(task.space).box,
        }


@inline
def geometric_between(start: float, final: float, share: float) -> float:
    """A schedule's value after this share of its horizon. Past the horizon it stays."""
    return float(start * (final / start) ** min(share, 1.0))
