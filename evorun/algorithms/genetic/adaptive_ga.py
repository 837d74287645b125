"""The adaptive genetic algorithm (Srinivas and Patnaik 1994).

Good parents are protected and poor ones disrupted. With d = (f_max - f) / (f_max - f_mean), capped
at 1, a family crosses with probability k1 d for its best parent, and a child mutates at the rate
k2 d for its own parent. Here k1 = k3 is operators.crossover.probability, k2 = k4 is
max_mutation_rate, and operators.mutation.rate is the paper's least rate for everyone.
"""

import numpy as np

from evorun.algorithms.genetic.breeding import GAState, choose_parents, make_children
from evorun.algorithms.genetic.ga import GeneticAlgorithm
from evorun.compiled import State, inline, kernel
from evorun.engine.interfaces import Task
from evorun.operators.selection.proportional import (
    FitnessScaling,
    fitness_scaling,
    selection_probabilities,
)
from evorun.settings import Probability


class MeanRates(State):
    """The log row: the mean crossover probability and mutation rate of the last offspring."""

    crossover_probability: float = np.nan
    mutation_rate: float = np.nan


class AdaptiveState(GAState):
    """A genetic algorithm's state, with the limits of its adaptive rates."""

    scaling: FitnessScaling
    max_crossover_probability: float
    min_mutation_rate: float
    max_mutation_rate: float
    means: MeanRates


class AdaptiveGA(GeneticAlgorithm):
    """A genetic algorithm whose rates of variation depend on each parent's fitness."""

    max_mutation_rate: Probability

    def init(self, task: Task) -> AdaptiveState:
        return AdaptiveState.extending(
            super().init(task),
            scaling=fitness_scaling(task, self.population),
            max_crossover_probability=task.operators["crossover"].probability,
            min_mutation_rate=task.operators["mutation"].rate,
            max_mutation_rate=self.max_mutation_rate,
            means=MeanRates(),
        )

    @staticmethod
    @kernel
    def ask(state: AdaptiveState) -> None:  # type: ignore[override]
        if choose_parents(state):
            adapt_rates(state)
            make_children(state)

    def logged(self, state: AdaptiveState) -> MeanRates:
        return state.means

    def objections(self, task: Task) -> list[str]:
        return [*super().objections(task), "the rates of crossover and mutation adapt"]


@inline
def _disruption(fitness: float, highest: float, mean: float) -> float:
    # A population of equals has converged, which is when the paper wants the most disruption.
    return min(1.0, (highest - fitness) / (highest - mean)) if highest > mean * (1 + 1e-12) else 1.0


@kernel
def adapt_rates(state: AdaptiveState) -> None:
    # These are fitness but for origin and scale, which d ignores, and they respect constraints.
    fitness = selection_probabilities(state.scaling, state.population)
    count, highest, mean = state.batch.size, fitness.max(), 1.0 / len(fitness)
    for first in range(0, count, state.family_size):
        stop, least = min(first + state.family_size, count), 1.0
        for child in range(first, stop):
            disruption = _disruption(fitness[state.parents[child]], highest, mean)
            rate = state.max_mutation_rate * disruption
            state.mutation_rates[child] = max(state.min_mutation_rate, rate)
            least = min(least, disruption)
        state.crossover_probabilities[first:stop].fill(state.max_crossover_probability * least)
    state.means.crossover_probability = state.crossover_probabilities[:count].mean()
    state.means.mutation_rate = state.mutation_rates[:count].mean()
