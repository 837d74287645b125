"""The default for real vectors: restarted CMA-ES, with line scans that polish each new best.

CMA-ES copes with any rotation and scaling, but not with many wells in a row. Scanning one
coordinate at a time finds the deepest of those wherever the variables act apart, and is soon
dropped elsewhere.
"""

import numpy as np

from evorun.algorithms.numeric import line_search as line_scan
from evorun.algorithms.numeric.cmaes import (
    CMAState,
    CovarianceAdaptation,
    begin_search,
    learn,
    sample_generation,
)
from evorun.algorithms.numeric.line_search import LineScan
from evorun.compiled import kernel
from evorun.encodings.reals import reals_of
from evorun.engine.interfaces import CONVERGED, GENERATION_END, MID_GENERATION, Task

POLISH_SIGMA = 1e-5
# A best that gains less than this share of its cost is the one already scanned.
SAME_WELL = 1e-6


class PortfolioState(CMAState):
    scan: LineScan
    scanned_cost: float = np.inf


class Portfolio(CovarianceAdaptation):
    def init(self, task: Task) -> PortfolioState:
        scan = line_scan.line_scan_in(reals_of(task.space).box)
        return PortfolioState(**self.cma_fields(task), scan=scan)

    @staticmethod
    @kernel
    def ask(state: PortfolioState) -> None:  # type: ignore[override]
        if state.scan.lines_left:
            state.batch.size = 1
            line_scan.propose(state.scan, state.record, state.batch.genomes[0])
        else:
            sample_generation(state)

    @staticmethod
    @kernel
    def tell(state: PortfolioState) -> int:  # type: ignore[override]
        scan, record = state.scan, state.record
        if scan.lines_left:
            if not line_scan.take_in(scan, record, state.batch):
                return MID_GENERATION
            state.scanned_cost = record.costs[0, 0]
            if scan.gained and not scan.lines_left:
                begin_search(state, record.genomes[0], state.first_size, POLISH_SIGMA)
        else:
            learn(state)
            cost = record.costs[0, 0]
            if state.ended and abs(state.scanned_cost - cost) > SAME_WELL * abs(cost):
                line_scan.begin_scan(scan)
        finished = state.ended and not (scan.lines_left or state.restarting)
        return CONVERGED if finished else GENERATION_END
