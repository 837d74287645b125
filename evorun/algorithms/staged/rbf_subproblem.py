"""The best point of a surrogate model inside a box, with discrete variables on their levels."""

import warnings
from functools import lru_cache

import numpy as np
from numpy.random import Generator

from evorun.algorithms.staged.rbf_model import RadialBasisModel
from evorun.algorithms.staged.unit_cube import UnitCube
from evorun.compiled import Array

# Breaking a constraint by some distance costs this many times what the cost could gain over it.
PENALTY = 30.0
BALL=0.3
FTOL=1e-10
# A model's value at a known point may be off by this distance.
LEAST_VIOLATION = 1e-9
ROUNDINGS, ROUNDS = 200, 3
SOLVED_ROUNDINGS = 3


class Subproblem:
    """The model's outputs are divided by their slopes at the centre, and so are all distances."""

    def __init__(self, cube: UnitCube, model: RadialBasisModel, centre: Array, inside: Array, is_strict: bool) -> None:
        """Points are to lie this far `inside` each constraint."""
        self._cube, self._model, self._is_strict = cube, model, is_strict
        at_centre, slopes = model.with_slopes(centre)
        lengths = np.linalg.norm(slopes, axis=0)
        self._per_unit = 1 / np.where(lengths > 1e-9 * abs(at_centre) + 1e-300, lengths, abs(at_centre) + 1e-300)
        self._shift = np.concatenate([-at_centre[:1] * self._per_unit[0], inside])

    def outputs(self, points: Array) -> Array:
        return np.asarray(self._model(points) * self._per_unit + self._shift)

    def merit(self, points: Array) -> Array:
        outputs = self.outputs(points)
        merit = outputs[:, 0] + PENALTY * outputs[:, 1:].clip(0).sum(axis=1)
        is_infeasible = (outputs - self._shift)[:, 1:].max(axis=1, initial=0) > LEAST_VIOLATION
        return np.asarray(merit + PENALTY * (is_infeasible & self._is_strict))

    def relaxed_optimum(self, start: Array, low: Array, high: Array) -> Array:
        """By SciPy's SLSQP, over the variables that the box leaves free, as if all were real."""
        from scipy.optimize import Bounds, minimize

        if not (free := np.flatnonzero(low < high)).size:
            return start
        point, unit = start.copy(), float((high - low).max()) / 2

        @lru_cache(maxsize=1)
        def at(moves: bytes) -> tuple[Array, Array]:
            point[free] = (start[free] + unit * np.frombuffer(moves)).clip(low[free], high[free])
            outputs, slopes = self._model.with_slopes(point)
            return (outputs * self._per_unit + self._shift) / unit, (slopes[free] * self._per_unit).T

        constraints = {
            "type": "ineq",
            "fun": lambda moves: -at(moves.tobytes())[0][1:],
            "jac": lambda moves: -at(moves.tobytes())[1][1:],
        }
        ball = {"type": "ineq", "fun": lambda m: BALL * len(m) - m @ m, "jac": lambda m: -2 * m}
        with warnings.catch_warnings(action="ignore"):
            found = minimize(
                lambda moves: at(moves.tobytes())[0][0],
                np.zeros(len(free)),
                jac=lambda moves: at(moves.tobytes())[1][0].copy(),
                method="SLSQP",
                bounds=Bounds((low - start)[free] / unit, (high - start)[free] / unit),
                constraints=[constraints] * (len(self._shift) > 1) + [ball] * (BALL < 1 and len(self._shift) == 1),
                options={"maxiter": 25, "ftol": FTOL},
            )
        point[free] = (start[free] + unit * np.nan_to_num(found.x)).clip(low[free], high[free])
        return point

    def candidates(self, centre: Array, low: Array, high: Array, rng: Generator) -> Array:
        """Good points of the box, the best first."""
        cube = self._cube
        fixed_low, fixed_high = (np.where(cube.is_category, centre, end) for end in (low, high))
        points = self.relaxed_optimum(centre, fixed_low, fixed_high)[None]
        if (low < high)[cube.discrete].any():
            points = self._roundings(points[0], low, high, rng)
            if len(cube.reals):
                # The merit of a rounding says little until the reals have adjusted to it.
                picks = [0, *rng.permutation(np.arange(1, min(len(points), 20)))[:SOLVED_ROUNDINGS]]
                points = np.vstack([cube.rounded(points[:1]), points[picks[1:]], centre])
                boxes = ((p, *(np.where(cube.is_real, end, p) for end in (low, high))) for p in points)
                points = np.array([self.relaxed_optimum(*box) for box in boxes])
        return points[self.merit(points).argsort(kind="stable")]

    def _roundings(self, point: Array, low: Array, high: Array, rng: Generator) -> Array:
        """Distinct points on levels near this one, the best first. Each round starts from the best."""
        cube, points = self._cube, self._cube.rounded(point[None])
        least, most = (cube.levels(end).round() for end in (low, high))
        is_category, shape = cube.is_category[cube.discrete], (ROUNDINGS, len(cube.discrete))
        for _ in range(ROUNDS):
            moves = rng.uniform(-0.5, 0.5, shape)
            jumps = rng.random(shape) < rng.uniform(0, 2 / shape[1], (ROUNDINGS, 1))
            moves += jumps * np.where(is_category, 0, rng.choice((-1, 1), shape))
            levels = np.where(
                jumps & is_category,
                rng.integers(0, most + 1, shape),
                cube.levels(point) + moves * ~is_category,
            )
            more = cube.at_levels(np.tile(point, (ROUNDINGS, 1)), levels.clip(least, most))
            points = np.unique(np.vstack([points, more]), axis=0)
            points = points[self.merit(points).argsort(kind="stable")]
            point = points[0]
        return points
