"""An instance's distances, as the objective and the methods see them."""

from functools import cached_property

import numpy as np
from evorun.problems.tsp.instance import Instance
from evorun.problems.tsp.lengths import roads_of
from evorun.problems.tsp.neighbours import (
    UNSEARCHABLE,
    NeighbourIndex,
    blank_neighbours,
    choose_among_all,
)

from evorun.compiled import Array
from evorun.operators.tours.roads import City, Distances, Neighbours, Roads, leg

SWEEP_WINDOW = 100
ROUNDING = 1e-12


class RoadMap(Distances):
    """An instance's edge lengths and neighbour lists, which traffic jams can change."""

    def __init__(self, instance: Instance, changing: bool = False) -> None:
        self._instance = instance
        self._neighbours: dict[int, Neighbours] = {}
        # With infinity for a closed road.
        self.true_roads = self.roads = roads_of(instance, changing)
        matrix = self.roads.matrix
        self.directed = not np.array_equal(matrix, matrix.T)
        self.has_closed_roads = bool(np.isinf(matrix).any())
        if self.has_closed_roads:
            self.roads = Roads(matrix=self._finite_matrix(), distance=self.roads.distance)
        longest = abs(self.roads.matrix).max() if len(matrix) else self._longest_sampled()
        self.tolerance = ROUNDING * float(longest)

    def _finite_matrix(self) -> Array:
        matrix = self.true_roads.matrix
        closed = np.isinf(matrix)
        return np.where(closed, 2 * len(matrix) * abs(matrix[~closed]).max() + 1, matrix)

    def _longest_sampled(self) -> float:
        """Of the roads between the outermost cities."""
        assert self._instance.coordinates is not None
        ends = [
            *self._instance.coordinates.argmin(axis=0),
            *self._instance.coordinates.argmax(axis=0),
        ]
        return max(leg(self.roads, int(one), int(other)) for one in ends for other in ends)

    @cached_property
    def _index(self) -> NeighbourIndex | None:
        searchable = len(self.roads.matrix) == 0 and self._instance.metric not in UNSEARCHABLE
        return NeighbourIndex(self._instance) if searchable else None

    def neighbours(self, count: int) -> Neighbours:
        if count not in self._neighbours:
            near = self._neighbours[count] = blank_neighbours(self._instance.cities, count)
            (self._index.choose if self._index else choose_among_all)(self.roads, near)
        return self._neighbours[count]

    def sweep(self) -> tuple[Array, int]:
        cities = self._instance.cities
        return (
            (self._index.sweep, SWEEP_WINDOW)
            if self._index
            else (np.arange(cities, dtype=City), cities)
        )

    def set_lengths(self, roads: Array, lengths: Array) -> None:
        """In place, so that a search under way sees them. `roads` is a mask of the matrix."""
        self.true_roads.matrix[roads] = lengths
        if self.has_closed_roads:
            self.roads.matrix = self._finite_matrix()
        for near in self._neighbours.values():
            choose_among_all(self.roads, near)
