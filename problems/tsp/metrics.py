"""The distance between two cities, for each of TSPLIB's types (Reinelt 1995) and for tables."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evorun.compiled import Array, Struct, inline, kernel

# TSPLIB's own constants: its published optima hold only with these.
TSPLIB_PI = 3.141592
TSPLIB_EARTH_KM = 6378.388
MEAN_EARTH_KM = 6371.0088


class Cities(Struct):
    """The coordinates of the cities, a row for each."""

    coordinates: Array


@inline
def _gap(cities: Cities, a: int, b: int, axis: int) -> float:
    return float(abs(cities.coordinates[a, axis] - cities.coordinates[b, axis]))


@inline
def _nearest_whole(value: float) -> float:
    return float(np.floor(value + 0.5))


@inline
def _squared(cities: Cities, a: int, b: int) -> float:
    total = _gap(cities, a, b, 0) ** 2 + _gap(cities, a, b, 1) ** 2
    return total + _gap(cities, a, b, 2) ** 2 if cities.coordinates.shape[1] == 3 else total


@kernel
def straight(cities: Cities, a: int, b: int) -> float:
    return math.sqrt(_squared(cities, a, b))


@kernel
def rounded(cities: Cities, a: int, b: int) -> float:
    return _nearest_whole(math.sqrt(_squared(cities, a, b)))


@kernel
def rounded_up(cities: Cities, a: int, b: int) -> float:
    return float(np.ceil(math.sqrt(_squared(cities, a, b))))


@kernel
def pseudo_euclidean(cities: Cities, a: int, b: int) -> float:
    return float(np.ceil(math.sqrt(_squared(cities, a, b) / 10.0)))


@kernel
def manhattan(cities: Cities, a: int, b: int) -> float:
    total = 0.0
    for axis in range(cities.coordinates.shape[1]):
        total += _gap(cities, a, b, axis)
    return _nearest_whole(total)


@kernel
def maximum(cities: Cities, a: int, b: int) -> float:
    widest = 0.0
    for axis in range(cities.coordinates.shape[1]):
        widest = max(widest, _gap(cities, a, b, axis))
    return _nearest_whole(widest)


@inline
def _motor_time(cities: Cities, a: int, b: int, speeds: tuple[float, float, float]) -> float:
    """A diffractometer's three motors turn at once, and the first can go either way round."""
    turn = min(_gap(cities, a, b, 0), abs(_gap(cities, a, b, 0) - 360.0))
    slowest = max(
        turn / speeds[0], _gap(cities, a, b, 1) / speeds[1], _gap(cities, a, b, 2) / speeds[2]
    )
    return _nearest_whole(100.0 * slowest)


@kernel
def xray1(cities: Cities, a: int, b: int) -> float:
    return _motor_time(cities, a, b, (1.0, 1.0, 1.0))


@kernel
def xray2(cities: Cities, a: int, b: int) -> float:
    return _motor_time(cities, a, b, (1.25, 1.5, 1.15))


@inline
def _geo_radians(degrees_dot_minutes: float) -> float:
    degrees = float(np.trunc(degrees_dot_minutes))
    return TSPLIB_PI * (degrees + 5.0 * (degrees_dot_minutes - degrees) / 3.0) / 180.0


@kernel
def geographical(cities: Cities, a: int, b: int) -> float:
    at = cities.coordinates
    north_a, north_b = _geo_radians(at[a, 0]), _geo_radians(at[b, 0])
    across = math.cos(_geo_radians(at[a, 1]) - _geo_radians(at[b, 1]))
    cosine = 0.5 * (
        (1.0 + across) * math.cos(north_a - north_b) - (1.0 - across) * math.cos(north_a + north_b)
    )
    return float(np.floor(TSPLIB_EARTH_KM * math.acos(max(-1.0, min(1.0, cosine))) + 1.0))


@kernel
def great_circle(cities: Cities, a: int, b: int) -> float:
    """Kilometres by the haversine formula, from latitude and longitude in degrees."""
    at = cities.coordinates
    widths = math.cos(math.radians(at[a, 0])) * math.cos(math.radians(at[b, 0]))
    haversine = math.sin(math.radians(_gap(cities, a, b, 0)) / 2.0) ** 2
    haversine += widths * math.sin(math.radians(_gap(cities, a, b, 1)) / 2.0) ** 2
    return 2.0 * MEAN_EARTH_KM * math.asin(math.sqrt(min(1.0, haversine)))


class Metric(NamedTuple):
    """A distance function, and the number of coordinates that it takes."""

    distance: Callable[[Cities, int, int], float]
    axes: int


TSPLIB_METRICS = {
    "EUC_2D": Metric(rounded, 2),
    "EUC_3D": Metric(rounded, 3),
    "CEIL_2D": Metric(rounded_up, 2),
    "MAN_2D": Metric(manhattan, 2),
    "MAN_3D": Metric(manhattan, 3),
    "MAX_2D": Metric(maximum, 2),
    "MAX_3D": Metric(maximum, 3),
    "ATT": Metric(pseudo_euclidean, 2),
    "GEO": Metric(geographical, 2),
    "XRAY1": Metric(xray1, 3),
    "XRAY2": Metric(xray2, 3),
}
DISTANCES = {name: metric.distance for name, metric in TSPLIB_METRICS.items()} | {
    "straight": straight,
    "great_circle": great_circle,
}
