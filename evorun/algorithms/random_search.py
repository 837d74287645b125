"""Pure random search (Brooks 1958): the baseline that every other method must beat."""

from evorun.compiled import Routine, kernel
from evorun.engine.interfaces import GENERATION_END, Algorithm, AlgorithmState, Task
from evorun.engine.population import copy_population, draw_members
from evorun.settings import PopulationSize


class RandomState(AlgorithmState):
    """The last batch of samples, and the sampler that draws the next."""

    sample: Routine


class RandomSearch(Algorithm):
    """Independent uniform samples of the search space."""

    population: PopulationSize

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
