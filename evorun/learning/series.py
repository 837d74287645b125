"""A time series in order, from which lagged values are looked up."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evorun.compiled import Array
from evorun.errors import InputError
from evorun.inputs.table import Table
from evorun.inputs.text import error_at
from evorun.learning.spacing import BREAK, Spacing, spacing_of
from evorun.learning.time_axis import TimeAxis

# A few repeated times come from summer time or from slips. More mean several series in one table.
MOST_REPEATED = 0.05


@dataclass(frozen=True, eq=False)
class Timeline:
    """A series' values at their times, which may have gaps."""

    # NaN where a value is blank.
    values: Array
    # Each value's time, in whole steps. They rise, by more than 1 over a gap.
    places: Array

    def at(self, rows: Array, steps_later: int) -> Array:
        """The value so many steps after each of these rows. NaN where the series has none."""
        wanted = self.places[rows] + steps_later
        found = np.minimum(np.searchsorted(self.places, wanted), len(self.places) - 1)
        return np.where(self.places[found] == wanted, self.values[found], np.nan)

    def lagged(self, rows: Array, lags: Sequence[int]) -> Array:
        return np.stack([self.at(rows, -lag) for lag in lags], axis=1)


def without_gaps(values: Array) -> Timeline:
    return Timeline(values, np.arange(len(values)))


def time_order(table: Table, axis: TimeAxis | None, values: Array) -> Array:
    """The table's rows from the earliest. One with neither a time nor a value is left out."""
    if axis is None:
        return np.arange(len(values))
    timeless = np.isnan(axis.times)
    for line in table.lines[timeless & ~np.isnan(values)][:1]:
        raise error_at(table.path, line, f"its time in '{', '.join(axis.names)}' is missing")
    rows = np.flatnonzero(~timeless)
    # Rows of one time then stay in time order where the newest comes first.
    rows = rows[::-1] if len(rows) and axis.times[rows[0]] > axis.times[rows[-1]] else rows
    return np.asarray(rows[np.argsort(axis.times[rows], kind="stable")])


def even_spacing(table: Table, axis: TimeAxis, order: Array) -> Spacing:
    """Refused unless most of the times are one step apart."""
    times, names = axis.times[order], ", ".join(axis.names)
    remedy = "set problem.gaps=false to take each row as one step after the last"
    if len(times) < 2:
        raise InputError(f"{table.path} has too few times in '{names}' to be a series.")
    if (repeats := np.diff(times) == 0).mean() > MOST_REPEATED:
        one, other = sorted(table.lines[order][repeats.argmax() :][:2])
        raise InputError(
            f"{table.path}: times repeat in '{names}', as in lines {one} and {other}. Give one "
            f"series a file, choose another problem.time, or {remedy}."
        )
    spacing = spacing_of(times, axis.are_dates)
    if (np.diff(spacing.places(times)) == 1).mean() < 0.5:
        raise InputError(
            f"{table.path}: the times in '{names}' are not evenly spaced, so a lag has no one "
            f"length. Resample the series, or {remedy}."
        )
    return spacing


def gap_note(timeline: Timeline, lines: Array) -> str:
    """Empty if the series is whole."""
    steps, blanks = np.diff(timeline.places), int(np.isnan(timeline.values).sum())
    gaps, breaks = (steps > 1) & (steps < BREAK), steps == BREAK
    found = [f"{blanks:,} blank value(s)"] if blanks else []
    if gaps.any():
        missing = (steps[gaps] - 1).sum()
        first = lines[gaps.argmax() + 1]
        found.append(f"{gaps.sum():,} gap(s) of {missing:,} missing time(s), first at line {first}")
    if breaks.any():
        first = lines[breaks.argmax() + 1]
        found.append(f"{breaks.sum():,} uneven step(s), first at line {first}")
    return f"The series has {'; '.join(found)}." if found else ""
