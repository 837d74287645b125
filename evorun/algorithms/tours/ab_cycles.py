"""AB-cycles: cycles whose edges come alternately from parent A and from parent B.

A tour's links hold each city's predecessor and successor. With directed edges a cycle leaves by A's
successors and comes back by B's predecessors (Nagata and Soler 2012).
"""

import numpy as np

from evorun.compiled import Array, Struct, inline, kernel, signed
from evorun.engine.random import Stream, below, next_word
from evorun.operators.tours.roads import NOWHERE, City


class ABCycles(Struct):
    """The AB-cycles of two parents, and the buffers for finding them."""

    directed: bool
    # Cycle i is cities[starts[i]:starts[i + 1]], and begins with an edge of A.
    cities: Array
    starts: Array
    count: int = 0
    # The cities at which the parents differ.
    differing: Array
    difference: int = 0
    # For each city and parent, the links that no cycle has taken yet.
    unused: Array
    path: Array
    # Where the path holds each city, at an even and at an odd place.
    visited_at: Array


def ab_cycles_for(cities: int, directed: bool) -> ABCycles:
    return ABCycles(
        directed=directed,
        cities=np.zeros(2 * cities, City),
        starts=np.zeros(cities + 2, np.int64),
        differing=np.zeros(cities + 1, City),
        unused=np.zeros((cities, 2, 2), City),
        path=np.zeros(2 * cities + 2, City),
        visited_at=np.full((cities, 2), NOWHERE, City),
    )


@inline
def is_linked(links: Array, city: int, side: int, other: int, directed: bool) -> bool:
    return bool((links[city, side] == other) | ((links[city, 1 - side] == other) & (not directed)))


@inline
def _merge_parents(cycles: ABCycles, a: Array, b: Array) -> None:
    """Make the paper's graph G_AB, without the edges that both parents have."""
    count, directed = 0, cycles.directed
    for city in range(len(a)):
        alike = (a[city, 0] == b[city, 0]) & (a[city, 1] == b[city, 1])
        alike |= (a[city, 0] == b[city, 1]) & (a[city, 1] == b[city, 0]) & (not directed)
        cycles.differing[City(count)] = city
        count += not alike
    cycles.difference = count
    for city in cycles.differing[:count]:
        for side in range(2):
            of_a, of_b = a[city, side], b[city, side]
            cycles.unused[city, 0, side] = (
                NOWHERE if is_linked(b, city, side, of_a, directed) else of_a
            )
            cycles.unused[city, 1, side] = (
                NOWHERE if is_linked(a, city, side, of_b, directed) else of_b
            )


@inline
def _take_edge(cycles: ABCycles, rng: Stream, city: int, parent: int) -> int:
    """The city that it leads to, or NOWHERE."""
    unused, side = cycles.unused, 1 - parent
    if not cycles.directed:
        side = int(next_word(rng) & np.uint64(1))
        side ^= unused[city, parent, side] == NOWHERE
    other = unused[city, parent, side]
    if other != NOWHERE:
        back = 1 - side if cycles.directed else int(unused[other, parent, 1] == city)
        unused[city, parent, side] = unused[other, parent, back] = NOWHERE
    return int(other)


@inline
def _keep_cycle(cycles: ABCycles, first: int, stop: int) -> None:
    at, turn = cycles.starts[cycles.count], first % 2
    for place in range(first + turn, stop + turn):
        cycles.cities[at] = cycles.path[place]
        at += 1
    cycles.count += 1
    cycles.starts[cycles.count] = at


@inline
def _unvisit(cycles: ABCycles, first: int, stop: int) -> None:
    for place in range(first, stop):
        cycles.visited_at[cycles.path[place], place % 2] = NOWHERE


@kernel
def decompose_into_ab_cycles(
    cycles: ABCycles, rng: Stream, a: Array, b: Array, wanted: int
) -> None:
    """Walk at random along edges that only one parent has, and cut off each cycle that closes."""
    _merge_parents(cycles, a, b)
    path, differing, left = cycles.path, cycles.differing, cycles.difference
    cycles.count = 0
    while left and cycles.count < wanted:
        pick = below(rng, left)
        path[0], top = differing[pick], 0
        cycles.visited_at[path[0], 0] = 0
        while True:
            city = _take_edge(cycles, rng, path[top], top % 2)
            if city == NOWHERE:
                left -= 1
                differing[pick] = differing[left]
                break
            top += 1
            path[top], earlier = city, cycles.visited_at[city, top % 2]
            if earlier == NOWHERE:
                cycles.visited_at[city, top % 2] = top
                continue
            _keep_cycle(cycles, signed(earlier), top)
            _unvisit(cycles, earlier + 1, top)
            top = signed(earlier)
            if top == 0 or cycles.count == wanted:
                break
        _unvisit(cycles, 0, top + 1)
