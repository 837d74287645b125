"""Each city's neighbour list, found without measuring all pairs where there are coordinates."""

import numpy as np
from evorun.problems.tsp.instance import Instance

from evorun.compiled import Array, kernel
from evorun.operators.tours.roads import NOWHERE, City, Neighbours, Roads, leg

# Minkowski's p for the metrics that a k-d tree can search.
NORMS = {"MAN_2D": 1, "MAN_3D": 1, "MAX_2D": np.inf, "MAX_3D": np.inf}
UNSEARCHABLE = ("XRAY1", "XRAY2")
# At least this share of the candidates is the nearest cities, whatever the triangulation says.
NEAREST_SHARE = 0.5


@kernel
def _insert(near: Neighbours, city: int, filled: int, other: int, length: float) -> int:
    """Keep the list sorted, with ties in the order of their coming. Returns its new size."""
    cities, lengths = near.cities[city], near.lengths[city]
    at = min(filled, len(cities) - 1)
    if filled == len(cities) and length >= lengths[at]:
        return filled
    while at and lengths[at - 1] > length:
        cities[at], lengths[at] = cities[at - 1], lengths[at - 1]
        at -= 1
    cities[at], lengths[at] = other, length
    return min(filled + 1, len(cities))


@kernel
def choose_among_all(roads: Roads, near: Neighbours) -> None:
    cities, count = near.cities.shape
    for city in range(cities if count else 0):
        filled = 0
        # Starting after the city itself spreads ties over all the cities.
        for step in range(1, cities):
            other = city + step - (cities if city + step >= cities else 0)
            length = leg(roads, city, other)
            if filled < count or length < near.lengths[city, count - 1]:
                filled = _insert(near, city, filled, other, length)


@kernel
def _choose(roads: Roads, near: Neighbours, nearest: Array, starts: Array, joined: Array) -> None:
    """The very nearest, then neighbours in the triangulation, then more of the nearest."""
    cities, count = near.cities.shape
    sure = int(NEAREST_SHARE * count) + 1
    for city in range(cities):
        filled = 0
        for source in range(3):
            delaunay = joined[starts[city] : starts[city + 1]]
            for other in (
                delaunay if source == 1 else nearest[city, : sure if source == 0 else count + 1]
            ):
                if filled < count and other != city and other not in near.cities[city, :filled]:
                    filled = _insert(near, city, filled, other, leg(roads, city, other))


def places_of(instance: Instance) -> Array:
    """Points whose straight distances rank as the roads do."""
    assert instance.coordinates is not None
    at = instance.coordinates
    if instance.metric not in ("GEO", "great_circle"):
        return at
    degrees = np.trunc(at) + (at - np.trunc(at)) * 5 / 3 if instance.metric == "GEO" else at
    north, east = np.radians(degrees).T
    return np.column_stack(
        [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    )


def _triangulation(instance: Instance) -> tuple[Array, Array]:
    """Delaunay's edges lead out of a cluster, where the nearest cities never do."""
    from scipy.spatial import Delaunay, QhullError

    assert instance.positions is not None
    try:
        starts, joined = Delaunay(
            instance.positions - instance.positions[0]
        ).vertex_neighbor_vertices
    except QhullError:
        # The cities lie on one line.
        starts, joined = np.zeros(instance.cities + 1), np.zeros(0)
    return starts.astype(np.int64), joined.astype(np.int64)


class NeighbourIndex:
    """A k-d tree and a Delaunay triangulation of the cities, for finding their neighbours."""

    def __init__(self, instance: Instance) -> None:
        from scipy.spatial import KDTree  # Only large instances pay for this import.

        self._tree, self._norm = KDTree(places_of(instance)), NORMS.get(instance.metric, 2)
        self._delaunay_edges = _triangulation(instance)

    @property
    def sweep(self) -> Array:
        return np.array(self._tree.indices, City)

    def choose(self, roads: Roads, near: Neighbours) -> None:
        _, nearest = self._tree.query(self._tree.data, near.cities.shape[1] + 1, p=self._norm)
        _choose(roads, near, np.ascontiguousarray(nearest, np.int64), *self._delaunay_edges)


def blank_neighbours(cities: int, count: int) -> Neighbours:
    shape = cities, min(count, cities - 1)
    return Neighbours(cities=np.full(shape, NOWHERE, City), lengths=np.zeros(shape))
