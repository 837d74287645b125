"""The compiled CMA-ES, as the stages in Python start it and step it."""

import math

import numpy as np

from evorun.algorithms.numeric.cmaes import CMAState, begin_search
from evorun.compiled import Array, Routine

# The covariance matrix and its Cholesky factor.
Shape = tuple[Array, Array]


class EvolutionStrategy:
    """Its state is saved with the compiled one, so this holds nothing that changes."""

    def __init__(self, state: CMAState, sample: Routine, learn: Routine) -> None:
        self.state, self._sample, self._learn = state, sample, learn
        self.distribution = state.distribution
        self._is_diagonal = self.distribution.factor.shape[1] == 1

    def begin(self, mean: Array, size: int, sigma: float, shape: Shape | None = None) -> None:
        """With as large a population as there is room for. The shape is round unless given."""
        self.state.log.restarts += self.state.started
        begin_search(self.state, mean.copy(), min(size, len(self.state.batch.genomes)), sigma)
        if shape:
            self.distribution.covariance, self.distribution.factor = shape

    @property
    def shape(self) -> Shape:
        return self.distribution.covariance.copy(), self.distribution.factor.copy()

    @property
    def deviation(self) -> float:
        """The largest standard deviation of a coordinate."""
        return self.distribution.sigma * math.sqrt(self.distribution.covariance.max())

    @property
    def points(self) -> Array:
        return self.state.batch.genomes[: self.state.batch.size]

    def whitened(self, points: Array) -> Array:
        """In the coordinates in which the search distribution is standard normal."""
        g = self.distribution
        steps = (points - g.mean) / g.sigma
        return steps / g.factor.T if self._is_diagonal else np.linalg.solve(g.factor, steps.T).T

    def sample(self, injected: Array | None) -> None:
        """A whitened point can take the place of the last sample, within the usual distance."""
        self._sample()
        if injected is None:
            return
        g, n = self.distribution, len(injected)
        z = injected * min(1.0, (math.sqrt(n) + 2 * n / (n + 2)) / (math.hypot(*injected) or 1.0))
        y = g.factor[:, 0] * z if self._is_diagonal else g.factor @ z
        self.points[-1] = point = (g.mean + g.sigma * y).clip(0, 1)
        g.y_values[: n * g.size].reshape(n, -1)[:, -1] = (point - g.mean) / g.sigma
        z = self.whitened(point[None])[0]
        g.z_values[: n * g.size].reshape(n, -1)[:, -1] = z
        g.repaired[g.size - 1] = True

    def learn(self, costs: Array, violations: Array) -> None:
        batch = self.state.batch
        batch.costs[: batch.size, 0], batch.violations[: batch.size] = costs, violations
        self._learn()
