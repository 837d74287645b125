"""Three ways for ants to lay pheromone."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from evorun.algorithms.tours.colony import (
    Colony,
    ColonyState,
    deposit_of,
    evaporate,
    mark,
    prepare,
)
from evorun.compiled import inline, kernel
from evorun.engine.interfaces import GENERATION_END, Space, Task
from evorun.engine.population import Population, best_member, count_stagnant
from evorun.operators.tours.building import build
from evorun.settings import Probability, Whole

MAX_DEFAULT_ANTS = 100


class AntSystem(Colony):
    """Dorigo (1992): every ant marks its tour, by τ = (1 - evaporation) τ + evaporation Σ 1 / L."""

    def fitted_to(self, space: Space) -> Self:
        return self.with_defaults(population=min(space.length, MAX_DEFAULT_ANTS), evaporation=0.5)

    def init(self, task: Task) -> ColonyState:
        return ColonyState(**self.colony_fields(task, float(self.generation_size)))

    @staticmethod
    @kernel
    def tell(state: ColonyState) -> int:
        evaporate(state)
        for ant in range(state.batch.size):
            amount = state.evaporation * deposit_of(state, state.batch, ant)
            mark(state, state.batch.genomes[ant], 1.0, amount)
        return GENERATION_END


class ACSState(ColonyState):
    greed: float
    wear: float


class AntColonySystem(Colony):
    """Dorigo and Gambardella (1997): ants wear trails down, and only the best tour is marked."""

    greed: Probability
    wear: Probability

    def fitted_to(self, space: Space) -> Self:
        return self.with_defaults(population=10, evaporation=0.1)

    def init(self, task: Task) -> ACSState:
        fields = self.colony_fields(task, 1 / task.space.length)
        return ACSState(**fields, greed=self.greed, wear=self.wear)

    @staticmethod
    @kernel
    def ask(state: Any) -> None:
        prepare(state)
        for ant in range(state.given, state.batch.size):
            tour = state.batch.genomes[ant]
            build(state.builder, state.rng, state.weights, state.greed, tour)
            # An ant never meets its own road again, so it can wear them all at the end.
            mark(state, tour, 1.0 - state.wear, state.wear / len(tour))
        state.given = 0

    @staticmethod
    @kernel
    def tell(state: ACSState) -> int:
        count_stagnant(state.batch, state.record, 0)
        if state.record.violations[0] < np.inf:
            amount = state.evaporation * deposit_of(state, state.record, 0)
            mark(state, state.record.genomes[0], 1.0 - state.evaporation, amount)
        return GENERATION_END


class MMASState(ColonyState):
    best_chance: float
    restart_after: int
    searching_locally: bool
    # The best since the trails were last reset, and generations since that and since its last gain.
    champion: Population
    age: int = 0
    idle_generations: int = 0


class MaxMinAntSystem(Colony):
    """Stützle and Hoos (2000): one ant marks its tour, and trails stay between two limits."""

    best_chance: Annotated[Probability, Field(gt=0, lt=1)]
    restart_after: Whole

    def with_operators(self, operators: Mapping[str, Any]) -> Self:
        if "local_search" in operators:
            return self.with_defaults(population=25, evaporation=0.2)
        return self

    def fitted_to(self, space: Space) -> Self:
        return self.with_defaults(population=min(space.length, MAX_DEFAULT_ANTS), evaporation=0.02)

    def init(self, task: Task) -> MMASState:
        return MMASState(
            **self.colony_fields(task, 1 / (self.evaporation or 1)),
            best_chance=self.best_chance,
            restart_after=self.restart_after,
            searching_locally="local_search" in task.operators,
            champion=task.population(1),
        )

    @staticmethod
    @kernel
    def tell(state: MMASState) -> int:
        count_stagnant(state.batch, state.record, 0)
        state.idle_generations = count_stagnant(state.batch, state.champion, state.idle_generations)
        if state.champion.violations[0] == np.inf:
            return GENERATION_END
        state.age += 1
        group, ant = state.batch, best_member(state.batch)
        if state.age % _champion_period(state) == 0:
            settled = _champion_period(state) == 1 and state.idle_generations > 50
            group, ant = state.record if settled else state.champion, 0
        evaporate(state)
        mark(state, group.genomes[ant], 1.0, deposit_of(state, group, ant))
        least, most = trail_limits(state)
        if 0 < state.restart_after <= state.idle_generations:
            least, state.age, state.idle_generations = most, 0, 0
            state.champion.violations[0] = np.inf
            state.log.restarts += 1
        for city in range(len(state.pheromone)):
            for rank in range(state.pheromone.shape[1]):
                state.pheromone[city, rank] = min(most, max(least, state.pheromone[city, rank]))
        return GENERATION_END


@inline
def _champion_period(state: MMASState) -> int:
    """The generation's best marks its tour, and every so often the champion does instead."""
    age = state.age
    if age < 25 or not state.searching_locally:
        return 25
    return 5 if age < 75 else 3 if age < 125 else 2 if age < 250 else 1


@inline
def trail_limits(state: MMASState) -> tuple[float, float]:
    """Converged trails give the best tour with `best_chance`, if half the candidates are free."""
    cities, candidates = state.pheromone.shape
    most = deposit_of(state, state.record, 0) / state.evaporation
    if state.searching_locally:
        return most / (2 * cities), most
    each_step = state.best_chance ** (1 / cities)
    return min(most, most * (1 - each_step) / (each_step * max(1.0, candidates / 2))), most
