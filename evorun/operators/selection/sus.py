"""Stochastic universal sampling (Baker 1987): one spin of a wheel with evenly spaced pointers."""

from evorun.compiled import Array, Routine, kernel
from evorun.engine.interfaces import Task
from evorun.engine.population import Population
from evorun.engine.random import Stream, shuffle, uniform
from evorun.operators.selection.proportional import (
    FitnessScaling,
    Proportional,
    selection_probabilities,
)


@kernel
def universal_sample(rng: Stream, probabilities: Array, chosen: Array) -> None:
    last = len(probabilities) - 1
    while probabilities[last] == 0.0:
        last -= 1
    offset, member, reached = uniform(rng), 0, probabilities[0]
    for place in range(len(chosen)):
        while reached <= (place + offset) / len(chosen) and member < last:
            member += 1
            reached += probabilities[member]
        chosen[place] = member
    shuffle(rng, chosen)


@kernel
def _select(scaling: FitnessScaling, rng: Stream, group: Population, chosen: Array) -> None:
    universal_sample(rng, selection_probabilities(scaling, group), chosen)


class StochasticUniversal(Proportional):
    """Stochastic universal sampling, with one spin for all the parents."""

    def routine(self, task: Task, population: int) -> Routine:
        return Routine(_select, self.scaling_for(task, population))
