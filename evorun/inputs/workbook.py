"""One sheet of a workbook. Numbers stay numbers, and dates become text that reads only one way."""

from collections.abc import Collection, Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from evorun.errors import InputError
from evorun.inputs.headings import find_name
from evorun.inputs.sheet import Row, Sheet
from evorun.inputs.text import check_file_size

COVER_LINES = 20


def _cell(value: Any) -> float | str:
    if isinstance(value, float | str):
        return "" if isinstance(value, str) and value.isspace() else value
    if isinstance(value, timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return float(value) if type(value) is int else str(value)


def _is_cover(sheet: CalamineSheet) -> bool:
    """A few lines of text, as before the data of an export."""
    is_short = sheet.width == 1 and sheet.height < COVER_LINES
    return is_short and all(isinstance(row[0], str) for row in sheet.to_python())


class WorkbookSheet(Sheet):
    """One sheet of a spreadsheet workbook."""

    def __init__(self, path: Path, wanted: str | None) -> None:
        """With none wanted, the first visible sheet that holds a table."""
        self.path = path
        try:
            check_file_size(path)
            with CalamineWorkbook.from_path(path) as book:
                self._read(book, wanted)
        except (CalamineError, OSError) as error:
            raise InputError(f"{path} cannot be read as a workbook: {error}.") from error

    def _read(self, book: CalamineWorkbook, wanted: str | None) -> None:
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        names = [each.name for each in sheets]
        owner = f"problem.sheet: {self.path}"
        filled = []
        for name in [find_name(wanted, names, owner, "sheet")] if wanted else visible:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            filled += [sheet] if sheet.start else []
            if sheet.start and not _is_cover(sheet):
                break
        else:
            if not filled:
                raise InputError(f"{self.path} has nothing in {wanted or 'its visible sheets'}.")
            sheet = filled[0]
        assert sheet.start
        name = sheet.name
        self._cells = np.frompyfunc(_cell, 1, 1)(np.array(sheet.to_python(), object))
        self._first_line = sheet.start[0] + 1
        self._lines = self._first_line + np.flatnonzero((self._cells != "").any(axis=1))
        others = ", ".join(f"'{other}'" for other in visible if other != name)
        self.description = f"sheet '{name}'" + (f"; it also has {others}" if others else "")

    def rows(self, after_line: int = 0) -> Iterator[Row]:
        for line in self._lines.tolist():
            if line > after_line:
                yield Row(line, self._cells[line - self._first_line].tolist())

    def widths(self) -> tuple[NDArray[Any], NDArray[Any]]:
        return self._lines, np.full(len(self._lines), self._cells.shape[1])

    def body(self, lines: NDArray[Any], width: int, as_text: Collection[int]) -> list[NDArray[Any]]:
        return list(self._cells[lines - self._first_line, :width].T)
