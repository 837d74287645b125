"""The best points of a surrogate model inside a box, with discrete variables on their levels."""

import warnings
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.random import Generator

from evorun.algorithms.staged.rbf_model import RadialBasisModel
from evorun.algorithms.staged.unit_cube import UnitCube
from evorun.compiled import Array

# Breaking a constraint by some distance costs this many times what the cost could gain over it.
PENALTY = 30.0
# A model's value at a known point may be off by this distance.
LEAST_VIOLATION = 1e-9
# Without constraints, a step's mean square is at most this share of a step's to a corner.
BALL = 0.3
# Levels are found in rounds of random roundings. The reals are then solved for with the best
# levels, and with a few others of the shortlist.
ROUNDS, ROUNDINGS, SHORTLIST, OTHERS = 3, 200, 20, 3


class Subproblem:
    """The model's outputs are divided by their slopes at the centre, and so are all distances."""

    def __init__(
        self, cube: UnitCube, model: RadialBasisModel, centre: Array, inside: Array, is_strict: bool
    ) -> None:
        """Points are to lie this far `inside` each constraint.

        If it `is_strict`, a feasible point beats any other, however slight that one's violation.
        """
        self._cube, self._model, self._is_strict = cube, model, is_strict
        at_centre, slopes = model.with_slopes(centre)
        lengths, sizes = np.linalg.norm(slopes, axis=0), abs(at_centre) + 1e-300
        self._per_unit = 1 / np.where(lengths > 1e-9 * sizes, lengths, sizes)
        self._shift = np.concatenate([-at_centre[:1] * self._per_unit[0], inside])

    def merit(self, points: Array) -> Array:
        outputs = self._model(points) * self._per_unit
        is_refused = self._is_strict & (outputs[:, 1:].max(axis=1, initial=0) > LEAST_VIOLATION)
        outputs += self._shift
        return np.asarray(
            outputs[:, 0] + PENALTY * (outputs[:, 1:].clip(0).sum(axis=1) + is_refused)
        )

    def _optimum(self, start: Array, low: Array, high: Array, is_free: Array) -> Array:
        """By SciPy's SLSQP, as if the free variables were all real."""
        from scipy.optimize import Bounds, minimize

        if not (free := np.flatnonzero(is_free & (low < high))).size:
            return start
        origin, low, high = start[free], low[free], high[free]
        unit = float((high - low).max()) / 2

        def point_at(moves: Array) -> Array:
            point = start.copy()
            point[free] = (origin + unit * moves).clip(low, high)
            return point

        @lru_cache(maxsize=1)
        def at(moves: bytes) -> tuple[Array, Array]:
            outputs, slopes = self._model.with_slopes(point_at(np.frombuffer(moves)))
            scaled = (outputs * self._per_unit + self._shift) / unit
            return scaled, (slopes[free] * self._per_unit).T

        limits: Any = (lambda m: -at(m.tobytes())[0][1:], lambda m: -at(m.tobytes())[1][1:])
        if len(self._shift) == 1:
            limits = (lambda m: BALL * len(m) - m @ m, lambda m: -2 * m)
        # SciPy warns of steps that rounding has taken past a bound.
        with warnings.catch_warnings(action="ignore"):
            found = minimize(
                lambda m: at(m.tobytes())[0][0],
                np.zeros(len(free)),
                jac=lambda m: at(m.tobytes())[1][0].copy(),
                method="SLSQP",
                bounds=Bounds((low - origin) / unit, (high - origin) / unit),
                constraints={"type": "ineq", "fun": limits[0], "jac": limits[1]},
                options={"maxiter": 25, "ftol": 1e-10},
            )
        return point_at(np.nan_to_num(found.x))

    def _in_order(self, points: Array) -> Array:
        return points[self.merit(points).argsort(kind="stable")]

    def _roundings(self, point: Array, low: Array, high: Array, rng: Generator) -> Array:
        """Distinct points on levels near this one, in order. Each round starts from the best."""
        cube, points = self._cube, self._cube.rounded(point[None])
        least, most = (cube.levels(end).round() for end in (low, high))
        is_category, shape = cube.is_category[cube.discrete], (ROUNDINGS, len(cube.discrete))
        for _ in range(ROUNDS):
            jumps = rng.random(shape) < rng.uniform(0, 2 / shape[1], (ROUNDINGS, 1))
            moves = rng.uniform(-0.5, 0.5, shape) + jumps * rng.choice((-1, 1), shape)
            levels = cube.levels(point) + moves * ~is_category
            levels = np.where(jumps & is_category, rng.uniform(-0.5, most + 0.5, shape), levels)
            more = cube.at_levels(np.tile(point, (ROUNDINGS, 1)), levels.clip(least, most))
            points = self._in_order(np.unique(np.vstack([points, more]), axis=0))
            point = points[0]
        return points

    def candidates(self, centre: Array, low: Array, high: Array, rng: Generator) -> Array:
        """Good points of the box, the best first."""
        cube = self._cube
        relaxed = self._optimum(centre, low, high, ~cube.is_category)
        if not (low < high)[cube.discrete].any():
            return relaxed[None]
        points = self._roundings(relaxed, low, high, rng)
        if not len(cube.reals):
            return points
        # The merit of a rounding says little until the reals have adjusted to it.
        starts = points[0], *rng.permutation(points[1:SHORTLIST])[:OTHERS], centre
        return self._in_order(np.array([self._optimum(s, low, high, cube.is_real) for s in starts]))
