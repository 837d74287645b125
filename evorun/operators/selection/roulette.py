"""Roulette-wheel selection: independent draws in proportion to fitness (Holland 1975)."""

from evorun.compiled import Array, Routine, inline, kernel
from evorun.engine.interfaces import Task
from evorun.engine.population import Population
from evorun.engine.random import Stream, uniform
from evorun.operators.selection.proportional import (
    FitnessScaling,
    Proportional,
    selection_probabilities,
)


@inline
def _first_above(ascending: Array, value: float) -> int:
    first, count = 0, len(ascending)
    while count > 1:
        half = count >> 1
        first += half * (ascending[first + half - 1] <= value)
        count -= half
    return first


@kernel
def spin(rng: Stream, weights: Array, chosen: Array) -> None:
    """Draw in proportion to the weights, which are overwritten with their running sums."""
    for member in range(1, len(weights)):
        weights[member] += weights[member - 1]
    for place in range(len(chosen)):
        chosen[place] = _first_above(weights, uniform(rng) * weights[-1])


@kernel
def _select(scaling: FitnessScaling, rng: Stream, group: Population, chosen: Array) -> None:
    spin(rng, selection_probabilities(scaling, group), chosen)


class Roulette(Proportional):
    """Roulette-wheel selection, with one spin for each parent."""

    def routine(self, task: Task, population: int) -> Routine:
        return Routine(_select, self.scaling_for(task, population))
