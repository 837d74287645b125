"""A trust-region search on radial basis functions, after ORBIT (Wild et al. 2008).

Each constraint has a model of its own, as in CONORBIT (Regis and Wild 2017).
"""

from dataclasses import dataclass

import numpy as np

from evorun.algorithms.staged.rbf_model import MAX_CROSSED, RadialBasisModel
from evorun.algorithms.staged.rbf_subproblem import Subproblem
from evorun.algorithms.staged.samples import Samples, Stage
from evorun.compiled import Array

FIRST_RADIUS, MAX_RADIUS = 0.2, 0.5
# Below this radius, the merit puts feasible points first.
STRICT_RADIUS = 0.02
# The first model is fitted to a Latin hypercube in this middle share of each range.
DESIGN_WIDTH = 0.6
# A model of mixed variables is fitted to this many points, so that it knows of other levels.
MIXED_POINTS = 120
# A point is new if it lies this share of the radius from all that are known.
NEW = 0.1
# The region is halved after this many failed steps for each variable.
PATIENCE = 0.3
# Every so many steps have the first radius, so that the reals can follow a change of level.
WIDE_EVERY = 3
# Steps aim inside each constraint by this share of the squared radius, and by this distance
# until some point is feasible.
INSIDE = 0.01


@dataclass
class RadialBasisSearch(Stage):
    """Each step fits the model to the nearest points, and evaluates its best within the region."""

    name = "rbf"
    centre: Samples
    # The search ends below this radius.
    least_radius: float
    # The number of a discrete variable that keeps its value, so that the search cannot go back.
    held: int | None = None
    radius: float = FIRST_RADIUS
    steps: int = 0
    failures: int = 0
    # The last step's points. The next model judges them, since the merit is on its scales.
    trials: Samples | None = None

    @property
    def _missing_points(self) -> int:
        """How many the first model still needs."""
        return self.shared.cube.dimension + 2 - int(self.shared.archive.usable.sum())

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
        # Enough for a full quadratic trend, with some to spare.
        count = max(4 * len(centre) + 10, int(0.8 * min(len(centre), MAX_CROSSED) ** 2))
        count = max(count, MIXED_POINTS if len(shared.cube.discrete) else 0)
        nearest = known[distances.argsort(kind="stable")[:count]]
        model = RadialBasisModel(shared.cube, nearest.points, nearest.values, shared.is_noisy)
        depth = INSIDE * (1.0 if shared.best.violations else self.radius**2)
        inside = np.where(np.isfinite(shared.room), 0.0, depth)
        is_strict = self.radius < STRICT_RADIUS and not np.isfinite(shared.room).any()
        return Subproblem(shared.cube, model, centre, inside, is_strict)

    def _judge(self, trials: Samples, problem: Subproblem) -> None:
        merits = np.where(trials.usable, problem.merit(trials.points), np.inf)
        best = trials[merits.argmin()]
        if merits.min() < problem.merit(self.centre.points[None])[0]:
            is_ordered = ~self.shared.cube.is_category
            step = abs(best.points - self.centre.points).max(initial=0, where=is_ordered)
            self.centre, self.failures = best, 0
            self.radius = min(max(2 * step, self.radius), 2 * self.radius, MAX_RADIUS)
        else:
            self.failures += len(trials)
            if self.failures >= max(2, PATIENCE * len(best.points)) or not trials.usable.any():
                self.radius, self.failures = self.radius / 2, 0

    def _gaps(self, points: Array, known: Array) -> Array:
        """From each point to the nearest known one, in radii. Another level counts as far."""
        from scipy.spatial.distance import cdist

        weights = np.where(self.shared.cube.is_real, 1 / self.radius, 1e9)
        return np.asarray(cdist(points * weights, known * weights).min(axis=1).clip(max=1.0))

    def _spread_point(self, problem: Subproblem, known: Array) -> Array:
        """A point of the region that is far from those that are known, and good by the model."""
        cube, (low, high) = self.shared.cube, self._box(self.radius)
        points = cube.rounded(self.shared.rng.uniform(low, high, (100, len(low))))
        if len(cube.reals):
            points[:, cube.discrete] = self.centre.points[cube.discrete]
        gaps = self._gaps(points, known)
        points = points[gaps >= np.median(gaps[gaps > 0] if gaps.any() else 0)]
        return np.asarray(points[problem.merit(points).argmin()])

    def _step(self, problem: Subproblem, radius: float, known: Array) -> Array | None:
        """None if the model knows of nothing new that is better than the centre."""
        centre, has_reals = self.centre.points, len(self.shared.cube.reals) > 0
        points = problem.candidates(centre, *self._box(radius), self.shared.rng)
        is_good = self._gaps(points, known) > NEW
        is_good &= problem.merit(points) < problem.merit(centre[None]) if has_reals else True
        return points[is_good][0] if is_good.any() else None

    def ask(self) -> Array:
        shared, known = self.shared, self.shared.archive.points
        if (missing := self._missing_points) > 0:
            return shared.cube.sample(shared.rng, shared.whole_batches(missing), DESIGN_WIDTH)
        problem = self._subproblem()
        if self.trials:
            self._judge(self.trials, problem)
        is_wide = len(shared.cube.discrete) and self.steps % WIDE_EVERY == 0
        radius = max(self.radius, FIRST_RADIUS if is_wide else 0)
        self.steps += 1
        for place in range(shared.batch):
            # A batch takes steps of several lengths.
            point = self._step(problem, radius * (0.5, 2.0)[place % 2] ** ((place + 1) // 2), known)
            if point is None and place == 0:
                self.radius, self.failures = self.radius / 2, 0
            point = self._spread_point(problem, known) if point is None else point
            known = np.vstack([known, point])
        return known[-shared.batch :]

    def tell(self, samples: Samples) -> None:
        if self.steps:
            self.trials, self.ended = samples, self.radius < self.least_radius
        else:
            self.centre = min(self.centre, samples.best(), key=lambda s: (not s.usable, s.rank))
            self.ended = not samples.usable.any()
