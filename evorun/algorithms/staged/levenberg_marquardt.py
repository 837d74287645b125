"""The method of Levenberg (1944) and Marquardt (1963), for a sum of squared residuals.

With J their Jacobian, the model's Hessian is 2 (JᵀJ + λI). The damping λ follows Nielsen's rule
(1999).
Bounds and constraints enter the step's subproblem, as they do for SQP.
"""

from dataclasses import dataclass, field

import numpy as np

from evorun.algorithms.staged.descent import Descent
from evorun.algorithms.staged.samples import Samples
from evorun.algorithms.staged.sqp import SQP
from evorun.compiled import Array

# As shares of the largest eigenvalue of JᵀJ.
FIRST_DAMPING, LEAST_DAMPING = 1e-2, 1e-18
MAX_REJECTIONS = 8
# The residuals count as large after this many steps at which less than this share of them could go.
LARGE_STEPS, REMOVABLE = 5, 0.1


@dataclass
class LevenbergMarquardt(Descent):
    """The damped Gauss-Newton search."""

    name = "levenberg_marquardt"
    damping: float = 0.0
    rejections: int = 0
    large_steps: int = 0
    # Of JᵀJ.
    eigenvalues: Array = field(default_factory=lambda: np.zeros(0))
    eigenvectors: Array = field(default_factory=lambda: np.zeros(0))
    # The steps on trial, and the damping of each.
    steps: Array = field(default_factory=lambda: np.zeros(0))
    dampings: list[float] = field(default_factory=list)

    def begin_steps(self) -> None:
        jacobian = self.slopes[:, self.shared.residuals]
        eigenvalues, self.eigenvectors = np.linalg.eigh(jacobian @ jacobian.T)
        self.eigenvalues, largest = eigenvalues.clip(0), eigenvalues[-1] or 1.0
        self.damping = max(self.damping or FIRST_DAMPING * largest, LEAST_DAMPING * largest)
        gradient = self.slopes[:, 0] @ self.eigenvectors
        removable = gradient**2 @ (0.25 / (self.eigenvalues + 1e-3 * self.damping))
        is_large = removable < REMOVABLE * self.current.costs
        self.rejections, self.large_steps = 0, (self.large_steps + 1) * bool(is_large)
        self._plan_trials()

    @property
    def is_slow(self) -> bool:
        """Where the residuals stay large, JᵀJ is not the Hessian and convergence is only linear."""
        return self.large_steps >= LARGE_STEPS and not self.has_slopes

    def as_quasi_newton(self) -> SQP:
        """The search that then goes on from here (Fletcher and Xu 1987)."""
        same = self.shared, self.current, self.differences, self.tolerance, self.known
        return SQP(*same, gains=self.gains, factor=self._factor(self.damping))

    def _factor(self, damping: float) -> Array:
        return np.asarray(self.eigenvectors / np.sqrt(2 * (self.eigenvalues + damping)))

    def _plan_trials(self) -> None:
        """A batch tries dampings on both sides of the present one, which comes last."""
        powers = [0, *(sign * n for n in range(1, self.shared.batch) for sign in (1, -1))]
        self.dampings = [self.damping * 5.0**power for power in powers[: self.shared.batch]][::-1]
        factors = map(self._factor, self.dampings)
        self.steps = np.array([self.plan_step(factor, self.slopes[:, 0]) for factor in factors])
        if self.restoring:
            self.steps *= 0.25**self.rejections
        self.check_promise(self._promise(self.steps[-1]))

    def _promise(self, step: Array) -> float:
        """The gain in merit, if the residuals and the constraints were linear."""
        curvature = self.eigenvalues @ (step @ self.eigenvectors) ** 2
        return float(-self.predicted_change(step) - curvature * (not self.restoring))

    def trial_points(self) -> Array:
        return self.points_at(self.steps)

    def judge(self, trials: Samples) -> None:
        gains = self.merit(self.current.values) - self.merit(trials.values)
        row = int(gains.argmax())
        if gains[row] > 0:
            ratio = gains[row] / max(gains[row], self._promise(self.steps[row]))
            self.damping = self.dampings[row] * max(0.1, 1 - (2 * ratio - 1) ** 3)
            self.move_to(trials[row], float(gains[row]))
            self.large_steps *= not self.ended
            self.ended |= self.is_slow and SQP.name in self.shared.stages
        elif self.rejections == MAX_REJECTIONS:
            self.damping = 0.0
            self.give_up_steps()
        else:
            self.rejections += 1
            self.damping = max(self.dampings) * 2.0**self.rejections
            self._plan_trials()
