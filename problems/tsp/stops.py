"""A plain table of stops: coordinates, with or without a header, names and row numbers."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
from evorun.problems.tsp.distance_table import read_distance_table
from evorun.problems.tsp.instance import MAX_CITIES, Instance

from evorun.errors import InputError
from evorun.inputs.numbers import is_number, read_numbers
from evorun.inputs.rows import Row, split_rows
from evorun.inputs.text import error_at

MAX_TITLE_ROWS = 50

_ROLES = {
    "x": ("x", "easting"),
    "y": ("y", "northing"),
    "z": ("z",),
    "latitude": ("lat", "latitude"),
    "longitude": ("lon", "lng", "long", "longitude"),
    "name": ("name", "city", "stop", "label", "place"),
    "id": ("id", "index", "no", "number", "node"),
}
_TOTALS = ("total", "totals", "sum", "average", "mean", "grand total")
_REMEDY = "give the table a header that names x and y, or latitude and longitude"
_MATRIX_RULE = "A table of distances must be square, with 0 or nothing on its diagonal"


class _Layout(NamedTuple):
    metric: str
    axes: list[int]
    name: int | None


def _roles(header: Row) -> dict[str, list[int]]:
    """The columns that each role's word appears in, as in "X (km)" or "stop_lat"."""
    roles: dict[str, list[int]] = {}
    for column, cell in enumerate(header.cells):
        words = re.findall(r"[a-z]+", cell.lower())
        for role in (role for role, names in _ROLES.items() if set(words) & set(names)):
            roles.setdefault(role, []).append(column)
            break
    return roles


def _named_axes(path: Path, header: Row) -> tuple[str, list[int]] | None:
    roles = _roles(header)
    for metric, wanted in (("straight", "xyz"), ("great_circle", ("latitude", "longitude"))):
        if wanted[0] in roles and wanted[1] in roles:
            axes = [column for role in wanted for column in roles.get(role, [])]
            if len(axes) > len(roles.keys() & set(wanted)):
                raise error_at(path, header.line, "more than one column could be the same axis")
            return metric, axes
    return None


def _has_coordinates(row: Row) -> bool:
    return sum(map(is_number, row.cells)) >= 2


def _header_and_body(path: Path, rows: list[Row]) -> tuple[Row | None, list[Row]]:
    for at, row in enumerate(rows[: min(MAX_TITLE_ROWS, len(rows) - 1)]):
        if not _has_coordinates(row) and _named_axes(path, row):
            return row, rows[at + 1 :]
    first = next((at for at, row in enumerate(rows) if _has_coordinates(row)), None)
    if first is None:
        raise InputError(f"{path} is neither a TSPLIB file nor a table with two coordinates a row.")
    body = rows[first:]
    above = rows[first - 1].cells if first else []
    # A lone count of the stops is a common first line.
    if above == [str(len(body))]:
        return None, body
    if any(map(is_number, above)) and len(body[0].cells) - len(above) in (0, 1):
        return None, rows[first - 1 :]  # A stop with a slip in it, which must not pass for a title.
    return rows[first - 1] if len(above) == len(body[0].cells) else None, body


def _layout(path: Path, header: Row | None, body: list[Row]) -> _Layout:
    width = max(len(row.cells) for row in body)
    columns = [[row.cell(at) for row in body] for at in range(width)]
    sample = [column[:100] for column in columns]
    numeric = [at for at in range(width) if 2 * sum(map(is_number, sample[at])) > len(sample[at])]
    roles = _roles(header) if header else {}
    textual = [at for at in range(width) if at not in numeric and any(columns[at])]
    if named := header and _named_axes(path, header):
        metric, axes = named
    else:
        counters = ([str(n) for n in range(start, start + len(body))] for start in (0, 1))
        if len(numeric) > 2 and (
            [numeric[0]] == roles.get("id") or columns[numeric[0]] in counters
        ):
            numeric = numeric[1:]
        if len(numeric) != 2:
            problem = f"{len(numeric)} columns hold numbers; {_REMEDY}. {_MATRIX_RULE}"
            raise error_at(path, body[0].line, problem)
        metric, axes = "straight", numeric
    candidates = [*roles.get("name", []), *textual, *roles.get("id", [])]
    return _Layout(metric, axes, next((at for at in candidates if at not in axes), None))


def read_stops(path: Path, text: str) -> Instance:
    rows = split_rows(path, text)
    has_axes = any(len(row.cells) < 100 and _named_axes(path, row) for row in rows[:MAX_TITLE_ROWS])
    # Stops can be called X and Y, but a table of coordinates has no rows of those names.
    named_xy = {"x", "y"} <= {row.cells[0].lower() for row in rows}
    if (named_xy or not has_axes) and (instance := read_distance_table(path, rows)):
        return instance
    header, body = _header_and_body(path, rows)
    if len(body) > MAX_CITIES:
        raise InputError(f"{path} has more than the limit of {MAX_CITIES:,} stops.")
    if header:
        for row in body:
            if len(row.cells) > len(header.cells):
                problem = "more cells than the header has; is a separator inside a value unquoted?"
                raise error_at(path, row.line, problem)
    if body[-1].cells[0].lower().rstrip(":") in _TOTALS:
        raise error_at(
            path, body[-1].line, "this looks like a total, not a stop; remove or rename it"
        )
    metric, axes, name = _layout(path, header, body)
    cells = [Row(row.line, [row.cell(at) for at in axes]) for row in body]
    coordinates = np.array(read_numbers(path, cells))
    on_globe = metric == "great_circle"
    if on_globe and (stray := (np.abs(coordinates) > (90, 360)).any(axis=1)).any():
        raise error_at(
            path, body[stray.argmax()].line, "this is no latitude and longitude in degrees"
        )
    return Instance(
        name=path.stem,
        cities=len(body),
        metric=metric,
        coordinates=coordinates,
        positions=coordinates[:, ::-1] if on_globe else coordinates[:, :2],
        city_names=None if name is None else [row.cell(name) for row in body],
    )
