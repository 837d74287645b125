"""Stochastic universal sampling (Baker 1987): one spin of a wheel with evenly spaced pointers."""

from evorun.compiled import Array, Routine, kernel
from evorun.engine.interfaces import Task
from evorun.engine.population import Population
from evorun.engine.random import Stream, shuffle, uniform
from evorun.operators.selection.shares import Proportional, Wheel, fill_shares


@kernel
def sample_evenly(rng: Stream, shares: Array, chosen: Array) -> None:
    last = len(shares) - 1
    while shares[last] == 0.0:
        last -= 1
    offset, member, reached = uniform(rng), 0, shares[0]
    for place in range(len(chosen)):
        while reached <= (place + offset) / len(chosen) and member < last:
            member += 1
            reached += shares[member]
        chosen[place] = member
    shuffle(rng, chosen)


@kernel
def _select(wheel: Wheel, rng: Stream, group: Population, chosen: Array) -> None:
    sample_evenly(rng, fill_shares(wheel, group), chosen)


class StochasticUniversal(Proportional):
    def routine(self, task: Task, population: int) -> Routine:
        return Routine(_select, self.wheel(task, population))
