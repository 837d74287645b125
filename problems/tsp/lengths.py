"""Measuring tours."""

import numpy as np
from evorun.problems.tsp.instance import Instance
from evorun.problems.tsp.metrics import DISTANCES, Cities, straight

from evorun.compiled import Array, Routine, kernel
from evorun.engine.population import Population
from evorun.operators.tours.roads import Roads, leg

# Past this, a table of distances outgrows the processor's caches and is no faster.
MAX_TABULATED_CITIES = 1500


@kernel
def _tabulate(distance: Routine, matrix: Array) -> None:
    for a in range(len(matrix)):
        for b in range(a):
            matrix[a, b] = matrix[b, a] = distance(a, b)


def roads_of(instance: Instance, changing: bool) -> Roads:
    """Roads that will change get a matrix of their own."""
    if instance.matrix is not None:
        unused = Routine(straight, Cities(coordinates=np.zeros((0, 2))))
        return Roads(
            matrix=instance.matrix.copy() if changing else instance.matrix,
            distance=unused.link(0, 0),
        )
    assert instance.coordinates is not None
    cities = Cities(coordinates=np.ascontiguousarray(instance.coordinates))
    distance = Routine(DISTANCES[instance.metric], cities).link(0, 0)
    tabulated = instance.cities if changing or instance.cities <= MAX_TABULATED_CITIES else 0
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


@kernel
def reversal_change(roads: Roads, tour: Array, first: int, last: int) -> float:
    before, after = tour[first - 1], tour[last + 1 - len(tour)]
    added = leg(roads, before, tour[last]) + leg(roads, tour[first], after)
    return added - (leg(roads, before, tour[first]) + leg(roads, tour[last], after))
