"""CMA-ES under noise: restarts find the best region, and a last search averages the noise out.

Left alone, CMA-ES narrows its distribution until the noise hides every difference. The last search
is kept wide enough to see the slopes, and its answer is the average of its means (Polyak 1990).
"""

import math
from dataclasses import dataclass, field

import numpy as np

from evorun.algorithms.staged.evolution_strategy import Shape
from evorun.algorithms.staged.global_searches import GlobalSearches
from evorun.algorithms.staged.samples import Rank, Stage
from evorun.compiled import Array

# The last search has this share of the horizon, and about so many generations for each variable.
AVERAGING_SHARE, GENERATIONS = 0.7, 20
# Its step size is steered so that a sample's cost correlates this well with its distance from
# the mean.
CORRELATION, GAIN = 0.45, 0.3
KEPT_MEANS = 400


@dataclass
class Snapshot:
    """A search distribution, with the typical rank of its last samples."""

    rank: Rank
    mean: Array
    sigma: float
    shape: Shape


@dataclass
class NoisySearches(GlobalSearches):
    """It judges a search by its median, since its best is mostly luck."""

    # The present search at its last pause, and the best at any pause.
    latest: Snapshot | None = None
    best: Snapshot | None = None
    # Of the last search, after each generation.
    means: list[Array] = field(default_factory=list)

    def judge_search(self) -> None:
        """It is stalled if it has gained no more since the last pause than chance would give."""
        if self.means:
            return self._keep_wide()
        state, g = self.strategy.state, self.strategy.distribution
        costs, violations = (
            np.sort(a[: g.size].ravel()) for a in (state.batch.costs, state.batch.violations)
        )
        low, median, high = (float(costs[quarter * (g.size - 1) // 4]) for quarter in (1, 2, 3))
        rank, earlier = (float(violations[g.size // 4]), median), self.latest
        self.latest = Snapshot(rank, g.mean.copy(), g.sigma, self.strategy.shape)
        if self.best is None or rank < self.best.rank:
            self.best = self.latest
        error = 2 * (high - low) / math.sqrt(g.size)
        if earlier and not (rank[0], median + error) < earlier.rank:
            state.ended, self.latest = state.restarts.enabled, None

    def _keep_wide(self) -> None:
        state, g, points = self.strategy.state, self.strategy.distribution, self.strategy.points
        if g.degenerate:
            self.strategy.begin(g.mean, g.size, self.strategy.deviation)
        state.ended, self.means = False, [*self.means, g.mean.copy()][-KEPT_MEANS:]
        ranks = np.lexsort(
            (state.batch.costs[: g.size, 0], state.batch.violations[: g.size])
        ).argsort()
        squares = (g.z_values[: points.size].reshape(-1, g.size) ** 2).sum(axis=0)
        correlation = np.corrcoef(ranks, squares.argsort().argsort())[0, 1]
        room = state.restarts.first_sigma / self.strategy.deviation
        g.sigma *= min(room, math.exp(GAIN * (CORRELATION - correlation)))

    def next_search(self) -> Stage:
        shared, n = self.shared, self.shared.cube.dimension
        if self.best and not self.means and shared.spent >= (1 - AVERAGING_SHARE) * shared.horizon:
            size = int(AVERAGING_SHARE * shared.horizon / (GENERATIONS * (n + 2)))
            size = shared.whole_batches(max(size, self.strategy.state.restarts.first_size // 2, 8))
            self.strategy.begin(self.best.mean, size, self.best.sigma, self.best.shape)
            self.means, self.recent = [self.best.mean], None
        elif not self.is_paused:
            self.begin_search()
        return self.turn(self.strategy.distribution.size * (1 if self.means else 5 + n))

    def finalists(self) -> list[Array]:
        """The averages of the last half and the last tenth of the means, and the present mean."""
        if not self.strategy.state.started:
            return []
        present = self.strategy.distribution.mean
        if not self.means:
            return [present, *([self.best.mean] if self.best else [])]
        return [
            *(np.mean(self.means[-(len(self.means) // n + 1) :], axis=0) for n in (2, 10)),
            present,
        ]
