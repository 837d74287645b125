"""When a search of CMA-ES ends, and the population and step size of the next.

IPOP (Auger and Hansen 2005) doubles the population each time. BIPOP (Hansen 2009) spends as many
evaluations again on small local searches. Criteria are named as in Hansen's tutorial (2016).
"""

import numpy as np

from evorun.algorithms.numeric.cma_distribution import Gaussian, widest_deviation
from evorun.compiled import Array, State, inline, kernel
from evorun.engine.population import Population, count_stagnant
from evorun.engine.random import Stream, uniform

# As a share of the best cost.
TOL_FUN = 1e-13
# As shares of each gene's range.
TOL_X = 1e-15
TOL_X_UP = 1e3
# A search is given up when it trails the best by this many times the spread of its recent costs.
TRAILING_SPREADS = 100.0


class Restarts(State):
    """The restart strategy, and what the termination criteria remember of the current search."""

    enabled: bool
    bipop: bool
    first_size: int
    first_sigma: float
    large_size: int
    # Evaluations by large searches, less those by small ones.
    balance: int = 0
    is_large: bool = True
    # The current search's best member, and the best cost of each of its last generations.
    search_best: Population
    history: Array
    stagnant_generations: int = 0


@inline
def forget_search(restarts: Restarts) -> None:
    restarts.search_best.violations[0], restarts.stagnant_generations = np.inf, 0


@inline
def record_generation(restarts: Restarts, g: Gaussian, batch: Population, order: Array) -> None:
    restarts.history[(g.generation - 1) % len(restarts.history)] = batch.costs[order[0], 0]
    restarts.stagnant_generations = count_stagnant(
        batch, restarts.search_best, restarts.stagnant_generations
    )
    restarts.balance += batch.size if restarts.is_large else -batch.size


@kernel
def should_stop(
    restarts: Restarts, g: Gaussian, batch: Population, order: Array, best_of_run: Population
) -> bool:
    condition_cov = g.degenerate
    tol_x = not TOL_X < widest_deviation(g) < TOL_X_UP
    stagnation = restarts.stagnant_generations > 120 + 30 * len(g.mean) // g.size
    if condition_cov or tol_x or stagnation:
        return True
    # The other criteria need a full history, and costs that can be compared.
    best, history, median = restarts.search_best, restarts.history, order[len(order) // 2]
    if g.generation < len(history) or batch.violations[median] != best.violations[0]:
        return False
    spread = max(history.max(), batch.costs[median, 0]) - history.min()
    tol_fun = spread <= TOL_FUN * abs(best.costs[0, 0])
    # Not in the tutorial: the search is converging on a local optimum worse than a known one.
    trailing = spread <= (best.costs[0, 0] - best_of_run.costs[0, 0]) / TRAILING_SPREADS
    return bool(tol_fun or trailing)


@kernel
def next_search(restarts: Restarts, rng: Stream, max_size: int) -> tuple[int, float]:
    """Its λ and sigma. A population that would outgrow `max_size` returns to its first size."""
    size, sigma = restarts.first_size, restarts.first_sigma
    restarts.is_large = not restarts.bipop or restarts.balance <= 0
    if restarts.is_large:
        doubled = 2 * restarts.large_size
        size = restarts.large_size = doubled if doubled <= max_size else size
    else:
        draw = uniform(rng)
        size = int(size * max(1.0, restarts.large_size / (2 * size)) ** (draw * draw))
        sigma *= 10.0 ** (-2.0 * uniform(rng))
    return size, sigma
