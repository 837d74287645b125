"""The cells of a text file or of a workbook's sheet, before any of them has a meaning."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evorun.inputs.cells import NO_VALUE, number_readings, text_of
from evorun.inputs.times import ENGLISH, time_readings

MAX_COLUMNS = 10_000
# The layout of a table is told from its first rows, of which a wide table needs fewer.
HEAD_ROWS, HEAD_CELLS = 200, 200_000


class Row(NamedTuple):
    """One row of cells, with its line number in the file."""

    line: int
    # Text, or a float where a workbook holds a number.
    cells: list[Any]

    def text(self, column: int) -> str:
        return text_of(self.cells[column]) if column < len(self.cells) else ""

    @property
    def texts(self) -> list[str]:
        return list(map(text_of, self.cells))

    @property
    def filled(self) -> int:
        return sum(map(bool, self.texts))


def are_values(cells: Sequence[Any]) -> NDArray[Any]:
    """Which cells are numbers or times, in any spelling."""
    readings = number_readings(cells)[0] | time_readings(list(map(text_of, cells)), ENGLISH)
    return np.asarray(np.isfinite(list(readings.values())).any(axis=0))


def is_number(text: str) -> bool:
    return _is_number_shape(re.sub(r"\d", "9", text))


@lru_cache(maxsize=1000)
def _is_number_shape(shape: str) -> bool:
    return bool(np.isfinite(list(number_readings([shape])[0].values())).any())


class Profile:
    """What a table's rows are like: how wide they are, and which columns hold numbers or times."""

    def __init__(self, rows: list[Row]) -> None:
        # The lower half, since titles stand at the top.
        rows = rows[len(rows) // 2 :]
        self.width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
        self.filled = Counter(row.filled for row in rows).most_common(1)[0][0]
        texts = [row.text(at) for row in rows for at in range(self.width)]
        given = np.reshape([text not in NO_VALUE for text in texts], (len(rows), -1)).sum(axis=0)
        values = are_values(texts).reshape(len(rows), -1).sum(axis=0)
        self.value_columns: list[int] = np.flatnonzero(2 * values > given).tolist()

    def has_values(self, row: Row) -> bool:
        return bool(are_values([row.text(at) for at in self.value_columns]).any())

    def words_in(self, row: Row) -> list[int]:
        """The columns in which the row has a word, where the other rows have numbers or times."""
        texts = [row.text(at) for at in self.value_columns]
        found = zip(self.value_columns, texts, are_values(texts), strict=True)
        return [at for at, text, is_value in found if not is_value and text not in NO_VALUE]


class Sheet(ABC):
    """The rows of a text file or a workbook, before a table has been found in them."""

    path: Path
    # None for a workbook.
    separator: str | None = None
    # The lines that start with # and cannot be rows.
    comments: Sequence[Row] = ()
    # How the cells were found, in words that follow the file's name.
    description: str

    @abstractmethod
    def rows(self, after_line: int = 0) -> Iterator[Row]:
        """Those that hold anything."""

    @abstractmethod
    def widths(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """The line of each row that holds anything, and its number of cells."""

    @abstractmethod
    def body(self, lines: NDArray[Any], width: int, as_text: Collection[int]) -> list[NDArray[Any]]:
        """The cells on these lines, by column. Plain numbers may come as floats, with NaN."""

    def trimmed_rows(self) -> list[Row]:
        """All rows, without the empty cells at their ends and the empty columns at the left."""
        rows = list(self.rows())
        for row in rows:
            while len(row.cells) > 1 and not text_of(row.cells[-1]):
                row.cells.pop()
        starts = (next((at for at, c in enumerate(row.cells) if text_of(c)), 0) for row in rows)
        margin = min(starts, default=0)
        return [Row(row.line, row.cells[margin:]) for row in rows]

    def as_written(self, row: Row) -> str:
        """The row's line, with its quotes and spaces. A workbook has none."""
        return ""

    @cached_property
    def head(self) -> list[Row]:
        rows, cells = [], 0
        for row in islice(self.rows(), HEAD_ROWS):
            rows.append(row)
            if (cells := cells + len(row.cells)) > HEAD_CELLS and len(rows) > 10:
                break
        return rows
