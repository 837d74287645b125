"""Pure random search (Brooks 1958): the baseline that every other method must beat."""

from typing import Self

from evorun.compiled import Routine, kernel
from evorun.engine.fronts import MAX_OBJECTIVES, USUAL_ARCHIVE
from evorun.engine.interfaces import GENERATION_END, Algorithm, AlgorithmState, Scope, Task
from evorun.engine.population import copy_population, draw_members
from evorun.settings import Omissible, PopulationSize


class RandomState(AlgorithmState):
    """The last batch of samples, and the sampler that draws the next."""

    sample: Routine


class RandomSearch(Algorithm):
    """Independent uniform samples of the search space."""

    population: PopulationSize
    archive: Omissible[PopulationSize] = None

    def sized_for(self, scope: Scope) -> Self:
        if scope.problem.objectives == 1:
            return self
        return self.with_defaults(archive=max(USUAL_ARCHIVE, 2 * self.population))

    @property
    def archive_size(self) -> int:
        return self.archive or 0

    @property
    def max_objectives(self) -> int:
        return MAX_OBJECTIVES

    @property
    def generation_size(self) -> int:
        return self.population

    def init(self, task: Task) -> RandomState:
        return RandomState(
            rng=task.rng,
            batch=task.starting_batch(self.population),
            population=task.population(self.population),
            sample=task.sampler(),
        )

    @staticmethod
    @kernel
    def ask(state: RandomState) -> None:
        if state.population.size:
            draw_members(state.sample, state.rng, state.batch, 0)

    @staticmethod
    @kernel
    def tell(state: RandomState) -> int:
        copy_population(state.batch, state.population)
        return GENERATION_END
