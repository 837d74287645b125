"""The one reader of users' tables, from text or a workbook, with a type for each column."""

import re
import weakref
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evorun.errors import InputError
from evorun.inputs.cells import number_readings, text_of
from evorun.inputs.column import Cells, Column, ColumnType, Kind
from evorun.inputs.dates import possible_orders
from evorun.inputs.delimited import DelimitedText
from evorun.inputs.headings import find_name, match_names, names_a_time
from evorun.inputs.kinds import kind_of, read_column
from evorun.inputs.labels import category_column
from evorun.inputs.layout import HeaderTest, Layout, find_layout
from evorun.inputs.numbers import MARKS, evidence_in
from evorun.inputs.sheet import HEAD_ROWS, Row, Sheet
from evorun.inputs.text import MAX_DATA_BYTES, error_at, read_text
from evorun.inputs.times import ENGLISH, time_readings

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAX_LISTED = 30
_TOTAL = re.compile(r"(grand )?(total|sum|mean|average)s?:?|summe|gesamt|合计|总计", re.IGNORECASE)
_KINDS = {"number": "Numbers", "category": "Categories", "time": "Times"}


def listed(items: Sequence[str]) -> str:
    more = f" and {len(items) - MAX_LISTED:,} more" if len(items) > MAX_LISTED else ""
    return ", ".join(items[:MAX_LISTED]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def naming(wanted: Collection[str]) -> HeaderTest | None:
    """The test for a header that has all these names."""
    return (lambda texts: all(match_names(wanted, texts).values())) if wanted else None


@dataclass(eq=False)
class Table:
    """A column is typed when it is first asked for, so one that is not needed is never parsed."""

    sheet: Sheet
    layout: Layout
    # By name, as they stand in the file.
    cells: dict[str, NDArray[Any]]
    # Where each of them stands in a row of the sheet.
    places: list[int]
    # The place and the cells of an unnamed first column, if it only numbers the rows.
    index: tuple[int, NDArray[Any]] | None
    # From problem.types, by name; None where that key does not apply to the file.
    declared: dict[str, str] | None = None
    # From problem.ignore.
    ignored: set[str] = field(default_factory=set)
    # Whether 1.572 is a decimal where nothing shows otherwise, as it is in evorun's own files.
    assumes_points: bool = False
    _latest: Cells | None = None

    @property
    def path(self) -> Path:
        return self.sheet.path

    @property
    def lines(self) -> NDArray[Any]:
        return self.layout.lines

    @property
    def has_header(self) -> bool:
        return self.layout.header is not None

    @property
    def names(self) -> list[str]:
        return [name for name in self.cells if name not in self.ignored]

    @property
    def last_name(self) -> str:
        """Of the last column that is not ignored, which is the usual target."""
        return (self.names or list(self.cells))[-1]

    def unused(self, used: Iterable[Column]) -> list[str]:
        taken = {column.name for column in used}
        return [name for name in self.names if name not in taken]

    def find(self, wanted: str, key: str) -> str:
        """A column's name, given it in any letter case or given its position, from 1 or -1."""
        return find_name(wanted, list(self.cells), f"{key}: {self.path}")

    def rename(self, names: Sequence[str]) -> bool:
        """Unless they are too many or too few. One more than the columns names the row numbers."""
        if self.index and len(names) == len(self.cells) + 1:
            self.places = [self.index[0], *self.places]
            self.cells = {"": self.index[1]} | self.cells
            self.index = None
        if len(names) != len(self.cells):
            return False
        new, self._latest = dict(zip(self.cells, names, strict=True)), None
        self.cells = {new[name]: cells for name, cells in self.cells.items()}
        self.declared = self.declared and {new[name]: t for name, t in self.declared.items()}
        self.ignored = {new[name] for name in self.ignored}
        return True

    @cached_property
    def _conventions(self) -> set[str]:
        found = {MARKS.get(each, each) for each in (self.declared or {}).values()}
        for name in self.names:
            cells = self.cells[name][:HEAD_ROWS].tolist()
            if self.cells[name].dtype != object:
                found |= {"."} if any(cell % 1 > 0 for cell in cells) else set()
                continue
            texts = list(map(text_of, cells))
            orders = possible_orders(time_readings(texts, ENGLISH), texts)
            found |= evidence_in([cell for cell in cells if isinstance(cell, str)])
            found |= set(orders) if len(orders) == 1 else set()
        return found | ({"."} if self.assumes_points and "," not in found else set())

    def raw(self, name: str) -> Cells:
        # The last is kept, since a column is often asked for its kind and then for its values.
        if not self._latest or self._latest.cells is not self.cells[name]:
            # A cycle of references would keep the file's text in memory.
            table = weakref.proxy(self)
            self._latest = Cells(
                self.path,
                name,
                self.cells[name],
                self.lines,
                self.sheet.separator,
                lambda: table._conventions,
                self.declared is not None,
            )
        return self._latest

    def is_named(self, name: str) -> bool:
        """Whether the name is the header's, and not one such as x3 that stands in for none."""
        return self.layout.header is not None and name in self.layout.header.texts

    def kind(self, name: str) -> Kind:
        return kind_of(self.raw(name), (self.declared or {}).get(name))

    def column(self, name: str, usual: ColumnType | None = None) -> Column:
        """Of the type that its cells show, unless a `usual` one is called for."""
        declared = (self.declared or {}).get(name)
        column = read_column(self.raw(name), declared, usual)
        if usual and column.type.kind != usual.kind:
            raise InputError(f"problem.types: column '{name}' must be a {usual.kind} here.")
        return column

    def numbers(self, name: str, usual: ColumnType | None = None) -> Column:
        """A column in which each row must have a number."""
        column = self.column(name, usual or ColumnType(kind="number"))
        for line in self.lines[column.missing][:1]:
            raise error_at(self.path, line, f"a number is missing in column '{name}'")
        return column

    def labels(self, name: str) -> Column:
        """Numbers or categories, for a column of classes or of symbols."""
        if self.kind(name) == "number":
            return self.column(name)
        return category_column(self.raw(name), (self.declared or {}).get(name), None)

    def texts(self, name: str) -> list[str]:
        return list(map(text_of, self.cells[name].tolist()))

    def refuse_totals(self) -> None:
        for cells in filter(lambda cells: cells.dtype == object, self.cells.values()):
            if _TOTAL.fullmatch(text_of(cells[-1])) and (cells == cells[-1]).sum() == 1:
                problem = f"remove this row of '{text_of(cells[-1])}' figures, or rename it"
                raise error_at(self.path, self.lines[-1], problem)

    def notes(self, used: Iterable[Column], left_out: Mapping[str, str] | None = None) -> list[str]:
        """How the file was read, given the columns that are used and why others are not."""
        header, used = self.layout.header, list(used)
        place = f"below the header in line {header.line}" if header else "with no header"
        skipped = [counted(n, sort) for sort, n in self.layout.passed_over.items() if n]
        notes = [
            f"Read {self.path.name} ({self.sheet.description}): {counted(len(self.lines), 'row')} "
            f"{place}.{f' Passed over: {listed(skipped)}.' if skipped else ''}"
        ]
        for kind, heading in _KINDS.items():
            if columns := [column.description for column in used if column.type.kind == kind]:
                notes.append(f"{heading}: {listed(columns)}.")
        reasons = {"the first column": "row numbers"} if self.index is not None else {}
        reasons |= {name: "problem.ignore" for name in self.cells if name in self.ignored}
        for name in (column.name for column in used):
            reasons.pop(name, None)
        grouped = defaultdict(list)
        for name, reason in (reasons | dict(left_out or {})).items():
            grouped[reason].append(name)
        if groups := [f"{listed(names)} ({reason})" for reason, names in grouped.items()]:
            notes.append(f"Left out: {'; '.join(groups)}.")
        return notes


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in WORKBOOKS


def read_sheet(
    path: Path,
    sheet: str | None = None,
    may_be_one_column: bool = False,
    max_bytes: float = MAX_DATA_BYTES,
) -> Sheet:
    if is_workbook(path):
        from evorun.inputs.workbook import WorkbookSheet  # Imports calamine.

        return WorkbookSheet(path, sheet)
    if sheet:
        raise InputError(f"problem.sheet is for workbooks, and {path} is not one.")
    return DelimitedText(path, read_text(path, max_bytes), may_be_one_column)


def _is_empty(cells: NDArray[Any]) -> bool:
    return not any(map(text_of, cells))


def table_in(
    sheet: Sheet,
    has_header: bool | None = None,
    is_header: HeaderTest | None = None,
    as_text: Callable[[str], bool] = lambda _: True,
    ragged: bool = False,
) -> Table:
    """Columns that are not wanted `as_text` may lose their spelling, and are read faster."""
    layout = find_layout(sheet, has_header, is_header, ragged)
    header = layout.header
    given = [header.text(at) if header else "" for at in range(layout.width)]
    spelt = [at for at, name in enumerate(given) if as_text(name) or names_a_time(name)]
    body = sheet.body(layout.lines, layout.width, set(spelt))
    places = [at for at, name in enumerate(given) if name or not _is_empty(body[at])]
    if not places:
        raise InputError(f"{sheet.path} has no values.")
    index = None
    if header and not given[places[0]] and len(places) > 1 and _is_index(body[places[0]]):
        index = places[0], body[places.pop(0)]
    names = [given[at] or f"x{number}" for number, at in enumerate(places, start=1)]
    if header and (twice := [name for name, count in Counter(names).items() if count > 1]):
        raise error_at(sheet.path, header.line, f"two columns are named '{twice[0]}'")
    cells = {name: body[at] for name, at in zip(names, places, strict=True)}
    return Table(sheet, layout, cells, places, index)


def _is_index(cells: NDArray[Any]) -> bool:
    """As pandas and R write one: whole numbers that all differ."""
    values = number_readings(cells.tolist())[0]["."] if cells.dtype == object else cells
    return bool((values % 1 == 0).all() and len(np.unique(values)) == len(values))


def numbers_in(
    sheet: Sheet, rows: Sequence[Row], name: str = "", types: Mapping[str, str] | None = None
) -> NDArray[Any]:
    """All cells of these rows in turn, as one column. With a name, problem.types applies to it."""
    values = np.array([cell for row in rows for cell in row.cells], object)
    lines = np.repeat([row.line for row in rows], [len(row.cells) for row in rows])
    cells = Cells(sheet.path, name, values, lines, sheet.separator, set, bool(name))
    column = read_column(cells, (types or {}).get(name), ColumnType(kind="number"))
    for line in lines[column.missing][:1]:
        raise error_at(sheet.path, line, "a number is missing")
    return column.values
