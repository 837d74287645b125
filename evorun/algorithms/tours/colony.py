"""What the ant colonies share: pheromone on each city's candidate edges, and tour construction."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Scratch, State, inline, kernel
from evorun.engine.interfaces import Algorithm, AlgorithmState, Problem, Task
from evorun.engine.population import Population
from evorun.operators.tours.building import (
    TourBuilder,
    build_tour,
    builder_for,
    fill_heuristic_weights,
)
from evorun.operators.tours.roads import distances_of, leg
from evorun.records.files import csv_text
from evorun.settings import Count, NonNegative, PopulationSize, Probability

PHEROMONE_FILE = "pheromone.csv"
# As a share of the most on any edge.
LEAST_WRITTEN_PHEROMONE = 0.01
# The default budget is this many tours a city, but no more than this many steps of an ant.
TOURS_PER_CITY = 5000
DEFAULT_STEPS = 3e8
# A step costs about this much more when local search follows.
SEARCHED_STEP_COST = 12


class ColonyLog(State):
    """The columns that an ant colony adds to the log."""

    # The λ-branching factor: the mean count of a city's edges above the lowest 5% of its τ range.
    branching: float = np.nan
    restarts: int = 0


class ColonyState(AlgorithmState):
    """The pheromone τ and the heuristic η on each city's candidate edges."""

    builder: TourBuilder
    directed: bool
    pheromone_weight: float
    distance_weight: float
    evaporation: float
    # For each city and candidate. Pheromone is in units of 1 / `unit_length`.
    pheromone: Array
    heuristic: Array
    weights: Scratch[Array]
    unit_length: float
    # The ants of the first batch that carry the user's tours.
    given: int
    best_so_far: Population
    log: ColonyLog

    def costs_changed(self) -> None:
        measure_heuristic(self)


class Colony(Algorithm):
    """Ant colony optimisation, in which ants take an edge in proportion to τ^alpha η^beta."""

    population: PopulationSize | None
    candidates: Annotated[Count, Field(le=5000)]
    pheromone_weight: Annotated[NonNegative, Field(le=10)]
    distance_weight: NonNegative
    evaporation: Annotated[Probability, Field(gt=0)] | None

    @property
    def generation_size(self) -> int:
        return self.population or 1

    @property
    def genomes_held(self) -> int:
        return self.generation_size + 8 * self.candidates

    def default_evaluations(self, problem: Problem, local_search: bool) -> int:
        cities, cost = problem.space.length, SEARCHED_STEP_COST if local_search else 1
        return max(
            self.generation_size, int(min(TOURS_PER_CITY * cities, DEFAULT_STEPS / cities) / cost)
        )

    def colony_state(self, task: Task, initial_pheromone: float) -> ColonyState:
        distances = distances_of(task)
        # A copy, since pheromone must stay with its edges when a jam changes the neighbour lists.
        builder = builder_for(distances, distances.neighbours(self.candidates).cities.copy())
        shape, batch = builder.candidates.shape, task.starting_batch(self.generation_size)
        return ColonyState(
            rng=task.rng,
            batch=batch,
            population=batch,
            builder=builder,
            directed=distances.directed,
            pheromone_weight=self.pheromone_weight,
            distance_weight=self.distance_weight,
            evaporation=self.evaporation or 1.0,
            pheromone=np.full(shape, initial_pheromone),
            heuristic=np.zeros(shape),
            weights=np.zeros(shape),
            unit_length=np.nan,
            given=len(task.initial),
            best_so_far=task.population(1),
            log=ColonyLog(),
        )

    @staticmethod
    @kernel
    def ask(state: Any) -> None:
        update_weights(state)
        for ant in range(state.given, state.batch.size):
            build_tour(state.builder, state.rng, state.weights, 0.0, state.batch.genomes[ant])
        state.given = 0

    def logged(self, state: ColonyState) -> ColonyLog:
        return state.log

    def artifacts(self, state: ColonyState) -> dict[str, str]:
        share = state.pheromone / state.pheromone.max(initial=1e-300)
        origins, ranks = np.nonzero(share >= LEAST_WRITTEN_PHEROMONE)
        ends = (origins + 1).tolist(), (state.builder.candidates[origins, ranks] + 1).tolist()
        rows = zip(*ends, share[origins, ranks].round(4).tolist(), strict=True)
        return {PHEROMONE_FILE: csv_text([["from", "to", "pheromone"], *rows])}


@kernel
def measure_heuristic(state: ColonyState) -> None:
    builder, lengths = state.builder, state.weights
    for city in range(len(lengths)):
        for rank in range(lengths.shape[1]):
            lengths[city, rank] = leg(builder.roads, city, builder.candidates[city, rank])
    fill_heuristic_weights(lengths, state.distance_weight, state.heuristic)


@inline
def _edge_weight(state: ColonyState, city: int, rank: int) -> float:
    trail = state.pheromone[city, rank]
    trail = trail if state.pheromone_weight == 1.0 else trail**state.pheromone_weight
    return float(max(trail * state.heuristic[city, rank], 1e-300))


@kernel
def update_weights(state: ColonyState) -> None:
    """Bring the weights up to date. The first time, a nearest-neighbour tour sets the unit."""
    if np.isnan(state.unit_length):
        measure_heuristic(state)
        tour, state.unit_length = state.best_so_far.genomes[0], 0.0
        build_tour(state.builder, state.rng, state.heuristic, 1.0, tour)
        for place in range(len(tour)):
            state.unit_length += leg(state.builder.roads, tour[place - 1], tour[place])
    branches = 0
    for city in range(len(state.weights) if state.weights.size else 0):
        low, high = np.inf, 0.0
        for rank in range(state.weights.shape[1]):
            state.weights[city, rank] = _edge_weight(state, city, rank)
            low, high = (
                min(low, state.pheromone[city, rank]),
                max(high, state.pheromone[city, rank]),
            )
        for rank in range(state.weights.shape[1]):
            branches += state.pheromone[city, rank] >= low + 0.05 * (high - low)
    state.log.branching = branches / len(state.weights)


@inline
def inverse_length(state: ColonyState, group: Population, member: int) -> float:
    """A tour that uses closed roads, or has no positive length, is rated by its violation."""
    amount = state.unit_length / group.costs[member, 0]
    sound = group.violations[member] == 0.0 and 1e-6 < amount < 1e6
    return float(amount if sound else 1.0 / (1.0 + group.violations[member]))


@inline
def _update_edge(state: ColonyState, origin: int, end: int, kept: float, added: float) -> None:
    for rank in range(state.pheromone.shape[1]):
        if state.builder.candidates[origin, rank] == end:
            state.pheromone[origin, rank] = kept * state.pheromone[origin, rank] + added
            state.weights[origin, rank] = _edge_weight(state, origin, rank)
            return


@kernel
def update_pheromone(state: ColonyState, tour: Array, kept: float, added: float) -> None:
    """On each edge of the tour, the pheromone becomes `kept` times itself plus `added`."""
    for place in range(len(tour)):
        _update_edge(state, tour[place - 1], tour[place], kept, added)
        if not state.directed:
            _update_edge(state, tour[place], tour[place - 1], kept, added)


@kernel
def evaporate(state: ColonyState) -> None:
    kept = 1.0 - state.evaporation
    for city in range(len(state.pheromone)):
        for rank in range(state.pheromone.shape[1]):
            state.pheromone[city, rank] = max(kept * state.pheromone[city, rank], 1e-30)
