"""The global searches: CMA-ES with its restarts, and line searches across the whole range."""

from dataclasses import dataclass

import numpy as np

from evorun.algorithms.numeric.line_search import PATIENCE, SAMPLES_PER_LINE, LineSearch
from evorun.algorithms.staged.evolution_strategy import EvolutionStrategy
from evorun.algorithms.staged.lq_search import SurrogateSearch
from evorun.algorithms.staged.samples import UNRANKED, Rank, Samples, Shared, Stage
from evorun.compiled import Array

# A search of CMA-ES pauses this many times over the horizon, so that local searches get a turn.
# A turn has at least the second number of evaluations for each variable.
TURNS, LEAST_TURN = 16, 100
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
            point, unknown = (
                shared.cube.rounded(record.genomes[0].copy()),
                shared.best.values * np.nan,
            )
            shared.best = Samples(point, unknown, record.costs[0, 0], record.violations[0])
        record.genomes[0] = shared.best.points
        record.violations[0], record.costs[0, 0] = shared.best.rank
        if isinstance(last, LineSearches):
            self.line_evaluations += evaluations
        elif isinstance(last, CompiledCMA | SurrogateSearch):
            self.recent = last.recent if isinstance(last, SurrogateSearch) else None
            self.judge_search()

    def judge_search(self) -> None:
        """End it if it roams over a rugged landscape, with no sign of converging."""
        state, was, self.deviation = self.strategy.state, self.deviation, self.strategy.deviation
        is_stagnant = state.restarts.stagnant_generations > STALLED * max(10, len(state.ranges))
        self.is_stalled = is_stagnant and self.deviation > max(WIDE, was / 2)
        state.ended |= self.is_stalled and state.restarts.enabled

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

    def begin_search(self) -> None:
        """The first is from the best point, and later ones have ever larger populations (IPOP)."""
        shared, strategy, restarts = self.shared, self.strategy, self.strategy.state.restarts
        is_small = self.is_large and strategy.state.started and (self.is_stalled or restarts.bipop)
        if is_small:
            size = shared.whole_batches(max(4, self.large * 2 // 3))
            strategy.begin(shared.best.points, size, SMALL_SIGMA)
        elif strategy.state.started:
            # A run that is resumed past its horizon is taken to go on for as long again.
            left = shared.horizon - shared.spent if shared.spent < shared.horizon else shared.spent
            most = max(restarts.first_size, left // (LEAST_GENERATIONS * shared.cube.dimension))
            self.large = shared.whole_batches(min(2 * self.large, most, len(strategy.state.order)))
            mean = shared.cube.sample(shared.rng, 1, RESTART_WIDTH)[0]
            strategy.begin(mean, self.large, restarts.first_sigma)
        else:
            self.large = restarts.first_size
            strategy.begin(shared.best.points, self.large, restarts.first_sigma)
        self.is_large, self.recent, self.deviation = not is_small, None, 1.0

    def turn(self, evaluations: int) -> Stage:
        """The present search, until it pauses after so many more."""
        shared = self.shared
        if SurrogateSearch.name not in shared.stages:
            return CompiledCMA(shared, shared.spent + evaluations)
        recent = self.recent or shared.archive[:0]
        return SurrogateSearch(shared, self.strategy, recent, shared.spent + evaluations)

    def next_search(self) -> Stage:
        """The paused search, or a new one."""
        if not self.is_paused:
            self.begin_search()
        return self.turn(max(self.shared.horizon // TURNS, LEAST_TURN * self.shared.cube.dimension))

    def finalists(self) -> list[Array]:
        """Points that are better bets under noise than the luckiest draws."""
        return []
