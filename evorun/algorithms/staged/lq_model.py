"""The surrogate of lq-CMA-ES (Hansen 2019): a linear, separable or full quadratic model."""

import numpy as np

from evorun.compiled import Array

# A model is used once there are this many points for each of its coefficients.
POINTS_PER_TERM = 1.1
# The fit leaves out the worst points, and weighs the best this many times as much as the last.
KEPT_SHARE, BEST_WEIGHT = 0.75, 20.0
# With more variables than this, a full quadratic takes too long to fit and too many points.
MAX_FULL = 20


def term_counts(length: int) -> list[int]:
    counts = [length + 1, 2 * length + 1, (length + 1) * (length + 2) // 2]
    return counts if length <= MAX_FULL else counts[:2]


class QuadraticModel:
    """Weighted least squares for each column of the values. The points come best first."""

    def __init__(self, points: Array, values: Array) -> None:
        count, length = points.shape
        sizes = [size for size in term_counts(length) if POINTS_PER_TERM * size <= count]
        self._terms = sizes[-1] if sizes else length + 1
        self._pairs = np.triu_indices(length, 1) if self._terms > 2 * length + 1 else None
        kept = min(count, int(max(POINTS_PER_TERM * self._terms + 1, KEPT_SHARE * count)))
        weights = np.linspace(BEST_WEIGHT, 1, kept)[:, None]
        self._offset = values[0]
        design = self._design(points[:kept]) * weights
        scales = np.sqrt((design * design).sum(axis=0)) + 1e-300
        design /= scales
        gram = design.T @ design
        gram[np.diag_indices_from(gram)] += 1e-13
        fitted = np.linalg.solve(gram, design.T @ ((values[:kept] - self._offset) * weights))
        self._coefficients = fitted / scales[:, None]

    def _design(self, points: Array) -> Array:
        parts = [np.ones((len(points), 1)), points, points * points]
        if self._pairs:
            parts.append(points[:, self._pairs[0]] * points[:, self._pairs[1]])
        return np.hstack(parts)[:, : self._terms]

    def __call__(self, points: Array) -> Array:
        return np.asarray(self._design(points) @ self._coefficients + self._offset)

    def optimum(self, length: int) -> Array | None:
        """Of the first column, where that has a minimum."""
        if self._terms <= length + 1:
            return None
        linear, squares, crossed = np.split(self._coefficients[1:, 0], [length, 2 * length])
        half = np.diag(squares)
        if self._pairs:
            half[self._pairs] = crossed
        curvatures, axes = np.linalg.eigh(half + half.T)
        return np.asarray(
            -axes @ (linear @ axes / (abs(curvatures) + 1e-12 * abs(curvatures).max() + 1e-300))
        )


def kendall_tau(first: Array, second: Array) -> float:
    """Tau-b. It is 0 where either has only ties."""
    one, other = np.sign(first[:, None] - first), np.sign(second[:, None] - second)
    return float((one * other).sum() / (np.sqrt((one * one).sum() * (other * other).sum()) or 1.0))
