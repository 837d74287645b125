"""The global searches: CMA-ES with its restarts, and line searches across the whole range."""

import math
from dataclasses import dataclass, field

import numpy as np

from evorun.algorithms.numeric.line_search import PATIENCE, SAMPLES_PER_LINE, LineSearch
from evorun.algorithms.staged.evolution_strategy import EvolutionStrategy, Shape
from evorun.algorithms.staged.lq_search import SurrogateSearch
from evorun.algorithms.staged.samples import UNRANKED, Rank, Samples, Shared, Stage
from evorun.compiled import Array

# A search of CMA-ES pauses this many times over the horizon, so that local searches get a turn.
TURNS = 16
# A search is stalled if it is still this wide, and has gained nothing in so many generations for
# each variable.
WIDE, STALLED = 0.01, 3
# A stalled search is followed by one round the best point, with this step size.
SMALL_SIGMA = 0.02
# A population is no larger than leaves it this many generations for each variable.
LEAST_GENERATIONS = 10
RESTART_WIDTH = 0.5
# Line searches go through the coordinates at most this often, and again only within this share
# of the evaluations.
SWEEPS, LINE_SHARE = 2, 0.02
# Under noise, the last share of the horizon goes to the best search, with ever larger populations.
AVERAGING_SHARE = 0.6
KEPT_MEANS = 4


@dataclass
class CompiledStage(Stage):
    """It runs in the compiled loop, until it ends or this many evaluations have been spent."""

    until: int

    def ask(self) -> Array:
        self.ended = True
        return np.zeros((0, self.shared.cube.dimension))


class CompiledCMA(CompiledStage):
    """CMA-ES without a surrogate."""

    name = "cmaes"


class LineSearches(CompiledStage):
    """Brent-STEP along one coordinate after another, which solves separable problems."""

    name = "line_search"


@dataclass
class Snapshot:
    """A search distribution, with the median rank of its last samples."""

    rank: Rank
    mean: Array
    sigma: float
    shape: Shape


@dataclass
class GlobalSearches:
    """The best point is kept in step with that of the compiled stages, whenever a stage ends."""

    shared: Shared
    strategy: EvolutionStrategy
    lines: LineSearch
    # The latest large population, and whether the present search has it.
    large: int = 0
    is_large: bool = True
    is_stalled: bool = False
    # At the last pause.
    deviation: float = 1.0
    recent: Samples | None = None
    line_evaluations: int = 0
    # The best when the last line searches had ended, and had been refined.
    scanned: Rank = UNRANKED
    is_scanning: bool = False
    # Under noise: the present search at its last pause, the best at any, and the latest means.
    latest: Snapshot | None = None
    best: Snapshot | None = None
    is_averaging: bool = False
    means: list[Array] = field(default_factory=list)

    @property
    def is_paused(self) -> bool:
        return self.strategy.state.started and not self.strategy.state.ended

    @property
    def has_search(self) -> bool:
        state, wanted = self.strategy.state, {CompiledCMA.name, SurrogateSearch.name}
        is_over = state.ended and not state.restarts.enabled
        return not (is_over or wanted.isdisjoint(self.shared.stages))

    def take_stock(self, last: Stage, evaluations: int) -> None:
        """After any stage, which took this many evaluations."""
        shared, record = self.shared, self.strategy.state.best_of_run
        found = float(record.violations[0]), float(record.costs[0, 0])
        if isinstance(last, CompiledStage) and found < shared.best.rank:
            point, unknown = shared.cube.rounded(record.genomes[0].copy()), shared.best.values * np.nan
            shared.best = Samples(point, unknown, record.costs[0, 0], record.violations[0])
        record.genomes[0] = shared.best.points
        record.violations[0], record.costs[0, 0] = shared.best.rank
        if isinstance(last, LineSearches):
            self.line_evaluations += evaluations
        elif isinstance(last, CompiledCMA | SurrogateSearch):
            self.recent = last.recent if isinstance(last, SurrogateSearch) else None
            state = self.strategy.state
            self.is_stalled = self._stalls_in_noise() if shared.is_noisy else self._stalls()
            state.ended |= self.is_stalled and state.restarts.enabled

    def _stalls(self) -> bool:
        """Whether it roams over a rugged landscape, with no sign of converging."""
        was, self.deviation = self.deviation, self.strategy.deviation
        stagnant = self.strategy.state.restarts.stagnant_generations
        patience = STALLED * max(10, self.shared.cube.dimension)
        return stagnant > patience and self.deviation > max(WIDE, was / 2)

    def _stalls_in_noise(self) -> bool:
        """Whether its median has gained no more since the last pause than chance would give."""
        batch, g = self.strategy.state.batch, self.strategy.distribution
        costs, violations = np.sort(batch.costs[: batch.size, 0]), batch.violations[: batch.size]
        low, median, high = (float(costs[quarter * (len(costs) - 1) // 4]) for quarter in (1, 2, 3))
        rank, earlier = (float(np.quantile(violations, 0.25, method="lower")), median), self.latest
        self.latest = Snapshot(rank, g.mean.copy(), g.sigma, self.strategy.shape)
        if self.best is None or self.is_averaging or rank < self.best.rank:
            self.best, self.means = self.latest, [*self.means, g.mean.copy()][-KEPT_MEANS:]
        error = 2 * (high - low) / math.sqrt(len(costs))
        return earlier is not None and not (rank[0], median + error) < earlier.rank

    def line_searches(self) -> Stage | None:
        """From a new best point, while they have not had their share."""
        shared = self.shared
        if self.is_scanning:
            self.scanned, self.is_scanning = shared.best.rank, False
        is_due = shared.has_gained_since(self.scanned) and not shared.is_noisy
        is_affordable = self.line_evaluations <= LINE_SHARE * shared.spent
        if not (LineSearches.name in shared.stages and is_due and is_affordable):
            return None
        self.is_scanning, self.lines.count = True, 0
        self.lines.lines_left = min(PATIENCE, shared.cube.dimension)
        sweep = (SAMPLES_PER_LINE - 1) * shared.cube.dimension
        return LineSearches(shared, shared.spent + SWEEPS * sweep)

    def _larger_population(self, size: int) -> int:
        shared, first = self.shared, self.strategy.state.restarts.first_size
        left = (shared.horizon - shared.spent) % shared.horizon
        most = max(first, left // (LEAST_GENERATIONS * shared.cube.dimension))
        return shared.whole_batches(min(2 * size, most))

    def _begin_search(self) -> None:
        shared, strategy, restarts = self.shared, self.strategy, self.strategy.state.restarts
        is_small = self.is_large and (self.is_stalled or restarts.bipop) and not shared.is_noisy
        if not strategy.state.started:
            self.large = restarts.first_size
            strategy.begin(shared.best.points, self.large, restarts.first_sigma)
        elif is_small:
            size = shared.whole_batches(max(restarts.first_size, self.large) * 2 // 3 + 2)
            strategy.begin(shared.best.points, size, SMALL_SIGMA)
        else:
            self.large = self._larger_population(self.large)
            mean = shared.cube.sample(shared.rng, 1, RESTART_WIDTH)[0]
            strategy.begin(mean, self.large, restarts.first_sigma)
        self.is_large = not is_small or restarts.first_size == 0
        self.recent, self.latest, self.deviation = None, None, 1.0

    def _average(self, best: Snapshot) -> None:
        """A larger population averages more noise out, and a wider one gives it more signal."""
        size = self._larger_population(self.strategy.distribution.size)
        self.strategy.begin(best.mean, size, GROWTH * best.sigma, best.shape)
        self.is_averaging, self.latest = True, None

    def next_search(self) -> Stage:
        """The paused search, or a new one."""
        shared, n = self.shared, self.shared.cube.dimension
        is_late = shared.spent >= (1 - AVERAGING_SHARE) * shared.horizon
        if self.best and is_late and not (self.is_averaging and self.is_paused):
            self._average(self.best)
        elif not self.is_paused:
            self._begin_search()
        turn = max(shared.horizon // TURNS, 100 * n)
        if shared.is_noisy:
            turn = (5 + n) * self.strategy.distribution.size
        if SurrogateSearch.name not in shared.stages:
            return CompiledCMA(shared, shared.spent + turn)
        recent = self.recent or shared.archive[:0]
        return SurrogateSearch(shared, self.strategy, recent, shared.spent + turn)

GROWTH=2.0
