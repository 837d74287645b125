"""A table of the distances between all stops: square or a triangle, with or without their names."""

import re
from pathlib import Path

import numpy as np
from evorun.problems.tsp.instance import Instance

from evorun.compiled import Array
from evorun.inputs.numbers import is_number, read_numbers
from evorun.inputs.rows import Row
from evorun.inputs.text import error_at

MAX_TITLE_ROWS = 50
# The ways of writing the distance from a stop to itself, beside 0.
NO_DISTANCE = ("", "-", "\u2013", "\u2014", "x")
ZERO = re.compile(r"0+([.,]0*)?([eE][-+]?\d+)?")
CLOSED = ("inf", "infinity", "\u221e")


def _folded(cells: list[str]) -> list[str]:
    return [cell.casefold() for cell in cells]


def _is_distance(cell: str) -> bool:
    return is_number(cell) or cell.casefold() in (*CLOSED, "", "-")


def _counts_upwards(cells: list[str]) -> bool:
    counters = ([str(number) for number in range(start, start + len(cells))] for start in (0, 1))
    return len(cells) > 2 and cells in counters


def _without_labels(body: list[Row]) -> list[Row]:
    return [Row(row.line, row.cells[1:]) for row in body]


def _labelled_both_ways(
    path: Path, header: Row, body: list[Row]
) -> tuple[list[str], list[Row]] | None:
    """The names and the rows in the header's order, if the header names what the rows name."""
    labels = _folded([row.cells[0] for row in body])
    names = header.cells[0 if header.cells[0].casefold() in labels else 1 :]
    # A corner cell can be a number that is also a name.
    names = names[1:] if names[:1] and names[0] in names[1:] else names
    folded = _folded(names)
    if len(names) < 2 or len(set(folded)) < len(names) or len(set(labels) & set(folded)) < 2:
        return None
    # Rows of coordinates can share two numbers by chance, but do not count upwards.
    if all(map(_is_distance, names)) and not (_counts_upwards(names) and names[:3] == labels[:3]):
        return None
    for at, row in enumerate(body):
        if labels[at] not in folded or labels[at] in labels[:at]:
            raise error_at(path, row.line, f"'{row.cells[0]}' is repeated, or is not in the header")
    if missing := [name for name in names if name.casefold() not in labels]:
        raise error_at(path, body[-1].line, f"the table ends without a row for '{missing[0]}'")
    return names, _without_labels([body[labels.index(name)] for name in folded])


def _is_square(body: list[Row]) -> bool:
    count = len(body)
    if count < 3 or not count - 1 <= max(len(row.cells) for row in body) <= count:
        return False
    diagonal = {"".join(row.cells[at : at + 1]).casefold() for at, row in enumerate(body)}
    nothing = all(map(ZERO.fullmatch, diagonal)) or (
        len(diagonal) == 1 and diagonal <= {*NO_DISTANCE}
    )
    return nothing and (len(body[0].cells) <= 1 or any(map(_is_distance, body[0].cells[1:])))


def _locate(path: Path, rows: list[Row]) -> tuple[list[str] | None, list[Row]] | None:
    widest = max((len(row.cells) for row in rows), default=0)
    for at in range(min(MAX_TITLE_ROWS, len(rows) - 2)):
        if len(rows[at].cells) >= widest - 1 and (
            found := _labelled_both_ways(path, rows[at], rows[at + 1 :])
        ):
            return found
    for at in range(min(MAX_TITLE_ROWS, len(rows) - 2)):
        body, above = rows[at:], rows[at - 1].cells if at else []
        if sum(map(is_number, above)) > 1 and not _counts_upwards(above):
            break
        if _is_square(body):
            if [row.cells[0] for row in body] == ["0", "1", "2"] and not above:
                raise error_at(
                    path, body[0].line, "these may be distances or numbered stops; add a header"
                )
            return above if len(above) == len(body) else None, body
        if _is_square(_without_labels(body)):
            return [row.cells[0] for row in body], _without_labels(body)
    return None


def _matrix(path: Path, body: list[Row]) -> Array:
    count = len(body)
    for row in body:
        if len(row.cells) > count:
            raise error_at(path, row.line, f"{len(row.cells)} distances, for {count} stops")
    cells = np.array([_folded(row.cells) + [""] * (count - len(row.cells)) for row in body], object)
    np.fill_diagonal(cells, "0")
    given, closed = cells != "", np.isin(cells, CLOSED)
    if not np.triu(given, 1).any() or not np.tril(given, -1).any():
        cells, closed = np.where(given, cells, cells.T), closed | closed.T
    cells[closed] = "0"
    matrix = np.array(
        read_numbers(path, [Row(row.line, list(c)) for row, c in zip(body, cells, strict=True)])
    )
    if (negative := (matrix < 0).any(axis=1)).any():
        raise error_at(path, body[negative.argmax()].line, "a distance is negative")
    return np.where(closed, np.inf, matrix)


def read_distance_table(path: Path, rows: list[Row]) -> Instance | None:
    """None if the rows are not such a table."""
    if (found := _locate(path, rows)) is None:
        return None
    names, body = found
    matrix = _matrix(path, body)
    return Instance(
        name=path.stem, cities=len(body), metric="EXPLICIT", matrix=matrix, city_names=names
    )
