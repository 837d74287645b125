"""The evaluations that a surrogate learns from, and what it predicts of other points."""

from typing import NamedTuple, Self

import numpy as np

from evorun.algorithms.genetic.response_model import ResponseModel, distances, projected
from evorun.compiled import Array
from evorun.engine.context import UNSCORED

# A model's cost grows with the cube of its points. The first ones stay, since they span the box.
MAX_POINTS, FIRST_POINTS = 400, 60
# A cost is cut off at this many times the median's distance from the least.
OUTLIER = 10
# A constraint's value is a penalty if it is this many times the usual among the first few points.
PENALTY, RANDOM_POINTS = 1e7, 12
# An inequality is aimed at from inside, by this share of its spread.
CLEARANCE = 1e-4
# Of an inequality's spread. It spares a projected point from being infeasible by rounding.
SLACK = CLEARANCE / 2


class History(NamedTuple):
    """A row for each evaluation. Points are on the unit box, and what is not known is NaN."""

    points: Array
    costs: Array
    violations: Array
    constraints: Array
    equalities: Array

    def extended(self, more: Self) -> "History":
        """A batch that failed throughout has no columns of responses, so columns are padded."""
        joined = []
        for old, new in zip(self, more, strict=True):
            if old.ndim == 2 and old.shape[1] != new.shape[1]:
                width = max(old.shape[1], new.shape[1])
                old, new = (
                    part if part.shape[1] == width else np.full((len(part), width), np.nan)
                    for part in (old, new)
                )
            rows = np.concatenate([old, new])
            joined.append(np.delete(rows, np.s_[FIRST_POINTS : FIRST_POINTS - MAX_POINTS], axis=0))
        return History(*joined)

    @property
    def usable(self) -> Array:
        """Whether a row was scored, and has no penalty in place of a constraint's value."""
        sizes = abs(np.hstack([self.constraints, self.equalities]))
        usable = (abs(self.costs) < UNSCORED).all(axis=1) & np.isfinite(sizes).all(axis=1)
        if usable.any():
            # Later points lie on the constraints, and say nothing of their scale.
            usual = np.quantile(sizes[usable][:RANDOM_POINTS], 0.25, axis=0, method="lower")
            usable &= (sizes / PENALTY <= usual.clip(1)).all(axis=1)
        return np.asarray(usable)


class Predictor:
    """Models of the objectives and of each constraint, fitted to a history."""

    def __init__(self, history: History, tolerance: float, movable: Array) -> None:
        self._history, self._movable = history, movable
        usable = history.usable
        points, costs, _, constraints, equalities = (part[usable] for part in history)
        least = costs.min(axis=0)
        ceiling = least + OUTLIER * (np.median(costs, axis=0) - least)
        costs = np.minimum(costs, np.where(ceiling > least, ceiling, np.inf))
        spread = np.median(abs(constraints - np.median(constraints, axis=0)), axis=0)
        responses = np.hstack([constraints + CLEARANCE * spread, equalities])
        self._allowed = np.r_[SLACK * spread, np.full(equalities.shape[1], tolerance)]
        self._is_equality = np.arange(responses.shape[1]) >= constraints.shape[1]
        model = ResponseModel(points, np.hstack([costs, responses]))
        self._costs, self._responses = model.split(costs.shape[1])
        # Failures, and violations that no response explains.
        self._unexplained = np.where(usable & (responses.size > 0), 0.0, history.violations)

    def scores(self, points: Array) -> tuple[Array, Array]:
        """The costs and the violations. What no model explains is as at the nearest known point."""
        responses = self._responses.predict(points)
        excess = np.where(self._is_equality, abs(responses), responses) - self._allowed
        violations = excess.clip(0).sum(axis=1)
        if self._unexplained.any():
            violations += self._unexplained[distances(points, self._history.points).argmin(axis=1)]
        return self._costs.predict(points), violations

    def projected(self, points: Array) -> Array:
        if not (len(self._is_equality) and len(points)):
            return points
        return projected(self._responses, points, self._is_equality, self._movable)
