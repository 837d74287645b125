"""Selection by rank alone. Each rank has a fixed probability, which tied members share."""

from typing import Annotated

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.engine.interfaces import Task
from evorun.engine.population import Population, is_better, rank_members
from evorun.engine.random import Stream
from evorun.operators.roles import Selection
from evorun.operators.selection.sus import universal_sample
from evorun.settings import Probability, Real


class _RankWeights(Struct):
    by_rank: Array
    ranked: Array
    probabilities: Array


@kernel
def _select(ranks: _RankWeights, rng: Stream, group: Population, chosen: Array) -> None:
    ranked, first, pooled = ranks.ranked, 0, 0.0
    rank_members(group, ranked, False)
    for stop in range(1, len(ranked) + 1):
        pooled += ranks.by_rank[stop - 1]
        if stop == len(ranked) or is_better(group, ranked[first], group, ranked[stop]):
            for member in ranked[first:stop]:
                ranks.probabilities[member] = pooled / (stop - first)
            first, pooled = stop, 0.0
    universal_sample(rng, ranks.probabilities, chosen)


def _by_rank(weights: Array) -> Routine:
    ranked, probabilities = np.zeros(len(weights), np.int64), np.zeros(len(weights))
    return Routine(
        _select,
        _RankWeights(by_rank=weights / weights.sum(), ranked=ranked, probabilities=probabilities),
    )


class LinearRanking(Selection):
    """Linear ranking (Baker 1985): the best expects `pressure` copies, the worst 2 - pressure."""

    pressure: Annotated[Real, Field(ge=1, le=2)]

    def routine(self, task: Task, population: int) -> Routine:
        return _by_rank(np.linspace(self.pressure, 2 - self.pressure, population))


class Truncation(Selection):
    """Truncation (Mühlenbein and Schlierkamp-Voosen 1993): the best `share` breed equally."""

    share: Annotated[Probability, Field(gt=0)]

    def routine(self, task: Task, population: int) -> Routine:
        return _by_rank(1.0 * (np.arange(population) < max(1, round(self.share * population))))
