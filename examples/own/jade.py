"""JADE (Zhang and Sanderson 2009): DE/current-to-pbest/1/bin, with F and CR that adapt."""

import numpy as np
from pydantic import Field

from evorun.api import Algorithm
from evorun.settings import Probability


class JADE(Algorithm):
    population: int = Field(100, ge=3)
    p: Probability = 0.05  # The share of the members that count as the best.
    c: Probability = 0.1  # How fast the means of F and CR follow their successes.

    def init(self, state, space, rng):
        state.space, state.parents = space, None
        state.archive = np.zeros((0, space.dimension))
        state.mean_f = state.mean_cr = 0.5

    def ask(self, state, rng):
        size, space = self.population, state.space
        if state.parents is None:
            return space.sample(rng, size)
        state.cr = rng.normal(state.mean_cr, 0.1, size).clip(0, 1)
        state.f = np.zeros(size)
        while (redraw := state.f <= 0).any():
            state.f[redraw] = np.minimum(state.mean_f + 0.1 * rng.standard_cauchy(redraw.sum()), 1)

        x, own = state.parents.genomes, np.arange(size)
        pool = np.vstack([x, state.archive])
        pbest = rng.choice(state.parents.order()[: max(1, round(self.p * size))], size)
        r1 = (own + rng.integers(1, size, size)) % size
        r2 = own.copy()
        while (clash := (r2 == own) | (r2 == r1)).any():
            r2[clash] = rng.integers(len(pool), size=clash.sum())
        mutants = x + state.f[:, None] * (x[pbest] - x + x[r1] - pool[r2])
        # The paper's own rule for bounds. Without it, the engine would reflect such values.
        mutants = np.where(mutants < space.low, (space.low + x) / 2, mutants)
        mutants = np.where(mutants > space.high, (space.high + x) / 2, mutants)

        crossed = rng.random(x.shape) < state.cr[:, None]
        crossed[own, rng.integers(space.dimension, size=size)] = True
        return np.where(crossed, mutants, x)

    def tell(self, state, batch, rng):
        if state.parents is None:
            state.parents = batch
        elif (won := batch.beats(state.parents)).any():
            archive = np.vstack([state.archive, state.parents.genomes[won]])
            state.archive = rng.permutation(archive)[: self.population]
            state.parents[won] = batch[won]
            f = state.f[won]
            state.mean_f += self.c * ((f**2).sum() / f.sum() - state.mean_f)
            state.mean_cr += self.c * (state.cr[won].mean() - state.mean_cr)
