"""What the local searches on finite differences share: the merit, the subproblem and the end.

An iteration measures the slopes, and then tries steps until one lowers the merit. That is the cost
plus each constraint's violation times a penalty (Han 1977; Powell 1978).
"""

import math
from dataclasses import dataclass, field

import numpy as np

from evorun.algorithms.staged.differences import Differences
from evorun.algorithms.staged.quadratic_program import Step, constrained_step, restoring_step
from evorun.algorithms.staged.samples import Samples, Stage
from evorun.compiled import Array

# Steps aim inside a constraint by this distance, and by this share of its violation.
INSIDE, OVERSHOOT = 1e-11, 0.01
# A search is given up when it trails the best by so many times the gain of so many latest moves.
TRAILING, SLOW_STEPS = 10.0, 3
# Or when it comes this close to a better point.
SAME_PLACE = 3e-3
# Or when it has crawled for this many moves for each variable, as it does along a sharp ridge.
MOST_MOVES = 25


def nothing() -> Array:
    return np.zeros(0)


@dataclass
class Descent(Stage):
    """A local search over the real variables, from one evaluated point."""

    current: Samples
    differences: Differences
    # It ends at gains below this share of the cost.
    tolerance: float
    # The best local optimum so far, if the search is to find another.
    known: Samples | None
    # Of each value at `current`. They are measured anew after every move.
    slopes: Array = field(default_factory=nothing)
    has_slopes: bool = False
    multipliers: Array = field(default_factory=nothing)
    penalties: Array = field(default_factory=nothing)
    # While the linearised constraints contradict each other, the merit is the violation alone.
    restoring: bool = False
    # The merit's fall at each move.
    gains: list[float] = field(default_factory=list)

    @property
    def here(self) -> Array:
        """The real variables of the current point."""
        return self.current.points[self.shared.cube.reals]

    def begin_steps(self) -> None:
        """The slopes at `current` have just been measured."""
        raise NotImplementedError

    def curvature(self) -> Array | None:
        """The Hessian or its inverse, once it is known well enough to guide the differences."""
        return None

    def trial_points(self) -> Array:
        raise NotImplementedError

    def judge(self, trials: Samples) -> None:
        """It ends with `move_to` or `give_up_steps`, unless it wants further trials."""
        raise NotImplementedError

    def ask(self) -> Array:
        if self.has_slopes:
            return self.trial_points()
        return self.points_at(self.differences.probes(self.shared, self.here, self.curvature()))

    def tell(self, samples: Samples) -> None:
        if self.has_slopes:
            self.judge(samples)
            return
        self.slopes = self.differences.slopes(self.current, samples)
        self.has_slopes = True
        if self.shared.has_residuals:
            # This gradient is exact for linear residuals, which a difference of the cost is not.
            columns = self.shared.residuals
            self.slopes[:, 0] = 2 * self.slopes[:, columns] @ self.current.values[columns]
        if self.slopes.any():
            self.begin_steps()
        else:
            self.has_slopes, self.ended = False, not self.differences.widen()

    def merit(self, values: Array) -> Array:
        """Of each row of values, or of one. A failure has infinity."""
        merit = values[..., 0] * (not self.restoring)
        if len(self.penalties):
            merit = merit + np.maximum(values[..., self.shared.constraints], 0) @ self.penalties
        return np.asarray(np.fmin(merit, np.inf))

    def predicted_change(self, step: Array) -> float:
        """Of the merit, by the slopes alone."""
        values = self.current.values
        return float(self.merit(values + step @ self.slopes) - self.merit(values))

    def solve(self, factor: Array, gradient: Array, constraints: Array) -> Step | None:
        """The quadratic subproblem, for constraints that have these values at `current`."""
        rows = self.slopes[:, self.shared.constraints].T
        here = self.here
        return constrained_step(factor, gradient, rows, self._limits(constraints), -here, 1 - here)

    def _limits(self, constraints: Array) -> Array:
        if not len(constraints):
            return constraints
        lengths = np.linalg.norm(self.slopes[:, self.shared.constraints], axis=0)
        inside = INSIDE * lengths + OVERSHOOT * constraints.clip(0) * (lengths > 0)
        return np.asarray(-constraints - np.minimum(inside, self.shared.room / 2))

    def plan_step(self, factor: Array, gradient: Array) -> Array:
        """Solve the subproblem, and set the penalties so that its step lowers the merit."""
        constraints = self.current.values[self.shared.constraints]
        found, was_restoring = self.solve(factor, gradient, constraints), self.restoring
        self.restoring = found is None
        if found is None:
            rows = self.slopes[:, self.shared.constraints].T
            here, lengths = self.here, np.linalg.norm(rows, axis=1)
            self.penalties = np.divide(1, lengths, where=lengths > 0, out=np.zeros(len(rows)))
            return restoring_step(rows, self._limits(constraints), -here, 1 - here)
        self.multipliers = found.multipliers
        if len(constraints):
            needed = 1.5 * found.multipliers
            earlier = needed if was_restoring or not len(self.penalties) else self.penalties
            self.penalties = np.maximum(needed, (earlier + needed) / 2)
        return found.step

    def points_at(self, steps: Array) -> Array:
        cube = self.shared.cube
        if len(cube.discrete):
            steps = steps @ np.eye(cube.dimension)[cube.reals]
        return np.asarray(np.minimum(np.maximum(self.current.points + steps, 0.0), 1.0))

    def move_to(self, sample: Samples, gain: float) -> None:
        error = self.shared.precision * abs(float(sample.costs))
        self.differences.follow_move(math.dist(sample.points, self.current.points), error / gain)
        self.current, self.has_slopes = sample, False
        self.gains.append(gain)
        recent = sum(self.gains[-SLOW_STEPS:]) if len(self.gains) >= SLOW_STEPS else np.inf
        is_converged = recent <= self.tolerance * abs(float(sample.costs))
        is_crawling = len(self.gains) > MOST_MOVES * (len(self.slopes) + 4)
        self.ended = is_converged or is_crawling or self._trails(recent) or self.has_come_back

    @property
    def has_come_back(self) -> bool:
        """Whether it is about to find the optimum that was the best when it began."""
        here, known = self.current, self.known
        if known is None or known.violations or here.costs <= known.costs:
            return False
        return bool(abs(here.points - known.points).max() < SAME_PLACE)

    def _trails(self, gain: float) -> bool:
        """Whether it is converging on a local optimum that is worse than a known one."""
        best = self.shared.best
        if self.restoring:
            return bool(TRAILING * gain < self.merit(self.current.values))
        return bool(best.violations == 0 and TRAILING * gain < self.current.costs - best.costs)

    def check_promise(self, gain: float) -> None:
        """End the search if a step promises no gain that matters, or that could be measured."""
        cost = abs(self.current.costs) * (not self.restoring)
        if self.gains and 0 <= gain <= self.tolerance * cost and not self.current.violations:
            self.ended = True
        elif not gain > self.shared.precision * cost * (not self.current.violations):
            self.give_up_steps()

    def give_up_steps(self) -> None:
        """No step helps, so either this is an optimum or the slopes are wrong."""
        has_moved = len(self.gains) > 1
        self.has_slopes = False
        self.ended = has_moved and (self.differences.central or self._trails(self.gains[-1]))
        self.ended = self.ended or not self.differences.widen()
