"""L-SHADE (Tanabe and Fukunaga 2014): differential evolution that learns F and CR from success.

The population shrinks linearly over the horizon. Replaced parents go to an archive, which lies in
the population's own rows past its first size, so that one index can name a donor from either.
"""

import math
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from evorun.algorithms.bases import PopulationMethod
from evorun.algorithms.numeric.de import TrialState, build_trial
from evorun.compiled import Array, State, inline, kernel
from evorun.engine.interfaces import GENERATION_END, Space, Task
from evorun.engine.population import (
    copy_genes,
    copy_member,
    is_better,
    keep_improvements,
    rank_members,
)
from evorun.engine.random import BernoulliMask, Stream, below, normal, uniform
from evorun.settings import Count, NonNegative, PopulationSize, Probability

FINAL_SIZE = 4
SPREAD = 0.1
# Marks a slot of the memory whose crossover rate stays 0 for good.
TERMINAL = -1.0


class Census(State):
    population: int
    archive: int = 0
    weight: float = 0.5
    crossover_rate: float = 0.5


class LShadeState(TrialState):
    census: Census
    first_size: int
    archive_rate: float
    greediness: float
    horizon: int
    spent: int = 0
    weight_memory: Array
    rate_memory: Array
    slot: int = 0
    # For each trial.
    weights: Array
    rates: Array
    order: Array


class LShade(PopulationMethod):
    population: Annotated[PopulationSize, Field(ge=FINAL_SIZE)] | None  # type: ignore[assignment]
    memory: Annotated[Count, Field(le=10_000)]
    archive_rate: Annotated[NonNegative, Field(le=10)]
    greediness: Probability

    def fitted_to(self, space: Space) -> Self:
        return self.with_defaults(population=min(18 * space.length, 2000))

    @property
    def members(self) -> int:
        return self.starting_size + round(self.archive_rate * self.starting_size)

    def init(self, task: Task) -> LShadeState:
        assert self.horizon is not None
        size = self.starting_size
        return LShadeState(
            **self.box_fields(task),
            coins=BernoulliMask(),
            census=Census(population=size),
            first_size=size,
            archive_rate=self.archive_rate,
            greediness=self.greediness,
            horizon=self.horizon,
            weight_memory=np.full(self.memory, 0.5),
            rate_memory=np.full(self.memory, 0.5),
            weights=np.zeros(size),
            rates=np.zeros(size),
            order=np.zeros(size, np.int64),
        )

    @staticmethod
    @kernel
    def ask(state: LShadeState) -> None:
        rng, size = state.rng, state.population.size
        if size == 0:
            return
        leaders = state.order[: max(2, round(state.greediness * size))]
        rank_members(state.population, leaders, False)
        state.batch.size = size
        for target in range(size):
            slot = below(rng, len(state.weight_memory))
            weight = state.weights[target] = _draw_weight(rng, state.weight_memory[slot])
            rate = min(1.0, max(0.0, state.rate_memory[slot] + SPREAD * normal(rng)))
            rate = state.rates[target] = 0.0 if state.rate_memory[slot] == TERMINAL else rate
            plus = minus = target
            while plus == target:
                plus = below(rng, size)
            while minus == target or minus == plus:  # noqa: SIM109
                minus = below(rng, size + state.census.archive)
            minus += state.first_size - size if minus >= size else 0
            donors = target, plus, minus, leaders[below(rng, len(leaders))], target
            build_trial(state, target, donors, weight, rate, True)

    @staticmethod
    @kernel
    def tell(state: LShadeState) -> int:
        _learn(state)
        keep_improvements(state.batch, state.population)
        state.spent += state.batch.size
        share = min(1.0, state.spent / state.horizon)
        _shrink(state, round(state.first_size + share * (FINAL_SIZE - state.first_size)))
        return GENERATION_END

    def logged(self, state: LShadeState) -> Census:
        return state.census


@inline
def _draw_weight(rng: Stream, centre: float) -> float:
    weight = 0.0
    while weight <= 0.0:
        weight = centre + SPREAD * math.tan(math.pi * (uniform(rng) - 0.5))
    return min(weight, 1.0)


@inline
def _archive(state: LShadeState, member: int) -> None:
    census, room = state.census, round(state.archive_rate * state.population.size)
    if room:
        place = census.archive if census.archive < room else below(state.rng, room)
        census.archive = min(room, census.archive + 1)
        genomes = state.population.genomes
        copy_genes(genomes[member], genomes[state.first_size + place])


@kernel
def _learn(state: LShadeState) -> None:
    """One slot of the memory takes the Lehmer means of what succeeded, weighted by the gain."""
    batch, parents = state.batch, state.population
    weights = weight_squares = rates = rate_squares = 0.0
    for member in range(parents.size):
        if is_better(batch, member, parents, member):
            _archive(state, member)
            gain = parents.violations[member] - batch.violations[member]
            gain = gain if gain else parents.costs[member, 0] - batch.costs[member, 0]
            if gain < 1e300:
                weights += gain * state.weights[member]
                weight_squares += gain * state.weights[member] ** 2
                rates += gain * state.rates[member]
                rate_squares += gain * state.rates[member] ** 2
    if weight_squares > 0.0:
        slot, state.slot = state.slot, (state.slot + 1) % len(state.rate_memory)
        state.weight_memory[slot] = weight_squares / weights
        stuck = state.rate_memory[slot] == TERMINAL or rates == 0.0
        state.rate_memory[slot] = TERMINAL if stuck else rate_squares / rates
        state.census.weight = state.weight_memory.mean()
        state.census.crossover_rate = np.maximum(state.rate_memory, 0.0).mean()


@kernel
def _shrink(state: LShadeState, size: int) -> None:
    group, census = state.population, state.census
    worst = state.order[: max(0, group.size - size)]
    rank_members(group, worst, True)
    for member in np.sort(worst)[::-1]:
        group.size -= 1
        copy_member(group, group.size, group, member)
    census.population = group.size
    while census.archive > round(state.archive_rate * group.size):
        dropped = state.first_size + below(state.rng, census.archive)
        census.archive -= 1
        copy_genes(group.genomes[state.first_size + census.archive], group.genomes[dropped])
