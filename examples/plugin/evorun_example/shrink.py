"""An algorithm in plain NumPy: Luus and Jaakola's (1973) random search."""

import numpy as np

from evorun.compiled import Array
from evorun.encodings.reals import Box, Reals
from evorun.engine.interfaces import GENERATION_END, Algorithm, AlgorithmState, Task
from evorun.engine.population import best_member, copy_member, is_better
from evorun.engine.random import fill_uniform
from evorun.settings import PopulationSize, Probability


class ShrinkState(AlgorithmState):
    box: Box
    widths: Array
    factor: float


class ShrinkingSearch(Algorithm):
    samples: PopulationSize
    factor: Probability

    @property
    def generation_size(self) -> int:
        return self.samples

    def init(self, task: Task) -> ShrinkState:
        assert isinstance(task.space, Reals)
        return ShrinkState(
            rng=task.rng,
            batch=task.starting_batch(self.samples),
            population=task.population(1),
            box=task.space.box,
            widths=task.space.box.high - task.space.box.low,
            factor=self.factor,
        )

    @staticmethod
    def ask(state: ShrinkState) -> None:
        if state.population.size:
            draws = np.empty_like(state.batch.genomes)
            fill_uniform(state.rng, draws.reshape(-1))
            points = state.population.genomes[0] + (draws - 0.5) * state.widths
            state.batch.genomes = points.clip(state.box.low, state.box.high)

    @staticmethod
    def tell(state: ShrinkState) -> int:
        best = best_member(state.batch)
        if not is_better(state.population, 0, state.batch, best):
            copy_member(state.batch, best, state.population, 0)
        state.population.size = 1
        state.widths *= state.factor
        return GENERATION_END
