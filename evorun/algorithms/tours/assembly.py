"""Making a child: swap A's edges for B's along some AB-cycles, and join the loops that result."""

import numpy as np

from evorun.algorithms.tours.ab_cycles import Cycles
from evorun.algorithms.tours.sorting import count_below, sort
from evorun.compiled import Array, Struct, Word, inline, kernel, signed
from evorun.operators.tours.reversal import wrapped
from evorun.operators.tours.roads import NOWHERE, City, Distances, Neighbours, Roads, leg


class Assembly(Struct):
    """The child is A's links with a few changes, so it costs only as much as it differs."""

    roads: Roads
    near: Neighbours
    directed: bool
    links: Array
    # The cities whose links have changed.
    changed: Array
    is_changed: Array
    changes: int = 0
    # A's order is cut after these places, into segments that make up loops.
    cuts: Array
    cut_count: int = 0
    segment_at: Array
    loop_of: Array
    loop_sizes: Array
    # The longer of each city's two edges. -infinity marks the loop that is being joined, whose
    # members' own values are set aside.
    reach: Array
    members: Array
    member_reach: Array


def assembly_for(distances: Distances, cities: int, neighbours: int) -> Assembly:
    return Assembly(
        roads=distances.roads,
        near=distances.neighbours(neighbours),
        directed=distances.directed,
        links=np.zeros((cities, 2), City),
        changed=np.zeros(cities, City),
        is_changed=np.zeros(cities, np.bool_),
        cuts=np.zeros(cities + 1, np.int64),
        segment_at=np.zeros(cities, City),
        loop_of=np.zeros(cities, np.int64),
        loop_sizes=np.zeros(cities, np.int64),
        members=np.zeros(cities, City),
        reach=np.zeros(cities, np.float32),
        member_reach=np.zeros(cities, np.float32),
    )


@inline
def longer_edge(roads: Roads, links: Array, city: int) -> float:
    return max(leg(roads, links[city, 0], city), leg(roads, city, links[city, 1]))


@inline
def _set_link(child: Assembly, city: int, side: int, other: int) -> None:
    child.links[city, side] = other
    if not child.is_changed[city]:
        child.is_changed[city], child.changed[child.changes] = True, city
        child.changes += 1


@kernel
def restore(child: Assembly, a: Array, reach: Array) -> None:
    for city in child.changed[: child.changes]:
        child.links[city, 0], child.links[city, 1] = a[city, 0], a[city, 1]
        child.is_changed[city], child.reach[city] = False, reach[city]
    child.changes = child.cut_count = 0


@inline
def cycle_change(roads: Roads, cycles: Cycles, number: int) -> float:
    """How much longer B's edges on this cycle are than A's."""
    first, stop, cities, change = (
        cycles.starts[number],
        cycles.starts[number + 1],
        cycles.cities,
        0.0,
    )
    for at in range(first, stop, 2):
        onward = cities[at + 2 if at + 2 < stop else first]
        change += leg(roads, onward, cities[at + 1]) - leg(roads, cities[at], cities[at + 1])
    return change


@kernel
def apply_cycle(child: Assembly, cycles: Cycles, number: int, a: Array, position: Array) -> None:
    first, stop, cities = cycles.starts[number], cycles.starts[number + 1], cycles.cities
    for at in range(first, stop, 2):
        one, other = cities[at], cities[at + 1]
        side = int(a[one, 1] == other)
        _set_link(child, one, side, cities[at - 1 if at > first else stop - 1])
        _set_link(child, other, 1 - side, cities[at + 2 if at + 2 < stop else first])
        child.cuts[child.cut_count] = position[one if side else other]
        child.cut_count += 1
    for city in cities[first:stop]:
        child.reach[city] = longer_edge(child.roads, child.links, city)


@inline
def _ends(child: Assembly, order: Array, segment: int) -> tuple[int, int]:
    first, last = child.cuts[segment] + 1, child.cuts[segment + 1]
    return order[wrapped(first, len(order))], order[wrapped(last, len(order))]


@kernel
def find_loops(child: Assembly, order: Array) -> int:
    """Give each segment its loop, and return how many there are."""
    cuts, segments, loops = child.cuts, child.cut_count, 0
    sort(cuts[:segments])
    cuts[segments] = cuts[0] + len(order)
    for segment in range(segments):
        head, tail = _ends(child, order, segment)
        child.segment_at[head] = child.segment_at[tail] = segment
        child.loop_of[segment] = -1
    for start in range(segments):
        segment, onward, size = start, True, 0
        while child.loop_of[segment] < 0:
            child.loop_of[segment], size = loops, size + cuts[segment + 1] - cuts[segment]
            head, tail = _ends(child, order, segment)
            leaving = tail if onward else head
            entered = child.links[leaving, int(onward)]
            segment = signed(child.segment_at[entered])
            onward = (
                entered == _ends(child, order, segment)[0] and child.links[entered, 0] == leaving
            )
        if size:
            child.loop_sizes[loops], loops = size, loops + 1
    return loops


# The cost of a join; a city of the loop and its side to open; a city outside and its side to open.
Join = tuple[float, int, int, int, int]


@inline
def _cheaper_join(child: Assembly, city: int, other: int, length: float, best: Join) -> Join:
    links, roads = child.links, child.roads
    for side in range(int(child.directed), 2):
        mate = links[city, side]
        opened = length - leg(roads, city, mate)
        for other_side in range(2 - int(child.directed)):
            other_mate = links[other, other_side]
            cost = opened - leg(roads, other_mate, other)
            if cost < best[0]:
                cost += leg(roads, other_mate, mate)
                if cost < best[0]:
                    best = cost, signed(city), side, signed(other), other_side
    return best


@inline
def _cheapest_join(child: Assembly, members: Array, limit: float) -> Join:
    """Found from its shorter new edge, a join costs at least twice that less the two old ones."""
    near, reach, new_edges = child.near, child.reach, 1.0 if child.directed else 2.0
    best: Join = limit, NOWHERE, 0, 0, 0
    for member in range(len(members)):
        city, own = members[member], child.member_reach[member]
        for rank in range(near.cities.shape[1]):
            other, length = near.cities[city, rank], near.lengths[city, rank]
            if new_edges * length - reach[other] < best[0] + own:
                best = _cheaper_join(child, city, other, length, best)
    return best


@inline
def _is_isolated(child: Assembly, members: Array) -> bool:
    for city in members:
        for rank in range(child.near.cities.shape[1]):
            if child.reach[child.near.cities[city, rank]] > -np.inf:
                return False
    return True


@kernel
def _distant_join(child: Assembly, members: Array, limit: float) -> Join:
    """For a cluster with no neighbours outside itself: go to and fro to find a near pair."""
    city, other = signed(members[0]), NOWHERE
    for _ in range(2):
        least = np.inf
        for outsider in range(len(child.reach)):
            if child.reach[outsider] > -np.inf and leg(child.roads, city, outsider) < least:
                other, least = outsider, leg(child.roads, city, outsider)
        for member in members:
            if leg(child.roads, member, other) < least:
                city, least = signed(member), leg(child.roads, member, other)
    best: Join = limit, NOWHERE, 0, 0, 0
    for member in members:
        best = _cheaper_join(child, member, other, leg(child.roads, member, other), best)
    return best


@inline
def _relink(child: Assembly, city: int, old: int, new: int, likely_side: int) -> None:
    _set_link(
        child, city, likely_side if child.links[city, likely_side] == old else 1 - likely_side, new
    )


@kernel
def join_smallest_loop(
    child: Assembly, order: Array, position: Array, loops: int, limit: float
) -> float:
    """Exchange an edge of it and an edge of another for the cheapest two that join them.

    Returns the cost. If it would be `limit` or more, that is returned and nothing is done.
    """
    cuts, sizes, cities, reach = child.cuts, child.loop_sizes, len(order), child.reach
    smallest, count = 0, 0
    for loop in range(loops):
        smallest = loop if sizes[loop] < sizes[smallest] else smallest
    for segment in range(child.cut_count):
        if child.loop_of[segment] == smallest:
            for place in range(cuts[segment] + 1, cuts[segment + 1] + 1):
                item = child.members[Word(count)] = City(order[Word(wrapped(place, cities))])
                child.member_reach[Word(count)], reach[item], count = (
                    reach[item],
                    -np.inf,
                    count + 1,
                )
    members = child.members[:count]
    join = _cheapest_join(child, members, limit)
    if join[1] == NOWHERE and _is_isolated(child, members):
        join = _distant_join(child, members, limit)
    for member in range(count):
        reach[members[member]] = child.member_reach[member]
    cost, city, side, other, other_side = join
    if city == NOWHERE:
        return limit
    mate, other_mate = child.links[city, side], child.links[other, other_side]
    _set_link(child, city, side, other)
    _set_link(child, other, other_side, city)
    _relink(child, mate, city, other_mate, 1 - side)
    _relink(child, other_mate, other, mate, 1 - other_side)
    for end in (city, other, signed(mate), signed(other_mate)):
        reach[end] = longer_edge(child.roads, child.links, end)
    place = position[other] + (cities if position[other] <= cuts[0] else 0)
    joined = child.loop_of[count_below(cuts[: child.cut_count], place) - 1]
    for segment in range(child.cut_count):
        child.loop_of[segment] = (
            joined if child.loop_of[segment] == smallest else child.loop_of[segment]
        )
    sizes[joined], sizes[smallest] = sizes[joined] + count, cities + 1
    return float(cost)
