"""The points from whose best a local search starts, and what the first of a run show."""

from dataclasses import dataclass

import numpy as np

from evorun.algorithms.staged.samples import Samples, Shared
from evorun.compiled import Array

# A repeated point's values may differ by this share before they count as noisy.
NOISE = 1e-6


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


@dataclass
class Start:
    """A stage of one step."""

    shared: Shared
    points: Array
    # Whether the last two points are the same design.
    repeats: bool = False
    name: str = "start"
    ended: bool = False
    best: Samples | None = None

    def ask(self) -> Array:
        return self.points

    def tell(self, samples: Samples) -> None:
        self.best, self.ended, shared = samples.best(), True, self.shared
        if self.repeats and samples.usable[-2:].all():
            one, other = samples.values[-2:]
            gap = float((abs(one - other) / (abs(one) + abs(other) + 1e-300)).max())
            shared.is_noisy |= gap > NOISE
            shared.precision = max(shared.precision, precision_of(one[:1]), gap * (gap > 1e-10))
