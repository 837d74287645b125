"""Ant System, Ant Colony System and MAX-MIN Ant System, which differ in their pheromone updates."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from evorun.algorithms.tours.colony import (
    Colony,
    ColonyState,
    evaporate,
    inverse_length,
    update_pheromone,
    update_weights,
)
from evorun.compiled import inline, kernel
from evorun.engine.interfaces import GENERATION_END, Space, Task
from evorun.engine.population import Population, best_member, count_stagnant
from evorun.operators.tours.building import build_tour
from evorun.settings import Probability, Whole

MAX_DEFAULT_ANTS = 100


class AntSystem(Colony):
    """Dorigo (1992): every ant deposits, so that τ = (1 - evaporation) τ + evaporation Σ 1 / L."""

    def fitted_to(self, space: Space) -> Self:
        return self.with_defaults(population=min(space.length, MAX_DEFAULT_ANTS), evaporation=0.5)

    def init(self, task: Task) -> ColonyState:
        return self.colony_state(task, float(self.generation_size))

    @staticmethod
    @kernel
    def tell(state: ColonyState) -> int:
        evaporate(state)
        for ant in range(state.batch.size):
            amount = state.evaporation * inverse_length(state, state.batch, ant)
            update_pheromone(state, state.batch.genomes[ant], 1.0, amount)
        return GENERATION_END


class ACSState(ColonyState):
    """A colony with the parameters q0 (`greed`) and ξ (`wear`) of Ant Colony System."""

    greed: float
    wear: float


class AntColonySystem(Colony):
    """Dorigo and Gambardella (1997): each ant updates locally, and the best tour globally."""

    greed: Probability
    wear: Probability

    def fitted_to(self, space: Space) -> Self:
        return self.with_defaults(population=10, evaporation=0.1)

    def init(self, task: Task) -> ACSState:
        colony = self.colony_state(task, 1 / task.space.length)
        return ACSState.extending(colony, greed=self.greed, wear=self.wear)

    @staticmethod
    @kernel
    def ask(state: Any) -> None:
        update_weights(state)
        for ant in range(state.given, state.batch.size):
            tour = state.batch.genomes[ant]
            build_tour(state.builder, state.rng, state.weights, state.greed, tour)
            # The local update can wait for the whole tour, since no ant takes an edge twice.
            update_pheromone(state, tour, 1.0 - state.wear, state.wear / len(tour))
        state.given = 0

    @staticmethod
    @kernel
    def tell(state: ACSState) -> int:
        count_stagnant(state.batch, state.best_so_far, 0)
        if state.best_so_far.violations[0] < np.inf:
            amount = state.evaporation * inverse_length(state, state.best_so_far, 0)
            update_pheromone(state, state.best_so_far.genomes[0], 1.0 - state.evaporation, amount)
        return GENERATION_END


class MMASState(ColonyState):
    """A colony with the restart-best tour of MAX-MIN Ant System."""

    best_chance: float
    restart_after: int
    has_local_search: bool
    # The best tour since the pheromone was last reset, the generations since that reset, and the
    # generations since that tour was found.
    restart_best: Population
    age: int = 0
    stagnant_generations: int = 0


class MaxMinAntSystem(Colony):
    """Stützle and Hoos (2000): one ant deposits, and the pheromone stays between two limits."""

    best_chance: Annotated[Probability, Field(gt=0, lt=1)]
    restart_after: Whole

    def with_operators(self, operators: Mapping[str, Any]) -> Self:
        if "local_search" in operators:
            return self.with_defaults(population=25, evaporation=0.2)
        return self

    def fitted_to(self, space: Space) -> Self:
        return self.with_defaults(population=min(space.length, MAX_DEFAULT_ANTS), evaporation=0.02)

    def init(self, task: Task) -> MMASState:
        return MMASState.extending(
            self.colony_state(task, 1 / (self.evaporation or 1)),
            best_chance=self.best_chance,
            restart_after=self.restart_after,
            has_local_search="local_search" in task.operators,
            restart_best=task.population(1),
        )

    @staticmethod
    @kernel
    def tell(state: MMASState) -> int:
        count_stagnant(state.batch, state.best_so_far, 0)
        state.stagnant_generations = count_stagnant(
            state.batch, state.restart_best, state.stagnant_generations
        )
        if state.restart_best.violations[0] == np.inf:
            return GENERATION_END
        state.age += 1
        group, ant = state.batch, best_member(state.batch)
        if state.age % _restart_best_period(state) == 0:
            settled = _restart_best_period(state) == 1 and state.stagnant_generations > 50
            group, ant = state.best_so_far if settled else state.restart_best, 0
        evaporate(state)
        update_pheromone(state, group.genomes[ant], 1.0, inverse_length(state, group, ant))
        least, most = trail_limits(state)
        if 0 < state.restart_after <= state.stagnant_generations:
            least, state.age, state.stagnant_generations = most, 0, 0
            state.restart_best.violations[0] = np.inf
            state.log.restarts += 1
        for city in range(len(state.pheromone)):
            for rank in range(state.pheromone.shape[1]):
                state.pheromone[city, rank] = min(most, max(least, state.pheromone[city, rank]))
        return GENERATION_END


@inline
def _restart_best_period(state: MMASState) -> int:
    """The iteration-best ant deposits, but once in this many generations the restart-best does."""
    age = state.age
    if age < 25 or not state.has_local_search:
        return 25
    return 5 if age < 75 else 3 if age < 125 else 2 if age < 250 else 1


@inline
def trail_limits(state: MMASState) -> tuple[float, float]:
    """τ_min and τ_max, such that a converged colony builds the best tour with `best_chance`."""
    cities, candidates = state.pheromone.shape
    most = inverse_length(state, state.best_so_far, 0) / state.evaporation
    if state.has_local_search:
        return most / (2 * cities), most
    # On average half of a city's candidates are still unvisited.
    each_step = state.best_chance ** (1 / cities)
    return min(most, most * (1 - each_step) / (each_step * max(1.0, candidates / 2))), most
