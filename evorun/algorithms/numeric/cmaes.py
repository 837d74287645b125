"""CMA-ES (Hansen and Ostermeier 2001) with the active update (Jastrebski and Arnold 2006).

Equations are numbered as in Hansen's tutorial (2016). `cma_update.py` has the formula of each
step, and `cma_restarts.py` the termination criteria and the IPOP and BIPOP restarts.
"""

import math
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from evorun.algorithms.bases import BoxState, PopulationMethod
from evorun.algorithms.numeric.cma_distribution import Gaussian, gaussian_for
from evorun.algorithms.numeric.cma_restarts import (
    Restarts,
    forget_search,
    next_search,
    record_generation,
    should_stop,
)
from evorun.algorithms.numeric.cma_update import (
    adapt_covariance,
    adapt_step_size,
    decompose_if_due,
    initialise,
    inject_repaired,
    is_stalled,
    sample_steps,
    select_and_recombine,
    update_covariance_path,
    update_sigma_path,
)
from evorun.compiled import Array, Routine, Scratch, State, kernel
from evorun.encodings.reals import reals_of, repair_point
from evorun.engine.interfaces import CONVERGED, GENERATION_END, Problem, Space, Task
from evorun.engine.population import Population, copy_genes, count_stagnant, rank_members
from evorun.errors import InputError
from evorun.settings import PopulationSize, Positive

MAX_GROWTH = 64
# Growth stops sooner where a generation would have more genes than this.
MAX_GROWN_GENES = 500_000
DIAGONAL_ABOVE = 100
MAX_FULL_LENGTH = 5000


class CMALog(State):
    """The log row: the step size, the population size λ, and the restarts so far."""

    sigma: float = np.nan
    population: int
    restarts: int = 0


class CMAState(BoxState):
    """The search distribution and its restarts. The population is the batch itself."""

    distribution: Gaussian
    # The distribution measures each gene as a share of its range.
    ranges: Array
    active: bool
    # Whether the starting population has given the first mean.
    started: bool = False
    # Whether the current search has met a termination criterion.
    ended: bool = False
    restarts: Restarts
    sample: Routine
    best_of_run: Population
    order: Scratch[Array]
    log: CMALog


def usual_population(space: Space) -> int:
    """Equation 48."""
    return 4 + int(3 * math.log(space.length))


class CovarianceAdaptation(PopulationMethod):
    """The covariance matrix adaptation evolution strategy, with restarts."""

    population: Annotated[PopulationSize, Field(ge=4)] | None  # type: ignore[assignment]
    sigma: Annotated[Positive, Field(le=1)]
    active: bool
    diagonal: bool | None
    restarts: Literal["ipop", "bipop", "none"]

    def suited_to(self, problem: Problem) -> Self:
        if problem.traits.least_population > usual_population(problem.space):
            return self.with_defaults(population=problem.traits.least_population)
        if not problem.traits.costly:
            return self
        # Whole rounds for 2, 4 or 8 workers, none of which may change the result.
        return self.with_defaults(population=-(-usual_population(problem.space) // 8) * 8)

    def fitted_to(self, space: Space) -> Self:
        if self.diagonal is False and space.length > MAX_FULL_LENGTH:
            raise InputError(f"Past {MAX_FULL_LENGTH:,} genes, algorithm.diagonal must be true.")
        population = usual_population(space)
        return self.with_defaults(population=population, diagonal=space.length > DIAGONAL_ABOVE)

    @property
    def genomes_held(self) -> int:
        return 3 * self.starting_size

    def _largest_population(self, space: Space) -> int:
        return MAX_GROWTH * self.starting_size

    def init(self, task: Task) -> CMAState:
        size, reals = self.starting_size, reals_of(task.space)
        restarts = Restarts(
            enabled=self.restarts != "none",
            bipop=self.restarts == "bipop",
            first_size=size,
            first_sigma=self.sigma,
            large_size=size,
            search_best=task.population(1),
            history=np.zeros(10 + min(100, 10 * reals.length // size)),
        )
        grown = min(self._largest_population(reals), MAX_GROWN_GENES // reals.length)
        capacity = max(size, grown if restarts.enabled else 0)
        batch = task.starting_batch(size, capacity)
        return CMAState(
            rng=task.rng,
            batch=batch,
            population=batch,
            box=reals.box,
            distribution=gaussian_for(reals.length, capacity, bool(self.diagonal)),
            ranges=reals.ranges,
            active=self.active,
            restarts=restarts,
            sample=task.sampler(),
            best_of_run=task.population(1),
            order=np.zeros(capacity, np.int64),
            log=CMALog(population=size),
        )

    @staticmethod
    @kernel
    def ask(state: CMAState) -> None:
        sample_generation(state)

    @staticmethod
    @kernel
    def tell(state: CMAState) -> int:
        learn_from_generation(state)
        return CONVERGED if state.ended and not state.restarts.enabled else GENERATION_END

    def logged(self, state: CMAState) -> CMALog:
        return state.log


@kernel
def sample_generation(state: CMAState) -> None:
    """Equation 40: x = m + sigma y. A sample outside the box counts where its repair puts it."""
    if not state.started:
        return
    if state.ended:
        _restart(state)
    g, batch, ranges = state.distribution, state.batch, state.ranges
    y, sigma, any_repaired = sample_steps(g, state.rng), g.sigma, False  # (38, 39)
    batch.size = g.size
    for k in range(g.size):
        x = batch.genomes[k]
        for gene in range(len(x)):
            x[gene] = g.mean[gene] + sigma * ranges[gene] * y[gene, k]
        if repair_point(state.box, x, g.mean):
            g.repaired[k] = any_repaired = True
            for gene in range(len(x)):
                y[gene, k] = (x[gene] - g.mean[gene]) / (sigma * ranges[gene])
    if any_repaired:
        inject_repaired(g)


@kernel
def update_distribution(g: Gaussian, order: Array, ranges: Array) -> None:
    """One generation's update, for samples that rank in this order."""
    g.generation += 1
    select_and_recombine(g, order, ranges)  # (41, 42)
    path_length = update_sigma_path(g)  # (43)
    adapt_step_size(g, path_length)  # (44)
    stalled = is_stalled(g, path_length)
    update_covariance_path(g, stalled)  # (45)
    adapt_covariance(g, order, stalled)  # (46, 47): the rank-one and rank-μ updates
    decompose_if_due(g)


@kernel
def learn_from_generation(state: CMAState) -> None:
    batch, g, restarts = state.batch, state.distribution, state.restarts
    order = state.order[: batch.size]
    rank_members(batch, order, False)
    count_stagnant(batch, state.best_of_run, 0)  # Only to keep the best up to date.
    if state.started:
        update_distribution(g, order, state.ranges)
        record_generation(restarts, g, batch, order)
        state.ended = should_stop(restarts, g, batch, order, state.best_of_run)
    else:
        begin_search(state, batch.genomes[order[0]], restarts.first_size, restarts.first_sigma)
    state.log.sigma, state.log.population = g.sigma, g.size


@kernel
def begin_search(state: CMAState, mean: Array, size: int, sigma: float) -> None:
    copy_genes(mean, state.distribution.mean)
    initialise(state.distribution, size, sigma, state.active)
    forget_search(state.restarts)
    state.started, state.ended = True, False


@kernel
def _restart(state: CMAState) -> None:
    size, sigma = next_search(state.restarts, state.rng, len(state.batch.genomes))
    state.sample(state.rng, state.distribution.mean)
    begin_search(state, state.distribution.mean, size, sigma)
    state.log.restarts += 1
