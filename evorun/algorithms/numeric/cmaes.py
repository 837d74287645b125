"""CMA-ES (Hansen and Ostermeier 2001) with the active update (Jastrebski and Arnold 2006).

It restarts with a growing population (IPOP, Auger and Hansen 2005), or by turns with that and with
small local searches (BIPOP, Hansen 2009).
"""

import math
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from evorun.algorithms.bases import BoxState, PopulationMethod
from evorun.algorithms.numeric import cma_update as gaussian
from evorun.algorithms.numeric.cma_update import (
    Gaussian,
    absorb_moves,
    draw,
    reset,
    samples,
    update,
)
from evorun.compiled import Array, Routine, State, kernel
from evorun.encodings.reals import reals_of, repair_point
from evorun.engine.interfaces import CONVERGED, GENERATION_END, Problem, Space, Task
from evorun.engine.population import Population, copy_genes, count_stagnant, rank_members
from evorun.engine.random import uniform
from evorun.errors import InputError
from evorun.settings import PopulationSize, Positive

MAX_GROWTH = 64
# Growth stops sooner where a generation would have more genes than this.
MAX_GROWN_GENES = 500_000
DIAGONAL_ABOVE = 100
MAX_FULL_LENGTH = 5000
# A search ends when its costs agree to this share, or its steps are this share of the ranges.
COST_TOLERANCE = 1e-13
STEP_TOLERANCE = 1e-15
# It is given up when it trails the best by this many times the spread of its recent costs.
HOPELESS = 100.0


class Restarts(State):
    sigma: float = np.nan
    population: int
    restarts: int = 0


class CMAState(BoxState):
    distribution: Gaussian
    ranges: Array
    sample: Routine
    order: Array
    log: Restarts
    first_size: int
    first_sigma: float
    active: bool
    restarting: bool
    alternating: bool
    started: bool = False
    ended: bool = False
    # The best of all searches and of this one, and this one's recent best costs.
    record: Population
    own_record: Population
    idle_generations: int = 0
    history: Array
    large_size: int
    # Evaluations by large searches, less those by small ones.
    balance: int = 0
    is_large: bool = True


def _usual_population(space: Space) -> int:
    return 4 + int(3 * math.log(space.length))


class CovarianceAdaptation(PopulationMethod):
    population: Annotated[PopulationSize, Field(ge=4)] | None  # type: ignore[assignment]
    sigma: Annotated[Positive, Field(le=1)]
    active: bool
    diagonal: bool | None
    restarts: Literal["ipop", "bipop", "none"]

    def suited_to(self, problem: Problem) -> Self:
        if problem.traits.least_population > _usual_population(problem.space):
            return self.with_defaults(population=problem.traits.least_population)
        if not problem.traits.costly:
            return self
        # Whole rounds for 2, 4 or 8 workers, none of which may change the result.
        return self.with_defaults(population=-(-_usual_population(problem.space) // 8) * 8)

    def fitted_to(self, space: Space) -> Self:
        if self.diagonal is False and space.length > MAX_FULL_LENGTH:
            raise InputError(f"Past {MAX_FULL_LENGTH:,} genes, algorithm.diagonal must be true.")
        population = _usual_population(space)
        return self.with_defaults(population=population, diagonal=space.length > DIAGONAL_ABOVE)

    @property
    def genomes_held(self) -> int:
        return 3 * self.starting_size

    def cma_fields(self, task: Task) -> dict[str, Any]:
        size, length = self.starting_size, task.space.length
        grown = min(MAX_GROWTH * size, MAX_GROWN_GENES // length) if self.restarts != "none" else 0
        batch = task.starting_batch(size, max(size, grown))
        return {
            "rng": task.rng,
            "batch": batch,
            "population": batch,
            "box": reals_of(task.space).box,
            "distribution": gaussian.gaussian_for(length, len(batch.genomes), bool(self.diagonal)),
            "ranges": reals_of(task.space).ranges,
            "sample": task.sampler(),
            "order": np.zeros(len(batch.genomes), np.int64),
            "log": Restarts(population=size),
            "first_size": size,
            "first_sigma": self.sigma,
            "active": self.active,
            "restarting": self.restarts != "none",
            "alternating": self.restarts == "bipop",
            "record": task.population(1),
            "own_record": task.population(1),
            "history": np.zeros(10 + min(100, 10 * length // size)),
            "large_size": size,
        }

    def init(self, task: Task) -> CMAState:
        return CMAState(**self.cma_fields(task))

    @staticmethod
    @kernel
    def ask(state: CMAState) -> None:
        sample_generation(state)

    @staticmethod
    @kernel
    def tell(state: CMAState) -> int:
        learn(state)
        return CONVERGED if state.ended and not state.restarting else GENERATION_END

    def logged(self, state: CMAState) -> Restarts:
        return state.log


@kernel
def begin_search(state: CMAState, mean: Array, size: int, sigma: float) -> None:
    copy_genes(mean, state.distribution.mean)
    reset(state.distribution, size, sigma, state.active)
    state.started, state.ended, state.idle_generations = True, False, 0
    state.own_record.violations[0] = np.inf


@kernel
def _restart(state: CMAState) -> None:
    size, sigma = state.first_size, state.first_sigma
    state.is_large = not state.alternating or state.balance <= 0
    if state.is_large:
        doubled = 2 * state.large_size
        size = state.large_size = doubled if doubled <= len(state.order) else size
    else:
        draw = uniform(state.rng)
        size = int(size * max(1.0, state.large_size / (2 * size)) ** (draw * draw))
        sigma *= 10.0 ** (-2.0 * uniform(state.rng))
    state.sample(state.rng, state.distribution.mean)
    begin_search(state, state.distribution.mean, size, sigma)
    state.log.restarts += 1


@kernel
def sample_generation(state: CMAState) -> None:
    if not state.started:
        return
    if state.ended:
        _restart(state)
    g, batch, ranges = state.distribution, state.batch, state.ranges
    draw(g, state.rng)
    y, sigma, any_moved = samples(g, g.y_values), g.sigma, False
    batch.size = g.size
    for k in range(g.size):
        point = batch.genomes[k]
        for gene in range(len(point)):
            point[gene] = g.mean[gene] + sigma * ranges[gene] * y[gene, k]
        if repair_point(state.box, point, g.mean):
            g.moved[k] = any_moved = True
            for gene in range(len(point)):
                y[gene, k] = (point[gene] - g.mean[gene]) / (sigma * ranges[gene])
    if any_moved:
        absorb_moves(g)


@kernel
def _has_ended(state: CMAState, order: Array) -> bool:
    g, batch, own, history = state.distribution, state.batch, state.own_record, state.history
    best, middle = order[0], order[len(order) // 2]
    history[(g.generation - 1) % len(history)] = batch.costs[best, 0]
    if g.degenerate or not STEP_TOLERANCE < gaussian.widest_deviation(g) < 1e3:
        return True
    if state.idle_generations > 120 + 30 * len(g.mean) // g.size:
        return True
    if g.generation < len(history) or batch.violations[middle] != own.violations[0]:
        return False
    spread = max(history.max(), batch.costs[middle, 0]) - history.min()
    behind = own.costs[0, 0] - state.record.costs[0, 0]
    return bool(spread <= max(COST_TOLERANCE * abs(own.costs[0, 0]), behind / HOPELESS))


@kernel
def learn(state: CMAState) -> None:
    batch, g = state.batch, state.distribution
    order = state.order[: batch.size]
    rank_members(batch, order, False)
    count_stagnant(batch, state.record, 0)
    if state.started:
        update(g, order, state.ranges)
        state.idle_generations = count_stagnant(batch, state.own_record, state.idle_generations)
        state.balance += batch.size if state.is_large else -batch.size
        state.ended = _has_ended(state, order)
    else:
        begin_search(state, batch.genomes[order[0]], state.first_size, state.first_sigma)
    state.log.sigma, state.log.population = g.sigma, g.size
