"""A travelling-salesman instance, however it was read."""

from collections.abc import Sequence
from dataclasses import dataclass

from evorun.compiled import Array

MAX_CITIES = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Instance:
    """Distances come from `matrix`, or else from `coordinates` by the named metric."""

    name: str
    cities: int
    metric: str
    matrix: Array | None = None
    coordinates: Array | None = None
    # Where to draw each city, as x and y.
    positions: Array | None = None
    city_names: list[str] | None = None
    # How its file was read.
    notes: Sequence[str] = ()
