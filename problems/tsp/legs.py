"""Distances given as a row for each pair of stops, as a route planner exports them."""

from itertools import combinations

import numpy as np
from evorun.problems.tsp.distance_table import CLOSED
from evorun.problems.tsp.instance import Instance

from evorun.compiled import Array
from evorun.errors import InputError
from evorun.inputs.cells import distinct, folded, text_of
from evorun.inputs.column import Column
from evorun.inputs.headings import words_of
from evorun.inputs.labels import usual_spellings
from evorun.inputs.table import Table, counted, listed
from evorun.inputs.text import error_at

_FROM = {"from", "origin", "source", "start", "src"}
_TO = {"to", "destination", "dest", "target", "end", "dst"}
_LENGTH = {"distance", "dist", "length", "km", "m", "mi", "miles", "metres", "meters"}
# Only so many of the first columns are tried in pairs.
SEARCHED_COLUMNS = 8


def _says(name: str, words: set[str]) -> bool:
    return not words.isdisjoint(words_of(name))


def _ends(table: Table, has_axes: bool) -> tuple[str, str] | None:
    """Two columns that name the same stops, over and over. Those with words come first."""
    names = table.names[:SEARCHED_COLUMNS]
    if has_axes:
        names = [name for name in names if _says(name, _FROM | _TO)]
    stops = {name: set(map(folded, table.raw(name).texts)) for name in names}
    numeric = {name for name in names if table.kind(name) == "number"}
    for one, other in combinations(sorted(names, key=numeric.__contains__), 2):
        one, other = (other, one) if _says(one, _TO) or _says(other, _FROM) else (one, other)
        every, shared = stops[one] | stops[other], len(stops[one] & stops[other])
        count, rows = len(every), len(table.lines)
        is_named = _says(one, _FROM) and _says(other, _TO) and shared > 0
        if numeric.isdisjoint((one, other)):
            is_triangle = (rows, count, shared) == (3, 3, 1)
            fits = is_named or is_triangle or (rows > count and shared >= max(2, count / 2))
        else:
            # The points of a grid pair up in the same way, but have no third number.
            is_full = rows >= count * (count - 1) / 2 and count > 3 and shared >= count - 2
            fits = all(map(str.isdigit, every)) and (is_named or (is_full and len(numeric) > 2))
        if fits:
            return one, other
    return None


def _lengths(table: Table, ends: tuple[str, str], chosen: str | None) -> tuple[Column, Array]:
    """The column of distances, and which of its roads are closed."""
    others = [name for name in table.names if name not in ends]
    closed = {name: np.isin(list(map(folded, table.texts(name))), CLOSED) for name in others}
    for name in others:
        table.cells[name] = np.where(closed[name], "0", table.cells[name])
    numeric = [name for name in others if table.kind(name) == "number"]
    names = [name for name in numeric if _says(name, _LENGTH)] or numeric
    names = [table.find(chosen, "problem.distance")] if chosen else names
    if len(names) != 1 or names[0] not in others:
        raise InputError(
            f"{table.path} has a row for each pair of stops. Name the column of their distances "
            f"in problem.distance. Its columns of numbers are: {listed(numeric) or 'none'}."
        )
    return table.numbers(names[0]), closed[names[0]]


def _stops(table: Table, ends: tuple[str, str]) -> tuple[list[str], Array]:
    """Their names in order of appearance, and the two of each row by number."""
    cells, places = distinct(np.stack([table.cells[end] for end in ends], axis=1).ravel().tolist())
    texts = list(map(text_of, cells))
    if "" in texts:
        row = np.flatnonzero(places == texts.index(""))[0] // 2
        raise error_at(table.path, table.lines[row], "a stop's name is missing")
    spelling = usual_spellings(texts, np.bincount(places))
    names, numbers = distinct([spelling[text] for text in texts])
    return names, numbers[places].reshape(-1, 2)


def _matrix(table: Table, names: list[str], pairs: Array, lengths: Array) -> tuple[Array, int]:
    """With the number of roads whose way back is taken to be as long."""
    count, remedy = len(names), "Give every pair a row, with inf for a closed road"
    if 2 * len(pairs) < count * (count - 1) // 2:
        raise InputError(f"{table.path} has {len(pairs):,} legs for {count:,} stops. {remedy}.")
    matrix = np.full((count, count), np.nan)
    matrix[*pairs.T] = lengths
    for row in np.flatnonzero((matrix[*pairs.T] != lengths) | (lengths < 0))[:1]:
        problem = "is negative" if lengths[row] < 0 else "is given again below, and differs"
        leg = " to ".join(f"'{names[stop]}'" for stop in pairs[row])
        raise error_at(table.path, table.lines[row], f"the distance from {leg} {problem}")
    np.fill_diagonal(matrix, 0)
    missing = np.isnan(matrix)
    # Where most roads differ by direction, a way back that is missing cannot be guessed.
    is_directed = (~(missing | missing.T) & (matrix != matrix.T)).sum() > count * (count - 1) / 2
    for one, other in np.argwhere(missing & (missing.T | is_directed))[:1]:
        leg = f"from '{names[one]}' to '{names[other]}'"
        raise InputError(f"{table.path} has no distance {leg}. {remedy}.")
    return np.where(missing, matrix.T, matrix), int(missing.sum())


def read_legs(table: Table, distance: str | None, has_axes: bool) -> Instance | None:
    """None if the rows are not pairs of stops."""
    if len(table.names) < 3 or (ends := _ends(table, has_axes)) is None:
        if distance:
            raise InputError(f"problem.distance: {table.path} has no row for each pair of stops.")
        return None
    column, closed = _lengths(table, ends, distance)
    names, pairs = _stops(table, ends)
    matrix, mirrored = _matrix(table, names, pairs, np.where(closed, np.inf, column.values))
    unused = {name: "not needed" for name in table.unused([column]) if name not in ends}
    note = f"Each row is a leg from '{ends[0]}' to '{ends[1]}', of the length in '{column.name}'. "
    note += f"There are {len(names):,} stops."
    if mirrored:
        note += f" For {counted(mirrored, 'leg')} the way back has no row, and is taken as equal."
    return Instance(
        name=table.path.stem,
        cities=len(names),
        metric="EXPLICIT",
        matrix=matrix,
        city_names=names,
        notes=[*table.notes([column], unused), note],
    )
