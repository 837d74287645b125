"""Individuals that carry their own step sizes (Schwefel 1981), for `es` and `ep`."""

import math
from typing import Literal

import numpy as np

from evorun.algorithms.bases import BoxState, PopulationMethod
from evorun.compiled import Array, Scratch, State, inline, kernel
from evorun.compiled.elementary import LN2, exp2
from evorun.encodings.reals import reals_of
from evorun.engine.interfaces import Task
from evorun.engine.population import Population, copy_genes, copy_member
from evorun.engine.random import fill_normal, normal
from evorun.settings import NonNegative, Positive


class StepLog(State):
    """The log row: the first parent's mean step size."""

    step: float = np.nan


class AdaptiveState(BoxState):
    """Parents and offspring, each with its own step sizes."""

    # A row of steps for each parent, child, and member of the pool that holds both.
    steps: Array
    child_steps: Array
    # Not scratch: if the problem changes, its members are scored again and may give the best.
    pool: Population
    pool_steps: Scratch[Array]
    order: Scratch[Array]
    least_steps: Array
    # The paper's τ' for the draw that all of a child's steps share, and τ for each step's own.
    common_rate: float
    own_rate: float
    noise: Scratch[Array]
    log: StepLog


class SelfAdaptive(PopulationMethod):
    """A method whose step sizes are inherited and mutated along with the genes."""

    initial_step: Positive
    least_step: NonNegative
    step_unit: Literal["range", "absolute"]

    @property
    def genomes_held(self) -> int:
        return 4 * (self.members + self.starting_size)

    def adaptive_state(self, task: Task, step_per_gene: bool) -> AdaptiveState:
        length, children = task.space.length, self.starting_size
        unit = reals_of(task.space).ranges if self.step_unit == "range" else np.ones(length)
        pool = self.members + children
        return AdaptiveState.extending(
            self.box_state(task),
            steps=np.zeros((self.members, length)),
            child_steps=np.tile(self.initial_step * unit, (children, 1)),
            pool=task.population(pool),
            pool_steps=np.zeros((pool, length)),
            order=np.zeros(self.members, np.int64),
            least_steps=self.least_step * unit,
            common_rate=1 / math.sqrt(2 * length),
            own_rate=1 / math.sqrt(2 * math.sqrt(length)) if step_per_gene else 0.0,
            noise=np.zeros((children, length)),
            log=StepLog(),
        )

    def logged(self, state: AdaptiveState) -> StepLog:
        return state.log


@inline
def _limited(state: AdaptiveState, gene: int, step: float) -> float:
    """No step falls below its least, or grows past its gene's range."""
    span = state.box.high[gene] - state.box.low[gene]
    return float(min(max(step, state.least_steps[gene]), span))


@inline
def scale_steps(state: AdaptiveState, steps: Array, exponent: float) -> None:
    """Multiply all the steps by exp(exponent)."""
    factor = exp2(exponent / LN2)
    for gene in range(len(steps)):
        steps[gene] = _limited(state, gene, steps[gene] * factor)


@inline
def _scale_each_step(state: AdaptiveState, steps: Array, common: float, own: Array) -> None:
    rate = state.own_rate
    for gene in range(len(steps)):
        steps[gene] = _limited(state, gene, steps[gene] * exp2((common + rate * own[gene]) / LN2))


@kernel
def adapt_child_steps(state: AdaptiveState) -> None:
    """Log-normal self-adaptation: step_i ← step_i exp(τ' N(0, 1) + τ N_i(0, 1))."""
    if state.own_rate:
        fill_normal(state.rng, state.noise[: state.batch.size].reshape(-1))
    for child in range(state.batch.size):
        common = state.common_rate * normal(state.rng)
        if state.own_rate:
            _scale_each_step(state, state.child_steps[child], common, state.noise[child])
        else:
            scale_steps(state, state.child_steps[child], common)


@kernel
def fill_pool(state: AdaptiveState, with_parents: bool) -> None:
    """The children come first, and so win ties."""
    pool, children = state.pool, state.batch.size
    pool.size = children + with_parents * state.population.size
    for child in range(children):
        copy_member(state.batch, child, pool, child)
        copy_genes(state.child_steps[child], state.pool_steps[child])
    for place in range(children, pool.size):
        copy_member(state.population, place - children, pool, place)
        copy_genes(state.steps[place - children], state.pool_steps[place])


@kernel
def admit_in_order(state: AdaptiveState) -> None:
    state.population.size = len(state.order)
    for place in range(len(state.order)):
        copy_member(state.pool, state.order[place], state.population, place)
        copy_genes(state.pool_steps[state.order[place]], state.steps[place])
    state.log.step = state.steps[0].mean()
