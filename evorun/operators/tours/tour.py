"""A tour as an array, in which a path is reversed by whichever side is shorter."""

import numpy as np

from evorun.compiled import Array, Struct, Word, inline, kernel, signed
from evorun.operators.tours.reversal import reverse_places, wrapped

UNDO_LOG_SIZE = 2048


class Tour(Struct):
    """The order of the cities, each city's place in it, and a log for undoing reversals."""

    order: Array
    position: Array
    # 1 if the tour runs along the array, and -1 if against it.
    forward: int = 1
    # The last reversals, as their first places and lengths.
    undo_log: Array
    reversals: int = 0


def empty_tour(cities: int) -> Tour:
    order, position = np.zeros((2, cities), np.uint32)
    return Tour(order=order, position=position, undo_log=np.zeros((UNDO_LOG_SIZE, 2), np.uint32))


@kernel
def load(tour: Tour, genome: Array) -> None:
    tour.forward = 1
    for place in range(len(genome)):
        tour.order[place] = genome[place]
        tour.position[tour.order[place]] = place


@kernel
def store(tour: Tour, genome: Array) -> None:
    last = len(genome) - 1
    for place in range(len(genome)):
        genome[place] = tour.order[Word(place if tour.forward > 0 else last - place)]


@inline
def next_city(tour: Tour, city: int, direction: int) -> int:
    place = tour.position[city] + direction * tour.forward
    return signed(tour.order[Word(wrapped(place, len(tour.order)))])


@inline
def steps_between(tour: Tour, first: int, last: int, direction: int) -> int:
    gap = signed(tour.position[last]) - signed(tour.position[first])
    return wrapped(int(gap * direction * tour.forward), len(tour.order))


@kernel
def reverse_path(tour: Tour, first: int, last: int, direction: int) -> None:
    """The path that leads from one city to the other in this direction."""
    length, count = len(tour.order), steps_between(tour, first, last, direction) + 1
    start = signed(tour.position[first if direction == tour.forward else last])
    if 2 * count > length:
        start, count = wrapped(start + count, length), length - count
        tour.forward = -tour.forward
    reverse_places(tour.order, tour.position, start, count)
    entry = tour.reversals % UNDO_LOG_SIZE
    tour.undo_log[entry, 0], tour.undo_log[entry, 1] = start, count
    tour.reversals += 1


@kernel
def undo_reversals(tour: Tour, forward: int) -> None:
    """Undo all since `reversals` was 0, when the tour ran this way."""
    for entry in range(tour.reversals - 1, -1, -1):
        first, count = signed(tour.undo_log[entry, 0]), signed(tour.undo_log[entry, 1])
        reverse_places(tour.order, tour.position, first, count)
    tour.forward, tour.reversals = forward, 0
