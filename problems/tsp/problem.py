"""The shortest round trip through all cities."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from evorun.problems.tsp import tsplib
from evorun.problems.tsp.instance import MAX_CITIES, Instance
from evorun.problems.tsp.lengths import Roads, measure_legs, measure_tours, roads_of
from evorun.problems.tsp.stops import read_stops
from pydantic import Field

from evorun.compiled import Array, Routine
from evorun.encodings.permutations import Permutations
from evorun.engine.interfaces import Problem
from evorun.engine.random import fill_uniform, instance_stream
from evorun.inputs.text import read_text
from evorun.records.files import csv_text
from evorun.settings import Count, InputFile, Whole

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GENERATED_SIDE = 10_000
# The default budget is capped so that a run measures about this many legs.
DEFAULT_LEGS = 2 * 10**9


def _generate(cities: int, number: int) -> Instance:
    draws = np.zeros(2 * cities)
    fill_uniform(instance_stream(number), draws)
    places = np.floor(GENERATED_SIDE * draws).reshape(cities, 2)
    name = f"random{cities}-{number}"
    return Instance(name=name, cities=cities, metric="EUC_2D", coordinates=places, positions=places)


class TravellingSalesman(Problem):
    file: InputFile | None
    cities: Annotated[Count, Field(le=MAX_CITIES)]
    instance: Whole

    @cached_property
    def loaded(self) -> Instance:
        if self.file is None:
            return _generate(self.cities, self.instance)
        text = read_text(self.file)
        return (tsplib.read_instance if tsplib.is_tsplib(text) else read_stops)(self.file, text)

    @cached_property
    def roads(self) -> Roads:
        return roads_of(self.loaded)

    @property
    def space(self) -> Permutations:
        return Permutations(self.loaded.cities)

    @property
    def default_evaluations(self) -> int:
        cities = self.loaded.cities
        return min(400 * cities**2, DEFAULT_LEGS // cities)

    def objective(self) -> Routine:
        return Routine(measure_tours, self.roads)

    def solution(self, point: Array) -> list[int]:
        return self.space.to_values(_from_first_city(point))

    def solution_in(self, path: Path) -> Sequence[float] | None:
        text = read_text(path)
        return tsplib.read_tour(path, text) if tsplib.is_tsplib(text) else None

    def metrics(self, point: Array) -> dict[str, Any]:
        return {"cities": self.loaded.cities}

    def artifacts(self, point: Array) -> dict[str, str]:
        tour, legs = _from_first_city(point), np.zeros(len(point))
        measure_legs(self.roads, tour, legs)
        columns: dict[str, list[Any]] = {"city": self.solution(point)}
        if names := self.loaded.city_names:
            columns["name"] = [names[city] for city in tour]
        if self.loaded.positions is not None:
            columns["x"], columns["y"] = self.loaded.positions[tour].T.tolist()
        columns["distance_to_next"] = legs.tolist()
        return {
            "tour.tour": tsplib.tour_text(self.loaded.name, columns["city"]),
            "tour.csv": csv_text([list(columns), *zip(*columns.values(), strict=True)]),
        }

    @classmethod
    def pictures(cls, best: Path) -> dict[str, "Figure"]:
        from evorun.problems.tsp.picture import draw_tour  # Imports matplotlib, which is slow.

        return {"tour": draw_tour(best / "tour.csv")}


def _from_first_city(tour: Array) -> Array:
    return np.roll(tour, -int(tour.argmin()))
