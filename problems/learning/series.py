"""Forecasting a series from its own past."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from evorun.problems.learning.base import (
    PicturedTask,
    Split,
    TableReader,
    check_filled,
    check_size,
    check_varies,
    split_rows,
)
from pydantic import BeforeValidator, Field, model_validator

from evorun.compiled import Array
from evorun.errors import InputError
from evorun.inputs.cells import text_of
from evorun.inputs.column import ColumnType
from evorun.inputs.table import Table
from evorun.learning.columns import Feature, ModelColumns
from evorun.learning.examples import Rows
from evorun.learning.series import Timeline, even_spacing, gap_note, time_order, without_gaps
from evorun.learning.task import Data, Predictor, measures
from evorun.learning.time_axis import TimeAxis, time_axis
from evorun.settings import Count, Omissible, Whole

MAX_LAGS = 1000
MAX_ITERATIONS = 10_000
Lag = Annotated[Whole, Field(le=10**6)]


def _lags(value: Any) -> Any:
    return list(range(min(value, MAX_LAGS + 1))) if type(value) is int else value


class Source(NamedTuple):
    """A series as it was read or computed, before it is cut into lagged rows."""

    timeline: Timeline
    # All but the lags and their features.
    columns: ModelColumns
    notes: Sequence[str] = ()
    # A sentence on its gaps, if it has any.
    gaps: str = ""


class Forecast(PicturedTask):
    """Forecasting of a series from its own lagged values."""

    lags: Annotated[list[Lag], Field(min_length=1, max_length=MAX_LAGS), BeforeValidator(_lags)]
    step: Annotated[Count, Field(le=10**6)]
    horizons: Annotated[
        list[Count], Field(max_length=100), BeforeValidator(lambda v: [v] if type(v) is int else v)
    ]
    split: Split

    @model_validator(mode="after")
    def _feed_back_whole_steps(self) -> Self:
        if len(set(self.lags)) < len(self.lags):
            raise ValueError("problem.lags must differ")
        if self.horizons and any(each % self.step for each in (*self.lags, *self.horizons)):
            raise ValueError("problem.horizons and problem.lags must be multiples of problem.step")
        if max(self.horizons, default=0) > MAX_ITERATIONS * self.step:
            raise ValueError(f"problem.horizons must be within {MAX_ITERATIONS:,} steps")
        return self

    def source(self) -> Source:
        raise NotImplementedError

    @cached_property
    def _source(self) -> Source:
        return self.source()

    @cached_property
    def _origins(self) -> list[Array]:
        """For each split, the rows from which forecasts are made: those with a whole window."""
        timeline, reach = self._source.timeline, max(self.lags) + self.step
        if len(timeline.values) < reach + 2:
            raise InputError(f"The series has {len(timeline.values)} values: too few for its lags.")
        check_size(len(timeline.values) - reach, len(self.lags))
        rows = np.arange(len(timeline.values))
        for offset in (self.step, *(-lag for lag in self.lags)):
            rows = rows[~np.isnan(timeline.at(rows, offset))]
        if len(rows) < 2:
            raise InputError(
                f"No stretch of the series has the {reach + 1} values in a row that its lags need. "
                "Shorten problem.lags, or set problem.gaps=false if its times may skip."
            )
        return split_rows(rows, self.split)

    def load(self) -> Data:
        source, timeline = self._source, self._source.timeline
        train, validation, test = (
            Rows(timeline.lagged(rows, self.lags), timeline.at(rows, self.step))
            for rows in self._origins
        )
        check_varies(train.targets, "The series")
        fill = np.median(train.targets)
        features = [
            Feature(column=f"{source.columns.target}_{lag}", fill=fill) for lag in self.lags
        ]
        shape = {"features": features, "lags": self.lags, "step": self.step}
        notes = list(source.notes)
        if source.gaps:
            used = sum(map(len, self._origins))
            notes.append(f"{source.gaps} No window spans one, which leaves {used:,} windows.")
        return Data(source.columns.model_copy(update=shape), train, validation, test, notes)

    def _iterated(self, predict: Predictor, origins: Array, horizon: int) -> Array:
        """Each forecast is fed back as an input to the next."""
        timeline = self._source.timeline
        ahead: dict[int, Array] = {}
        for now in range(0, horizon, self.step):
            columns = [
                ahead[now - lag] if lag < now else timeline.at(origins, now - lag)
                for lag in self.lags
            ]
            ahead[now + self.step] = predict(np.stack(columns, axis=1))
            ahead.pop(now - max(self.lags), None)
        return ahead[horizon]

    def further_metrics(self, predict: Predictor) -> dict[str, Any]:
        timeline, found = self._source.timeline, {}
        for horizon in self.horizons:
            origins = self._origins[2]
            known = {now - lag for now in range(0, horizon, self.step) for lag in self.lags}
            for offset in (horizon, *(offset for offset in known if offset <= 0)):
                origins = origins[~np.isnan(timeline.at(origins, offset))]
            if len(origins):
                forecasts = self._iterated(predict, origins, horizon)
                scores = measures(self.data.columns, forecasts, timeline.at(origins, horizon))
                found[f"test_nrmse_{horizon}"] = scores["nrmse"]
        return found


class Series(TableReader, Forecast):
    """Forecasting of a column of the user's table."""

    time: str | None
    gaps: Omissible[bool] = None

    def _axis(self, table: Table, target: str) -> TimeAxis | None:
        chosen = self.time and table.find(self.time, "problem.time")
        if self.recorded and not chosen:
            # Such a run was ordered by its first column, if by any.
            chosen = table.names[0]
            first = table.column(chosen)
            falls = first.type.kind == "number" and (np.diff(first.values) < 0).all()
            if chosen == target or not (falls or first.type.kind == "time"):
                return None
        return time_axis(table, target, chosen, {})

    def _refuse_split_decimals(self, table: Table) -> None:
        if table.has_header or self.target or table.sheet.separator != "," or len(table.cells) != 2:
            return
        first, second = table.cells.values()
        is_whole = first.dtype != object and not (first % 1).any()
        if is_whole and (np.diff(first) <= 0).any() and all(map(str.isdigit, map(text_of, second))):
            raise InputError(
                f"{self.file} may have two columns, or one with decimal commas. Give it a header, "
                "or set problem.target=2."
            )

    def source(self) -> Source:
        table = self.read_table(self.file, [self.target, self.time], self.time is None)
        table.assumes_points = self.recorded is not None
        numeric = (name for name in reversed(table.names) if table.kind(name) == "number")
        name = table.find(self.target or next(numeric, table.last_name), "problem.target")
        if not self.recorded:
            self._refuse_split_decimals(table)
        column = table.column(name, ColumnType(kind="number"))
        check_filled(table, column)
        axis = self._axis(table, name)
        order = time_order(table, axis, column.values)
        timeline, spacing = without_gaps(column.values[order]), None
        if axis and self.gaps is not False and not self.recorded:
            spacing = even_spacing(table, axis, order)
            timeline = Timeline(timeline.values, spacing.places(axis.times[order]))
        used = [*(axis.columns if axis else ()), column]
        notes = table.notes(used, dict.fromkeys(table.unused(used), "not needed"))
        by = f"the order of '{', '.join(axis.names)}'" if axis else "the file's order"
        steps = f", at steps of {spacing}" if spacing else ""
        notes.append(f"The series is '{name}', in {by}{steps}.")
        columns = self.recorded or ModelColumns(
            features=[],
            target=name if table.has_header else "x",
            columns=[each if each != name or table.has_header else "x" for each in table.cells],
            types={each.name: each.type for each in used},
            time=axis.names if axis else [],
            spacing=spacing,
        )
        return Source(timeline, columns, notes, gap_note(timeline, table.lines[order]))


def mackey_glass(length: int, delay: int) -> Array:
    """dx/dt = 0.2 x(t - delay) / (1 + x(t - delay)^10) - 0.1 x, by Runge-Kutta with step 1."""
    past = [0.0] * delay + [1.2]

    def derivative(now: float, then: float) -> float:
        return 0.2 * then / (1 + then**10) - 0.1 * now

    for time in range(length - 1):
        # The past is known only at whole times, so it is interpolated between them.
        now, before, after = past[-1], past[time], past[time + 1] if time >= delay else 0.0
        first = derivative(now, before)
        second = derivative(now + first / 2, (before + after) / 2)
        third = derivative(now + second / 2, (before + after) / 2)
        past.append(now + (first + 2 * second + 2 * third + derivative(now + third, after)) / 6)
    return np.array(past[delay:])


class MackeyGlass(Forecast):
    """Forecasting of the chaotic Mackey-Glass series."""

    delay: Annotated[Count, Field(le=10_000)]
    start: Lag

    def source(self) -> Source:
        if self.start < max(self.lags):
            raise InputError(f"problem.start must be at least the longest lag, {max(self.lags)}.")
        counted = max(self.split) > 1
        check_size(rows := int(sum(self.split)) if counted else 1000, 10 * len(self.lags))
        beyond = max(self.step, *self.horizons) if counted and self.horizons else self.step
        values = mackey_glass(self.start + rows + beyond, self.delay)[self.start - max(self.lags) :]
        return Source(without_gaps(values), ModelColumns(features=[], target="x"))
