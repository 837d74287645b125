"""The genetic algorithm with edge assembly crossover (Nagata and Kobayashi 2013).

Each member mates with the next in a random ring, and gives way to its best child. Children first
take one AB-cycle each and, once that stalls, blocks of them. All pairs see the generation as it
began, and each has a random stream of its own, so the cores cannot change the result.
"""

from typing import Annotated

import numpy as np
from pydantic import Field

from evorun.algorithms.tours.ab_cycles import cycles_for
from evorun.algorithms.tours.assembly import assembly_for
from evorun.algorithms.tours.blocks import blocks_for
from evorun.algorithms.tours.edge_frequencies import census_for
from evorun.algorithms.tours.generation import (
    Brood,
    Crew,
    Station,
    admit,
    breed,
    found,
    gather_children,
    index_tours,
    measure_lengths,
)
from evorun.algorithms.tours.mating import Herd, Workshop
from evorun.compiled import Routine, State, StructList, kernel
from evorun.compiled.parallel import ThreadPool, for_each
from evorun.engine.interfaces import (
    CONVERGED,
    GENERATION_END,
    Algorithm,
    AlgorithmState,
    Problem,
    Task,
)
from evorun.engine.random import fill_random_order, next_word, seeded_stream
from evorun.operators.tours.building import builder_for, nearness
from evorun.operators.tours.roads import City, distances_of
from evorun.settings import Count, PopulationSize, Whole

LOCALISED, BLOCKS = 1, 2
MAX_THREADS = 64
# The paper's: a stage has stalled after this many children a pair without a new best.
STALLING_CHILDREN = 1500
FOUNDING_EXPONENT = 2.0
DEFAULT_GENERATIONS = 100_000


class Progress(State):
    stage: int = LOCALISED
    children: int = 0
    restarts: int = 0


class EAXState(AlgorithmState):
    brood: Brood
    thread_pool: ThreadPool
    found: Routine
    breed: Routine
    index: Routine
    restarts: int
    stage_generations: int = 0
    idle_generations: int = 0
    shortest: float = np.inf
    log: Progress

    def costs_changed(self) -> None:
        measure_lengths(self.brood)
        self.log.stage, self.stage_generations, self.shortest = LOCALISED, 0, np.inf


class EdgeAssembly(Algorithm):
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

    def _station(self, task: Task) -> Station:
        distances, cities = distances_of(task), task.space.length
        descent = task.operators["local_search"].descent(task)
        shop = Workshop(
            rng=seeded_stream(0),
            cycles=cycles_for(cities, distances.directed),
            blocks=blocks_for(cities),
            child=assembly_for(distances, cities, self.neighbours),
            cycle_changes=np.zeros(cities),
            tolerance=distances.tolerance,
            best=np.zeros((cities, 3), City),
        )
        return Station(
            shop=shop, builder=builder_for(distances, descent.near.cities), descent=descent
        )

    def init(self, task: Task) -> EAXState:
        distances, size, cities = distances_of(task), self.generation_size, task.space.length
        stations = StructList(self._station(task) for _ in range(min(task.cores, MAX_THREADS)))
        herd = Herd(
            tours=task.population(size),
            links=np.zeros((size, cities, 2), City),
            positions=np.zeros((size, cities), City),
            reach=np.zeros((size, cities), np.float32),
            lengths=np.zeros(size),
            census=census_for(cities, size, distances.directed),
        )
        brood = Brood(
            herd=herd,
            batch=task.starting_batch(size),
            crew=Crew(
                stations=stations,
                roads=distances.roads,
                nearness=nearness(stations[0].descent.near, FOUNDING_EXPONENT),
                old_links=np.zeros((size, cities, 3), City),
                changes=np.zeros(size, np.int64),
            ),
            children=self.children,
            given=len(task.initial),
            ring=np.zeros(size, np.int64),
            gains=np.zeros(size),
            tried=np.zeros(size, np.int64),
            parents=np.zeros(size, np.int64),
        )
        return EAXState(
            rng=task.rng,
            batch=brood.batch,
            population=herd.tours,
            brood=brood,
            thread_pool=task.thread_pool,
            found=Routine(found, brood).link(0),
            breed=Routine(breed, brood).link(0),
            index=Routine(index_tours, brood).link(0),
            restarts=self.restarts,
            log=Progress(),
        )

    @staticmethod
    @kernel
    def ask(state: EAXState) -> None:
        brood, batch, thread_pool = state.brood, state.batch, state.thread_pool
        brood.seed, brood.crew.pieces = next_word(state.rng), thread_pool.threads
        if brood.founding:
            batch.size = len(batch.genomes)
            for_each(thread_pool, state.found, thread_pool.threads)
            return
        fill_random_order(state.rng, brood.ring)
        brood.in_blocks = state.log.stage == BLOCKS
        for_each(thread_pool, state.breed, thread_pool.threads)
        state.log.children += brood.tried.sum()
        gather_children(brood)

    @staticmethod
    @kernel
    def tell(state: EAXState) -> int:
        brood, thread_pool = state.brood, state.thread_pool
        brood.crew.pieces = thread_pool.threads
        for_each(thread_pool, state.index, thread_pool.threads)
        admit(brood)
        if not _stage_has_ended(state):
            return GENERATION_END
        state.stage_generations = state.idle_generations = 0
        if state.log.stage == LOCALISED:
            state.log.stage = BLOCKS
            return GENERATION_END
        if state.log.restarts >= state.restarts:
            return CONVERGED
        brood.founding, state.log.stage, state.shortest = True, LOCALISED, np.inf
        state.log.restarts += 1
        return GENERATION_END

    def logged(self, state: EAXState) -> Progress:
        return state.log


@kernel
def _stage_has_ended(state: EAXState) -> bool:
    """When all tours are equally long, or none has beaten the best for a tenth of the stage."""
    lengths = state.brood.herd.lengths
    tolerance = state.brood.crew.stations[0].shop.tolerance
    state.stage_generations += 1
    state.idle_generations += 1
    if lengths.min() < state.shortest - tolerance:
        state.shortest, state.idle_generations = lengths.min(), 0
    patience = max(STALLING_CHILDREN // state.brood.children, state.stage_generations // 10, 5)
    return bool(lengths.max() - lengths.min() <= tolerance or state.idle_generations >= patience)
