"""A problem in plain Python. With @kernel on `_metal`, and a Struct as its data, it is compiled."""

import math

from evorun.compiled import Array, Routine
from evorun.encodings.reals import Reals
from evorun.engine.interfaces import Problem
from evorun.settings import Positive


def _metal(volume: float, point: Array) -> float:
    (radius,) = point
    return float(2 * math.pi * radius**2 + 2 * volume / radius)


class Can(Problem):
    volume: Positive

    @property
    def space(self) -> Reals:
        return Reals.between(0.1, 20.0, dimension=1)

    def score(self) -> Routine:
        return Routine(_metal, self.volume)
