"""The genetic algorithm with edge assembly crossover (Nagata and Kobayashi 2013).

The initial population consists of local optima. In each generation the members are put in a random
order, and each is parent A to the next one's parent B. `crossover.py` makes a pair's offspring, and
the best of them replaces parent A. Stage I uses localised EAX, and stage II global EAX.

Unlike in the paper, all pairs see the population as the generation began. Each pair also has its
own random stream, so the number of threads cannot change the result.
"""

from typing import Annotated

import numpy as np
from pydantic import Field

from evorun.algorithms.tours.generation import (
    Generation,
    Parameters,
    gather_offspring,
    generation_for,
    link_batch,
    make_initial_tours,
    make_offspring,
    record_initial_tours,
    record_offspring,
)
from evorun.algorithms.tours.linked_population import (
    LinkedPopulation,
    linked_population_for,
    measure_lengths,
)
from evorun.compiled import Routine, State, inline, kernel
from evorun.compiled.parallel import ThreadPool, for_each
from evorun.engine.interfaces import (
    CONVERGED,
    GENERATION_END,
    Algorithm,
    AlgorithmState,
    Problem,
    Task,
)
from evorun.engine.random import fill_random_order, next_word
from evorun.operators.tours.roads import distances_of
from evorun.settings import Count, PopulationSize, Whole

LOCALISED_STAGE, GLOBAL_STAGE = 1, 2
# As in the paper, a stage may end once each pair has had this many offspring without a new best.
STAGNANT_OFFSPRING = 1500
MAX_THREADS = 64
DEFAULT_GENERATIONS = 100_000


class EAXLog(State):
    """The columns that EAX adds to the log."""

    stage: int = LOCALISED_STAGE
    children: int = 0
    restarts: int = 0


class EAXState(AlgorithmState):
    """The population, the generation under way, and the progress of the present stage."""

    parameters: Parameters
    tours: LinkedPopulation
    generation: Generation
    thread_pool: ThreadPool
    # The steps that are shared among the threads.
    make_initial_tours: Routine
    make_offspring: Routine
    link_batch: Routine
    stage_generations: int = 0
    stagnant_generations: int = 0
    shortest: float = np.inf
    log: EAXLog

    def costs_changed(self) -> None:
        measure_lengths(self.tours)
        self.log.stage, self.stage_generations, self.shortest = LOCALISED_STAGE, 0, np.inf


class EdgeAssembly(Algorithm):
    """GA-EAX, where `population` is the paper's N_pop and `children` its N_ch."""

    population: Annotated[PopulationSize, Field(ge=2, le=10_000)]
    children: Count
    neighbours: Annotated[Count, Field(le=100)]
    restarts: Whole

    inner_work = True
    applies_local_search = True

    @property
    def generation_size(self) -> int:
        return self.population

    @property
    def genomes_held(self) -> int:
        return 4 * self.generation_size

    @property
    def max_threads(self) -> int:
        return MAX_THREADS

    def default_evaluations(self, problem: Problem, local_search: bool) -> int:
        return DEFAULT_GENERATIONS * self.generation_size

    def init(self, task: Task) -> EAXState:
        parameters = Parameters(
            offspring_per_pair=self.children,
            neighbours=self.neighbours,
            restarts=self.restarts,
            tolerance=distances_of(task).tolerance,
        )
        tours = linked_population_for(task, self.population)
        generation = generation_for(task, parameters, tours, min(task.cores, MAX_THREADS))
        return EAXState(
            rng=task.rng,
            batch=generation.batch,
            population=tours.members,
            parameters=parameters,
            tours=tours,
            generation=generation,
            thread_pool=task.thread_pool,
            make_initial_tours=Routine(make_initial_tours, generation).link(0),
            make_offspring=Routine(make_offspring, generation).link(0),
            link_batch=Routine(link_batch, generation).link(0),
            log=EAXLog(),
        )

    @staticmethod
    @kernel
    def ask(state: EAXState) -> None:
        generation, pool = state.generation, state.thread_pool
        generation.seed = next_word(state.rng)
        if generation.is_initial:
            state.batch.size = len(state.batch.genomes)
            for_each(pool, state.make_initial_tours, pool.threads)
            return
        _pair_parents(state)
        generation.uses_block2 = state.log.stage == GLOBAL_STAGE
        for_each(pool, state.make_offspring, pool.threads)
        state.log.children += generation.offspring_counts.sum()
        gather_offspring(generation)

    @staticmethod
    @kernel
    def tell(state: EAXState) -> int:
        _replace_parents(state)
        if not _stage_has_ended(state):
            return GENERATION_END
        state.stage_generations = state.stagnant_generations = 0
        if state.log.stage == LOCALISED_STAGE:
            state.log.stage = GLOBAL_STAGE
        elif state.log.restarts < state.parameters.restarts:
            _restart(state)
        else:
            return CONVERGED
        return GENERATION_END

    def logged(self, state: EAXState) -> EAXLog:
        return state.log


@inline
def _pair_parents(state: EAXState) -> None:
    """Each member is parent A of one pair and parent B of another."""
    fill_random_order(state.rng, state.generation.mating_order)


@inline
def _replace_parents(state: EAXState) -> None:
    for_each(state.thread_pool, state.link_batch, state.thread_pool.threads)
    if state.generation.is_initial:
        record_initial_tours(state.generation)
    else:
        record_offspring(state.generation)


@kernel
def _stage_has_ended(state: EAXState) -> bool:
    """When all tours are equally long, or none has beaten the best for a tenth of the stage."""
    lengths, parameters = state.tours.lengths, state.parameters
    state.stage_generations += 1
    state.stagnant_generations += 1
    if lengths.min() < state.shortest - parameters.tolerance:
        state.shortest, state.stagnant_generations = lengths.min(), 0
    patience = max(
        STAGNANT_OFFSPRING // parameters.offspring_per_pair, state.stage_generations // 10, 5
    )
    has_converged = lengths.max() - lengths.min() <= parameters.tolerance
    return bool(has_converged or state.stagnant_generations >= patience)


@inline
def _restart(state: EAXState) -> None:
    state.generation.is_initial, state.log.stage, state.shortest = True, LOCALISED_STAGE, np.inf
    state.log.restarts += 1
