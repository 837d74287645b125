"""L-SHADE (Tanabe and Fukunaga 2014): differential evolution that learns F and CR from success.

The population shrinks linearly over the horizon. Replaced parents go to an archive, which lies in
the population's own rows past its first size, so that one index can name a donor from either.
"""

import math
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from evorun.algorithms.bases import BoxState, PopulationMethod
from evorun.algorithms.numeric.de_steps import add_two_differences, binomial_crossover
from evorun.compiled import Array, Scratch, State, inline, kernel
from evorun.encodings.reals import repair_point
from evorun.engine.interfaces import GENERATION_END, Space, Task
from evorun.engine.population import (
    copy_genes,
    copy_member,
    is_better,
    keep_improvements,
    rank_members,
)
from evorun.engine.random import BernoulliMask, below, normal, uniform
from evorun.settings import Count, NonNegative, PopulationSize, Probability

FINAL_SIZE = 4
# The scale of the draws of F and CR round their remembered values.
SPREAD = 0.1
# Marks a slot of the memory whose crossover rate stays 0 for good.
TERMINAL = -1.0


class LShadeLog(State):
    """The log row: the sizes of the population and the archive, and the means of M_F and M_CR."""

    population: int
    archive: int = 0
    weight: float = 0.5
    crossover_rate: float = 0.5


class LShadeState(BoxState):
    """The population with its archive, and the history of successful parameters."""

    log: LShadeLog
    first_size: int
    archive_rate: float
    greediness: float
    horizon: int
    spent: int = 0
    # M_F and M_CR, and the slot k that is updated next.
    weight_memory: Array
    rate_memory: Array
    slot: int = 0
    # F and CR of each trial.
    weights: Array
    rates: Array
    crossover_mask: BernoulliMask
    mutant: Scratch[Array]
    order: Scratch[Array]


class LShade(PopulationMethod):
    """Success-history based adaptive DE with linear population size reduction."""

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
        return LShadeState.extending(
            self.box_state(task),
            log=LShadeLog(population=size),
            first_size=size,
            archive_rate=self.archive_rate,
            greediness=self.greediness,
            horizon=self.horizon,
            weight_memory=np.full(self.memory, 0.5),
            rate_memory=np.full(self.memory, 0.5),
            weights=np.zeros(size),
            rates=np.zeros(size),
            crossover_mask=BernoulliMask(),
            mutant=task.space.row(),
            order=np.zeros(size, np.int64),
        )

    @staticmethod
    @kernel
    def ask(state: LShadeState) -> None:
        rng, size, x = state.rng, state.population.size, state.population.genomes
        if size == 0:
            return
        p_best = state.order[: max(2, round(state.greediness * size))]
        rank_members(state.population, p_best, False)
        state.batch.size = size
        for member in range(size):
            target, mutant, trial = x[member], state.mutant, state.batch.genomes[member]
            weight, rate = _draw_parameters(state)
            state.weights[member], state.rates[member] = weight, rate
            r1, r2 = _pick_donors(state, member)
            best = p_best[below(rng, len(p_best))]
            # current-to-pbest/1: v = x_i + F (x_pbest - x_i) + F (x_r1 - x_r2).
            add_two_differences(mutant, target, weight, x[best], target, x[r1], x[r2])
            binomial_crossover(rng, state.crossover_mask, rate, target, mutant, trial)
            repair_point(state.box, trial, target)

    @staticmethod
    @kernel
    def tell(state: LShadeState) -> int:
        _record_successes(state)
        keep_improvements(state.batch, state.population)
        state.spent += state.batch.size
        _reduce_population(state)
        return GENERATION_END

    def logged(self, state: LShadeState) -> LShadeLog:
        return state.log


@inline
def _draw_parameters(state: LShadeState) -> tuple[float, float]:
    """F from a Cauchy and CR from a normal distribution, round a random slot of the memory."""
    rng = state.rng
    slot, weight = below(rng, len(state.weight_memory)), 0.0
    while weight <= 0.0:
        weight = state.weight_memory[slot] + SPREAD * math.tan(math.pi * (uniform(rng) - 0.5))
    rate = min(1.0, max(0.0, state.rate_memory[slot] + SPREAD * normal(rng)))
    return min(weight, 1.0), 0.0 if state.rate_memory[slot] == TERMINAL else rate


@inline
def _pick_donors(state: LShadeState, target: int) -> tuple[int, int]:
    """The rows of r1 from the population, and of r2 from the population or the archive."""
    size = state.population.size
    r1 = r2 = target
    while r1 == target:
        r1 = below(state.rng, size)
    while r2 == target or r2 == r1:  # noqa: SIM109
        r2 = below(state.rng, size + state.log.archive)
    return r1, r2 + (state.first_size - size if r2 >= size else 0)


@inline
def _archive(state: LShadeState, member: int) -> None:
    """A full archive loses a random entry."""
    log, room = state.log, round(state.archive_rate * state.population.size)
    if room:
        place = log.archive if log.archive < room else below(state.rng, room)
        log.archive = min(room, log.archive + 1)
        genomes = state.population.genomes
        copy_genes(genomes[member], genomes[state.first_size + place])


@kernel
def _record_successes(state: LShadeState) -> None:
    """Archive the beaten parents, and update one slot of the memory.

    It takes the Lehmer means of the successful F and CR, weighted by the improvement.
    """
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
        terminal = state.rate_memory[slot] == TERMINAL or rates == 0.0
        state.rate_memory[slot] = TERMINAL if terminal else rate_squares / rates
        state.log.weight = state.weight_memory.mean()
        state.log.crossover_rate = np.maximum(state.rate_memory, 0.0).mean()


@kernel
def _reduce_population(state: LShadeState) -> None:
    """Linear population size reduction: the worst members go, and random ones of the archive."""
    group, log = state.population, state.log
    progress = min(1.0, state.spent / state.horizon)
    size = round(state.first_size + progress * (FINAL_SIZE - state.first_size))
    worst = state.order[: max(0, group.size - size)]
    rank_members(group, worst, True)
    for member in np.sort(worst)[::-1]:
        group.size -= 1
        copy_member(group, group.size, group, member)
    log.population = group.size
    while log.archive > round(state.archive_rate * group.size):
        dropped = state.first_size + below(state.rng, log.archive)
        log.archive -= 1
        copy_genes(group.genomes[state.first_size + log.archive], group.genomes[dropped])
