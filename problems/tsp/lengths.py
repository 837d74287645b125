"""Measuring tours."""

import numpy as np
from evorun.problems.tsp.instance import Instance
from evorun.problems.tsp.metrics import DISTANCES, Cities, straight

from evorun.compiled import Array, Routine, Struct, inline, kernel
from evorun.engine.population import Population

# Past this, a table of distances outgrows the processor's caches and is no faster.
MAX_TABULATED_CITIES = 1500


class Roads(Struct):
    """Distances are looked up in the matrix, or computed where it is empty."""

    matrix: Array
    distance: Routine


@inline
def leg(roads: Roads, origin: int, destination: int) -> float:
    if len(roads.matrix):
        return float(roads.matrix[np.uint32(origin), np.uint32(destination)])
    return float(roads.distance(origin, destination))


@kernel
def _tabulate(distance: Routine, matrix: Array) -> None:
    for a in range(len(matrix)):
        for b in range(a):
            matrix[a, b] = matrix[b, a] = distance(a, b)


def roads_of(instance: Instance) -> Roads:
    if instance.matrix is not None:
        unused = Routine(straight, Cities(coordinates=np.zeros((0, 2))))
        return Roads(matrix=instance.matrix, distance=unused.link(0, 0))
    assert instance.coordinates is not None
    cities = Cities(coordinates=np.ascontiguousarray(instance.coordinates))
    distance = Routine(DISTANCES[instance.metric], cities).link(0, 0)
    tabulated = instance.cities if instance.cities <= MAX_TABULATED_CITIES else 0
    matrix = np.zeros((tabulated, tabulated))
    _tabulate(distance, matrix)
    return Roads(matrix=matrix, distance=distance)


@kernel
def measure_tours(roads: Roads, batch: Population, start: int, stop: int) -> None:
    """A leg of infinite length is a closed road: using one makes the tour infeasible."""
    for member in range(start, stop):
        tour = batch.genomes[member]
        total, lost, closed, previous = 0.0, 0.0, 0, tour[-1]
        for place in range(len(tour)):
            length, previous = leg(roads, previous, tour[place]), tour[place]
            if length == np.inf:
                closed += 1
                continue
            # Knuth's two-sum recovers the rounding, so a tour has one length wherever it starts.
            updated = total + length
            added = updated - total
            lost += (total - (updated - added)) + (length - added)
            total = updated
        batch.costs[member, 0] = total + lost
        batch.violations[member] = closed


@kernel
def measure_legs(roads: Roads, tour: Array, lengths: Array) -> None:
    for place in range(len(tour)):
        lengths[place - 1] = leg(roads, tour[place - 1], tour[place])
