"""What the ant colonies share: trails on each city's candidate roads, and ants that follow them."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from evorun.compiled import Array, State, inline, kernel
from evorun.engine.interfaces import Algorithm, AlgorithmState, Problem, Task
from evorun.engine.population import Population
from evorun.operators.tours.building import Builder, build, builder_for, weigh_by_nearness
from evorun.operators.tours.roads import distances_of, leg
from evorun.records.files import csv_text
from evorun.settings import Count, NonNegative, PopulationSize, Probability

PHEROMONE_FILE = "pheromone.csv"
# Fainter trails than this share of the strongest are not written.
FAINTEST_TRAIL = 0.01
# The default budget is this many tours a city, but no more than this many steps of an ant.
TOURS_PER_CITY = 5000
DEFAULT_STEPS = 3e8
# A step costs about this much more when local search follows.
SEARCHED_STEP_COST = 12


class Trails(State):
    # The mean number of a city's roads that have over 5% of its span of pheromone.
    branching: float = np.nan
    restarts: int = 0


class ColonyState(AlgorithmState):
    builder: Builder
    directed: bool
    pheromone_weight: float
    distance_weight: float
    evaporation: float
    # For each city and candidate. Pheromone is in units of 1 / `unit_length`.
    pheromone: Array
    nearness: Array
    weights: Array
    unit_length: float
    # The ants of the first batch that carry the user's tours.
    given: int
    record: Population
    log: Trails

    def costs_changed(self) -> None:
        measure_nearness(self)


class Colony(Algorithm):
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

    def colony_fields(self, task: Task, first_pheromone: float) -> dict[str, Any]:
        distances = distances_of(task)
        # A copy, since trails must stay with their roads when a jam changes who is near.
        builder = builder_for(distances, distances.neighbours(self.candidates).cities.copy())
        shape, batch = builder.candidates.shape, task.starting_batch(self.generation_size)
        return {
            "rng": task.rng,
            "batch": batch,
            "population": batch,
            "builder": builder,
            "directed": distances.directed,
            "pheromone_weight": self.pheromone_weight,
            "distance_weight": self.distance_weight,
            "evaporation": self.evaporation,
            "pheromone": np.full(shape, first_pheromone),
            "nearness": np.zeros(shape),
            "weights": np.zeros(shape),
            "unit_length": np.nan,
            "given": len(task.initial),
            "record": task.population(1),
            "log": Trails(),
        }

    @staticmethod
    @kernel
    def ask(state: Any) -> None:
        prepare(state)
        for ant in range(state.given, state.batch.size):
            build(state.builder, state.rng, state.weights, 0.0, state.batch.genomes[ant])
        state.given = 0

    def logged(self, state: ColonyState) -> Trails:
        return state.log

    def artifacts(self, state: ColonyState) -> dict[str, str]:
        share = state.pheromone / state.pheromone.max(initial=1e-300)
        origins, ranks = np.nonzero(share >= FAINTEST_TRAIL)
        ends = (origins + 1).tolist(), (state.builder.candidates[origins, ranks] + 1).tolist()
        rows = zip(*ends, share[origins, ranks].round(4).tolist(), strict=True)
        return {PHEROMONE_FILE: csv_text([["from", "to", "pheromone"], *rows])}


@kernel
def measure_nearness(state: ColonyState) -> None:
    builder, lengths = state.builder, state.weights
    for city in range(len(lengths)):
        for rank in range(lengths.shape[1]):
            lengths[city, rank] = leg(builder.roads, city, builder.candidates[city, rank])
    weigh_by_nearness(lengths, state.distance_weight, state.nearness)


@inline
def attraction(state: ColonyState, city: int, rank: int) -> float:
    trail = state.pheromone[city, rank]
    trail = trail if state.pheromone_weight == 1.0 else trail**state.pheromone_weight
    return float(max(trail * state.nearness[city, rank], 1e-300))


@kernel
def prepare(state: ColonyState) -> None:
    """Bring the weights up to date. The first time, a nearest-neighbour tour sets the unit."""
    if np.isnan(state.unit_length):
        measure_nearness(state)
        tour, state.unit_length = state.record.genomes[0], 0.0
        build(state.builder, state.rng, state.nearness, 1.0, tour)
        for place in range(len(tour)):
            state.unit_length += leg(state.builder.roads, tour[place - 1], tour[place])
    branches = 0
    for city in range(len(state.weights) if state.weights.size else 0):
        low, high = np.inf, 0.0
        for rank in range(state.weights.shape[1]):
            state.weights[city, rank] = attraction(state, city, rank)
            low, high = (
                min(low, state.pheromone[city, rank]),
                max(high, state.pheromone[city, rank]),
            )
        for rank in range(state.weights.shape[1]):
            branches += state.pheromone[city, rank] >= low + 0.05 * (high - low)
    state.log.branching = branches / len(state.weights)


@inline
def deposit_of(state: ColonyState, group: Population, member: int) -> float:
    """1 / length. A length that is not positive, or leaves out closed roads, counts as usual."""
    amount = state.unit_length / group.costs[member, 0]
    sound = group.violations[member] == 0.0 and 1e-6 < amount < 1e6
    return float(amount if sound else 1.0 / (1.0 + group.violations[member]))


@inline
def _mark_road(state: ColonyState, origin: int, end: int, kept: float, added: float) -> None:
    for rank in range(state.pheromone.shape[1]):
        if state.builder.candidates[origin, rank] == end:
            state.pheromone[origin, rank] = kept * state.pheromone[origin, rank] + added
            state.weights[origin, rank] = attraction(state, origin, rank)
            return


@kernel
def mark(state: ColonyState, tour: Array, kept: float, added: float) -> None:
    """On each road of the tour, the pheromone becomes `kept` times itself plus `added`."""
    for place in range(len(tour)):
        _mark_road(state, tour[place - 1], tour[place], kept, added)
        if not state.directed:
            _mark_road(state, tour[place], tour[place - 1], kept, added)


@kernel
def evaporate(state: ColonyState) -> None:
    kept = 1.0 - state.evaporation
    for city in range(len(state.pheromone)):
        for rank in range(state.pheromone.shape[1]):
            state.pheromone[city, rank] = max(kept * state.pheromone[city, rank], 1e-30)
