"""Choosing the E-set, the AB-cycles that EAX applies to parent A.

The single strategy takes one AB-cycle, and so makes a local change. The block2 strategy takes a
large central cycle and others near it, such that the intermediate solution has few subtours.

Along A, each edge that B lacks belongs to some AB-cycle. Two such edges in a row form a border
between their cycles. Where just one of the two is in the E-set, the intermediate solution switches
from one parent to the other, and may close a subtour. A tabu search keeps these switches few; their
number is the paper's #C.
"""

import numpy as np

from evorun.algorithms.tours.ab_cycles import ABCycles
from evorun.algorithms.tours.sorting import sort
from evorun.compiled import Array, Struct, inline, kernel
from evorun.engine.population import copy_genes
from evorun.engine.random import Stream, below
from evorun.operators.tours.roads import Roads, leg

# The tabu search ends after this many steps without an improvement.
PATIENCE = 20
LONGEST_TENURE = 10


class ESet(Struct):
    """A set of AB-cycles: those from `first` up to `stop` that are marked in `chosen`."""

    chosen: Array
    first: int = 0
    stop: int = 0
    # For each AB-cycle, how much longer its edges of B are than its edges of A.
    length_changes: Array


def e_set_for(cities: int) -> ESet:
    return ESet(chosen=np.zeros(cities, np.bool_), length_changes=np.zeros(cities))


@inline
def measure_cycles(e_set: ESet, cycles: ABCycles, roads: Roads) -> None:
    cities = cycles.cities
    for number in range(cycles.count):
        first, stop, change = cycles.starts[number], cycles.starts[number + 1], 0.0
        for at in range(first, stop, 2):
            onward = cities[at + 2 if at + 2 < stop else first]
            change += leg(roads, onward, cities[at + 1]) - leg(roads, cities[at], cities[at + 1])
        e_set.length_changes[number] = change


@inline
def length_change(e_set: ESet) -> float:
    """How much longer than A the intermediate solution would be."""
    change = 0.0
    for number in range(e_set.first, e_set.stop):
        change += e_set.length_changes[number] * e_set.chosen[number]
    return change


@inline
def choose_single_e_set(e_set: ESet, number: int) -> None:
    """The AB-cycles were found in a random order, so taking each in turn is a random choice."""
    e_set.first, e_set.stop, e_set.chosen[number] = number, number + 1, True


class Block2Search(Struct):
    """The tabu search of the block2 strategy."""

    cycle_at: Array
    # For each of A's edges in `ABCycles.cities`, the cycles of the edges before and after it.
    beside: Array
    # For each cycle: its borders with other cycles, how many of them are with the present set, the
    # step until which it is tabu, and whether it is in the set.
    borders: Array
    shared: Array
    tabu_until: Array
    inside: Array
    switches: int = 0
    # For sorting: a key times the count, plus an index. In the end, the cycles by falling size.
    ranked: Array


def block2_search_for(cities: int) -> Block2Search:
    borders, shared, tabu_until = np.zeros((3, cities), np.int64)
    return Block2Search(
        cycle_at=np.zeros(cities, np.int64),
        beside=np.zeros(2 * cities, np.int64),
        borders=borders,
        shared=shared,
        tabu_until=tabu_until,
        inside=np.zeros(cities, np.bool_),
        ranked=np.zeros(cities, np.int64),
    )


@kernel
def prepare_block2(search: Block2Search, cycles: ABCycles, a: Array, position: Array) -> None:
    """Find the borders between the AB-cycles, and rank the cycles by size."""
    edges, cities = cycles.starts[cycles.count] // 2, cycles.cities
    along = search.ranked[:edges]
    for number in range(cycles.count):
        search.borders[number] = 0
        for at in range(cycles.starts[number], cycles.starts[number + 1], 2):
            earlier = cities[at] if a[cities[at], 1] == cities[at + 1] else cities[at + 1]
            along[at // 2], search.cycle_at[at // 2] = position[earlier] * edges + at // 2, number
    sort(along)
    for place in range(edges):
        one, other = along[place - 1] % edges, along[place] % edges
        first, second = search.cycle_at[one], search.cycle_at[other]
        search.beside[2 * one + 1], search.beside[2 * other] = second, first
        search.borders[first] += first != second
        search.borders[second] += first != second
    for number in range(cycles.count):
        along[number] = number - _size_of(cycles, number) * cycles.count
    sort(along[: cycles.count])


@inline
def _change_by(search: Block2Search, number: int) -> int:
    change = search.borders[number] - 2 * search.shared[number]
    return int(-change if search.inside[number] else change)


@inline
def _toggle(search: Block2Search, cycles: ABCycles, number: int) -> None:
    search.switches += _change_by(search, number)
    search.inside[number] = not search.inside[number]
    for other in search.beside[cycles.starts[number] : cycles.starts[number + 1]]:
        search.shared[other] += (other != number) * (1 if search.inside[number] else -1)


@inline
def _size_of(cycles: ABCycles, number: int) -> int:
    return int(cycles.starts[number + 1] - cycles.starts[number])


@inline
def _start_from_centre(search: Block2Search, cycles: ABCycles, rng: Stream, centre: int) -> None:
    """The central cycle, and each smaller one that borders it with the probability 1/2."""
    for number in range(cycles.count):
        search.inside[number], search.shared[number], search.tabu_until[number] = False, 0, 0
    search.switches = 0
    _toggle(search, cycles, centre)
    for number in search.beside[cycles.starts[centre] : cycles.starts[centre + 1]]:
        if _size_of(cycles, number) < _size_of(cycles, centre) and not search.tabu_until[number]:
            # This marks it as drawn, without making it tabu.
            search.tabu_until[number] = -1
            if below(rng, 2):
                _toggle(search, cycles, number)


@inline
def _best_move(search: Block2Search, count: int, centre: int, step: int, fewest: int) -> int:
    """The cycle to add or remove, or the centre if there is none. A new best overrides the tabu."""
    pick, least = centre, len(search.beside)
    for number in range(count):
        if number != centre and (search.inside[number] or search.shared[number]):
            change = _change_by(search, number)
            if change < least and (
                search.tabu_until[number] < step or search.switches + change < fewest
            ):
                pick, least = number, change
    return pick


@kernel
def choose_block2_e_set(
    e_set: ESet, search: Block2Search, cycles: ABCycles, rng: Stream, rank: int
) -> None:
    """The central AB-cycle is the one that has this rank by size."""
    count, centre = cycles.count, search.ranked[rank] % cycles.count
    _start_from_centre(search, cycles, rng, centre)
    fewest, step, last_gain = search.switches, 0, 0
    e_set.first, e_set.stop = 0, count
    copy_genes(search.inside, e_set.chosen[:count])
    while step - last_gain < PATIENCE:
        step += 1
        pick = _best_move(search, count, centre, step, fewest)
        if pick != centre:
            _toggle(search, cycles, pick)
            search.tabu_until[pick] = step + 1 + below(rng, LONGEST_TENURE)
            # With no switch at all, the offspring would be B.
            if 0 < search.switches < fewest:
                fewest, last_gain = search.switches, step
                copy_genes(search.inside, e_set.chosen[:count])
