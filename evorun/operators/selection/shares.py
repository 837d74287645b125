"""Each member's share of the parents, for the kinds of selection that go by fitness."""

import numpy as np

from evorun.compiled import Array, Struct, kernel
from evorun.engine.interfaces import Task
from evorun.engine.population import Population, best_member, has_failed


class Wheel(Struct):
    maximize: bool
    shares: Array


def wheel_for(task: Task, population: int) -> Wheel:
    return Wheel(maximize=task.maximize, shares=np.zeros(population))


@kernel
def fill_shares(wheel: Wheel, group: Population) -> Array:
    """Shares that sum to 1.

    Maximised fitness that is nowhere negative is used raw. Any other is measured from the worst
    member, who keeps 1/n of the spread. Infeasible members get a share only if none is feasible,
    and then by their violation.
    """
    shares = wheel.shares[: group.size]
    any_feasible = group.violations[best_member(group)] == 0.0
    lowest, highest = np.inf, -np.inf
    for member in range(group.size):
        if has_failed(group, member) or (any_feasible and group.violations[member] > 0.0):
            shares[member] = np.nan
        else:
            # Halved, so that no difference of two can overflow.
            fitness = -0.5 * (group.costs[member, 0] if any_feasible else group.violations[member])
            shares[member] = fitness
            lowest, highest = min(lowest, fitness), max(highest, fitness)
    raw = wheel.maximize and any_feasible and lowest >= 0.0
    origin, floor = (0.0, 0.0) if raw else (lowest, 1.0 / group.size)
    total = 0.0
    for member in range(group.size):
        if np.isnan(shares[member]):
            shares[member] = 1.0 if lowest > highest else 0.0
        elif highest == origin:
            shares[member] = 1.0
        else:
            shares[member] = (shares[member] - origin) / (highest - origin) + floor
        total += shares[member]
    for member in range(group.size):
        shares[member] /= total
    return shares
