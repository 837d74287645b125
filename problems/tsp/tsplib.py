"""TSPLIB files (Reinelt 1995): instances and tours."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from evorun.problems.tsp.instance import MAX_CITIES, Instance
from evorun.problems.tsp.metrics import TSPLIB_METRICS

from evorun.compiled import Array
from evorun.errors import InputError
from evorun.inputs.text import error_at

_SIGNATURE = re.compile(r"^[ \t]*(DIMENSION *:|EDGE_WEIGHT_TYPE|\w+_SECTION\b)", re.I | re.M)
_KEYWORD = re.compile(r"(?!inf|nan)([a-z][a-z_]*)\s*:?(.*)", re.I)
_SECTIONS = ("NODE_COORD", "EDGE_WEIGHT", "DISPLAY_DATA", "TOUR")
_KEYS = ("NAME", "TYPE", "DIMENSION", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT")
_IGNORED_KEYS = ("COMMENT", "NODE_COORD_TYPE", "DISPLAY_DATA_TYPE")


class _Triangle(NamedTuple):
    upper: bool
    diagonal: bool


# A symmetric matrix's upper triangle by columns is its lower triangle by rows.
_TRIANGLES = {
    "UPPER_ROW": _Triangle(upper=True, diagonal=False),
    "LOWER_COL": _Triangle(upper=True, diagonal=False),
    "LOWER_ROW": _Triangle(upper=False, diagonal=False),
    "UPPER_COL": _Triangle(upper=False, diagonal=False),
    "UPPER_DIAG_ROW": _Triangle(upper=True, diagonal=True),
    "LOWER_DIAG_COL": _Triangle(upper=True, diagonal=True),
    "LOWER_DIAG_ROW": _Triangle(upper=False, diagonal=True),
    "UPPER_DIAG_COL": _Triangle(upper=False, diagonal=True),
}


class _Line(NamedTuple):
    number: int
    text: str


def is_tsplib(text: str) -> bool:
    return _SIGNATURE.search(text) is not None


class _Document:
    """A file's keys and sections. Each section begins with the line of its own keyword."""

    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.keys: dict[str, _Line] = {}
        self.sections: dict[str, list[_Line]] = {}
        section = None
        for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
            keyword = _KEYWORD.match(line)
            word, rest = (keyword[1].upper(), keyword[2].strip()) if keyword else ("", "")
            if word == "EOF":
                break
            if word in self.keys or word in self.sections:
                raise error_at(path, number, f"{word} is given twice")
            if word.endswith("_SECTION"):
                if word.removesuffix("_SECTION") not in _SECTIONS:
                    raise error_at(path, number, f"{word} is not supported")
                section = self.sections[word] = [_Line(number, rest)]
            elif word in _KEYS:
                self.keys[word] = _Line(number, rest)
            elif section and line and word not in _IGNORED_KEYS and not line.startswith("#"):
                section.append(_Line(number, line))

    def key(self, name: str) -> _Line:
        if name not in self.keys:
            raise InputError(f"{self.path} has no {name} line.")
        return self.keys[name]

    def choice(self, name: str, known: Sequence[str]) -> str:
        number, text = self.key(name)
        word = text.upper().partition(" ")[0]
        if word not in known:
            raise error_at(self.path, number, f"{name} '{text}' is not one of {', '.join(known)}")
        return word

    def dimension(self) -> int:
        number, text = self.key("DIMENSION")
        if not re.fullmatch(r"\d{1,9}", text) or not 1 <= int(text) <= MAX_CITIES:
            raise error_at(self.path, number, f"DIMENSION must be from 1 to {MAX_CITIES:,}")
        return int(text)

    def numbers(self, name: str) -> list[tuple[int, Array]]:
        if name not in self.sections:
            raise InputError(f"{self.path} has no {name}.")
        rows = []
        for number, text in self.sections[name]:
            try:
                rows.append((number, np.array(text.split(), dtype=float)))
            except ValueError as error:
                raise error_at(self.path, number, str(error)) from error
        return rows

    def check_count(self, name: str, found: int, wanted: int, things: str) -> None:
        if found != wanted:
            problem = (
                f"{name} ends after {found} {things}, but DIMENSION {self.dimension()} calls for "
                f"{wanted}; the file is cut short or DIMENSION is wrong"
            )
            raise error_at(self.path, self.sections[name][-1].number, problem)


def _coordinates(document: _Document, section: str, axes: int) -> Array:
    rows = [(line, values) for line, values in document.numbers(section) if len(values)]
    cities = document.dimension()
    document.check_count(section, len(rows), cities, "cities")
    coordinates, unseen = np.zeros((cities, axes)), set(range(1, cities + 1))
    for line, values in rows:
        if len(values) != 1 + axes or not np.isfinite(values).all():
            raise error_at(document.path, line, f"expected a city's number and {axes} coordinates")
        if values[0] not in unseen:
            problem = f"city {values[0]:g} is repeated, or is not from 1 to {cities}"
            raise error_at(document.path, line, problem)
        unseen.remove(values[0])
        coordinates[int(values[0]) - 1] = values[1:]
    return coordinates


def _matrix(document: _Document, symmetric: bool) -> Array:
    cities, section = document.dimension(), "EDGE_WEIGHT_SECTION"
    layouts = ["FULL_MATRIX", *(_TRIANGLES if symmetric else ())]
    triangle = _TRIANGLES.get(document.choice("EDGE_WEIGHT_FORMAT", layouts))
    rows = document.numbers(section)
    for line, values in rows:
        if not (values > -np.inf).all():
            raise error_at(document.path, line, "a distance must be a number, or inf for no road")
    weights = np.concatenate([values for _, values in rows])
    if triangle is None:
        document.check_count(section, len(weights), cities**2, "distances")
        matrix = weights.reshape(cities, cities)
    else:
        side = cities if triangle.diagonal else cities - 1
        document.check_count(section, len(weights), side * (side + 1) // 2, "distances")
        lower = np.tri(cities, k=side - cities, dtype=bool)
        filled = lower.T if triangle.upper else lower
        matrix = np.zeros((cities, cities))
        matrix[filled] = matrix.T[filled] = weights
    np.fill_diagonal(matrix, 0.0)
    return matrix


def read_instance(path: Path, text: str) -> Instance:
    document = _Document(path, text)
    kind = document.choice("TYPE", ["TSP", "ATSP"]) if "TYPE" in document.keys else "TSP"
    metric = document.choice("EDGE_WEIGHT_TYPE", ["EXPLICIT", *TSPLIB_METRICS])
    matrix = coordinates = positions = None
    if metric == "EXPLICIT":
        matrix = _matrix(document, symmetric=kind == "TSP")
    else:
        coordinates = _coordinates(document, "NODE_COORD_SECTION", TSPLIB_METRICS[metric].axes)
        # GEO gives the latitude first.
        positions = coordinates[:, ::-1] if metric == "GEO" else coordinates[:, :2]
    if "DISPLAY_DATA_SECTION" in document.sections:
        positions = _coordinates(document, "DISPLAY_DATA_SECTION", 2)
    return Instance(
        name=document.keys["NAME"].text if "NAME" in document.keys else path.stem,
        cities=document.dimension(),
        metric=metric,
        matrix=matrix,
        coordinates=coordinates,
        positions=positions,
    )


def read_tour(path: Path, text: str) -> list[float]:
    """The file's first tour, as 1-based city numbers."""
    rows = _Document(path, text).numbers("TOUR_SECTION")
    cities: list[float] = np.concatenate([values for _, values in rows]).tolist()
    return cities[: cities.index(-1)] if -1 in cities else cities


def tour_text(name: str, cities: Sequence[int]) -> str:
    head = [f"NAME : {' '.join(name.split())}.tour", "TYPE : TOUR", f"DIMENSION : {len(cities)}"]
    return "\n".join([*head, "TOUR_SECTION", *map(str, cities), "-1", "EOF", ""])
