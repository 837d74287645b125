"""lq-CMA-ES (Hansen 2019), which evaluates only as much of a generation as a surrogate needs.

The samples that the model likes best are evaluated first, until it ranks the latest true values
well. It then ranks the whole generation. Each constraint gets a model of the same form.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from evorun.algorithms.staged.evolution_strategy import EvolutionStrategy
from evorun.algorithms.staged.lq_model import QuadraticModel, kendall_tau, term_counts
from evorun.algorithms.staged.samples import Samples, Stage
from evorun.compiled import Array

TAU = 0.85
LEAST_COMPARED = 15
LEAST_POINTS = 4


@dataclass
class SurrogateSearch(Stage):
    """One search of CMA-ES, from wherever `strategy` has been started."""

    name = "lq_cmaes"
    strategy: EvolutionStrategy
    # The latest usable samples, the newest last.
    recent: Samples
    # It pauses after the generation in which this many evaluations have been spent.
    until: int
    # The generation's rows that have been asked for, and the samples of those that have been told.
    asked: Array = field(default_factory=lambda: np.zeros(0, int))
    told: Samples | None = None
    # The rows to ask for next. There are none between two generations.
    waiting: Array = field(default_factory=lambda: np.zeros(0, int))

    def _model(self) -> QuadraticModel:
        ranked = self.recent[self.recent.order()]
        return QuadraticModel(self.strategy.whitened(ranked.points), ranked.values)

    def _predict(self, model: QuadraticModel, points: Array) -> tuple[Array, Array]:
        """The costs and the violations."""
        values = model(self.strategy.whitened(self.shared.cube.rounded(points)))
        return values[:, 0], values[:, 1:].clip(0).sum(axis=1)

    def _choose(self, model: QuadraticModel | None, count: int) -> None:
        points = self.strategy.points
        order = np.lexsort(self._predict(model, points)) if model else np.arange(len(points))
        self.waiting = order[~np.isin(order, self.asked)][: self.shared.whole_batches(count)]

    def ask(self) -> Array:
        if not len(self.waiting):
            model = self._model() if len(self.recent) >= LEAST_POINTS else None
            best = model.optimum(self.shared.cube.dimension) if model else None
            self.strategy.sample(None if len(self.shared.room) else best)
            self.asked, self.told = self.asked[:0], None
            size = len(self.strategy.points)
            self._choose(model, max(1 + size // 50, LEAST_POINTS - len(self.recent)))
        self.asked = np.concatenate([self.asked, self.waiting])
        return self.strategy.points[self.waiting]

    def _agreement(self, model: QuadraticModel) -> float:
        size = len(self.strategy.points)
        latest = self.recent[-max(LEAST_COMPARED, int(min(1.2 * len(self.asked), 0.75 * size))) :]
        costs, violations = self._predict(model, latest.points)
        if violations.any() or latest.violations.any():
            return kendall_tau(np.lexsort((costs, violations)).argsort(), latest.order().argsort())
        return kendall_tau(costs, latest.costs)

    def tell(self, samples: Samples) -> None:
        points = self.strategy.points
        self.told = told = samples if self.told is None else self.told + samples
        room = max(len(points), 2 * term_counts(points.shape[1])[-1])
        self.recent = (self.recent + samples[samples.usable].modelled(self.shared))[-room:]
        costs, violations = np.zeros(len(points)), np.zeros(len(points))
        if len(told) == len(points):
            costs[self.asked], violations[self.asked] = told.costs, told.violations
        elif not told.usable.all() or len(self.recent) < LEAST_POINTS:
            # No model knows where evaluations fail.
            return self._choose(None, len(points))
        elif self._agreement(model := self._model()) < TAU:
            return self._choose(model, math.ceil(len(told) / 2))
        else:
            costs, violations = self._predict(model, points)
            costs += told.costs.min() - costs.min()
        self.waiting = self.waiting[:0]
        self.strategy.learn(costs, violations)
        self.ended = self.strategy.state.ended or self.shared.spent >= self.until
