"""Slopes along the real variables, by finite differences."""

from dataclasses import dataclass, field

import numpy as np

from evorun.algorithms.staged.samples import Samples, Shared
from evorun.compiled import Array

WIDEST, NARROWEST = 0.05, 1e-13
# Forward differences need be no narrower than this share of the last move.
MOVE_SHARE = 1e-4
WIDENING = 300.0


@dataclass
class Differences:
    """Forward differences at first. Central ones cost twice as much, and bear more noise."""

    width: float
    central: bool = False
    # Forward differences are no wider than this either.
    limit: float = WIDEST
    # The last probes: orthonormal directions in the rows, and how far each probe went along one.
    directions: Array = field(default_factory=lambda: np.zeros(0))
    moves: Array = field(default_factory=lambda: np.zeros(0))

    @classmethod
    def for_precision(cls, precision: float) -> "Differences":
        """The width at which rounding errs as much as curvature does (Gill et al. 1981)."""
        return cls(min(WIDEST, 0.5 * precision**0.5))

    @property
    def spacing(self) -> float:
        return self.width if self.central else min(self.width, self.limit)

    def widen(self) -> bool:
        """False if they are as wide as they can be."""
        was, self.central = self.width, True
        self.width = min(WIDEST, WIDENING * was)
        return self.width > was

    def follow_move(self, length: float, error_share: float) -> None:
        """Where bounds are far wider than the optimum's valley, differences must shrink with the
        moves. They do so as far as the cost's rounding error, a share of the move's gain, allows.
        """
        self.limit = max(NARROWEST, length * max(MOVE_SHARE, 2 * error_share**0.5))

    def probes(self, shared: Shared, centre: Array, curvature: Array | None) -> Array:
        """Steps from the centre, a row each. A second step along a direction goes the other way.

        They follow the principal axes of `curvature` if it is given, so that the error from a steep
        direction does not swamp the slope along a flat one. Near a bound they go straight inwards.
        """
        count, width = len(centre), self.spacing
        is_clear = abs(centre - 0.5) <= 0.5 - width
        self.directions = np.eye(count)
        if curvature is not None:
            block = ... if is_clear.all() else np.ix_(is_clear, is_clear)
            self.directions[block] = np.linalg.eigh(curvature[block])[1].T
        self.moves = np.where(centre < 0.5, width, -width)
        steps = self.moves[:, None] * self.directions
        if extra := count if self.central else min(count, shared.whole_batches(count) - count):
            factors = np.where(is_clear, -1.0, 2.0)[:extra]
            self.moves = np.concatenate([self.moves, factors * self.moves[:extra]])
            steps = np.vstack([steps, factors[:, None] * steps[:extra]])
        return np.asarray(steps)

    def slopes(self, centre: Samples, probes: Samples) -> Array:
        """A row for each real variable, and a column for each value. 0 where the probes failed."""
        moves, count = self.moves[:, None], len(self.directions)
        quotients = (probes.values - centre.values) / moves
        if extra := len(probes) - count:
            # The slope of the parabola through all three points.
            one, other = quotients[:extra], quotients[count:]
            both = (one * moves[count:] - other * moves[:extra]) / (moves[count:] - moves[:extra])
            quotients[:extra] = np.where(np.isnan(both), np.fmax(one, other), both)
        return self.directions.T @ np.where(np.isfinite(quotients), quotients, 0.0)[:count]
