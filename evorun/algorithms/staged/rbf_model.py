"""Cubic radial basis functions (Powell 1992) that interpolate the cost and each constraint.

Each of those outputs gets the trend and the scale that predict left-out points best, which Rippa's
formula (1999) gives without fitting again. The logarithmic scales tame steep outputs, as in SACOBRA
(Bagheri et al. 2017). With the logarithmic trend, they fit the power laws of engineering exactly.
"""

import numpy as np

from evorun.algorithms.staged.unit_cube import UnitCube
from evorun.compiled import Array

# How far apart two categories are.
CATEGORY_DISTANCE = 0.5
# The distances of a logarithm's pole from the outputs, as shares of their median distance from it.
POLES = np.array([0.03, 0.2, 1.0, 5.0])
# The most variables for which a trend can be a full quadratic.
MAX_CROSSED = 12
# A slight ridge on the trend lets it have more terms than there are points.
RIDGE = 1e-6
# What is added to the kernel's diagonal, without noise and with it.
NUGGETS = {False: (1e-14,), True: (1e-6, 1e-3, 1.0)}


def candidate_scales(values: Array) -> tuple[Array, Array]:
    """The values on each scale, and the inverse of its slope at each. NaN where it does not apply.

    The scales are y itself, and side * log(side * (y - pole)). A constraint's limit stays at 0.
    Poles at 0 and at ±1 suit a positive cost, and a constraint of the form ratio - 1.
    """
    low, high, median = values.min(axis=0), values.max(axis=0), np.median(values, axis=0)
    low[1:], high[1:] = low[1:].clip(max=0), high[1:].clip(min=0)
    natural = np.arange(len(low)) > 0
    below, above = low - POLES[:, None] * (median - low), high + POLES[:, None] * (high - median)
    poles = np.vstack([below, -1.0 * natural, above, 1.0 * natural])[:, None]
    sides = np.repeat([1.0, -1.0], len(POLES) + 1)[:, None, None]
    poles = np.where(np.where(sides > 0, poles < low, poles > high), poles, np.nan)
    gaps = sides * (values - poles)
    logs = sides * np.log(gaps / np.where(natural, abs(poles), gaps[:, :1]))
    return np.concatenate([values[None], logs]), np.concatenate([np.ones_like(gaps[:1]), gaps])


class RadialBasisModel:
    """Its outputs rise with the true values, and those of constraints are 0 where these are."""

    def __init__(self, cube: UnitCube, points: Array, values: Array, noisy: bool = False) -> None:
        """The first point is the one round which the model matters most."""
        self._cube, self._origin = cube, points[0]
        self._ordered = np.flatnonzero(~cube.is_category)
        self._seen = [(at, np.unique(points[:, at])) for at in np.flatnonzero(cube.is_category)]
        # How far 0 lies below each range, in ranges. Only a positive variable has a logarithm.
        offset = (cube.scale.origin / cube.scale.width)[self._ordered]
        self._positive = (offset > 0) & ~cube.is_log[self._ordered]
        self._from_zero = np.where(self._positive, offset + points[0, self._ordered], np.inf)
        count = len(self._ordered)
        self._pairs = np.triu_indices(count if count <= MAX_CROSSED else 0, 1)
        self._reach = 1.0
        self._reach = float(np.linalg.norm(self._embedded(points), axis=1).max()) or 1.0
        self._centres = self._embedded(points)
        self._fit(self._basis(self._centres), values, NUGGETS[noisy])

    def _embedded(self, points: Array) -> Array:
        """Distances are Euclidean here. Categories are one-hot, after the ordered variables."""
        parts = [(points - self._origin)[:, self._ordered]]
        for at, seen in self._seen:
            one_hot = 1.0 * (points[:, at, None] == seen) - (self._origin[at] == seen)
            parts.append(one_hot * CATEGORY_DISTANCE / 2**0.5)
        return np.asarray(np.hstack(parts) / self._reach)

    def _basis(self, embedded: Array) -> Array:
        """Radial functions, 1, the categories, and the crossed, linear, square and log terms."""
        from scipy.spatial.distance import cdist

        linear, categories = np.hsplit(embedded, [len(self._ordered)])
        logs = np.log1p(linear * (self._reach / self._from_zero)) / self._reach
        logs = np.where(self._positive, logs, linear)
        crossed = linear[:, self._pairs[0]] * linear[:, self._pairs[1]]
        radial, ones = cdist(embedded, self._centres) ** 3, np.ones((len(embedded), 1))
        return np.hstack([radial, ones, categories, crossed, linear, linear * linear, logs])

    def _trends(self, columns: int) -> list[Array]:
        """The columns of the basis that each candidate uses."""
        count = len(self._ordered)
        starts = columns - np.cumsum([count, count, count, len(self._pairs[0])])[::-1]
        always, crossed, linear, squares, logs = np.split(np.arange(columns), starts)
        trends = [[linear], [linear, squares]]
        trends += [[crossed, linear, squares]] * bool(len(crossed)) + [[logs]] * any(self._positive)
        return [np.concatenate([always, *trend]) for trend in trends]

    def _fit(self, basis: Array, values: Array, nuggets: tuple[float, ...]) -> None:
        count, outputs = len(values), np.arange(values.shape[1])
        # A constraint that is broken only by rounding must still count as broken.
        least_breach = np.where(
            (values > 0) & (outputs > 0), 1e-7 * np.ptp(values, axis=0), -np.inf
        )
        scaled, stretch = candidate_scales(np.maximum(values, least_breach))
        self._coefficients = np.zeros((basis.shape[1], len(outputs)))
        least, floor = np.full(len(outputs), np.inf), 1e-12 * np.ptp(values, axis=0) + 1e-300
        for columns in self._trends(basis.shape[1]):
            for nugget in nuggets:
                system = np.diag(np.where(columns < count, nugget, -RIDGE * (columns > count)))
                system[:count] += basis[:, columns]
                system[count:, :count] = system[:count, count:].T
                inverse = np.linalg.inv(system)[:count, :count]
                errors = abs(inverse @ scaled / (inverse.diagonal()[:, None] + 1e-300)) * stretch
                scores = np.fmin(np.log(errors + floor).mean(axis=1), 1e9)
                if (wins := outputs[scores.min(axis=0) < least]).size:
                    least[wins], targets = (
                        scores.min(axis=0)[wins],
                        np.zeros((len(system), len(wins))),
                    )
                    targets[:count] = scaled[scores.argmin(axis=0)[wins], :, wins].T
                    self._coefficients[:, wins] = 0.0
                    self._coefficients[np.ix_(columns, wins)] = np.linalg.solve(system, targets)

    def __call__(self, points: Array) -> Array:
        """A row of outputs for each point."""
        return np.asarray(self._basis(self._embedded(points)) @ self._coefficients)

    def with_slopes(self, point: Array) -> tuple[Array, Array]:
        """The outputs at one point, and their slopes with a row for each variable."""
        embedded, count = self._embedded(point[None]), len(self._ordered)
        offsets, linear = embedded - self._centres, embedded[0, :count, None]
        distances = np.sqrt((offsets * offsets).sum(axis=1))
        first, second, log = self._coefficients[len(self._coefficients) - 3 * count :].reshape(
            3, count, self._coefficients.shape[1]
        )
        per_log = np.where(self._positive, 1 / (self._from_zero + self._reach * linear[:, 0]), 1.0)
        along = 3 * (offsets[:, :count].T * distances) @ self._coefficients[: len(distances)]
        crossed = np.zeros((count, count, first.shape[1]))
        last = len(self._coefficients) - 3 * count
        crossed[self._pairs] = self._coefficients[last - len(self._pairs[0]) : last]
        along += linear[:, 0] @ (crossed + crossed.swapaxes(0, 1))
        slopes = np.zeros((len(point), along.shape[1]))
        slopes[self._ordered] = along + first + 2 * linear * second + per_log[:, None] * log
        return self._basis(embedded)[0] @ self._coefficients, slopes / self._reach
