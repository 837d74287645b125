"""A table of data, from text or a workbook, as named columns of numbers or of text."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evorun.errors import InputError, suggest
from evorun.inputs.numbers import is_number, read_numbers
from evorun.inputs.rows import Row, lines_of, separator_of
from evorun.inputs.text import MAX_DATA_BYTES, MISSING, error_at, read_text

MAX_COLUMNS = 10_000
# The header and the kinds of the columns are told from these first rows.
HEAD_ROWS = 200
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_AMOUNT = re.compile(
    r"(?P<sign>-?)(?P<before>[$€£¥₹]?) ?(?P<number>-?\d(?:[\d., ]{0,40}\d)?)"
    r"(?P<after> ?[%$€£¥₹]| [^\d\s]{1,8}|)"
)
_SUMMARY = re.compile(r"(grand )?(total|sum|mean|average)s?:?", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    path: Path
    # Numbers with NaN where missing, or objects: text, with "" where missing.
    columns: dict[str, NDArray[Any]]
    # Of each row in the file.
    lines: NDArray[Any]
    has_header: bool

    def find(self, wanted: str | int, key: str) -> str:
        """A column's name, given it in any letter case or given its position, from 1 or -1."""
        names, text = list(self.columns), str(wanted).strip()
        alike = [name for name in names if name.casefold() == text.casefold()]
        if text in names or len(alike) == 1:
            return text if text in names else alike[0]
        if re.fullmatch(r"-?[1-9]\d{0,8}", text) and abs(int(text)) <= len(names):
            return names[int(text) - (int(text) > 0)]
        hint = suggest(text, names[:30])
        raise InputError(f"{key}: {self.path} has no column '{text}'. {hint} Or count from 1.")

    def rows(self, chosen: NDArray[Any]) -> "Table":
        columns = {name: values[chosen] for name, values in self.columns.items()}
        return Table(self.path, columns, self.lines[chosen], self.has_header)


def is_text(values: NDArray[Any]) -> bool:
    return bool(values.dtype == object)


def is_missing(values: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(values == "" if is_text(values) else np.isnan(values))


def _text_of(path: Path) -> str:
    if path.suffix.lower() not in WORKBOOKS:
        return read_text(path)
    try:
        if path.stat().st_size > MAX_DATA_BYTES:
            raise ValueError(f"it is past the limit of {MAX_DATA_BYTES // 2**20} MiB")
        sheet = pd.read_excel(path, header=None, dtype=object, na_filter=False, engine="calamine")
    except Exception as error:
        raise InputError(f"{path} cannot be read as a workbook: {error}.") from error
    return str(sheet.to_csv(sep="\t", header=False, index=False, lineterminator="\n"))


def _head(path: Path, lines: list[str], separator: str) -> list[Row]:
    reader, rows = csv.reader(lines, delimiter=separator, skipinitialspace=True), []
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                rows.append(Row(reader.line_num, [cell.strip() for cell in cells]))
            if len(rows) == HEAD_ROWS:
                break
    except csv.Error as error:
        raise error_at(path, reader.line_num, f"{error}; is a quote left open?") from error
    return rows


def _below_titles(rows: list[Row], separator: str) -> list[Row]:
    def filled(row: Row) -> int:
        return sum(map(bool, row.cells))

    usual = Counter(map(filled, rows[len(rows) // 2 :])).most_common(1)[0][0]
    start = 0
    for row, below in pairwise(rows):
        words = not any(map(is_number, row.cells))
        if separator == " ":
            # A title can have any number of words.
            title = (filled(row) != usual and not is_number(row.cells[0])) or (
                words and not any(map(is_number, below.cells)) and is_number(rows[-1].cells[-1])
            )
        else:
            sparse = filled(row) < min(usual, 2 + usual // 3) and filled(row) < filled(below)
            title = (sparse or filled(row) == 1 < usual) and not all(
                map(is_number, filter(None, row.cells))
            )
        if not title:
            break
        start += 1
    return rows[start:]


def _is_header(first: Row, body: list[Row]) -> bool:
    places = range(len(first.cells))
    values = [[row.cell(at) for row in body if row.cell(at) not in MISSING] for at in places]
    numeric = [at for at in places if 2 * sum(map(is_number, values[at])) > len(values[at])]
    counted = [cell for cell in first.cells if cell]
    if len(counted) > 2 and counted == list(map(str, range(len(counted)))):
        # As pandas names columns that have no names.
        return True
    if numeric:
        return any(
            not is_number(first.cell(at)) and first.cell(at) not in MISSING for at in numeric
        )
    return not any(first.cell(at) in values[at] for at in places)


def _cells(path: Path, text: bytes, separator: str, width: int, **options: Any) -> Any:
    try:
        return pd.read_csv(
            io.BytesIO(text),
            sep=separator,
            header=None,
            names=range(width),
            index_col=False,
            skipinitialspace=True,
            skip_blank_lines=False,
            na_values=MISSING,
            keep_default_na=False,
            low_memory=False,
            **options,
        )
    except pd.errors.ParserError as error:
        cause = str(error).rpartition("error: ")[2].strip()
        raise InputError(f"{path} is not a table: {cause}. Is a quote left open?") from error


def _without_unit(cells: list[str]) -> list[str]:
    """If all are amounts of one currency or unit, such as $12 or 12 kg."""
    units = set()
    for cell in filter(None, cells):
        if not (found := _AMOUNT.fullmatch(cell)) or not is_number(found["number"]):
            return cells
        units.add((found["before"], found["after"]))
    if len(units) != 1:
        return cells
    return [_AMOUNT.sub(r"\g<sign>\g<number>", cell) for cell in cells]


def _texts(column: Any) -> NDArray[Any]:
    codes, distinct = pd.factorize(column)
    cleaned = (" ".join(str(cell).split()) for cell in distinct)
    cells = _without_unit(["" if cell in MISSING else cell for cell in cleaned])
    return np.asarray(np.array([*cells, ""], object)[codes])


def _is_mostly_numbers(cells: NDArray[Any]) -> bool:
    filled = cells[cells != ""]
    sample = filled[:: 1 + len(filled) // 1000]
    return 2 * sum(map(is_number, sample)) > len(sample)


def _spelt_numbers(path: Path, columns: list[NDArray[Any]], lines: NDArray[Any]) -> NDArray[Any]:
    """Columns that are read together, since one decimal mark must explain them all."""
    codes, distinct = pd.factorize(np.stack(columns, axis=1).ravel())
    first_lines = lines[np.unique(codes, return_index=True)[1] // len(columns)]
    filled = np.flatnonzero(distinct != "")
    values = np.full(len(distinct), np.nan)
    rows = [Row(int(first_lines[at]), [distinct[at]]) for at in filled]
    values[filled] = [value for (value,) in read_numbers(path, rows)]
    return np.asarray(values[codes].reshape(len(lines), -1).T)


def _check_widths(path: Path, body: list[str], separator: str, first_line: int) -> int:
    """The width of the rows. One with a cell too many or too few would be read askew."""
    try:
        reader = csv.reader(body, delimiter=separator, skipinitialspace=True)
        widths = np.array([len(cells) if any(cells) else 0 for cells in reader])
    except csv.Error as error:
        raise error_at(path, first_line + reader.line_num - 1, f"{error}") from error
    usual = int(np.bincount(widths[widths > 0]).argmax())
    if usual > MAX_COLUMNS:
        raise InputError(f"{path} has more than the limit of {MAX_COLUMNS:,} columns.")
    for at in np.flatnonzero((widths > 0) & (widths != usual))[:1]:
        problem = f"it has {widths[at]} cells, but other rows have {usual}"
        raise error_at(path, first_line + int(at), problem)
    return usual


def _names(path: Path, header: Row | None, places: list[int]) -> list[str]:
    given = [" ".join(header.cell(at).split()) if header else "" for at in places]
    names = [name or f"x{number}" for number, name in enumerate(given, start=1)]
    if header and (twice := [name for name, count in Counter(names).items() if count > 1]):
        raise error_at(path, header.line, f"two columns are named '{twice[0]}'")
    return names


def _is_row_numbers(values: NDArray[Any]) -> bool:
    return not is_text(values) and not (values % 1).any() and len(np.unique(values)) == len(values)


def read_table(path: Path, has_header: bool | None = None) -> Table:
    lines = lines_of(_text_of(path))
    separator = "\t" if path.suffix.lower() in WORKBOOKS else separator_of(lines)
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    if not (head := _head(path, lines, separator)):
        raise InputError(f"{path} is empty.")
    first, *others = _below_titles(head, separator)
    header = first if (_is_header(first, others) if has_header is None else has_header) else None
    if header and not others:
        raise InputError(f"{path} has a header but no rows.")
    start = header.line if header else first.line - 1
    body = [line if line.strip() else "" for line in lines[start:]]
    width = _check_widths(path, body, separator, start + 1)
    if header and (any(header.cells[width:]) or (separator == " " and len(header.cells) < width)):
        problem = f"it has {len(header.cells)} names, but the rows have {width} cells"
        raise error_at(path, header.line, problem)
    text = "\n".join(body).encode()
    del lines, body
    return _table_of(path, text, separator, width, header, start)


def _table_of(
    path: Path, text: bytes, separator: str, width: int, header: Row | None, start: int
) -> Table:
    frame = _cells(path, text, separator, width)
    numbered = start + 1 + np.arange(len(frame))
    plain = {at for at in frame if frame[at].dtype.kind in "fi"}
    values = {at: frame[at].to_numpy(float) if at in plain else _texts(frame[at]) for at in frame}
    if any(_is_mostly_numbers(values[at]) for at in frame if at not in plain):
        frame = _cells(path, text, separator, width, dtype=object)
        values = {at: _texts(frame[at]) for at in frame}
        spelt = [at for at in frame if _is_mostly_numbers(values[at])]
        values |= zip(
            spelt, _spelt_numbers(path, [values[at] for at in spelt], numbered), strict=True
        )
    filled = {at: ~is_missing(column) for at, column in values.items()}
    places = [at for at in values if filled[at].any() or (header and header.cell(at))]
    if not places:
        raise InputError(f"{path} has no values.")
    kept = np.logical_or.reduce([filled[at] for at in places])
    if header and not header.cell(places[0]) and _is_row_numbers(values[places[0]][kept]):
        del places[0]
    for at in places:
        if not is_text(values[at]):
            for row in np.flatnonzero(np.isinf(values[at]))[:1]:
                raise error_at(path, numbered[row], "a number is infinite")
        elif _SUMMARY.fullmatch(last := values[at][kept][-1]) and (values[at] == last).sum() == 1:
            raise error_at(path, numbered[kept][-1], f"remove this row of '{last}' figures")
    columns = dict(zip(_names(path, header, places), map(values.get, places), strict=True))
    return Table(path, columns, numbered, header is not None).rows(kept)  # type: ignore[arg-type]
