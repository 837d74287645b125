"""A table of the distances between all stops: square or a triangle, with or without their names."""

import re
import unicodedata
from pathlib import Path

import numpy as np
from evorun.problems.tsp.instance import Instance

from evorun.compiled import Array
from evorun.inputs.numbers import is_number, read_numbers
from evorun.inputs.rows import Row
from evorun.inputs.text import error_at

MAX_TITLE_ROWS = 50
SAMPLED_ROWS = 5
# The ways of writing the distance from a stop to itself, beside 0.
NO_DISTANCE = ("", "-", "\u2013", "\u2014", "x")
ZERO = re.compile(r"0+([.,]0*)?([eE][-+]?\d+)?")
CLOSED = ("inf", "infinity", "\u221e")


def _folded(cells: list[str]) -> list[str]:
    return [unicodedata.normalize("NFC", cell).casefold() for cell in cells]


def _is_distance(cell: str) -> bool:
    return is_number(cell) or cell.casefold() in (*CLOSED, "", "-")


def _counts_upwards(cells: list[str]) -> bool:
    counters = ([str(number) for number in range(start, start + len(cells))] for start in (0, 1))
    return len(cells) > 2 and cells in counters


def _without_labels(body: list[Row]) -> list[Row]:
    return [Row(row.line, row.cells[1:]) for row in body]


def _label_column(header: list[str], sample: list[Row]) -> int | None:
    """The column in which the rows name what the header names."""
    if all(map(_is_distance, header[1:])):
        # Distances can match by chance, but do not count upwards.
        names = header if _counts_upwards(header) else header[1:]
        matching = _counts_upwards(names) and names[:3] == [row.cells[0] for row in sample[:3]]
        return 0 if matching else None
    named = set(_folded(header)) - {""}
    for column in range(len(header)):
        if len(named & {*_folded([row.cell(column) for row in sample])}) >= 2:
            return column
    return None


def _labelled_both_ways(
    path: Path, header: Row, body: list[Row]
) -> tuple[list[str], list[Row]] | None:
    """The names and the distances in the header's order, if the rows have the header's names."""
    if (column := _label_column(header.cells, body[:SAMPLED_ROWS])) is None:
        return None
    labels, cells = _folded([row.cell(column) for row in body]), header.cells
    lacks_corner = column == 0 and cells[0] not in cells[1:] and _folded(cells)[0] in labels
    named = {at: name for at, name in enumerate([""] * lacks_corner + cells) if at != column}
    # A column of remarks has neither a row nor distances.
    named = {
        at: name
        for at, name in named.items()
        if _folded([name])[0] in labels or any(is_number(row.cell(at)) for row in body)
    }
    folded, rows = _folded(list(named.values())), {}
    for label, row in zip(labels, body, strict=True):
        if label not in folded or label in rows:
            raise error_at(
                path, row.line, f"'{row.cell(column)}' is repeated, or is not in the header"
            )
        if len(row.cells) > lacks_corner + len(cells):
            raise error_at(path, row.line, "more cells than the header has")
        rows[label] = Row(row.line, [row.cell(at) for at in named])
    for at, (name, label) in enumerate(zip(named.values(), folded, strict=True)):
        if label not in rows:
            raise error_at(path, body[-1].line, f"the table ends without a row for '{name}'")
        if label in folded[:at]:
            raise error_at(path, header.line, f"'{name}' is repeated")
    return list(named.values()), [rows[label] for label in folded]


def _is_square(body: list[Row]) -> bool:
    count = len(body)
    if count < 3 or not count - 1 <= max(len(row.cells) for row in body) <= count:
        return False
    diagonal = {row.cell(at).casefold() for at, row in enumerate(body)}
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
        if len(body) <= widest and _is_square(_without_labels(body)):
            labels = [row.cells[0] for row in body]
            names = labels if all(labels) else above[-len(body) :]
            return names if len(names) == len(body) else None, _without_labels(body)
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
