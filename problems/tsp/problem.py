"""The shortest tour through all cities."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np
from evorun.problems.tsp import tsplib
from evorun.problems.tsp.instance import MAX_CITIES, Instance
from evorun.problems.tsp.jams import Jam
from evorun.problems.tsp.lengths import measure_legs, measure_tours, reversal_change
from evorun.problems.tsp.road_map import RoadMap
from evorun.problems.tsp.stops import StopOptions, read_stops
from pydantic import Field, model_validator

from evorun.compiled import Array, Routine
from evorun.encodings.permutations import Permutations
from evorun.engine.interfaces import Problem, Traits
from evorun.engine.random import fill_uniform, instance_stream
from evorun.engine.scoring import score_points
from evorun.inputs.table import is_workbook
from evorun.inputs.text import read_text
from evorun.operators.tours.roads import Roads
from evorun.records.files import csv_text
from evorun.records.folder import RunFolder
from evorun.settings import Count, InputFile, Positive, Whole

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GENERATED_SIDE = 10_000
# The default budget is capped so that a run measures about this many legs.
DEFAULT_LEGS = 2 * 10**9
# Beyond this, EAX takes minutes.
MAX_CITIES_FOR_A_POPULATION = 10_000


def _generate(cities: int, number: int) -> Instance:
    draws = np.zeros(2 * cities)
    fill_uniform(instance_stream(number), draws)
    places = np.floor(GENERATED_SIDE * draws).reshape(cities, 2)
    name = f"random{cities}-{number}"
    return Instance(name=name, cities=cities, metric="EUC_2D", coordinates=places, positions=places)


class TravellingSalesman(StopOptions, Problem):
    """The travelling salesman problem: symmetric or asymmetric, static or dynamic."""

    file: InputFile | None
    cities: Annotated[Count, Field(le=MAX_CITIES)]
    instance: Whole
    optimum: Positive | None
    changes: Annotated[list[Jam], Field(max_length=10_000)]

    @model_validator(mode="after")
    def _have_one_optimum(self) -> Self:
        if self.changes and self.optimum is not None:
            raise ValueError("problem.optimum cannot hold while problem.changes alters the roads")
        return self

    @cached_property
    def loaded(self) -> Instance:
        if self.file is None:
            return _generate(self.cities, self.instance)
        if not is_workbook(self.file) and tsplib.is_tsplib(text := read_text(self.file)):
            return tsplib.read_instance(self.file, text)
        return read_stops(self.file, self, "_is_recorded" in vars(self))

    def as_recorded(self, folder: RunFolder) -> Self:
        own = self.model_copy()
        vars(own)["_is_recorded"] = True
        return own

    def notes(self) -> list[str]:
        return list(self.loaded.notes)

    @cached_property
    def road_map(self) -> RoadMap:
        for jam in self.changes:
            jam.check_cities(self.loaded.cities)
        return RoadMap(self.loaded, changing=bool(self.changes))

    @property
    def roads(self) -> Roads:
        return self.road_map.true_roads

    @property
    def traits(self) -> Traits:
        return Traits(preferred_algorithm=self._preferred_algorithm)

    @property
    def _preferred_algorithm(self) -> str:
        if self.changes:
            return "mmas"
        return "eax" if self.loaded.cities <= MAX_CITIES_FOR_A_POPULATION else "chained"

    def capability(self, name: str) -> Any:
        # A reversal turns every one-way road in it, and can open or close any number.
        if name == "reversal_change" and not (
            self.road_map.directed or self.road_map.has_closed_roads
        ):
            return Routine(reversal_change, self.roads)
        return self.road_map if name == "distances" else None

    @property
    def change_times(self) -> list[int]:
        return sorted(jam.at for jam in self.changes)

    def for_one_run(self, seed: int) -> Self:
        if not self.changes:
            return self
        own = self.model_copy()
        vars(own).update(
            first_lengths=self.roads.matrix, road_map=RoadMap(self.loaded, changing=True)
        )
        return own

    def change(self, number: int) -> None:
        jam = sorted(self.changes, key=lambda jam: jam.at)[number]
        jammed = jam.mask(self.loaded.cities, self.instance)
        self.road_map.set_lengths(jammed, jam.factor * vars(self)["first_lengths"][jammed])

    @property
    def best_possible(self) -> float | None:
        return self.optimum

    def logged(self, best_so_far: Array) -> dict[str, Array]:
        return {"gap_percent": 100 * (best_so_far / self.optimum - 1)} if self.optimum else {}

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
        text = "" if is_workbook(path) else read_text(path)
        return tsplib.read_tour(path, text) if tsplib.is_tsplib(text) else None

    def metrics(self, point: Array) -> dict[str, Any]:
        length = score_points(self, [point]).costs[:, 0]
        gap = {name: float(value) for name, (value,) in self.logged(length).items()}
        return {"cities": self.loaded.cities} | gap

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
        from evorun.problems.tsp.picture import draw_tour, draw_trails  # Imports matplotlib.

        figures = {"tour": draw_tour(best / "tour.csv")}
        if (trails := best / "pheromone.csv").exists():
            figures["pheromone"] = draw_trails(best / "tour.csv", trails)
        return figures


def _from_first_city(tour: Array) -> Array:
    return np.roll(tour, -int(tour.argmin()))
