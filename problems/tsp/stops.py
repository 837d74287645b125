"""A table of stops: coordinates, with or without a header, names and row numbers."""

from itertools import chain
from pathlib import Path
from typing import Literal

import numpy as np
from evorun.problems.tsp.distance_table import read_distance_table
from evorun.problems.tsp.instance import MAX_CITIES, Instance
from evorun.problems.tsp.legs import read_legs

from evorun.compiled import Array
from evorun.errors import InputError
from evorun.inputs.column import Column
from evorun.inputs.headings import words_of
from evorun.inputs.table import Table, listed, read_sheet, table_in
from evorun.inputs.table_file import TableOptions
from evorun.inputs.text import error_at
from evorun.settings import Omissible

_ROLES = {
    "x": ("x", "easting"),
    "y": ("y", "northing"),
    "z": ("z",),
    "latitude": ("lat", "latitude"),
    "longitude": ("lon", "lng", "long", "longitude"),
    "name": ("name", "city", "stop", "label", "place"),
    "id": ("id", "index", "no", "number", "node"),
}
_PLANE, _GLOBE = ("x", "y", "z"), ("latitude", "longitude")
_MATRIX_RULE = "A table of distances must be square, with 0 or nothing on its diagonal"


class StopOptions(TableOptions):
    """The keys with which a user says how a table of stops or distances is to be read."""

    # What two columns are, unless the header calls them latitude and longitude.
    coordinates: Omissible[Literal["xy", "lat_lon", "lon_lat"]] = None
    # The column to minimise, in a table with a row for each pair of stops.
    distance: Omissible[str] = None


def _roles(names: list[str]) -> dict[str, list[str]]:
    """The names that each role's word appears in, as in "X (km)" or "stop_lat"."""
    roles: dict[str, list[str]] = {}
    for name in names:
        words = set(words_of(name))
        if role := next((role for role, own in _ROLES.items() if words & set(own)), None):
            roles.setdefault(role, []).append(name)
    return roles


def _named_axes(roles: dict[str, list[str]], globe_first: bool = False) -> tuple[str, ...]:
    choices = (_GLOBE, _PLANE) if globe_first else (_PLANE, _GLOBE)
    found = next((axes for axes in choices if {*axes[:2]} <= roles.keys()), ())
    return tuple(axis for axis in found if axis in roles)


def _is_header(texts: list[str]) -> bool:
    return len(texts) < 100 and bool(_named_axes(_roles(texts)))


def _unnamed_axes(table: Table, roles: dict[str, list[str]]) -> list[str]:
    numeric = [name for name in table.names if table.kind(name) == "number"]
    if len(numeric) > 2:
        first = table.column(numeric[0]).values
        counts = np.array_equal(first, first[0] + np.arange(len(first))) and first[0] in (0, 1)
        numeric = numeric[int(counts or numeric[:1] == roles.get("id")) :]
    if len(numeric) != 2:
        raise InputError(
            f"{table.path}: {len(numeric)} columns hold numbers; give the table a header that "
            "names x and y, or latitude and longitude, or list the other columns in "
            f"problem.ignore. {_MATRIX_RULE}."
        )
    return numeric


def _could_be_degrees(places: Array) -> bool:
    """Real places have fractions of a degree, and none lies in the unit square, which is at sea."""
    nearer, further = np.sort(np.abs(places).max(axis=0))
    return bool(nearer <= 90 and 1 < further <= 180 and (places % 1).any())


def _degrees(table: Table, axes: list[str]) -> list[Column]:
    """Degrees are too small for a point or a comma to mark thousands."""
    for name in axes:
        has_commas = any("," in text for text in table.texts(name))
        mark = "decimal_comma" if has_commas else "decimal_point"
        table.declared = {name: mark} | (table.declared or {})
    columns = [table.numbers(name) for name in axes]
    for column, most, angle in zip(columns, (90, 360), _GLOBE, strict=True):
        for line in table.lines[np.abs(column.values) > most][:1]:
            raise error_at(table.path, line, f"'{column.name}' holds no {angle} in degrees")
    return columns


def _plane(table: Table, axes: list[str], is_known: bool) -> list[Column]:
    columns = [table.numbers(name) for name in axes]
    if len({column.type.unit for column in columns}) > 1:
        described = listed([column.description for column in columns])
        raise InputError(f"{table.path}: {described} differ in their units.")
    if not is_known and _could_be_degrees(np.stack([c.values for c in columns], axis=1)):
        raise InputError(
            f"{table.path}: '{axes[0]}' and '{axes[1]}' may be degrees, or places on a plane. Set "
            "problem.coordinates=lat_lon or lon_lat for degrees in that order, or xy for a plane."
        )
    return columns


def _coordinates(table: Table, declared: str | None) -> Instance:
    roles = _roles([name for name in table.names if table.is_named(name)])
    wanted = _named_axes(roles, globe_first=declared in ("lat_lon", "lon_lat"))
    axes = [name for axis in wanted for name in roles[axis]] or _unnamed_axes(table, roles)
    if len(axes) > len(wanted) > 0:
        raise InputError(
            f"{table.path}: of {listed(axes)}, more than one could be the same axis. List the "
            "others in problem.ignore."
        )
    on_globe = wanted == _GLOBE or declared in ("lat_lon", "lon_lat")
    if on_globe:
        axes = axes[1::-1] if declared == "lon_lat" and wanted != _GLOBE else axes[:2]
        columns = _degrees(table, axes)
        reading = f"latitude '{axes[0]}' and longitude '{axes[1]}', in kilometres on the globe"
    else:
        columns = _plane(table, axes, is_known=bool(wanted or declared))
        reading = f"{listed([repr(name) for name in axes])}, in straight lines"
    others = [name for name in table.names if name not in axes]
    labels = (name for name in others if table.kind(name) != "number")
    candidates = chain(roles.get("name", ()), labels, roles.get("id", ()))
    name = next((each for each in candidates if each in others), None)
    unused = {other: "not needed" for other in others if other != name}
    notes = table.notes(columns, unused)
    notes.append(f"Distances come from {reading}." + f" Stops are named by '{name}'." * bool(name))
    places = np.stack([column.values for column in columns], axis=1)
    return Instance(
        name=table.path.stem,
        cities=len(places),
        metric="great_circle" if on_globe else "straight",
        coordinates=places,
        positions=places[:, ::-1] if on_globe else places[:, :2],
        city_names=table.texts(name) if name else None,
        notes=notes,
    )


def read_stops(path: Path, options: StopOptions, is_recorded: bool = False) -> Instance:
    """In a run that `is_recorded`, doubtful columns were a plane, with decimal points."""
    sheet = read_sheet(path, options.sheet)
    if not sheet.head:
        raise InputError(f"{path} is neither a TSPLIB file nor a table of stops: it is empty.")
    has_axes = any(_is_header(row.texts) for row in sheet.head)
    # Stops can be called X and Y, but a table of coordinates has no rows of those names.
    named_xy = {"x", "y"} <= {row.text(0).lower() for row in sheet.head}
    if (named_xy or not has_axes) and (instance := read_distance_table(sheet, options.types)):
        return instance
    table = options.apply_to(table_in(sheet, options.header, _is_header, ragged=True))
    table.assumes_points = is_recorded
    table.refuse_totals()
    if instance := read_legs(table, options.distance, has_axes):
        return instance
    if len(table.lines) > MAX_CITIES:
        raise InputError(f"{path} has more than the limit of {MAX_CITIES:,} stops.")
    return _coordinates(table, options.coordinates or ("xy" if is_recorded else None))
