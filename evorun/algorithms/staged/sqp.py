"""Sequential quadratic programming (Powell 1978), which without constraints is the BFGS method.

The slopes cost an evaluation for each variable and a trial step only one, so the line search goes
on for as long as one more trial promises more than its share of the iteration's gain.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from evorun.algorithms.staged.bfgs import bfgs_update, next_length
from evorun.algorithms.staged.descent import Descent, nothing
from evorun.algorithms.staged.samples import Samples
from evorun.compiled import Array

# The root mean square of the first step's coordinates. A later line search first tries at most so
# many times the last move.
FIRST_STEP, REACH = 0.1, 3.0
# BFGS soon mends too low a curvature, so directions not yet taken count as this much flatter.
FLATTER = 1e5
# Armijo's condition: a step must gain this share of what its slope promises.
SUFFICIENT = 1e-4
MAX_TRIALS = 10


@dataclass
class SQP(Descent):
    """The quasi-Newton search."""

    name = "sqp"
    # F, with F @ F.T the inverse Hessian of the Lagrangian.
    factor: Array = field(default_factory=nothing)
    # The last point whose slopes were measured, and those slopes.
    earlier: tuple[Array, Array] | None = None
    # The line search follows the arc length * direction + length**2 * correction.
    direction: Array = field(default_factory=nothing)
    correction: Array | None = None
    slope: float = 0.0
    reach: float = math.inf
    # The lengths to try next, and by length, the merit and the sample of each that has been tried.
    lengths: list[float] = field(default_factory=list)
    tried: dict[float, tuple[float, Samples]] = field(default_factory=dict)

    def _learn_curvature(self) -> None:
        here, slopes = self.here, self.slopes
        if not len(self.factor):
            steepness = math.hypot(*slopes[:, 0]) / math.sqrt(len(here)) or 1.0
            self.factor = np.eye(len(here)) * math.sqrt(FIRST_STEP / steepness)
            self.reach = FIRST_STEP * math.sqrt(len(here))
        elif self.earlier and not self.restoring and (step := here - self.earlier[0]).any():
            changes = slopes - self.earlier[1]
            change = changes[:, 0] + changes[:, self.shared.constraints] @ self.multipliers
            # Mending takes a step along each direction, for which there must be evaluations left.
            has_time = self.shared.horizon >= len(here) ** 2
            if len(self.gains) == 1 and has_time and not self.multipliers.any():
                self.factor = math.sqrt(FLATTER) * self.factor
            self.factor = bfgs_update(self.factor, step, change)
            self.reach = REACH * math.sqrt(step @ step)
        self.earlier = here, slopes

    def curvature(self) -> Array | None:
        is_known = len(self.gains) > len(self.factor) > 0 and not len(self.shared.room)
        return self.factor @ self.factor.T if is_known else None

    def begin_steps(self) -> None:
        self._learn_curvature()
        self.direction, self.correction = self.plan_step(self.factor, self.slopes[:, 0]), None
        self.slope = self.predicted_change(self.direction)
        self.tried = {0.0: (float(self.merit(self.current.values)), self.current)}
        # Only the full step meets the linearised constraints.
        length = 0.0 if len(self.penalties) else math.sqrt(self.direction @ self.direction)
        self._try_around(self.reach / length if length > self.reach else 1.0)
        self.check_promise(-self.slope)

    def _try_around(self, length: float) -> None:
        """A batch adds lengths that are half and twice as long, and then ever shorter ones."""
        powers = [0, -1, 1, *range(-2, -self.shared.batch, -1)][: self.shared.batch]
        self.lengths = [length * 2.0**power for power in powers]

    def trial_points(self) -> Array:
        lengths = np.array(self.lengths)[:, None]
        if self.correction is None:
            return self.points_at(lengths * self.direction)
        return self.points_at(lengths * self.direction + lengths**2 * self.correction)

    def _bend_towards_constraints(self, full_step: Samples) -> bool:
        """Fletcher's (1982) second-order correction, for a full step that they curve away from."""
        found, slopes = (
            each[..., self.shared.constraints] for each in (full_step.values, self.slopes)
        )
        if self.correction is not None or self.restoring or not (found > 0).any():
            return False
        bent = self.solve(self.factor, self.slopes[:, 0], found - self.direction @ slopes)
        if bent is None or math.dist(bent.step, self.direction) > math.hypot(*self.direction):
            return False
        self.correction = bent.step - self.direction
        return True

    def judge(self, trials: Samples) -> None:
        if (
            len(self.tried) == 1
            and len(self.penalties)
            and self._bend_towards_constraints(trials[0])
        ):
            return
        for row, merit in enumerate(self.merit(trials.values).tolist()):
            self.tried[self.lengths[row]] = merit, trials[row]
        lengths = sorted(self.tried)
        merits = [self.tried[length][0] for length in lengths]
        least = min(merits)
        length, gain = lengths[merits.index(least)], merits[0] - least
        following, promise = next_length(lengths, merits, self.slope)
        is_enough = gain > 0 and gain >= -SUFFICIENT * length * self.slope
        is_spent = len(lengths) > MAX_TRIALS * self.shared.batch or merits.count(least) > 1
        is_spent |= following in self.tried
        is_worthless = 2 * promise * len(self.direction) < gain
        if is_enough and (is_spent or is_worthless or (following > 1 and self.multipliers.any())):
            self.move_to(self.tried[length][1], gain)
        elif is_spent or following * abs(self.direction).max() < 1e-3 * self.differences.spacing:
            if len(self.gains) < 2:
                # What has been learnt so far came from slopes that were wrong.
                self.factor = nothing()
            self.give_up_steps()
        else:
            self._try_around(following)
