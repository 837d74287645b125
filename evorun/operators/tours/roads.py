"""The capability "distances": what a method may know of a tour beyond its length."""

from abc import ABC, abstractmethod

import numpy as np

from evorun.compiled import Array, Routine, Struct, inline
from evorun.engine.interfaces import Task

# Cities are stored unsigned, since such an index needs no test for being negative.
City = np.uint32
NOWHERE = 2**32 - 1


class Roads(Struct):
    """Distances are looked up in the matrix, or computed where it is empty."""

    matrix: Array
    distance: Routine


@inline
def leg(roads: Roads, origin: int, destination: int) -> float:
    if len(roads.matrix):
        return float(roads.matrix[City(origin), City(destination)])
    return float(roads.distance(origin, destination))


class Neighbours(Struct):
    """For each city, some that are near to go to, the nearest first."""

    cities: Array
    lengths: Array


class Distances(ABC):
    """A problem's edge lengths and neighbour lists, for the methods on tours."""

    # Finite: a closed road is longer than any tour.
    roads: Roads
    # Whether a road's length depends on its direction.
    directed: bool
    # A change in length below this may be rounding.
    tolerance: float

    @abstractmethod
    def neighbours(self, count: int) -> Neighbours:
        """Fewer if there are not that many other cities."""

    @abstractmethod
    def sweep(self) -> tuple[Array, int]:
        """All cities, in an order that keeps near ones within about this many places."""


def distances_of(task: Task) -> Distances:
    distances = task.capability("distances")
    assert isinstance(distances, Distances)
    return distances
