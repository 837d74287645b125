"""EAX's intermediate solution: parent A, with B's edges in place of A's along the E-set."""

import numpy as np

from evorun.algorithms.tours.ab_cycles import ABCycles
from evorun.algorithms.tours.e_sets import ESet
from evorun.algorithms.tours.linked_population import longer_edge
from evorun.compiled import Array, Struct, inline, kernel
from evorun.engine.population import copy_genes
from evorun.operators.tours.roads import City, Distances, Neighbours, Roads


class IntermediateSolution(Struct):
    """A's links with a few changes, so that an offspring costs only as much as it differs."""

    roads: Roads
    near: Neighbours
    directed: bool
    links: Array
    # The cities whose links have changed.
    changed: Array
    is_changed: Array
    changes: int = 0
    # A's order is cut after these places, into segments that make up subtours.
    cuts: Array
    cut_count: int = 0
    segment_at: Array
    subtour_of: Array
    subtour_sizes: Array
    # The longer of each city's two edges. -infinity marks the cities of the subtour that is
    # being merged, which are listed in `subtour` with their own values.
    longer_edges: Array
    subtour: Array
    saved_longer_edges: Array


def intermediate_solution_for(
    distances: Distances, cities: int, neighbours: int
) -> IntermediateSolution:
    return IntermediateSolution(
        roads=distances.roads,
        near=distances.neighbours(neighbours),
        directed=distances.directed,
        links=np.zeros((cities, 2), City),
        changed=np.zeros(cities, City),
        is_changed=np.zeros(cities, np.bool_),
        cuts=np.zeros(cities + 1, np.int64),
        segment_at=np.zeros(cities, City),
        subtour_of=np.zeros(cities, np.int64),
        subtour_sizes=np.zeros(cities, np.int64),
        subtour=np.zeros(cities, City),
        longer_edges=np.zeros(cities, np.float32),
        saved_longer_edges=np.zeros(cities, np.float32),
    )


@inline
def set_link(solution: IntermediateSolution, city: int, side: int, other: int) -> None:
    solution.links[city, side] = other
    if not solution.is_changed[city]:
        solution.is_changed[city], solution.changed[solution.changes] = True, city
        solution.changes += 1


@inline
def copy_parent(solution: IntermediateSolution, a: Array, longer_edges: Array) -> None:
    copy_genes(a.reshape(-1), solution.links.reshape(-1))
    copy_genes(longer_edges, solution.longer_edges)


@kernel
def restore_parent(solution: IntermediateSolution, a: Array, longer_edges: Array) -> None:
    for city in solution.changed[: solution.changes]:
        solution.links[city, 0], solution.links[city, 1] = a[city, 0], a[city, 1]
        solution.is_changed[city], solution.longer_edges[city] = False, longer_edges[city]
    solution.changes = solution.cut_count = 0


@kernel
def _apply_cycle(
    solution: IntermediateSolution, cycles: ABCycles, number: int, a: Array, position: Array
) -> None:
    first, stop, cities = cycles.starts[number], cycles.starts[number + 1], cycles.cities
    for at in range(first, stop, 2):
        one, other = cities[at], cities[at + 1]
        side = int(a[one, 1] == other)
        set_link(solution, one, side, cities[at - 1 if at > first else stop - 1])
        set_link(solution, other, 1 - side, cities[at + 2 if at + 2 < stop else first])
        solution.cuts[solution.cut_count] = position[one if side else other]
        solution.cut_count += 1
    for city in cities[first:stop]:
        solution.longer_edges[city] = longer_edge(solution.roads, solution.links, city)


@inline
def make_intermediate_solution(
    solution: IntermediateSolution, e_set: ESet, cycles: ABCycles, a: Array, position: Array
) -> None:
    for number in range(e_set.first, e_set.stop):
        if e_set.chosen[number]:
            _apply_cycle(solution, cycles, number, a, position)
