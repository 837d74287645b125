"""Sequential quadratic programming (Powell 1978), which without constraints is the BFGS method.

The slopes cost an evaluation for each variable and a trial step only one, so the line search goes
on for as long as one more trial promises more than its share of the iteration's gain.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from evorun.algorithms.staged.descent import Descent
from evorun.algorithms.staged.samples import Samples
from evorun.compiled import Array

# The root mean square of the first step's coordinates.
FIRST_STEP = 0.1
FLAT = 1e5
REACH = 3.0
DAMP = 0.02
LEAST_CUT=0.02
# Armijo's condition: a step must gain this share of what its slope promises.
SUFFICIENT = 1e-4
MAX_TRIALS = 10
MAX_GROWTH = 4.0
WORTH = 0.5
SELF_SCALE = 0.7


def bfgs_update(factor: Array, step: Array, change: Array) -> Array:
    """The factor F of the inverse Hessian, after this step has changed the gradient by this much.

    It works where the model's Hessian is the identity, with Powell's damping to keep it positive.
    """
    s, y = np.linalg.solve(factor, step), change @ factor
    ss, sy = s @ s, s @ y
    if sy < DAMP * ss:
        damping = 0.8 * ss / (ss - sy) if sy <= 0 else 1.0
        y = damping * y + (1 - damping) * s
        sy = s @ y
    if sy < ss:
        # Al-Baali's (1998) scaling: the update alone is slow to mend too great a curvature.
        scale = max(SELF_SCALE, sy / ss)
        factor, s, y = factor / math.sqrt(scale), s * math.sqrt(scale), y / math.sqrt(scale)
        ss *= scale
    return np.asarray(factor + step[:, None] * (s / math.sqrt(ss * sy) - y / sy))


def next_length(lengths: list[float], merits: list[float], slope: float) -> tuple[float, float]:
    """Where a parabola puts the least merit along the line, and the gain that it promises.

    The lengths rise from 0, where the merit has this slope.
    """
    at = merits.index(min(merits))
    last = len(lengths) - 1
    if at == 0 or last == 1:
        length = lengths[1]
        curvature = (merits[1] - merits[0] - slope * length) / length**2
        here = lengths[at]
        slope += 2 * curvature * here
    else:
        middle = min(at, last - 1)
        (a, b, c), (fa, fb, fc) = lengths[middle - 1 : middle + 2], merits[middle - 1 : middle + 2]
        curvature = ((fc - fb) / (c - b) - (fb - fa) / (b - a)) / (c - a)
        here = lengths[at]
        slope = (fb - fa) / (b - a) + curvature * (2 * here - a - b)
    if not math.isfinite(curvature):
        return (0.3 * lengths[1], math.inf) if at == 0 else (here, 0.0)
    move = -slope / (2 * curvature) if curvature > 0 else math.inf
    if at == 0:
        return min(max(move, LEAST_CUT * lengths[1]), 0.5 * lengths[1]), math.inf
    move = min(move, (MAX_GROWTH - 1) * here)
    return here + move, -move * (slope + curvature * move)


@dataclass
class SQP(Descent):
    """The quasi-Newton search."""

    name = "sqp"
    # F, with F @ F.T the inverse Hessian of the Lagrangian.
    factor: Array = field(default_factory=lambda: np.zeros(0))
    # The last point whose slopes were measured, and those slopes.
    earlier: tuple[Array, Array] | None = None
    # The line search follows the arc length * direction + length**2 * correction.
    direction: Array = field(default_factory=lambda: np.zeros(0))
    correction: Array | None = None
    slope: float = 0.0
    reach: float = math.inf
    # The lengths to try next, and the length, merit and sample of each that has been tried.
    lengths: list[float] = field(default_factory=list)
    tried: list[tuple[float, float, Samples]] = field(default_factory=list)

    def _learn_curvature(self) -> None:
        here, slopes = self.current.points[self.shared.cube.reals], self.slopes
        if not len(self.factor):
            steepness = math.sqrt(slopes[:, 0] @ slopes[:, 0] / len(here)) or 1.0
            self.factor = np.eye(len(here)) * math.sqrt(FIRST_STEP / steepness)
            self.reach = FIRST_STEP * math.sqrt(len(here))
        elif self.earlier and not self.restoring and (step := here - self.earlier[0]).any():
            changes = slopes - self.earlier[1]
            change = changes[:, 0] + changes[:, self.shared.constraints] @ self.multipliers
            self.reach = REACH * math.sqrt(step @ step)
            flatter = math.sqrt(FLAT) if len(self.gains) == 1 and not self.multipliers.any() else 1.0
            self.factor = bfgs_update(flatter * self.factor, step, change)
        self.earlier = here, slopes

    def curvature(self) -> Array | None:
        is_known = len(self.gains) > len(self.factor) > 0 and not len(self.shared.room)
        return self.factor @ self.factor.T if is_known else None

    def begin_steps(self) -> None:
        self._learn_curvature()
        self.direction, self.correction = self.plan_step(self.factor, self.slopes[:, 0]), None
        self.slope = self.predicted_change(self.direction)
        merit = float(self.merit(self.current.values))
        self.tried = [(0.0, merit, self.current)]
        self._try_around(min(1.0, self.reach / (math.hypot(*self.direction) or 1.0)) if not len(self.penalties) else 1.0)
        self.check_promise(-self.slope)

    def _try_around(self, length: float) -> None:
        """A batch adds lengths that are half and twice as long, and so on."""
        powers = [0, -1, 1, *range(-2, -self.shared.batch, -1)][: self.shared.batch]
        self.lengths = [length * 2.0**power for power in powers]

    def trial_points(self) -> Array:
        lengths = np.array(self.lengths)[:, None]
        steps = lengths * self.direction
        return self.points_at(steps if self.correction is None else steps + lengths**2 * self.correction)

    def _bend_towards_constraints(self, full_step: Samples) -> bool:
        """Fletcher's (1982) second-order correction, for a full step that they curve away from."""
        columns = self.shared.constraints
        found = full_step.values[columns]
        if self.correction is not None or self.restoring or not (found > 0).any():
            return False
        bent = self.solve(self.factor, self.slopes[:, 0], found - self.direction @ self.slopes[:, columns])
        if bent is None or math.dist(bent.step, self.direction) > math.hypot(*self.direction):
            return False
        self.correction = bent.step - self.direction
        return True

    def judge(self, trials: Samples) -> None:
        start, is_first = self.tried[0], len(self.tried) == 1
        merits = self.merit(trials.values).tolist()
        tried = {each[0]: each for each in self.tried}
        tried |= {at: (at, merits[row], trials[row]) for row, at in enumerate(self.lengths)}
        self.tried = [tried[length] for length in sorted(tried)]
        length, merit, sample = min(self.tried, key=lambda each: each[1])
        gain = start[1] - merit
        if is_first and len(self.penalties) and self._bend_towards_constraints(trials[0]):
            self.tried = [start]
            return
        lengths, merits = ([each[part] for each in self.tried] for part in (0, 1))
        following, promise = next_length(lengths, merits, self.slope)
        is_enough = gain > 0 and gain >= -SUFFICIENT * length * self.slope
        is_held = following > 1 and self.multipliers.any()
        is_spent = len(lengths) > MAX_TRIALS * self.shared.batch or merits.count(merit) > 1
        if is_enough and (is_spent or is_held or promise * len(self.direction) < WORTH * gain):
            self.move_to(sample, gain)
        elif is_spent or following * abs(self.direction).max() < 1e-3 * self.differences.width:
            if len(self.gains) < 2:
                # What has been learnt so far came from slopes that were wrong.
                self.factor = np.zeros(0)
            self.give_up_steps()
        else:
            self._try_around(following)
