"""Cuckoo search (Yang and Deb 2009).

A flight goes in a uniformly random direction, for a Lévy (Mantegna 1994) or normal distance. Its
egg takes the place of the worst in a random nest, if it is better. The worst eggs are then
discovered and abandoned, and random ones replace them.
"""

import math
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from evorun.algorithms.bases import BoxState, PopulationMethod, geometric_between
from evorun.compiled import Array, Routine, Scratch, State, inline, kernel
from evorun.encodings.reals import repair_point
from evorun.engine.interfaces import GENERATION_END, MID_GENERATION, Task
from evorun.engine.population import (
    copy_member,
    copy_population,
    draw_members,
    is_better,
    rank_members,
)
from evorun.engine.random import below, fill_normal, normal
from evorun.settings import Count, Positive, Probability, Real


class CuckooLog(State):
    """The log row: the current scale of a flight."""

    step: float


class CuckooState(BoxState):
    """The eggs, nest by nest, and the schedule of the flights' scale."""

    sample: Routine
    eggs: int
    # 0 for Brownian flights.
    levy_exponent: float
    levy_scale: float
    first_step: float
    final_step: float
    horizon: int
    spent: int = 0
    discovered: Scratch[Array]
    abandoning: bool = False
    log: CuckooLog


def mantegna_scale(beta: float) -> float:
    top = math.gamma(1 + beta) * math.sin(math.pi * beta / 2)
    return float((top / (math.gamma((1 + beta) / 2) * beta * 2 ** ((beta - 1) / 2))) ** (1 / beta))


class CuckooSearch(PopulationMethod):
    """Cuckoo search, with Lévy or Brownian flights."""

    eggs: Annotated[Count, Field(le=1000)]
    flight: Literal["levy", "brownian"]
    levy_exponent: Annotated[Real, Field(ge=0.3, lt=2)]
    discovery: Annotated[Probability, Field(lt=1)]
    step: Positive
    final_step: Positive

    @property
    def starting_size(self) -> int:
        return self.population * self.eggs

    @property
    def generation_size(self) -> int:
        return self.starting_size + int(self.discovery * self.starting_size)

    def init(self, task: Task) -> CuckooState:
        assert self.horizon is not None
        return CuckooState.extending(
            self.box_state(task),
            sample=task.sampler(),
            eggs=self.eggs,
            levy_exponent=self.levy_exponent if self.flight == "levy" else 0.0,
            levy_scale=mantegna_scale(self.levy_exponent),
            first_step=self.step,
            final_step=self.final_step,
            horizon=self.horizon,
            discovered=np.zeros(self.generation_size - self.starting_size, np.int64),
            log=CuckooLog(step=self.step),
        )

    @staticmethod
    @kernel
    def ask(state: CuckooState) -> None:
        eggs, batch = state.population, state.batch
        if state.abandoning:
            batch.size = len(state.discovered)
            draw_members(state.sample, state.rng, batch, 0)
        elif eggs.size:
            batch.size = eggs.size
            fill_normal(state.rng, batch.genomes[: batch.size].reshape(-1))
            for egg in range(eggs.size):
                fly(state, eggs.genomes[egg], batch.genomes[egg], flight_length(state))

    @staticmethod
    @kernel
    def tell(state: CuckooState) -> int:
        eggs, batch = state.population, state.batch
        state.spent += batch.size
        if eggs.size == 0:
            copy_population(batch, eggs)
        elif state.abandoning:
            rank_members(eggs, state.discovered, True)
            for row in range(batch.size):
                copy_member(batch, row, eggs, state.discovered[row])
            state.abandoning = False
        else:
            for row in range(batch.size):
                lay(state, row, below(state.rng, eggs.size // state.eggs))
            state.abandoning = len(state.discovered) > 0
        share = state.spent / state.horizon
        state.log.step = geometric_between(state.first_step, state.final_step, share)
        return MID_GENERATION if state.abandoning else GENERATION_END

    def logged(self, state: CuckooState) -> CuckooLog:
        return state.log


@inline
def flight_length(state: CuckooState) -> float:
    length = state.log.step * normal(state.rng)
    if state.levy_exponent:
        length *= state.levy_scale / abs(normal(state.rng)) ** (1 / state.levy_exponent)
    return length


@inline
def fly(state: CuckooState, start: Array, point: Array, length: float) -> None:
    """`point` comes in holding the direction. Lengths are in shares of each gene's range."""
    squares, box = 0.0, state.box
    for gene in range(len(point)):
        squares += point[gene] ** 2
    stretch = length / math.sqrt(squares)
    for gene in range(len(point)):
        point[gene] = start[gene] + stretch * point[gene] * (box.high[gene] - box.low[gene])
    repair_point(box, point, start)


@inline
def lay(state: CuckooState, row: int, nest: int) -> None:
    eggs, worst = state.population, nest * state.eggs
    for egg in range(worst + 1, worst + state.eggs):
        worst = egg if is_better(eggs, worst, eggs, egg) else worst
    if is_better(state.batch, row, eggs, worst):
        copy_member(state.batch, row, eggs, worst)
