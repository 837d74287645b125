"""Finding the times of a series among its table's columns."""

import re
from dataclasses import dataclass, replace

import numpy as np

from evorun.compiled import Array
from evorun.errors import InputError
from evorun.inputs.cells import folded, text_of
from evorun.inputs.column import Column, ColumnType
from evorun.inputs.dates import foreign_words
from evorun.inputs.headings import TIME_PARTS, names_a_date, names_a_time, time_part
from evorun.inputs.table import Table
from evorun.inputs.times import DAY, ENGLISH, seconds_of

_LIKE_A_DATE = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)|\d[-/.]\d\d?[-/.]\d|\d:\d\d")
# A spreadsheet's days, and Unix's seconds and milliseconds: their range, 1970, and their unit.
_DATES_AS_NUMBERS = ((10_000, 70_000, 25_569, DAY), (1e8, 5e9, 0, 1), (1e11, 5e12, 0, 1e-3))


@dataclass(frozen=True, eq=False)
class TimeAxis:
    """The columns that give a series its times, and those times."""

    columns: list[Column]
    # For each row of the table, with NaN where it has none. Dates are in seconds.
    times: Array
    are_dates: bool

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]


def _alone(column: Column) -> TimeAxis:
    times, known = column.values, ~column.missing
    if column.type.dateless and times[known].max(initial=0) <= DAY:
        # A clock that jumps by most of a day has passed midnight.
        times = times.copy()
        times[known] = np.unwrap(times[known], period=DAY)
    if column.type.kind == "number" and names_a_date(column.name):
        for low, high, origin, seconds in _DATES_AS_NUMBERS:
            if ((times[known] > low) & (times[known] < high)).all():
                return TimeAxis([column], (times - origin) * seconds, True)
    return TimeAxis([column], times, column.type.kind == "time")


def _part(table: Table, name: str) -> Column:
    """A month or a quarter may be given by its name."""
    column = table.column(name)
    if column.values.dtype != object:
        return column
    texts = [folded(text).rstrip(".") for text in column.values]
    words = ENGLISH | foreign_words([f"{text} 2000" for text in set(texts)])
    words |= {f"q{number}": number for number in range(1, 5)}
    return replace(column, values=np.array([words.get(text) or np.nan for text in texts], float))


def _from_parts(table: Table, names: list[str]) -> TimeAxis | None:
    """A year in one column, and its month and so on in others."""
    named = {time_part(name): name for name in reversed(names)}
    if "month" in named:
        named.pop("quarter", None)
    parts = [part for part in TIME_PARTS if part in named]
    if parts[:2] not in (["year", "month"], ["year", "quarter"]):
        return None
    parts = parts if "day" in parts else parts[:2]
    columns = [_part(table, named[part]) for part in parts]
    if any(column.type.kind == "time" for column in columns):
        return None
    fields = {part: np.nan_to_num(c.values, nan=-1) for part, c in zip(parts, columns, strict=True)}
    times = seconds_of(fields)
    return None if np.isnan(times).mean() > 0.5 else TimeAxis(columns, times, True)


def _with_time_of_day(table: Table, date: Column, names: list[str]) -> TimeAxis:
    """Dates that repeat may have their times of day in another column."""
    known = date.values[~np.isnan(date.values)]
    for name in names if len(np.unique(known)) < len(known) else ():
        is_hour = time_part(name) == "hour"
        if name != date.name and (is_hour or table.kind(name) == "time"):
            clock = table.column(name)
            if clock.type.dateless or (is_hour and clock.type.kind == "number"):
                seconds = clock.values * (1 if clock.type.dateless else 3600)
                return TimeAxis([date, clock], date.values + seconds, True)
    return _alone(date)


def _is_steady(values: Array) -> bool:
    steps = np.diff(values[~np.isnan(values)])
    one_way = (steps >= 0).all() or (steps <= 0).all()
    return bool(one_way and 2 * np.count_nonzero(steps) > len(steps))


def _counting_time(table: Table, names: list[str]) -> TimeAxis | None:
    """Numbers are times only if their name says so, and they are dates or only rise or fall."""
    for name in filter(names_a_time, names):
        if table.kind(name) == "number":
            column = table.column(name)
            is_dated = time_part(name) == "year" or names_a_date(name)
            varies = len(np.unique(column.values)) > 2
            if varies and (is_dated or _is_steady(column.values)):
                return _alone(column)
    return None


def _refuse_unread_dates(table: Table, names: list[str]) -> None:
    for name in names:
        if (kind := table.kind(name)) == "number":
            continue
        cells = table.raw(name)
        texts = list(map(text_of, cells.sample))
        is_dated = 2 * sum(bool(_LIKE_A_DATE.search(text)) for text in texts) > len(texts)
        could_order = time_part(name) == "month" or any(re.search(r"\d", t) for t in texts)
        if len(set(texts)) > 1 and (
            (is_dated and kind == "identifier") or (names_a_time(name) and could_order)
        ):
            raise cells.error(
                cells.given,
                "cannot be read as a date. Write dates as YYYY-MM-DD, or list the column in "
                "problem.ignore to take the rows in the file's order",
            )


def _dates(table: Table, columns: list[Column], names: list[str]) -> TimeAxis:
    dated = [column for column in columns if not column.type.dateless] or columns
    axes = [_with_time_of_day(table, column, names) for column in dated]
    # A column that never changes, such as the day of an export, orders nothing.
    axes.sort(key=lambda axis: -len(np.unique(axis.times)))
    order = np.argsort(axes[0].times, kind="stable")
    for other in axes[1:]:
        if (np.diff(other.times[order]) < 0).any():
            raise InputError(
                f"{table.path}: the times in '{axes[0].names[0]}' and in '{other.names[0]}' put "
                "the rows in different orders. Choose one with problem.time."
            )
    return axes[0]


def time_axis(
    table: Table, target: str, chosen: str | None, usual: dict[str, ColumnType]
) -> TimeAxis | None:
    """None if the table has no times. `chosen` is the column that problem.time names."""
    names = [name for name in table.names if name != target]
    declared = table.declared or {}
    if chosen:
        if time_part(chosen) in ("year", "month") and (axis := _from_parts(table, names)):
            return axis
        column = table.column(chosen, usual.get(chosen))
        if column.values.dtype == object:
            column = table.column(chosen, ColumnType(kind="time"))
        return _with_time_of_day(table, column, names)
    names = [name for name in names if declared.get(name) not in ("identifier", "category")]
    kinds = {name: table.kind(name) for name in names}
    times = [table.column(name, usual.get(name)) for name in names if kinds[name] == "time"]
    if any(not column.type.dateless for column in times):
        return _dates(table, times, names)
    if axis := _from_parts(table, names):
        return axis
    _refuse_unread_dates(table, [name for name in names if kinds[name] != "time"])
    return _dates(table, times, names) if times else _counting_time(table, names)
