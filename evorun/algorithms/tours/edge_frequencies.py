"""How many members have each edge, and the population's edge entropy that follows from it."""

import math

import numpy as np

from evorun.algorithms.tours.ab_cycles import is_linked
from evorun.compiled import Array, State, inline, kernel
from evorun.operators.tours.roads import NOWHERE, City

# A city keeps count of this many different edges. Any further one is so rare that it counts as new.
EDGES_PER_CITY = 24


class EdgeFrequencies(State):
    """The paper's table F(e): how many members have each edge."""

    directed: bool
    # An undirected edge is kept with its lower city.
    ends: Array
    counts: Array
    # -p log p for each count.
    entropies: Array


def edge_frequencies_for(cities: int, population: int, directed: bool) -> EdgeFrequencies:
    shares = np.arange(1, population + 2) / population
    return EdgeFrequencies(
        directed=directed,
        ends=np.full((cities, EDGES_PER_CITY), NOWHERE, City),
        counts=np.zeros((cities, EDGES_PER_CITY), np.int32),
        entropies=np.array([0.0, *(-share * math.log(share) for share in shares)]),
    )


@inline
def _slot(table: EdgeFrequencies, city: int, other: int) -> int:
    for slot in range(EDGES_PER_CITY):
        if table.ends[city, slot] == other:
            return slot
    return -1


@inline
def _owns(table: EdgeFrequencies, city: int, side: int, other: int) -> bool:
    """Whether this end of the edge is the one that counts it."""
    return side == 1 if table.directed else city < other


@inline
def _count_edge(table: EdgeFrequencies, city: int, other: int, change: int) -> None:
    slot = _slot(table, city, other)
    if slot < 0 and change > 0:
        slot = _slot(table, city, NOWHERE)
    if slot >= 0:
        table.counts[city, slot] += change
        table.ends[city, slot] = other if table.counts[city, slot] else NOWHERE


@inline
def _entropy_change(table: EdgeFrequencies, city: int, other: int, change: int) -> float:
    slot = _slot(table, city, other)
    count = max(table.counts[city, slot] if slot >= 0 else 0, -change)
    return float(table.entropies[count + change] - table.entropies[count])


@kernel
def entropy_change(table: EdgeFrequencies, old: Array, new: Array, changed: Array) -> float:
    """If a member's links went from `old` to `new`, which differ only at these cities."""
    total, directed = 0.0, table.directed
    for city in changed:
        for side in range(2):
            lost, gained = old[city, side], new[city, side]
            if _owns(table, city, side, lost) and not is_linked(new, city, side, lost, directed):
                total += _entropy_change(table, city, lost, -1)
            if _owns(table, city, side, gained) and not is_linked(
                old, city, side, gained, directed
            ):
                total += _entropy_change(table, city, gained, 1)
    return total


@inline
def count_edges_at(table: EdgeFrequencies, city: int, before: int, after: int, change: int) -> None:
    if _owns(table, city, 0, before):
        _count_edge(table, city, before, change)
    if _owns(table, city, 1, after):
        _count_edge(table, city, after, change)
