"""One probability for each bit, moved towards the bit's frequency among the best members.

A small learning rate gives PBIL (Baluja 1994), and a rate of 1 gives UMDA (Mühlenbein and Paass
1996). Margins on the probabilities stand in for PBIL's mutation of its vector.
"""

from typing import Annotated

import numpy as np
from pydantic import Field

from evorun.algorithms.distribution.base import DistributionMethod, ModelState
from evorun.compiled import Array, kernel
from evorun.engine.interfaces import Task
from evorun.engine.population import rank_members
from evorun.engine.random import uniform
from evorun.settings import Probability


class UnivariateState(ModelState):
    """The population, and the probability vector."""

    probabilities: Array
    learning_rate: float


class Univariate(DistributionMethod):
    """PBIL and UMDA, which model each bit independently."""

    learning_rate: Annotated[Probability, Field(gt=0)]

    def init(self, task: Task) -> UnivariateState:
        return UnivariateState.extending(
            self.model_state(task),
            probabilities=np.full(task.space.length, 0.5),
            learning_rate=self.learning_rate,
        )

    @staticmethod
    @kernel
    def ask(state: UnivariateState) -> None:
        if state.population.size == 0:
            return
        learn_frequencies(state)
        for member in range(state.batch.size):
            bits = state.batch.genomes[member]
            for position in range(len(bits)):
                bits[position] = uniform(state.rng) < state.probabilities[position]


@kernel
def learn_frequencies(state: UnivariateState) -> None:
    rank_members(state.population, state.selected, False)
    probabilities, rate, margin = state.probabilities, state.learning_rate, state.margin
    weight = rate / len(state.selected)
    for position in range(len(probabilities)):
        probabilities[position] *= 1.0 - rate
    for member in state.selected:
        for position in range(len(probabilities)):
            probabilities[position] += weight * state.population.genomes[member, position]
    for position in range(len(probabilities)):
        probabilities[position] = min(max(probabilities[position], margin), 1.0 - margin)
