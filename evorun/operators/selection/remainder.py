"""Remainder stochastic sampling (Brindle 1981), with the draws of Whitley's (1994) tutorial.

A member gets the whole part of its expected number of copies, and one more with the fractional
part as its probability. The draws are independent, so their total can miss the population's size:
surplus extra copies are dropped at random, and a shortfall is drawn for again.
"""

import numpy as np

from evorun.compiled import Array, Routine, Struct, inline, kernel
from evorun.engine.interfaces import Task
from evorun.engine.population import Population
from evorun.engine.random import Stream, shuffle, uniform
from evorun.operators.selection.proportional import (
    FitnessScaling,
    Proportional,
    selection_probabilities,
)

# Lets an expectation of 1.9999999999999998 count as the 2 that it stands for.
ROUNDING_SLACK = 1e-9


class _RemainderSampling(Struct):
    scaling: FitnessScaling
    extra_copies: Array


@inline
def whole_copies(expected: float) -> int:
    return int(expected + ROUNDING_SLACK)


@inline
def earns_extra_copy(expected: float, draw: float) -> bool:
    return draw > 1.0 - (expected - whole_copies(expected))


@kernel
def _select(data: _RemainderSampling, rng: Stream, group: Population, chosen: Array) -> None:
    expected, filled = selection_probabilities(data.scaling, group), 0
    for member in range(group.size):
        expected[member] *= len(chosen)
        for _ in range(whole_copies(expected[member])):
            chosen[filled] = member
            filled += 1
    while filled < len(chosen):
        count = 0
        for member in range(group.size):
            if earns_extra_copy(expected[member], uniform(rng)):
                data.extra_copies[count] = member
                expected[member] = 0.0
                count += 1
        shuffle(rng, data.extra_copies[:count])
        for member in data.extra_copies[: min(count, len(chosen) - filled)]:
            chosen[filled] = member
            filled += 1
    shuffle(rng, chosen)


class Remainder(Proportional):
    """Remainder stochastic sampling: whole expected copies for certain, and fractions by chance."""

    def routine(self, task: Task, population: int) -> Routine:
        scaling, extra_copies = self.scaling_for(task, population), np.zeros(population, np.int64)
        return Routine(_select, _RemainderSampling(scaling=scaling, extra_copies=extra_copies))
