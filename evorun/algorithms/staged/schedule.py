"""Which stage comes next: local and global searches take turns, and share the budget by merit."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from evorun.algorithms.staged.descent import Descent
from evorun.algorithms.staged.differences import Differences
from evorun.algorithms.staged.global_searches import CompiledCMA, GlobalSearches, LineSearches
from evorun.algorithms.staged.levenberg_marquardt import LevenbergMarquardt
from evorun.algorithms.staged.local_searches import LocalSearches
from evorun.algorithms.staged.lq_search import SurrogateSearch
from evorun.algorithms.staged.noisy_searches import NoisySearches, Snapshot
from evorun.algorithms.staged.rbf_search import RadialBasisSearch
from evorun.algorithms.staged.samples import UNRANKED, Rank, Samples, Shared, Stage
from evorun.algorithms.staged.sqp import SQP
from evorun.algorithms.staged.start import Start
from evorun.compiled import Array

ARCHIVE_SIZE = 600
# Extreme values can break a stage's arithmetic. That ends the stage, and not the run.
BREAKDOWNS = ArithmeticError, np.linalg.LinAlgError
# Evaluations of local searches for each one of CMA-ES, when the one or the other has the best.
LOCAL_LEADING, LOCAL_TRAILING = 0.75, 0.08
# They get the lesser share too after this many in a row have led back to the best point.
RETURNS = 2
# The same two where constraints, residuals or levels give local searches more to go on.
INFORMED_LEADING, INFORMED_TRAILING = 3.0, 1.0
# There, CMA-ES begins only after this many evaluations for each variable.
INFORMED_START = 100
# Local searches are in Python, and take longer than the evaluations of a quick objective. So they
# start only within this many evaluations for each variable, or with more to go on, until so many
# restarts for each variable have gained nothing.
MOST_LOCAL, FRUITLESS_RESTARTS = 400, 50


@dataclass
class Schedule:
    """The run opens with a local search. Every new best is then refined, and scanned by lines."""

    shared: Shared
    local: LocalSearches
    evolution: GlobalSearches
    stage: Stage
    # The evaluations and the best when the present stage began.
    began: int = 0
    rank_before: Rank = UNRANKED
    local_evaluations: int = 0
    cma_evaluations: int = 0
    is_local_leading: bool = True
    restarts_at_gain: int = 0

    def tell(self, samples: Samples) -> None:
        shared, best = self.shared, samples.best()
        if best.rank <= shared.best.rank:
            shared.best = best
        # Probes for slopes lie too close together for an interpolating model.
        is_probe = isinstance(self.stage, Descent) and not self.stage.has_slopes
        if RadialBasisSearch.name in shared.stages and not is_probe:
            shared.archive = (shared.archive + samples.modelled(shared))[-ARCHIVE_SIZE:]
        try:
            self.stage.tell(samples)
        except BREAKDOWNS:
            self.stage.ended = True

    def ask(self) -> Array:
        """No points if the stage is a compiled one."""
        if self.stage.ended:
            self._take_stock()
            self.stage = self._next_stage()
        with suppress(*BREAKDOWNS):
            if np.isfinite(points := self.stage.ask()).all():
                return self.shared.cube.rounded(points)
        self._take_stock()
        self.stage = self.local.restart()
        return self.stage.ask()

    def _take_stock(self) -> None:
        shared, evaluations = self.shared, self.shared.spent - self.began
        if shared.is_noisy and not isinstance(self.evolution, NoisySearches):
            self.evolution = NoisySearches(**vars(self.evolution))
        self.evolution.take_stock(self.stage, evaluations)
        is_cma = isinstance(self.stage, CompiledCMA | SurrogateSearch)
        is_local = not (is_cma or isinstance(self.stage, LineSearches))
        self.cma_evaluations += evaluations * is_cma
        self.local_evaluations += evaluations * is_local
        if shared.has_gained_since(self.rank_before) and not (is_local and self.local.is_refining):
            self.is_local_leading, self.restarts_at_gain = is_local, self.local.restarts
        self.began, self.rank_before = shared.spent, shared.best.rank

    @property
    def _favours_local(self) -> bool:
        return self.local.is_informed or self.shared.cube.scale.any_log

    def _is_local_turn(self) -> bool:
        shared, n = self.shared, self.shared.cube.dimension
        if not self.evolution.has_search:
            return True
        if shared.best.violations == np.inf:
            return shared.spent < 10 * n
        if shared.is_noisy or not self.local.can_search:
            return False
        if self._favours_local:
            ratio = INFORMED_LEADING if self.is_local_leading else INFORMED_TRAILING
            share = INFORMED_START * n + ratio * self.cma_evaluations
            fruitless = self.local.restarts - self.restarts_at_gain
            return self.local_evaluations < share and fruitless < FRUITLESS_RESTARTS * n
        has_one_optimum = self.local.returns >= RETURNS
        ratio = LOCAL_LEADING if self.is_local_leading and not has_one_optimum else LOCAL_TRAILING
        return self.local_evaluations < min(MOST_LOCAL * n, ratio * self.cma_evaluations)

    def _line_searches(self) -> Stage | None:
        is_early = self._favours_local and not self.cma_evaluations and self.evolution.has_search
        return None if is_early else self.evolution.line_searches()

    def _next_stage(self) -> Stage:
        local, evolution = self.local, self.evolution
        stage = local.sequel(self.stage)
        # While CMA-ES is still gaining, its best would be refined in vain, unless there is more
        # to go on.
        is_gaining = evolution.is_paused and not (self.is_local_leading or local.is_informed)
        if not is_gaining or isinstance(self.stage, LineSearches):
            stage = stage or local.refinement() or self._line_searches()
        return stage or (local.restart() if self._is_local_turn() else evolution.next_search())

    def finalists(self) -> list[Array]:
        """Under noise, the centres of searches are better bets than the luckiest draws."""
        centres = [self.stage.centre.points] if isinstance(self.stage, RadialBasisSearch) else []
        return self.evolution.finalists() + centres


SAVED_CLASSES = [Schedule, Shared, Samples, LocalSearches, GlobalSearches, NoisySearches, Snapshot]
SAVED_CLASSES += [Start, RadialBasisSearch, SQP, LevenbergMarquardt, Differences]
SAVED_CLASSES += [SurrogateSearch, CompiledCMA, LineSearches]
