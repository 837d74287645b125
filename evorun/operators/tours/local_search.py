"""2-opt (Croes 1958), Or-opt (Or 1976), 3-opt (Lin 1965), by neighbours and don't-look bits.

A move is built as in Lin and Kernighan (1973): the edges t1-t2, t3-t4 and t5-t6 give way to t2-t3,
t4-t5 and t6-t1, and each partial sum must gain. On an asymmetric instance the only move made is the
one that reverses nothing. It is sought against the tour's direction, so that the new edges lead out
of t2, t4 and t6.
"""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Routine, Struct, inline, kernel, signed
from evorun.engine.interfaces import Part, Problem, Task
from evorun.errors import IncompatibleError
from evorun.operators.tours.reversal import wrapped
from evorun.operators.tours.roads import Neighbours, Roads, distances_of, leg
from evorun.operators.tours.tour import (
    Tour,
    empty_tour,
    load,
    next_city,
    reverse_path,
    steps_between,
    store,
)
from evorun.settings import MAX_COUNT, Count

# A move of three edges must have a segment of at most this many cities.
SEGMENT_LIMITS = {"two_opt": 0, "or_opt": 3, "three_opt": MAX_COUNT}


class Descent(Struct):
    """A tour under local search, with its neighbour lists and don't-look bits."""

    tour: Tour
    roads: Roads
    near: Neighbours
    directed: bool
    tolerance: float
    segment_limit: int
    # The active cities, whose don't-look bit is off, as a circular queue.
    queue: Array
    queued: Array
    head: int = 0
    waiting: int = 0
    moves: int = 0


@inline
def activate(descent: Descent, city: int) -> None:
    if not descent.queued[city]:
        descent.queue[wrapped(descent.head + descent.waiting, len(descent.queue))] = city
        descent.queued[city], descent.waiting = True, descent.waiting + 1


@kernel
def _is_allowed(descent: Descent, ends: tuple[int, int, int, int, int, int], way: int) -> bool:
    """`ends` has the removed edges, each with its earlier city first, in the order of the tour."""
    shortest = len(descent.queue)
    for edge in range(3):
        onward = steps_between(descent.tour, ends[2 * edge + 1], ends[(2 * edge + 2) % 6], way)
        shortest = min(shortest, onward + 1)
    if shortest > descent.segment_limit:
        return False
    for city in ends:
        activate(descent, city)
    return True


@inline
def _after_two_opt(descent: Descent, t: tuple[int, int, int, int], gain: float, way: int) -> float:
    """t4 comes before t3, so closing now is a 2-opt move. A second one can follow it."""
    (t1, t2, t3, t4), tour, roads, near = t, descent.tour, descent.roads, descent.near
    if gain - leg(roads, t4, t1) > descent.tolerance:
        reverse_path(tour, t2, t4, way)
        for city in t:
            activate(descent, city)
        return gain - leg(roads, t4, t1)
    span = steps_between(tour, t2, t4, way)
    for rank in range(near.cities.shape[1] if descent.segment_limit else 0):
        t5, rest = signed(near.cities[t4, rank]), gain - near.lengths[t4, rank]
        if rest <= descent.tolerance:
            break
        inside = steps_between(tour, t2, t5, way) <= span
        t6 = next_city(tour, t5, way if inside else -way)
        if t5 == t3 or t5 == t1 or t6 == t4:  # noqa: SIM109
            continue
        total = rest + leg(roads, t6, t5) - leg(roads, t6, t1)
        ends = (t1, t2, t5, t6, t4, t3) if inside else (t1, t2, t4, t3, t6, t5)
        if total > descent.tolerance and _is_allowed(descent, ends, way):
            reverse_path(tour, t2, t4, way)
            reverse_path(tour, t4, t6, way)
            return float(total)
    return 0.0


@inline
def _after_split(descent: Descent, t: tuple[int, int, int, int], gain: float, way: int) -> float:
    """t4 comes after t3, which leaves t2 to t3 as a subtour. The third edge must open it."""
    (t1, t2, t3, t4), tour, roads, near = t, descent.tour, descent.roads, descent.near
    span = steps_between(tour, t2, t3, way)
    for rank in range(near.cities.shape[1]):
        t5, rest = signed(near.cities[t4, rank]), gain - near.lengths[t4, rank]
        if rest <= descent.tolerance:
            break
        if steps_between(tour, t2, t5, way) >= span:
            continue
        t6 = next_city(tour, t5, way)
        total = rest + leg(roads, t6, t5) - leg(roads, t6, t1)
        if total > descent.tolerance and _is_allowed(descent, (t1, t2, t5, t6, t3, t4), way):
            reverse_path(tour, t2, t3, way)
            reverse_path(tour, t3, t6, way)
            reverse_path(tour, t5, t2, way)
            return float(total)
        if t5 != t2 and not descent.directed:
            t6 = next_city(tour, t5, -way)
            total = rest + leg(roads, t6, t5) - leg(roads, t6, t1)
            if total > descent.tolerance and _is_allowed(descent, (t1, t2, t6, t5, t3, t4), way):
                reverse_path(tour, t2, t6, way)
                reverse_path(tour, t5, t3, way)
                return float(total)
    return 0.0


@inline
def _improve_at(descent: Descent, t2: int, way: int) -> float:
    """The gain of the first improving move found, which is made. 0 if there is none."""
    tour, roads, near = descent.tour, descent.roads, descent.near
    t1, following = next_city(tour, t2, -way), next_city(tour, t2, way)
    removed = leg(roads, t2, t1)
    for rank in range(near.cities.shape[1]):
        t3, gain = signed(near.cities[t2, rank]), removed - near.lengths[t2, rank]
        if gain <= descent.tolerance:
            break
        made = 0.0
        if t3 != following and not descent.directed:
            t4 = next_city(tour, t3, -way)
            made = _after_two_opt(descent, (t1, t2, t3, t4), gain + leg(roads, t4, t3), way)
        if descent.segment_limit and not made:
            t4 = next_city(tour, t3, way)
            made = _after_split(descent, (t1, t2, t3, t4), gain + leg(roads, t4, t3), way)
        if made:
            return made
    return 0.0


@kernel
def descend(descent: Descent, max_reversals: int) -> float:
    """Improve until no active city yields a move, and return the gain."""
    total = 0.0
    while descent.waiting:
        city = signed(descent.queue[descent.head])
        descent.head = wrapped(descent.head + 1, len(descent.queue))
        descent.queued[city], descent.waiting = False, descent.waiting - 1
        for way in range(-1, 0 if descent.directed else 2, 2):
            gain = (
                _improve_at(descent, city, way) if descent.tour.reversals < max_reversals else 0.0
            )
            if gain:
                total, descent.moves = total + gain, descent.moves + 1
                break
    return total


@kernel
def descend_everywhere(descent: Descent) -> float:
    descent.tour.reversals = 0
    for city in descent.tour.order:
        activate(descent, city)
    return descend(descent, MAX_COUNT)


@kernel
def improve(descent: Descent, genome: Array) -> int:
    """Returns the number of moves."""
    descent.moves = 0
    load(descent.tour, genome)
    descend_everywhere(descent)
    store(descent.tour, genome)
    return descent.moves


class LocalSearch(Part):
    """First-improvement local search on a tour."""

    moves: Literal["two_opt", "or_opt", "three_opt"]
    neighbours: Annotated[Count, Field(le=100)]

    def suited_to(self, problem: Problem) -> Self:
        if self.moves == "two_opt" and problem.capability("distances").directed:
            raise IncompatibleError(
                "operators/local_search=two_opt reverses roads, and these have a direction. "
                "These fit: or_opt, three_opt."
            )
        return self

    def descent(self, task: Task) -> Descent:
        distances, cities = distances_of(task), task.space.length
        return Descent(
            tour=empty_tour(cities),
            roads=distances.roads,
            near=distances.neighbours(self.neighbours),
            directed=distances.directed,
            tolerance=distances.tolerance,
            segment_limit=SEGMENT_LIMITS[self.moves],
            queue=np.zeros(cities, np.uint32),
            queued=np.zeros(cities, np.bool_),
        )

    def routine(self, task: Task) -> Routine:
        """(genome) -> the number of moves that it made, in place. It draws no random numbers."""
        return Routine(improve, self.descent(task))
