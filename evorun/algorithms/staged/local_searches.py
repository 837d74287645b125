"""The local searches: which kind follows which, and where they start."""

from dataclasses import dataclass

import numpy as np

from evorun.algorithms.staged.descent import Descent
from evorun.algorithms.staged.differences import Differences
from evorun.algorithms.staged.levenberg_marquardt import LevenbergMarquardt
from evorun.algorithms.staged.rbf_search import RadialBasisSearch
from evorun.algorithms.staged.samples import UNRANKED, Rank, Samples, Shared, Stage
from evorun.algorithms.staged.sqp import SQP
from evorun.algorithms.staged.start import Start

# Where a descent can follow, the search on radial basis functions hands over at the first radius.
HANDOVER_RADIUS, FINAL_RADIUS = 2e-3, 1e-7
# Beside other stages, those slow searches start only during this many evaluations. They get
# fewer where evaluations are so cheap that CMA-ES has no surrogate.
MODELLED, CHEAPLY_MODELLED = 400, 120
# The tolerance of a descent, and a looser one where other levels are still to be tried.
FINE, COARSE = 1e-13, 1e-8
NEIGHBOUR_CHANCE = 0.8
# A restart is from the best of this many random points for each variable, where their costs are
# all that there is to go on.
DRAWS = 3


@dataclass
class LocalSearches:
    """A local search is a `Start`, then a search on a model, a descent, or both in that order."""

    shared: Shared
    restarts: int = 0
    # How many descents in a row have only found the best point again.
    returns: int = 0
    # The best when a descent last ended there.
    refined: Rank = UNRANKED
    is_refining: bool = False
    # The discrete variable that the present start has changed.
    changed: int | None = None

    @property
    def can_descend(self) -> bool:
        kinds = {SQP.name, LevenbergMarquardt.name if self.shared.has_residuals else None}
        return len(self.shared.cube.reals) > 0 and not kinds.isdisjoint(self.shared.stages)

    @property
    def can_search(self) -> bool:
        return self.can_descend or RadialBasisSearch.name in self.shared.stages

    @property
    def is_informed(self) -> bool:
        """Whether constraints, residuals or levels give them more to go on than CMA-ES has."""
        shared = self.shared
        return bool(len(shared.room) or len(shared.cube.discrete) or shared.has_residuals)

    def _descent(self, start: Samples) -> Descent | None:
        shared = self.shared
        if not (start.usable and self.can_descend):
            return None
        by_residuals = shared.has_residuals and LevenbergMarquardt.name in shared.stages
        is_early = len(shared.cube.discrete) and self._uses_model
        return (LevenbergMarquardt if by_residuals else SQP)(
            shared,
            start,
            Differences.for_precision(shared.precision),
            COARSE if is_early else FINE,
            None if self.is_refining or not self.restarts else shared.best,
        )

    @property
    def _uses_model(self) -> bool:
        shared = self.shared
        most = CHEAPLY_MODELLED if "cmaes" in shared.stages else MODELLED
        is_affordable = shared.spent < most or len(shared.stages) == 1
        # Residuals tell a descent more than a model of their sum could learn.
        is_needless = shared.has_residuals and self.can_descend and not len(shared.cube.discrete)
        return RadialBasisSearch.name in shared.stages and is_affordable and not is_needless

    def sequel(self, last: Stage) -> Stage | None:
        """The next stage of the same local search."""
        shared = self.shared
        if isinstance(last, Start) and last.best is not None:
            if self.is_refining or not self._uses_model:
                return self._descent(last.best)
            radius = HANDOVER_RADIUS if len(shared.stages) > 1 else FINAL_RADIUS
            return RadialBasisSearch(shared, last.best, radius, self.changed)
        if isinstance(last, RadialBasisSearch) and not shared.is_noisy:
            is_promising = last.centre.violations and (0, last.centre.rank[1]) < shared.best.rank
            return self._descent(last.centre) if is_promising else None
        if isinstance(last, LevenbergMarquardt) and last.is_slow and SQP.name in shared.stages:
            return last.as_quasi_newton()
        if isinstance(last, Descent):
            self.returns = (
                (self.returns + 1) * last.has_come_back if last.known is not None else self.returns
            )
            reached = shared.best.rank[0], float(last.current.costs)
            if self.is_refining or not shared.has_gained_since(reached):
                self.refined = shared.best.rank
        return None

    def refinement(self) -> Stage | None:
        """A descent from the best point, if another kind of search has found it."""
        shared = self.shared
        if shared.is_noisy or not (self.can_descend and shared.has_gained_since(self.refined)):
            return None
        self.is_refining, self.refined = True, shared.best.rank
        # A compiled stage does not keep the values of the constraints.
        return self._descent(shared.best) or Start(shared, shared.best.points[None])

    def restart(self) -> Stage:
        """From a random point, or from the best with a few of its variables changed."""
        shared, rng, cube = self.shared, self.shared.rng, self.shared.cube
        self.is_refining, self.changed = False, None
        self.restarts += 1
        is_known = shared.best.violations < np.inf
        if is_known and len(cube.discrete) and rng.random() < NEIGHBOUR_CHANCE:
            self.changed = which = int(rng.integers(len(cube.discrete)))
            near = [cube.neighbour(shared.best.points, which, rng) for _ in range(shared.batch)]
            return Start(shared, np.array(near))
        if is_known and self.restarts % 2 == 0 and self.is_informed:
            points = cube.sample(rng, shared.batch)
            is_kept = rng.random(points.shape) > 1 / cube.dimension
            is_kept[:, rng.integers(cube.dimension)] = False
            return Start(shared, np.where(is_kept, shared.best.points, points))
        draws = (1 if self.is_informed or cube.scale.any_log else DRAWS) * cube.dimension
        return Start(shared, cube.sample(rng, shared.whole_batches(draws)))
