"""The genomes among which a noisy run chooses its answer, and the order that ranks them."""

from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest

import moocore
import numpy as np

from evorun.compiled import Array, Routine, State, kernel
from evorun.engine.interfaces import Space
from evorun.engine.population import Population, copy_member, is_better, worst_member

BEST_DRAWS = 32
# How many of the best draws each centroid is taken of.
CENTROIDS = (16, 4, BEST_DRAWS)
# The kinds of space in which a mean of genomes, rounded if need be, is a genome.
AVERAGED = ("reals", "bits")


class BestDraws(State):
    """The best single scores of the whole search, which its population may have lost since."""

    batch: Population
    best_draws: Population
    worst_draw: int = 0

    @property
    def routine(self) -> Routine:
        return Routine(_keep_if_among_best, self).link(0)


@kernel
def _keep_if_among_best(state: BestDraws, member: int) -> None:
    kept = state.best_draws
    if is_better(state.batch, member, kept, state.worst_draw):
        copy_member(state.batch, member, kept, state.worst_draw)
        state.worst_draw = worst_member(kept)


def watch_best_draws(space: Space, batch: Population) -> BestDraws:
    kept = space.population(BEST_DRAWS, batch.costs.shape[1])
    kept.size = BEST_DRAWS
    return BestDraws(batch=batch, best_draws=kept)


def _spread_out(costs: Array) -> Array:
    """Farthest-point order, from the best in the first objective, so any first few span a front."""
    scaled = (costs - costs.min(axis=0)) / np.ptp(costs, axis=0).clip(np.finfo(float).tiny)
    order, gaps = [int(scaled[:, 0].argmin())], np.full(len(costs), np.inf)
    for _ in costs[1:]:
        gaps = np.minimum(gaps, np.linalg.norm(scaled - scaled[order[-1]], axis=1))
        gaps[order[-1]] = -1
        order.append(int(gaps.argmax()))
    return np.array(order)


def ranking(costs: Array, violations: Array) -> Array:
    """The rows, best first. Several objectives go by Pareto rank, and then by spread."""
    if costs.shape[1] == 1:
        return np.lexsort((costs[:, 0], violations))
    ranks, places = np.zeros((2, len(costs)), int)
    if len(feasible := np.flatnonzero(violations == 0)):
        ranks[feasible] = moocore.pareto_rank(costs[feasible])
    for rank in np.unique(ranks[feasible]):
        members = feasible[ranks[feasible] == rank]
        places[members[_spread_out(costs[members])]] = np.arange(len(members))
    return np.lexsort((places, ranks, violations))


def rows_of(group: Population, size: int) -> tuple[Array, Array, Array]:
    return group.genomes[:size], group.costs[:size], group.violations[:size]


def valid_in_order(*groups: tuple[Array, Array, Array]) -> Array:
    """Of groups as `rows_of` gives them, the genomes that have not failed, best first."""
    genomes, costs, violations = map(np.concatenate, zip(*groups, strict=True))
    order = ranking(costs, violations)
    return np.array(genomes[order[violations[order] < np.inf]])


def _centroids(space: Space, groups: Iterable[Array]) -> Iterator[Array]:
    """A mean of many good points has less of their noise than any one of them."""
    for genomes in groups if space.kind in AVERAGED else ():
        if len(genomes) > 1:
            mean = genomes.mean(axis=0)
            # Rounding may carry a mean past a bound that all the genomes lie on.
            mean = mean.clip(genomes.min(axis=0), genomes.max(axis=0))
            yield mean if genomes.dtype.kind == "f" else mean.round().astype(genomes.dtype)


def candidates(space: Space, own: list[Array], best_draws: Array, members: Array) -> list[Array]:
    """For one objective, the most promising first. `own` are the algorithm's, and come first.

    The best draw follows the first of them, since a point that was never evaluated may fail.
    """
    better_half = members[: len(members) // 2]
    first, *others = (best_draws[:count] for count in CENTROIDS)
    centroids = _centroids(space, (first, better_half, *others))
    turns = chain.from_iterable(zip_longest(centroids, members[:BEST_DRAWS], best_draws[1:]))
    return [*own[:1], *best_draws[:1], *own[1:], *(each for each in turns if each is not None)]
