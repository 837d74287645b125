"""How many members have each edge, and the population's edge entropy that follows from it."""

import math

import numpy as np

from evorun.algorithms.tours.ab_cycles import is_linked
from evorun.compiled import Array, State, inline, kernel
from evorun.operators.tours.roads import NOWHERE, City

# A city keeps count of this many different edges. Any further one is so rare that it counts as new.
EDGES_PER_CITY = 24


class Census(State):
    directed: bool
    # An undirected edge is kept with its lower city.
    ends: Array
    counts: Array
    # -p log p for each count.
    entropies: Array


def census_for(cities: int, population: int, directed: bool) -> Census:
    shares = np.arange(1, population + 2) / population
    return Census(
        directed=directed,
        ends=np.full((cities, EDGES_PER_CITY), NOWHERE, City),
        counts=np.zeros((cities, EDGES_PER_CITY), np.int32),
        entropies=np.array([0.0, *(-share * math.log(share) for share in shares)]),
    )


@inline
def _slot(census: Census, city: int, other: int) -> int:
    for slot in range(EDGES_PER_CITY):
        if census.ends[city, slot] == other:
            return slot
    return -1


@inline
def owns(census: Census, city: int, side: int, other: int) -> bool:
    """Whether this end of the edge is the one that counts it."""
    return side == 1 if census.directed else city < other


@inline
def tally(census: Census, city: int, other: int, change: int) -> None:
    slot = _slot(census, city, other)
    if slot < 0 and change > 0:
        slot = _slot(census, city, NOWHERE)
    if slot >= 0:
        census.counts[city, slot] += change
        census.ends[city, slot] = other if census.counts[city, slot] else NOWHERE


@inline
def _entropy_change(census: Census, city: int, other: int, change: int) -> float:
    slot = _slot(census, city, other)
    count = max(census.counts[city, slot] if slot >= 0 else 0, -change)
    return float(census.entropies[count + change] - census.entropies[count])


@kernel
def entropy_change(census: Census, old: Array, new: Array, changed: Array) -> float:
    """If a member's links went from `old` to `new`, which differ only at these cities."""
    total, directed = 0.0, census.directed
    for city in changed:
        for side in range(2):
            lost, gained = old[city, side], new[city, side]
            if owns(census, city, side, lost) and not is_linked(new, city, side, lost, directed):
                total += _entropy_change(census, city, lost, -1)
            if owns(census, city, side, gained) and not is_linked(
                old, city, side, gained, directed
            ):
                total += _entropy_change(census, city, gained, 1)
    return total


@inline
def tally_city(census: Census, city: int, before: int, after: int, change: int) -> None:
    if owns(census, city, 0, before):
        tally(census, city, before, change)
    if owns(census, city, 1, after):
        tally(census, city, after, change)
