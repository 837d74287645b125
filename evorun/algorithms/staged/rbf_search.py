"""A trust-region search on radial basis functions, after ORBIT (Wild et al. 2008).

Each constraint has a model of its own, as in CONORBIT (Regis and Wild 2017).
"""

from dataclasses import dataclass

import numpy as np

from evorun.algorithms.staged.rbf_model import RadialBasisModel
from evorun.algorithms.staged.rbf_subproblem import Subproblem
from evorun.algorithms.staged.samples import Samples, Shared
from evorun.compiled import Array

FIRST_RADIUS, MAX_RADIUS = 0.2, 0.5
DESIGN = 1.0
DESIGN_WIDTH = 0.6
MODEL_POINTS = 120
# A point is new if it lies this share of the radius from all that are known.
NEW = 0.02
SHRINK = 0.5
PATIENCE = 0.3
WIDE_EVERY = 3
INSIDE = 0.01


@dataclass
class RadialBasisSearch:
    """Each step fits the model to the nearest points, and evaluates its best within the region."""

    shared: Shared
    centre: Samples
    # The search ends below this radius.
    least_radius: float
    radius: float = FIRST_RADIUS
    # The number of a discrete variable that keeps its value, so that the search cannot go back.
    held: int | None = None
    name: str = "rbf"
    ended: bool = False
    steps: int = 0
    failures: int = 0
    is_designing: bool = False

    def _box(self, radius: float) -> tuple[Array, Array]:
        """It always reaches the next level of a discrete variable, and every category."""
        cube, centre = self.shared.cube, self.centre.points
        low, high = (centre - radius).clip(0), (centre + radius).clip(max=1)
        if len(cube.discrete):
            levels = cube.levels(centre).round()
            reach = np.where(cube.is_category, cube.counts, 1)[cube.discrete]
            low = np.minimum(cube.rounded(low), cube.at_levels(low, levels - reach))
            high = np.maximum(cube.rounded(high), cube.at_levels(high, levels + reach))
        if self.held is not None:
            at = cube.discrete[self.held]
            low[at] = high[at] = centre[at]
        return low, high

    def _subproblem(self) -> Subproblem:
        shared, centre = self.shared, self.centre.points
        known = shared.archive[shared.archive.usable]
        distances = np.linalg.norm(known.points - centre, axis=1)
        nearest = known[distances.argsort(kind="stable")[: max(MODEL_POINTS, 4 * len(centre))]]
        model = RadialBasisModel(shared.cube, nearest.points, nearest.values, shared.is_noisy)
        inside = np.where(np.isfinite(shared.room), 0.0, INSIDE * self.radius**2)
        return Subproblem(shared.cube, model, centre, inside)

    def _gaps(self, points: Array, known: Array) -> Array:
        """From each point to the nearest known one. Another level is always a full radius away."""
        from scipy.spatial.distance import cdist

        weights = np.where(self.shared.cube.is_real, 1 / self.radius, 1e9)
        return np.asarray(cdist(points * weights, known * weights).min(axis=1).clip(max=1e3))

    def _spread_point(self, problem: Subproblem, known: Array) -> Array:
        """A point of the region that is good by the model, and far from those that are known."""
        shared, (low, high) = self.shared, self._box(self.radius)
        points = shared.rng.uniform(low, high, (100, len(low)))
        if len(shared.cube.reals):
            points = np.where(shared.cube.is_real, points, self.centre.points)
        points = shared.cube.rounded(points)
        gaps = self._gaps(points, known)
        points = points[gaps >= min(1.0, np.median(gaps)) - 1e-9] if gaps.max() < 1e3 else points[gaps > 0]
        return np.asarray(points[problem.merit(points).argmin()])

    def ask(self) -> Array:
        shared, centre = self.shared, self.centre.points
        known = shared.archive.points
        missing = round(DESIGN * len(centre)) + 2 - int(shared.archive.usable.sum())
        self.is_designing = missing > 0
        if self.is_designing:
            return shared.cube.sample(shared.rng, shared.whole_batches(missing), DESIGN_WIDTH)
        problem, chosen = self._subproblem(), []
        radius = self.radius
        if len(shared.cube.discrete) and self.steps % WIDE_EVERY == 0:
            radius = max(radius, FIRST_RADIUS)
        here = problem.merit(centre[None])[0]
        for place in range(shared.batch):
            reach = radius * (2.0 if place % 2 else 0.5) ** ((place + 1) // 2)
            points = problem.candidates(centre, *self._box(reach), shared.rng)
            is_new = self._gaps(points, known) > NEW
            good = is_new & (problem.merit(points) < here if len(shared.cube.reals) else True)
            if not (good.any() or place):
                self.radius *= SHRINK
                self.failures = 0
            chosen.append(points[good][0] if good.any() else self._spread_point(problem, known))
            known = np.vstack([known, chosen[-1]])
        return np.array(chosen)

    def tell(self, samples: Samples) -> None:
        best = samples.best()
        is_better = bool(best.usable) and best.rank < self.centre.rank
        step = abs(best.points - self.centre.points)[self.shared.cube.reals].max(initial=0)
        if is_better or not self.centre.usable:
            self.centre = best
        if self.is_designing:
            return
        self.steps += 1
        if is_better:
            self.failures = 0
            self.radius = min(MAX_RADIUS, max(0.7 * self.radius, min(2 * step, 2 * self.radius)))
        else:
            self.failures += len(samples)
            if self.failures >= max(2, PATIENCE * len(best.points)):
                self.radius, self.failures = self.radius * SHRINK, 0
        self.ended = self.radius < self.least_radius
