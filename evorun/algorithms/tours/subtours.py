"""Merging the subtours of EAX's intermediate solution into one tour."""

import numpy as np

from evorun.algorithms.tours.intermediate import IntermediateSolution, set_link
from evorun.algorithms.tours.linked_population import longer_edge
from evorun.algorithms.tours.sorting import count_below, sort
from evorun.compiled import Array, Word, inline, kernel, signed
from evorun.operators.tours.reversal import wrapped
from evorun.operators.tours.roads import NOWHERE, City, leg


@inline
def merge_subtours(
    solution: IntermediateSolution, order: Array, position: Array, change: float
) -> float:
    """Merge the smallest subtour into another until one is left, or the gain over A is used up.

    `change` is how much longer than A the solution is. Returns the same after the merging.
    """
    subtours = _find_subtours(solution, order)
    for _ in range(subtours - 1):
        if change < 0.0:
            change += _merge_smallest_subtour(solution, order, position, subtours, -change)
    return change


@inline
def _ends(solution: IntermediateSolution, order: Array, segment: int) -> tuple[int, int]:
    first, last = solution.cuts[segment] + 1, solution.cuts[segment + 1]
    return order[wrapped(first, len(order))], order[wrapped(last, len(order))]


@kernel
def _find_subtours(solution: IntermediateSolution, order: Array) -> int:
    """Give each segment its subtour, and return how many there are."""
    cuts, segments, subtours = solution.cuts, solution.cut_count, 0
    sort(cuts[:segments])
    cuts[segments] = cuts[0] + len(order)
    for segment in range(segments):
        head, tail = _ends(solution, order, segment)
        solution.segment_at[head] = solution.segment_at[tail] = segment
        solution.subtour_of[segment] = -1
    for start in range(segments):
        segment, onward, size = start, True, 0
        while solution.subtour_of[segment] < 0:
            solution.subtour_of[segment], size = subtours, size + cuts[segment + 1] - cuts[segment]
            head, tail = _ends(solution, order, segment)
            leaving = tail if onward else head
            entered = solution.links[leaving, int(onward)]
            segment = signed(solution.segment_at[entered])
            onward = (
                entered == _ends(solution, order, segment)[0]
                and solution.links[entered, 0] == leaving
            )
        if size:
            solution.subtour_sizes[subtours], subtours = size, subtours + 1
    return subtours


# The length that a merge adds; a city of the subtour and the side of its edge to remove; and the
# same for a city outside.
Merge = tuple[float, int, int, int, int]


@inline
def _cheaper_merge(
    solution: IntermediateSolution, city: int, other: int, length: float, best: Merge
) -> Merge:
    links, roads = solution.links, solution.roads
    for side in range(int(solution.directed), 2):
        adjacent = links[city, side]
        opened = length - leg(roads, city, adjacent)
        for other_side in range(2 - int(solution.directed)):
            other_adjacent = links[other, other_side]
            cost = opened - leg(roads, other_adjacent, other)
            if cost < best[0]:
                cost += leg(roads, other_adjacent, adjacent)
                if cost < best[0]:
                    best = cost, signed(city), side, signed(other), other_side
    return best


@inline
def _cheapest_merge(solution: IntermediateSolution, subtour: Array, limit: float) -> Merge:
    """Among neighbours. A merge adds at least twice its shorter new edge, less the old edges."""
    near, longer_edges = solution.near, solution.longer_edges
    new_edges = 1.0 if solution.directed else 2.0
    best: Merge = limit, NOWHERE, 0, 0, 0
    for index in range(len(subtour)):
        city, own = subtour[index], solution.saved_longer_edges[index]
        for rank in range(near.cities.shape[1]):
            other, length = near.cities[city, rank], near.lengths[city, rank]
            if new_edges * length - longer_edges[other] < best[0] + own:
                best = _cheaper_merge(solution, city, other, length, best)
    return best


@inline
def _is_isolated(solution: IntermediateSolution, subtour: Array) -> bool:
    for city in subtour:
        for rank in range(solution.near.cities.shape[1]):
            if solution.longer_edges[solution.near.cities[city, rank]] > -np.inf:
                return False
    return True


@kernel
def _distant_merge(solution: IntermediateSolution, subtour: Array, limit: float) -> Merge:
    """For a subtour with no neighbours outside itself, find a near pair by alternating searches."""
    roads, longer_edges = solution.roads, solution.longer_edges
    city, other = signed(subtour[0]), NOWHERE
    for _ in range(2):
        least = np.inf
        for outsider in range(len(longer_edges)):
            if longer_edges[outsider] > -np.inf and leg(roads, city, outsider) < least:
                other, least = outsider, leg(roads, city, outsider)
        for insider in subtour:
            if leg(roads, insider, other) < least:
                city, least = signed(insider), leg(roads, insider, other)
    best: Merge = limit, NOWHERE, 0, 0, 0
    for insider in subtour:
        best = _cheaper_merge(solution, insider, other, leg(roads, insider, other), best)
    return best


@inline
def _relink(
    solution: IntermediateSolution, city: int, old: int, new: int, likely_side: int
) -> None:
    side = likely_side if solution.links[city, likely_side] == old else 1 - likely_side
    set_link(solution, city, side, new)


@inline
def _mark_subtour(solution: IntermediateSolution, order: Array, number: int) -> Array:
    """List its cities, and mark them in `longer_edges` so that no merge stays inside it."""
    cuts, longer_edges, count = solution.cuts, solution.longer_edges, 0
    for segment in range(solution.cut_count):
        if solution.subtour_of[segment] == number:
            for place in range(cuts[segment] + 1, cuts[segment + 1] + 1):
                city = solution.subtour[Word(count)] = City(order[Word(wrapped(place, len(order)))])
                solution.saved_longer_edges[Word(count)] = longer_edges[city]
                longer_edges[city], count = -np.inf, count + 1
    return solution.subtour[:count]


@inline
def _exchange_edges(solution: IntermediateSolution, merge: Merge) -> None:
    _, city, side, other, other_side = merge
    adjacent, other_adjacent = solution.links[city, side], solution.links[other, other_side]
    set_link(solution, city, side, other)
    set_link(solution, other, other_side, city)
    _relink(solution, adjacent, city, other_adjacent, 1 - side)
    _relink(solution, other_adjacent, other, adjacent, 1 - other_side)
    for end in (city, other, signed(adjacent), signed(other_adjacent)):
        solution.longer_edges[end] = longer_edge(solution.roads, solution.links, end)


@kernel
def _merge_smallest_subtour(
    solution: IntermediateSolution, order: Array, position: Array, subtours: int, limit: float
) -> float:
    """Exchange an edge of it and an edge of another subtour for the two that join them best.

    Returns the added length. If it would be `limit` or more, that is returned and nothing is done.
    """
    cuts, sizes, subtour_of = solution.cuts, solution.subtour_sizes, solution.subtour_of
    cities, smallest = len(order), 0
    for number in range(subtours):
        smallest = number if sizes[number] < sizes[smallest] else smallest
    subtour = _mark_subtour(solution, order, smallest)
    merge = _cheapest_merge(solution, subtour, limit)
    if merge[1] == NOWHERE and _is_isolated(solution, subtour):
        merge = _distant_merge(solution, subtour, limit)
    for index in range(len(subtour)):
        solution.longer_edges[subtour[index]] = solution.saved_longer_edges[index]
    cost, city, _, other, _ = merge
    if city == NOWHERE:
        return limit
    _exchange_edges(solution, merge)
    place = position[other] + (cities if position[other] <= cuts[0] else 0)
    merged = subtour_of[count_below(cuts[: solution.cut_count], place) - 1]
    for segment in range(solution.cut_count):
        subtour_of[segment] = merged if subtour_of[segment] == smallest else subtour_of[segment]
    sizes[merged], sizes[smallest] = sizes[merged] + len(subtour), cities + 1
    return float(cost)
