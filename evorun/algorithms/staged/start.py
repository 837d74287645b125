"""The points from whose best a local search starts, and what the first of a run show."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from evorun.algorithms.staged.samples import Samples, Stage
from evorun.algorithms.staged.unit_cube import UnitCube
from evorun.compiled import Array

# The middle share of each range in which a run starts.
START_WIDTH = 0.2
# Further first points, for each variable whose bounds span many decades.
POINTS_PER_WIDE = 3
# A repeated point's values may differ by this share before they count as noisy.
NOISE = 1e-6
NUDGE = 1e-12


def first_points(cube: UnitCube, rng: Generator, given: Array, batch: int) -> Array:
    """The user's, and one near the centre.

    The centre itself would flatter the method on the many test functions whose optimum is there.
    Where bounds span decades, it is on a linear scale, and further points try the other decades.
    """
    is_wide, box = cube.scale.is_log, cube.scale.box
    count = 1 + POINTS_PER_WIDE * min(10, int(is_wide.sum()))
    own = cube.sample(rng, count + -(len(given) + count) % batch, np.where(is_wide, 1, START_WIDTH))
    linear = box.low + (box.high - box.low) * (0.5 + START_WIDTH * (own[0] - 0.5))
    own[0, is_wide] = cube.point_of(linear)[is_wide]
    return np.vstack([cube.point_of(given), own])


def precision_of(values: Array) -> float:
    """Relative, as far as the numbers show it: a program may print few digits."""
    if (values == values.round()).all():
        return 0.0
    for digits in range(3, 13):
        if all(float(f"{value:.{digits}g}") == value for value in values.tolist()):
            return 10.0**-digits
    with np.errstate(over="ignore"):
        return float(np.finfo(np.float32).eps * (values.astype(np.float32) == values).all())


@dataclass
class Start(Stage):
    """It evaluates some points. The first good one of a run is then repeated, to test for noise."""

    name = "start"
    points: Array
    best: Samples | None = None
    # The size of their costs, for the best may be 0.
    scale: float = 0.0

    def ask(self) -> Array:
        if self.best is None:
            return self.points
        shared, point = self.shared, self.best.points
        # A costly objective is never called twice for one design, so that is moved a little.
        nudge = shared.is_costly * np.where(point < 0.5, NUDGE, -NUDGE) * shared.cube.is_real
        return np.vstack([point + nudge, shared.cube.sample(shared.rng, shared.batch - 1)])

    def tell(self, samples: Samples) -> None:
        shared, first = self.shared, self.best
        if first is None:
            self.best = samples.best()
            self.scale = float(abs(samples.costs[samples.usable]).max(initial=0))
            self.ended = shared.has_repeated or not self.best.usable
            return
        self.ended = shared.has_repeated = True
        one, other = float(first.costs), float(samples.costs[0])
        size = abs(one) + abs(other) + 1e-3 * shared.is_costly * self.scale + 1e-300
        gap = abs(one - other) / size if samples.usable[0] else 0.0
        if gap > NOISE and not shared.is_noisy:
            shared.is_noisy = shared.has_undeclared_noise = True
        printed = precision_of(first.values[:1])
        shared.precision = max(shared.precision, printed, gap * (gap > 1e3 * NUDGE))
