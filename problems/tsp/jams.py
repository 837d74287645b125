"""Traffic jams: roads whose lengths change during a run."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from evorun.compiled import Array
from evorun.engine.random import fill_uniform, seeded_stream
from evorun.errors import InputError
from evorun.settings import Count, Positive, Probability, Settings

MAX_CHANGING_CITIES = 3000


class Jam(Settings):
    """After `at` evaluations, these roads are `factor` times their first length, both ways."""

    at: Count
    factor: Annotated[Positive, Field(le=1e6)]
    roads: list[tuple[Count, Count]] = []  # noqa: RUF012  (pydantic copies it)
    # All roads between these cities.
    cities: list[Count] = []  # noqa: RUF012
    # This share of all roads, at random.
    share: Probability = 0.0

    @model_validator(mode="after")
    def _name_some_roads(self) -> Self:
        if not (self.roads or self.cities or self.share):
            raise ValueError("a change needs roads, cities or a share")
        return self

    def check_cities(self, count: int) -> None:
        if count > MAX_CHANGING_CITIES:
            raise InputError(f"problem.changes has a limit of {MAX_CHANGING_CITIES:,} cities.")
        if (last := max([0, *self.cities, *map(max, self.roads)])) > count:
            raise InputError(f"problem.changes names city {last}, but there are only {count}.")

    def mask(self, count: int, instance: int) -> Array:
        """A larger share of one instance holds a smaller one, so a later change can clear a jam."""
        draws = np.zeros((count, count))
        fill_uniform(seeded_stream(instance, 2), draws.reshape(-1))
        chosen = np.triu(draws < self.share)
        district = np.array(self.cities, int) - 1
        chosen[np.ix_(district, district)] = True
        for origin, end in self.roads:
            chosen[origin - 1, end - 1] = True
        return np.asarray(chosen | chosen.T)
