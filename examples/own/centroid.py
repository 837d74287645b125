"""Sample round a mean, and move the mean to the centroid of the five best samples."""

import numpy as np

from evorun.api import Algorithm


class Centroid(Algorithm):
    size: int = 20  # Fields are settings: algorithm.size=50

    def init(self, state, space, rng):
        state.mean = rng.uniform(space.low, space.high)
        state.step = 0.3 * (space.high - space.low)

    def ask(self, state, rng):
        return rng.normal(state.mean, state.step, (self.size, len(state.mean)))

    def tell(self, state, batch, rng):
        old, state.mean = state.mean, batch.genomes[batch.order()[:5]].mean(axis=0)
        state.step = 0.9 * state.step + 0.1 * np.abs(state.mean - old)
