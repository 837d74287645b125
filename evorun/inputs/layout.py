"""Where a table lies in its sheet: its titles, its header, its rows and the notes below them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evorun.errors import InputError
from evorun.inputs.cells import NO_VALUE
from evorun.inputs.sheet import MAX_COLUMNS, Profile, Row, Sheet, are_values
from evorun.inputs.text import error_at

MAX_NOTE_ROWS = 20
_UNIT = re.compile(
    r"[(\[].*[)\]]|[-%$€£¥]?|°[CF]?|(?:[kMGcmµn]?(?:m|g|s|l|L|A|V|W|N|J|K|Hz|Pa|mol|bar|h)[\d²³^]*/?)+"
    r"|min|sec|deg|rad|rpm|ppm|dB"
)
_DIGIT = re.compile(r"\d")
# Whether these cells name the columns that the caller is looking for.
HeaderTest = Callable[[list[str]], bool]


@dataclass(frozen=True)
class Layout:
    """Where a sheet's header and its rows of data are."""

    header: Row | None
    # Of each row of data.
    lines: NDArray[Any]
    width: int
    # How many lines of each sort are not rows of data.
    passed_over: dict[str, int]


def _is_data(row: Row, profile: Profile) -> bool:
    """A slip such as 0.5x must not turn the first row into a header."""
    words = [row.text(at) for at in profile.words_in(row)]
    given = sum(row.text(at) not in NO_VALUE for at in profile.value_columns)
    slips = len(words) < given and all(map(_DIGIT.search, words))
    return (not words or slips) and (given > 0 or row.filled >= profile.filled)


def _is_quoted(sheet: Sheet, *rows: Row) -> bool:
    return all(sheet.as_written(row).startswith('"') for row in rows)


def _is_prose(sheet: Sheet, row: Row) -> bool:
    """Whether its commas are a sentence's, and not the table's."""
    return sheet.separator == " " or (
        ", " in sheet.as_written(row) and ", " not in sheet.as_written(sheet.head[-1])
    )


def _is_full(row: Row, profile: Profile, sheet: Sheet) -> bool:
    """Whether it has enough cells to be a header. Between spaces, a title can have more."""
    if sheet.separator == " ":
        return len(row.cells) == profile.width or (
            len(row.cells) == profile.width - 1 and _is_quoted(sheet, row)
        )
    return row.filled >= min(profile.filled, 2 + profile.filled // 3) or (
        len(row.cells) == profile.width and not row.text(0) and row.filled == profile.filled - 1
    )


def _counts_columns(row: Row) -> bool:
    """As pandas names columns that have no names."""
    texts = [text for text in row.texts if text]
    return len(texts) > 2 and texts == list(map(str, range(len(texts))))


def _first_data_row(head: list[Row], profile: Profile, sheet: Sheet) -> int:
    if not profile.value_columns:
        first = next((at for at, row in enumerate(head) if _is_full(row, profile, sheet)), 0)
        recurs = any(
            text and text == row.text(at)
            for row in head[first + 1 :]
            for at, text in enumerate(head[first].texts)
        )
        return first + (not recurs)
    for at, row in enumerate(head):
        if not _is_data(row, profile) or _counts_columns(row):
            continue
        # A year, a date or a count of the rows can stand above the header too.
        is_lone = row.filled == 1 < profile.filled and (
            len(row.cells) != profile.width or sheet.separator is None
        )
        follows_header = at and _is_full(head[at - 1], profile, sheet)
        is_title = not _is_full(row, profile, sheet) and any(
            _is_full(below, profile, sheet) and not _is_data(below, profile)
            for below in head[at + 1 :]
        )
        if follows_header or not (is_lone or is_title):
            return at
    return len(head)


def _gives_units(row: Row, profile: Profile) -> bool:
    units = sum(bool(_UNIT.fullmatch(row.text(at))) for at in profile.value_columns)
    return 2 * units > len(profile.value_columns) and not profile.has_values(row)


def _header_above(above: list[Row], profile: Profile, sheet: Sheet) -> tuple[Row | None, int]:
    """The header, and the last line that belongs to it."""
    full = [row for row in above if _is_full(row, profile, sheet) or _counts_columns(row)]
    if not full:
        # Names that are too few must be refused, since the rows may be split in the wrong places.
        short = [row for row in above[-1:] if row.filled > 1 and not _is_prose(sheet, row)]
        is_header = short and not are_values(short[0].cells).any()
        return short[0] if is_header else None, above[-1].line if above else 0
    # Below a row of words, one that has any number is data with a slip in it.
    *others, last = [row for row in full if not profile.has_values(row)] or full
    if above[-1].line == last.line + 1 and _gives_units(above[-1], profile):
        return last, above[-1].line
    if not others or others[-1].line + 1 < last.line or others[-1].filled < last.filled:
        return last, last.line
    if _gives_units(last, profile):
        return others[-1], last.line
    # With one column of numbers, the lower line may as well be a row with a word in it.
    doubtful = len(profile.value_columns) == 1 < profile.width
    header = others[-1] if doubtful and not _is_prose(sheet, others[-1]) else last
    return header, header.line


def _commented_header(sheet: Sheet, first_row: int, profile: Profile) -> Row | None:
    """As in "# of rooms,area", or as NumPy writes one."""
    for row in reversed([row for row in sheet.comments if row.line < first_row][-3:]):
        cells = row.cells[1:] if sheet.separator == " " and row.cells[0] == "#" else row.cells
        if len(cells) == profile.width and not are_values(cells).any():
            return Row(row.line, cells)
    return None


def find_header(
    sheet: Sheet, has_header: bool | None = None, is_header: HeaderTest | None = None
) -> tuple[Row | None, int]:
    """The header, if there is one, and the last line above the rows of data."""
    if not (head := sheet.head):
        raise InputError(f"{sheet.path} is empty.")
    profile = Profile(head)
    if profile.width > MAX_COLUMNS:
        raise InputError(f"{sheet.path} has more than the limit of {MAX_COLUMNS:,} columns.")
    first = _first_data_row(head, profile, sheet)
    header, end = _header_above(head[:first], profile, sheet)
    if has_header is False:
        return None, header.line - 1 if header else end
    if not header and first < len(head):
        header = _commented_header(sheet, head[first].line, profile)
    if is_header and not (header and is_header(header.texts)):
        for row in head[:-1]:
            if is_header(row.texts) and (row.filled > 1 or profile.filled == 1):
                return row, row.line
    if has_header and not header and first < len(head):
        return head[first], head[first].line
    return header, end


def _without_notes(sheet: Sheet, lines: NDArray[Any], width: int) -> NDArray[Any]:
    """Notes are lone texts at the end, below an empty line."""
    last = list(sheet.rows(int(lines[-MAX_NOTE_ROWS:][0]) - 1))
    kept = len(last)
    while width > 1 and kept > 1 and not _could_be_row(last[kept - 1], width, sheet):
        kept -= 1
    below_gap = (at for at in range(kept, len(last)) if last[at].line > last[at - 1].line + 1)
    return lines[: len(lines) - len(last) + next(below_gap, len(last))]


def _could_be_row(row: Row, width: int, sheet: Sheet) -> bool:
    if sheet.separator == " ":
        return len(row.cells) == width or bool(are_values(row.cells[:1]).any())
    return row.filled > 1 or bool(are_values(row.cells).any())


def _check_widths(
    sheet: Sheet, lines: NDArray[Any], widths: NDArray[Any], width: int, ragged: bool
) -> None:
    """A row with a cell too many or too few would be read askew."""
    longer = widths > width
    if longer.any():
        rows = zip(longer.tolist(), sheet.rows(int(lines[0]) - 1), strict=False)
        longer = np.array([is_long and any(row.texts[width:]) for is_long, row in rows])
    for at in np.flatnonzero(longer | ((widths < width) & (not ragged)))[:1]:
        problem = f"it has {widths[at]} cells, but the table has {width} columns"
        hint = "; is a separator inside a value unquoted?" if longer[at] else ""
        raise error_at(sheet.path, lines[at], problem + hint)


def find_layout(
    sheet: Sheet, has_header: bool | None, is_header: HeaderTest | None, ragged: bool
) -> Layout:
    """In a `ragged` table, rows may lack their last cells."""
    header, end = find_header(sheet, has_header, is_header)
    every, widths = sheet.widths()
    lines, widths = every[every > end], widths[every > end]
    if not len(lines):
        raise InputError(f"{sheet.path} has a header but no rows.")
    width = int(np.bincount(widths).argmax())
    count = len(lines)
    lines = _without_notes(sheet, lines, width)
    if header:
        named = max((at + 1 for at, text in enumerate(header.texts) if text), default=0)
        # R quotes its header, and leaves the column of row names out of it.
        if len(header.cells) == width - 1 and _is_quoted(sheet, header, next(sheet.rows(end))):
            header = Row(header.line, ["", *header.cells])
        width = min(len(header.cells), max(named, width))
    _check_widths(sheet, lines, widths[: len(lines)], width, ragged and header is not None)
    passed_over = {
        "heading line": int((every <= end).sum() - (header is not None and header.line in every)),
        "comment": sum(not header or row.line != header.line for row in sheet.comments),
        "closing note": count - len(lines),
    }
    return Layout(header, lines, width, passed_over)
