"""The firefly algorithm (Yang 2009): each firefly flies towards every brighter one in turn."""

import math

from evorun.algorithms.bases import BoxState, PopulationMethod, geometric_between
from evorun.compiled import Array, Scratch, State, kernel, summing_kernel
from evorun.encodings.reals import reals_of, repair_point
from evorun.engine.interfaces import GENERATION_END, Task
from evorun.engine.population import copy_genes, copy_population, is_better
from evorun.engine.random import fill_uniform
from evorun.settings import NonNegative, Positive


class FireflyLog(State):
    """The log row: the current size of the random step, the paper's alpha."""

    randomness: float


class FireflyState(BoxState):
    """The fireflies, and the schedule of their random step."""

    ranges: Array
    attraction: float
    absorption: float
    first_randomness: float
    final_randomness: float
    horizon: int
    spent: int = 0
    draws: Scratch[Array]
    log: FireflyLog


class Firefly(PopulationMethod):
    """The firefly algorithm, with a random step that shrinks over the horizon."""

    attraction: NonNegative
    absorption: NonNegative
    randomness: Positive
    final_randomness: Positive

    def init(self, task: Task) -> FireflyState:
        assert self.horizon is not None
        return FireflyState.extending(
            self.box_state(task),
            ranges=reals_of(task.space).ranges,
            attraction=self.attraction,
            absorption=self.absorption,
            first_randomness=self.randomness,
            final_randomness=self.final_randomness,
            horizon=self.horizon,
            draws=task.space.row(),
            log=FireflyLog(randomness=self.randomness),
        )

    @staticmethod
    @kernel
    def ask(state: FireflyState) -> None:
        swarm = state.population
        for firefly in range(swarm.size):
            point, own, attracted = state.batch.genomes[firefly], swarm.genomes[firefly], False
            copy_genes(own, point)
            for other in range(swarm.size):
                if is_better(swarm, other, swarm, firefly):
                    fill_uniform(state.rng, state.draws)
                    fly_towards(state, point, swarm.genomes[other])
                    attracted = True
            if not attracted:
                fill_uniform(state.rng, state.draws)
                fly_towards(state, point, own)
            repair_point(state.box, point, own)

    @staticmethod
    @kernel
    def tell(state: FireflyState) -> int:
        copy_population(state.batch, state.population)
        state.spent += state.batch.size
        state.log.randomness = geometric_between(
            state.first_randomness, state.final_randomness, state.spent / state.horizon
        )
        return GENERATION_END

    def logged(self, state: FireflyState) -> FireflyLog:
        return state.log


@summing_kernel
def fly_towards(state: FireflyState, point: Array, brighter: Array) -> None:
    """r² is the mean squared gap as a share of each range, so that it runs from 0 to 1."""
    squares = 0.0
    for gene in range(len(point)):
        gap = (brighter[gene] - point[gene]) / state.ranges[gene]
        # Not ** 2, whose rounding here would depend on which kernel Numba compiled first.
        squares += gap * gap
    pull = state.attraction * math.exp(-state.absorption * squares / len(point))
    randomness = state.log.randomness
    for gene in range(len(point)):
        jitter = randomness * (state.draws[gene] - 0.5) * state.ranges[gene]
        point[gene] += pull * (brighter[gene] - point[gene]) + jitter
