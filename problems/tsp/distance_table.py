"""A table of the distances between all stops: square or a triangle, with or without their names."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from evorun.problems.tsp.instance import Instance

from evorun.compiled import Array
from evorun.inputs.cells import text_of
from evorun.inputs.sheet import Row, Sheet, is_number
from evorun.inputs.table import numbers_in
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
    for column in range(len(header) + 1):
        if len(named & {*_folded([row.text(column) for row in sample])}) >= 2:
            return column
    return None


def _labelled_both_ways(
    path: Path, header: Row, body: list[Row]
) -> tuple[list[str], list[Row]] | None:
    """The names and the distances in the header's order, if the rows have the header's names."""
    if (column := _label_column(header.cells, body[:SAMPLED_ROWS])) is None:
        return None
    labels, cells = _folded([row.text(column) for row in body]), header.cells
    cells = cells + [""] * (column == len(cells))
    lacks_corner = column == 0 and cells[0] not in cells[1:] and _folded(cells)[0] in labels
    named = {at: name for at, name in enumerate([""] * lacks_corner + cells) if at != column}
    # A column of remarks has neither a row nor distances.
    named = {
        at: name
        for at, name in named.items()
        if _folded([name])[0] in labels or any(is_number(row.text(at)) for row in body)
    }
    folded, rows = _folded(list(named.values())), {}
    for label, row in zip(labels, body, strict=True):
        if label not in folded or label in rows:
            raise error_at(
                path, row.line, f"'{row.text(column)}' is repeated, or is not in the header"
            )
        if len(row.cells) > lacks_corner + len(cells):
            raise error_at(path, row.line, "more cells than the header has")
        rows[label] = Row(row.line, [row.text(at) for at in named])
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
    diagonal = {row.text(at).casefold() for at, row in enumerate(body)}
    nothing = all(map(ZERO.fullmatch, diagonal)) or (
        len(diagonal) == 1 and diagonal <= {*NO_DISTANCE}
    )
    return nothing and (len(body[0].cells) <= 1 or any(map(_is_distance, body[0].cells[1:])))


def _locate(path: Path, rows: list[Row]) -> tuple[list[str] | None, list[Row]] | None:
    widest = max((len(row.cells) for row in rows), default=0)
    for at in range(min(MAX_TITLE_ROWS, len(rows) - 2)):
        cells = rows[at].cells
        # Two names and a number are a leg, and no header comes after one.
        numbers, words = sum(map(is_number, cells)), sum(not _is_distance(c) for c in cells)
        if len(cells) == widest and numbers and words > 1:
            break
        if len(cells) >= widest - 1 and (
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


def _matrix(sheet: Sheet, body: list[Row], types: Mapping[str, str] | None) -> Array:
    path, count = sheet.path, len(body)
    for row in body:
        if len(row.cells) > count:
            raise error_at(path, row.line, f"{len(row.cells)} distances, for {count} stops")
    cells = np.array([row.cells + [""] * (count - len(row.cells)) for row in body], object)
    # A written 0.000 shows the decimal mark.
    np.fill_diagonal(cells, [cell if ZERO.fullmatch(cell) else "0" for cell in cells.diagonal()])
    given, closed = cells != "", np.isin(cells, [*CLOSED, *map(str.title, CLOSED), "INF"])
    if not np.triu(given, 1).any() or not np.tril(given, -1).any():
        cells, closed = np.where(given, cells, cells.T), closed | closed.T
    cells[closed] = "0"
    rows = [Row(row.line, list(own)) for row, own in zip(body, cells, strict=True)]
    matrix = numbers_in(sheet, rows, "distances", types).reshape(count, count)
    if (negative := (matrix < 0).any(axis=1)).any():
        raise error_at(path, body[negative.argmax()].line, "a distance is negative")
    return np.where(closed, np.inf, matrix)


def _text(cell: float | str) -> str:
    """With an exponent, a number that a workbook holds can be read in only one way."""
    return f"{cell:.16e}" if isinstance(cell, float) and cell % 1 else text_of(cell)


def read_distance_table(sheet: Sheet, types: Mapping[str, str] | None) -> Instance | None:
    """None if the sheet is not such a table."""
    lines, widths = sheet.widths()
    if len(lines) > widths.max() + 2 * MAX_TITLE_ROWS:
        return None
    rows = [Row(row.line, list(map(_text, row.cells))) for row in sheet.trimmed_rows()]
    if (found := _locate(sheet.path, rows)) is None:
        return None
    names, body = found
    matrix = _matrix(sheet, body, types)
    ways = "the same both ways" if np.array_equal(matrix, matrix.T) else "from row to column"
    note = f"Read {sheet.path.name} ({sheet.description}): the distances between {len(body):,} "
    note += f"{'named ' * bool(names)}stops, {ways}."
    return Instance(
        name=sheet.path.stem,
        cities=len(body),
        metric="EXPLICIT",
        matrix=matrix,
        city_names=names,
        notes=[note],
    )
