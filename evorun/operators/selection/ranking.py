"""Selection by rank alone. Each rank has a fixed share, which equal members pool."""

from typing import Annotated

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.engine.interfaces import Task
from evorun.engine.population import Population, is_better, rank_members
from evorun.engine.random import Stream
from evorun.operators.roles import Selection
from evorun.operators.selection.sus import sample_evenly
from evorun.settings import Probability, Real


class _Ladder(Struct):
    rank_shares: Array
    ranked: Array
    shares: Array


@kernel
def _select(ladder: _Ladder, rng: Stream, group: Population, chosen: Array) -> None:
    ranked, first, pooled = ladder.ranked, 0, 0.0
    rank_members(group, ranked, False)
    for stop in range(1, len(ranked) + 1):
        pooled += ladder.rank_shares[stop - 1]
        if stop == len(ranked) or is_better(group, ranked[first], group, ranked[stop]):
            for member in ranked[first:stop]:
                ladder.shares[member] = pooled / (stop - first)
            first, pooled = stop, 0.0
    sample_evenly(rng, ladder.shares, chosen)


def _by_rank(weights: Array) -> Routine:
    ranked, shares = np.zeros(len(weights), np.int64), np.zeros(len(weights))
    return Routine(
        _select, _Ladder(rank_shares=weights / weights.sum(), ranked=ranked, shares=shares)
    )


class LinearRanking(Selection):
    """Baker (1985): the best expects `pressure` copies, and the worst 2 - pressure."""

    pressure: Annotated[Real, Field(ge=1, le=2)]

    def routine(self, task: Task, population: int) -> Routine:
        return _by_rank(np.linspace(self.pressure, 2 - self.pressure, population))


class Truncation(Selection):
    """Mühlenbein and Schlierkamp-Voosen (1993): the best `share` of the members breed equally."""

    share: Annotated[Probability, Field(gt=0)]

    def routine(self, task: Task, population: int) -> Routine:
        return _by_rank(1.0 * (np.arange(population) < max(1, round(self.share * population))))
