"""A radial-basis model of several outputs on the unit box, and projection on to its constraints."""

from copy import copy
from typing import Self

import numpy as np

from evorun.compiled import Array

# These keep the system solvable where points coincide, or are too few to decide the polynomial.
SMOOTHING, POLYNOMIAL_RIDGE = 1e-12, 1e-9
# A polynomial needs this many points for each of its terms.
POINTS_PER_TERM = 1.5
NEWTON_STEPS = 10
LONGEST_STEP = 0.5
SETTLED = 1e-9


def distances(points: Array, others: Array) -> Array:
    squares = (points**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * points @ others.T
    return np.asarray(np.sqrt(squares.clip(0)))


class ResponseModel:
    """Cubic radial basis functions (Powell 1992) with a polynomial of degree up to two.

    It passes through its points, and is exact for an output that is such a polynomial.
    """

    def __init__(self, points: Array, values: Array) -> None:
        count, length = points.shape
        self._origin = points.mean(axis=0)
        self._centres = points - self._origin
        # All products of two variables, or else the squares, or else none.
        for pairs in (np.triu_indices(length), np.diag_indices(length), np.diag_indices(0)):
            self._pairs = pairs
            if POINTS_PER_TERM * (1 + length + len(pairs[0])) <= count:
                break
        terms = self._terms(self._centres)
        radii = distances(self._centres, self._centres)
        radial = radii * radii * radii + SMOOTHING * np.eye(count)
        system = np.block([[radial, terms], [terms.T, -POLYNOMIAL_RIDGE * np.eye(terms.shape[1])]])
        self._mean = values.mean(axis=0)
        known = np.vstack([values - self._mean, np.zeros((terms.shape[1], values.shape[1]))])
        self._weights, self._coefficients = np.split(np.linalg.solve(system, known), [count])

    def split(self, outputs: int) -> tuple[Self, Self]:
        """A model of the first outputs, and one of the rest. Fitting them together is cheaper."""
        first, rest = copy(self), copy(self)
        for name in ("_mean", "_weights", "_coefficients"):
            vars(first)[name], vars(rest)[name] = np.split(vars(self)[name], [outputs], axis=-1)
        return first, rest

    def _terms(self, offsets: Array) -> Array:
        products = offsets[:, self._pairs[0]] * offsets[:, self._pairs[1]]
        return np.hstack([np.ones((len(offsets), 1)), offsets, products])

    def predict(self, points: Array) -> Array:
        """A row for each point, and a column for each output."""
        offsets = points - self._origin
        radii = distances(offsets, self._centres)
        radial = (radii * radii * radii) @ self._weights
        return np.asarray(self._mean + radial + self._terms(offsets) @ self._coefficients)

    def jacobians(self, points: Array) -> Array:
        """By point, output and variable."""
        offsets, length = points - self._origin, points.shape[1]
        radii = distances(offsets, self._centres)
        moments = self._weights[:, :, None] * self._centres[:, None, :]
        radial = (radii @ self._weights)[:, :, None] * offsets[:, None, :]
        radial -= np.tensordot(radii, moments, 1)
        hessians = np.zeros((length, length, len(self._mean)))
        hessians[self._pairs] = self._coefficients[1 + length :]
        quadratic = np.tensordot(offsets, hessians + hessians.transpose(1, 0, 2), 1)
        polynomial = self._coefficients[1 : 1 + length] + quadratic
        return np.asarray(3 * radial + polynomial.transpose(0, 2, 1))


def projected(model: ResponseModel, points: Array, is_equality: Array, movable: Array) -> Array:
    """Newton's shortest steps to where the model's equalities are 0, and its other outputs no more.

    A variable that reaches a bound stays there, and a broken inequality is held as an equality.
    """
    points, free = points.copy(), np.tile(movable, (len(points), 1))
    active, moving = np.tile(is_equality, (len(points), 1)), np.arange(len(points))
    for _ in range(NEWTON_STEPS):
        values = model.predict(points[moving])
        active[moving] |= values > 0
        slopes = model.jacobians(points[moving]) * active[moving, :, None] * free[moving, None, :]
        # With unit gradients, the damping is the same whatever an output's units.
        norms = np.linalg.norm(slopes, axis=2, keepdims=True)
        norms[norms == 0] = np.inf
        slopes /= norms
        gram = slopes @ slopes.transpose(0, 2, 1) + SETTLED * np.eye(len(is_equality))
        steps = (slopes * np.linalg.solve(gram, values[:, :, None] / norms)).sum(axis=1)
        lengths = np.linalg.norm(steps, axis=1)
        moved = points[moving] - steps / np.maximum(1, lengths / LONGEST_STEP)[:, None]
        points[moving] = moved.clip(0, 1)
        free[moving] &= points[moving] == moved
        if len(moving := moving[lengths > SETTLED]) == 0:
            break
    return points
