"""A time series as rows of lagged values."""

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from evorun.compiled import Array
from evorun.errors import InputError
from evorun.inputs.text import error_at

if TYPE_CHECKING:
    from evorun.inputs.table import Table


def lagged(values: Array, lags: Sequence[int]) -> Array:
    """A row for each time that has all its lags."""
    return np.stack([values[max(lags) - lag : len(values) - lag] for lag in lags], axis=1)


def series_in(table: "Table", name: str) -> Array:
    values = table.columns[name]
    if values.dtype == object:
        raise InputError(f"{table.path}: column '{name}' must hold numbers.")
    for row in np.flatnonzero(np.isnan(values))[:1]:
        raise error_at(table.path, table.lines[row], "a value of the series is missing")
    return values


def _readings(cells: Array) -> list[Any]:
    """The times that the cells can mean: dates may have the day or the month first."""
    import pandas as pd  # Slow, and a generated series does not need it.

    if cells.dtype != object:
        return [] if np.isnan(cells).any() else [cells]
    with warnings.catch_warnings(action="ignore"):
        tried = [
            pd.to_datetime(cells, errors="coerce", dayfirst=d, utc=True) for d in (False, True)
        ]
    tried = tried[:1] if cells[0][:4].isdigit() else tried
    return [times.to_numpy("datetime64[us]") for times in tried if not times.isna().any()]


def in_time_order(table: "Table", target: str, time: str | None) -> "Table":
    """With no column named, the first one counts if it is dates, or numbers that only fall."""
    name = time or next(iter(table.columns))
    cells = table.columns[name]
    orders = [np.argsort(times, kind="stable") for times in _readings(cells) if name != target]
    if time and not orders:
        raise InputError(f"problem.time: column '{name}' must hold a date or a number in each row.")
    rows = np.arange(len(cells))
    for steady in (rows, rows[::-1]):
        if any(np.array_equal(order, steady) for order in orders):
            return table.rows(steady)
    if not orders or (cells.dtype != object and not time):
        return table
    if not np.array_equal(orders[0], orders[-1]):
        raise InputError(
            f"{table.path}: the dates in '{name}' are out of order, and may have the day or the "
            "month first. Write them as YYYY-MM-DD."
        )
    return table.rows(orders[0])
