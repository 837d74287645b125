"""Text whose cells are separated by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain, islice, repeat
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evorun.errors import InputError
from evorun.inputs.cells import MISSING, NO_VALUE, number_readings
from evorun.inputs.sheet import HEAD_ROWS, Profile, Row, Sheet, are_values
from evorun.inputs.text import error_at

# A comma comes after the others because it is also a decimal mark.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_QUOTED = re.compile(r'"[^"]*"')
_SPACED_DECIMAL_COMMAS = re.compile(r"\d,\d+ +[-+]?\d+,\d")
# Excel's hint of the separator, and Markdown's rules and fences.
_DECORATION = re.compile(r'"?sep=."?|[-+|:= ]*(?:---|===)[-+|:= ]*|```\w*', re.IGNORECASE)
_PLAIN_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9]\d{0,14})(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?")
_SURELY_DECIMAL = re.compile(r"\.(?!\d{3}$)|^[-+]?(?:0?|\d{4,})\.")
_HASH = re.compile(r"\n[ \t]*#")


@contextmanager
def _long_cells() -> Iterator[None]:
    """The csv module has one limit for the whole process, of 128 KiB."""
    usual = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(usual)


def _sample(lines: list[str]) -> list[str]:
    """The last lines, since titles stand at the top, with quoted text masked."""
    last = list(islice(filter(str.strip, reversed(lines)), HEAD_ROWS))[::-1]
    masked = [line.strip(" ") for line in _QUOTED.sub('""', "\n".join(last)).split("\n")]
    return [line for line in masked if not line.startswith("#")] or masked


def _separator(sample: list[str]) -> str:
    for separator in SEPARATORS:
        using = [line for line in sample if separator in line.strip()]
        if separator == ",":
            using = [line for line in using if not _SPACED_DECIMAL_COMMAS.search(line)]
        if 2 * len(using) > len(sample) or (using and using == sample[-len(using) :]):
            return separator
    return " "


def _is_one_column(lines: list[str], sample: list[str], separator: str) -> bool:
    """Whether any space or comma lies within a value, as in 500 g or 12,5."""
    body = [line for line in sample[len(sample) // 2 :] if line not in NO_VALUE]
    if not any(separator in line for line in body):
        return True
    readings, units = number_readings(body)
    if separator not in " ," or np.isnan(list(readings.values())).all(axis=0).any():
        return False
    if separator == " " and units.all():
        return len(set(units)) == 1
    firsts = [int(found[0]) for line in body if (found := re.match(r"\d{1,9}", line))]
    if len(firsts) > 2 and set(np.diff(firsts)) == {1}:
        return False
    head = [line.strip() for line in lines[:HEAD_ROWS] if line.strip()[:1] not in "#"]
    words = [line for line, is_value in zip(head, are_values(head), strict=True) if not is_value]
    words = [line for line in words if line not in NO_VALUE]
    return separator not in words[-1] if words else any(separator not in line for line in body)


def _plain_columns(head: list[Row], width: int) -> dict[int, str]:
    """The columns that pandas can be left to parse, with the kinds of dtype that it may find.

    Whole numbers must stay whole, since a later 1.572 might be grouped digits.
    """
    plain = {}
    for at in range(width):
        texts = [text for row in head if (text := row.text(at)) not in MISSING]
        if texts and all(map(_PLAIN_NUMBER.fullmatch, texts)):
            plain[at] = "if" if any(map(_SURELY_DECIMAL.search, texts)) else "i"
    return plain


class DelimitedText(Sheet):
    """A text file whose cells are split by a separator, such as CSV."""

    separator: str

    def __init__(self, path: Path, text: str, may_be_one_column: bool = False) -> None:
        self.path, self._lines, self._has_quotes = path, text.split("\n"), '"' in text
        for at in {*range(len(self._lines))[:HEAD_ROWS], *range(len(self._lines))[-3:]}:
            if _DECORATION.fullmatch(self._lines[at].strip()):
                self._lines[at] = ""
        sample = _sample(self._lines)
        self.separator = _separator(sample)
        self.description = f"separated by {SEPARATORS[self.separator]}"
        self._has_one_column = may_be_one_column and _is_one_column(
            self._lines, sample, self.separator
        )
        if self._has_one_column:
            self.separator, self.description = "\t", "one value a line"
        elif self.separator == " ":
            self._lines = [" ".join(line.split()) for line in self._lines]
        if "#" in text:
            self.comments = self._take_comments(text)

    def _split(self, lines: Iterator[str] | list[str], strict: bool = False) -> Any:
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=strict)

    def _take_comments(self, text: str) -> list[Row]:
        """A line that starts with # stays if it is as wide as a row, and has a row's types."""
        marked, line, quotes, seen = {}, 0, 0, 0
        for found in _HASH.finditer(text := f"\n{text}"):
            line += text.count("\n", seen, found.end())
            quotes, seen = quotes + text.count('"', seen, found.end()), found.end()
            # After an odd number of quotes it may lie within a cell.
            if quotes % 2 == 0 or '"' not in self._lines[line - 1]:
                marked[line], self._lines[line - 1] = self._lines[line - 1], ""
        with _long_cells():
            rows = [Row(line, next(self._split([own]))) for line, own in marked.items()]
        others = list(islice(self.rows(), HEAD_ROWS))
        if not rows:
            return []
        # A header alone does not show what the rows are like.
        shows_rows = len(others) > 1 or (others and are_values(others[0].cells).any())
        profile = Profile(others if shows_rows else rows[-HEAD_ROWS:])
        comments = []
        for row in rows:
            first = row.text(0)
            is_label = profile.width > 1 or not first.startswith("# ")
            is_label &= self.separator != " " or first != "#"
            if len(row.cells) == profile.width and is_label and not profile.words_in(row):
                self._lines[row.line - 1] = marked[row.line]
            else:
                comments.append(row)
        return comments

    def rows(self, after_line: int = 0) -> Iterator[Row]:
        reader = self._split(f"{line}\n" for line in islice(self._lines, after_line, None))
        while True:
            line = after_line + reader.line_num + 1
            with _long_cells():
                cells = next(reader, None)
            if cells is None:
                return
            if any("\n" in cell for cell in cells):
                self._check_quotes(line, after_line + reader.line_num)
            if any(map(str.strip, cells)) or self._is_missing_value(line):
                yield Row(line, cells)

    def _is_missing_value(self, line: int) -> bool:
        """A table of one column writes it as a lone "", to tell it from an empty line."""
        return self._has_one_column and self._lines[line - 1] == '""'

    def as_written(self, row: Row) -> str:
        return self._lines[row.line - 1]

    def _check_quotes(self, first_line: int, last_line: int) -> None:
        """A stray quote would make one cell of several rows."""
        try:
            with _long_cells():
                next(self._split(self._lines[first_line - 1 : last_line], strict=True))
        except csv.Error as error:
            raise error_at(self.path, first_line, f"{error}; is a quote left open?") from error

    @cached_property
    def _records(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """The line and the width of each record, of which an empty row has none."""
        if self._has_quotes:
            reader = self._split(self._lines)
            found = zip(map(len, reader), map(attrgetter("line_num"), repeat(reader)), strict=False)
            with _long_cells():
                widths, ends = np.fromiter(chain.from_iterable(found), int).reshape(-1, 2).T
        else:
            widths = 1 + np.fromiter(map(str.count, self._lines, repeat(self.separator)), int)
            ends = 1 + np.arange(len(widths))
        lines = np.r_[0, ends[:-1]] + 1
        for at in np.flatnonzero(ends > lines).tolist():
            self._check_quotes(lines[at], ends[at])
        contents = map(str.strip, self._lines, repeat(f'{self.separator} "\t\u00a0'))
        for at in np.flatnonzero(~np.fromiter(map(bool, contents), bool)[lines - 1]).tolist():
            widths[at] *= self._is_missing_value(lines[at]) or ends[at] > lines[at]
        return lines, widths

    def widths(self) -> tuple[NDArray[Any], NDArray[Any]]:
        lines, widths = self._records
        return lines[widths > 0], widths[widths > 0]

    def body(self, lines: NDArray[Any], width: int, as_text: Collection[int]) -> list[NDArray[Any]]:
        starts = self._records[0]
        rows = 1 + np.searchsorted(starts, lines) - np.searchsorted(starts, lines[0])
        # pandas takes the width from the first row, so it is given a full one.
        text = "\n".join([self.separator.join("0" * width), *self._lines[lines[0] - 1 :]]).encode()
        if b"\0" in text:
            raise InputError(f"{self.path} is not UTF-8 text. Save it again as UTF-8.")
        plain = _plain_columns([row for row in self.head if row.line >= lines[0]], width)
        plain = {at: kinds for at, kinds in plain.items() if at not in as_text}
        # pandas warns of a column that it finds mixed, which is then read again as text.
        with warnings.catch_warnings(action="ignore"):
            frame = self._frame(text, rows[-1] + 1, range(width), plain)
        if others := [at for at, kinds in plain.items() if frame[at].dtype.kind not in kinds]:
            frame |= self._frame(text, rows[-1] + 1, others, ())
        del text
        columns = (frame.pop(at) for at in range(width))
        return [c.to_numpy(object if c.dtype == object else float)[rows] for c in columns]

    def _frame(
        self, text: bytes, rows: int, wanted: Collection[int], plain: Collection[int]
    ) -> dict[int, Any]:
        import pandas as pd  # Slow, and a file of starting solutions seldom needs it.

        try:
            frame = pd.read_csv(
                io.BytesIO(text),
                sep=self.separator,
                header=None,
                usecols=list(wanted),
                nrows=rows,
                dtype={at: object for at in wanted if at not in plain},
                dtype_backend="numpy_nullable",
                na_values=dict.fromkeys(plain, MISSING),
                keep_default_na=False,
                skipinitialspace=True,
                skip_blank_lines=False,
            )
        except pd.errors.ParserError as error:
            cause = str(error).rpartition("error: ")[2].strip()
            message = f"{self.path} is not a table: {cause}. Is a quote left open?"
            raise InputError(message) from error
        return dict(frame.items())
