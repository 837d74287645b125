"""Non-dominated sorting into Pareto fronts, and crowding distance (Deb et al. 2002)."""

import numpy as np

from evorun.compiled import Array, inline, kernel
from evorun.engine.ordering import order_by
from evorun.engine.population import Population

NO_MEMBER = -1


@inline
def dominates(group: Population, member: int, other: int) -> bool:
    """Less violation dominates. At the same violation, so does being no worse and once better."""
    if group.violations[member] != group.violations[other]:
        return bool(group.violations[member] < group.violations[other])
    better = worse = False
    for objective in range(group.costs.shape[1]):
        better |= group.costs[member, objective] < group.costs[other, objective]
        worse |= group.costs[member, objective] > group.costs[other, objective]
    return better and not worse


@kernel
def sort_into_fronts(group: Population, fronts: Array) -> None:
    """Each member's front, from 0, by the efficient sort of Zhang et al. (2015).

    In lexicographic order no member is dominated by a later one, so each can be placed for good.
    """
    order, objectives = np.arange(group.size), group.costs.shape[1]
    for objective in range(objectives - 1, -1, -1):
        order_by(group.costs[:, objective], order)
    order_by(group.violations, order)
    newest, earlier, count = np.full(group.size, NO_MEMBER), np.full(group.size, NO_MEMBER), 0
    for member in order:
        low, high = 0, count
        while low < high:
            middle = (low + high) // 2
            rival = newest[middle]
            while rival != NO_MEMBER and not dominates(group, rival, int(member)):
                # With two objectives, if the newest of a front does not dominate, none does.
                rival = earlier[rival] if objectives > 2 else NO_MEMBER
            low, high = (low, middle) if rival == NO_MEMBER else (middle + 1, high)
        fronts[member], earlier[member], newest[low] = low, newest[low], member
        count = max(count, low + 1)


@kernel
def measure_crowding(group: Population, members: Array, distances: Array) -> None:
    """The crowding distance of the members of one front."""
    for member in members:
        distances[member] = 0.0
    for objective in range(group.costs.shape[1]):
        costs, order = group.costs[:, objective], members.copy()
        order_by(costs, order)
        span = costs[order[-1]] - costs[order[0]]
        if 0.0 < span < np.inf:
            distances[order[0]] = distances[order[-1]] = np.inf
            for place in range(1, len(order) - 1):
                gap = costs[order[place + 1]] - costs[order[place - 1]]
                distances[order[place]] += gap / span
