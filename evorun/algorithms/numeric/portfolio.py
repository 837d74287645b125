"""The default for real vectors: restarted CMA-ES, with line searches from each new best.

CMA-ES copes with any rotation and scaling, but not with many local optima. A global search along
one coordinate at a time finds the best of those wherever the problem is separable, and is soon
dropped elsewhere.
"""

import numpy as np

from evorun.algorithms.numeric.cmaes import (
    CMAState,
    CovarianceAdaptation,
    begin_search,
    learn_from_generation,
    sample_generation,
)
from evorun.algorithms.numeric.line_search import (
    LineSearch,
    begin_lines,
    line_search_in,
    propose_point,
    record_point,
)
from evorun.compiled import kernel
from evorun.encodings.reals import reals_of
from evorun.engine.interfaces import CONVERGED, GENERATION_END, MID_GENERATION, Task

POLISH_SIGMA = 1e-5
# A best that gains less than this share of its cost is the local optimum already searched from.
SAME_OPTIMUM = 1e-6


class PortfolioState(CMAState):
    """The state of CMA-ES, and that of the line search which takes turns with it."""

    line_search: LineSearch
    # The best cost at the end of the last line.
    searched_cost: float = np.inf


class Portfolio(CovarianceAdaptation):
    """CMA-ES that runs coordinate line searches whenever a search ends at a new best."""

    def init(self, task: Task) -> PortfolioState:
        line_search = line_search_in(reals_of(task.space).box)
        return PortfolioState.extending(super().init(task), line_search=line_search)

    @staticmethod
    @kernel
    def ask(state: PortfolioState) -> None:  # type: ignore[override]
        if state.line_search.lines_left:
            state.batch.size = 1
            propose_point(state.line_search, state.best_of_run, state.batch.genomes[0])
        else:
            sample_generation(state)

    @staticmethod
    @kernel
    def tell(state: PortfolioState) -> int:  # type: ignore[override]
        search, best = state.line_search, state.best_of_run
        if search.lines_left:
            if not record_point(search, best, state.batch):
                return MID_GENERATION
            state.searched_cost = best.costs[0, 0]
            if search.gained and not search.lines_left:
                begin_search(state, best.genomes[0], state.restarts.first_size, POLISH_SIGMA)
        else:
            learn_from_generation(state)
            cost = best.costs[0, 0]
            if state.ended and abs(state.searched_cost - cost) > SAME_OPTIMUM * abs(cost):
                begin_lines(search)
        finished = state.ended and not (search.lines_left or state.restarts.enabled)
        return CONVERGED if finished else GENERATION_END
