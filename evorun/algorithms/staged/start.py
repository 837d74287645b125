"""The points from whose best a local search starts, and what the first of a run show."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from evorun.algorithms.staged.samples import Samples, Stage
from evorun.algorithms.staged.unit_cube import UnitCube
from evorun.compiled import Array

# A repeated point's values may differ by this share before they count as noisy.
NOISE = 1e-6
NUDGE = 1e-12
# The middle share of each range in which a run starts.
START_WIDTH = 0.2


def precision_of(values: Array) -> float:
    """Relative, as far as the numbers show it: a program may print few digits."""
    finite = values[np.isfinite(values)]
    if finite.size and (finite == finite.round()).all():
        return 0.0
    for digits in range(3, 13):
        if all(float(f"{value:.{digits}g}") == value for value in finite.tolist()):
            return 10.0**-digits * bool(finite.size)
    with np.errstate(over="ignore"):
        return float(np.finfo(np.float32).eps * (finite.astype(np.float32) == finite).all())


def first_points(cube: UnitCube, rng: Generator, given: Array, batch: int, nudged: bool) -> Array:
    """The user's, and then some near the centre, of which the last is evaluated twice.

    The centre itself would flatter the method on the many test functions whose optimum is there.
    A costly objective is never called twice for one design, so there the repeat is `nudged`.
    """
    own = cube.sample(rng, 1 + -(len(given) + 2) % batch, START_WIDTH)
    return np.vstack([cube.point_of(given), own, own[-1] + nudged * NUDGE * cube.is_real])


@dataclass
class Start(Stage):
    """A stage of one step."""

    name = "start"
    points: Array
    # Whether the last two points are the same design.
    repeats: bool = False
    best: Samples | None = None

    def ask(self) -> Array:
        return self.points

    def tell(self, samples: Samples) -> None:
        self.best, self.ended, shared = samples.best(), True, self.shared
        if self.repeats and samples.usable[-2:].all():
            one, other = (row[: 1 + len(shared.room)] for row in samples.values[-2:])
            gap = abs(one[0] - other[0]) / (abs(one[0]) + abs(other[0]) + 1e-300)
            if gap > NOISE and not shared.is_noisy:
                shared.is_noisy, shared.has_undeclared_noise = True, True
            shared.precision = max(shared.precision, precision_of(one), gap * (gap > 100 * NUDGE))
