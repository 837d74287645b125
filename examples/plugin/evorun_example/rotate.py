"""An operator in plain Python. The genetic algorithm then runs interpreted."""

import numpy as np

from evorun.compiled import Array, Routine
from evorun.engine.interfaces import Space
from evorun.engine.random import Stream, uniform
from evorun.operators.roles import Mutation


def _rotate(_: None, rng: Stream, genome: Array, rate: float) -> None:
    if uniform(rng) < rate:
        genome[:] = np.roll(genome, -1)


class Rotate(Mutation):
    def routine(self, space: Space) -> Routine:
        return Routine(_rotate, None)
