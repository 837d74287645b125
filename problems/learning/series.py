"""Forecasting a series from its own past."""

from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from evorun.problems.learning.base import PicturedTask, Split, check_size, check_varies, split_rows
from pydantic import BeforeValidator, Field, model_validator

from evorun.compiled import Array
from evorun.errors import InputError
from evorun.learning.examples import Rows
from evorun.learning.schema import Feature, Schema
from evorun.learning.series import in_time_order, lagged, series_in
from evorun.learning.task import Data, Predictor, measures
from evorun.settings import Count, InputFile, Whole

MAX_LAGS = 1000
MAX_ITERATIONS = 10_000
Lag = Annotated[Whole, Field(le=10**6)]


def _lags(value: Any) -> Any:
    return list(range(min(value, MAX_LAGS + 1))) if type(value) is int else value


class Forecast(PicturedTask):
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

    def series(self) -> tuple[str, Array]:
        """Its name, and its values from the earliest that the first row reads."""
        raise NotImplementedError

    @cached_property
    def _series(self) -> tuple[str, Array]:
        return self.series()

    @cached_property
    def _origins(self) -> list[Array]:
        """For each split, the rows of the lagged series from which forecasts are made."""
        count = len(self._series[1]) - max(self.lags) - self.step
        if count < 2:
            raise InputError(f"The series has {len(self._series[1])} values: too few for its lags.")
        check_size(count, len(self.lags))
        return split_rows(np.arange(count), self.split)

    def load(self) -> Data:
        (name, values), origins = self._series, self._origins
        rows = Rows(lagged(values, self.lags), values[max(self.lags) + self.step :])
        train, validation, test = (rows[part] for part in origins)
        check_varies(train.targets, "The series")
        features = [
            Feature(column=f"{name}_{lag}", fill=np.median(train.targets)) for lag in self.lags
        ]
        schema = Schema(features=features, target=name, lags=self.lags, step=self.step)
        return Data(schema, train, validation, test)

    def _iterated(self, predict: Predictor, origins: Array, horizon: int) -> Array:
        """Each forecast is fed back as an input to the next."""
        values = self._series[1]
        ahead: dict[int, Array] = {}
        for now in range(0, horizon, self.step):
            columns = [
                ahead[now - lag] if lag < now else values[origins + now - lag] for lag in self.lags
            ]
            ahead[now + self.step] = predict(np.stack(columns, axis=1))
            ahead.pop(now - max(self.lags), None)
        return ahead[horizon]

    def further_metrics(self, predict: Predictor) -> dict[str, Any]:
        values, found = self._series[1], {}
        for horizon in self.horizons:
            origins = max(self.lags) + self._origins[2]
            if len(origins := origins[origins + horizon < len(values)]):
                forecasts = self._iterated(predict, origins, horizon)
                scores = measures(self.data.schema, forecasts, values[origins + horizon])
                found[f"test_nrmse_{horizon}"] = scores["nrmse"]
        return found


class Series(Forecast):
    file: InputFile
    target: str | None
    time: str | None
    header: bool | None

    def series(self) -> tuple[str, Array]:
        from evorun.inputs.table import read_table  # Imports pandas.

        table = read_table(self.file, self.header)
        name = table.find(self.target or -1, "problem.target")
        time = self.time and table.find(self.time, "problem.time")
        return name if table.has_header else "x", series_in(in_time_order(table, name, time), name)


def mackey_glass(length: int, delay: int) -> Array:
    """dx/dt = 0.2 x(t - delay) / (1 + x(t - delay)^10) - 0.1 x, by Runge-Kutta with step 1."""
    past = [0.0] * delay + [1.2]

    def slope(now: float, then: float) -> float:
        return 0.2 * then / (1 + then**10) - 0.1 * now

    for time in range(length - 1):
        # The past is known only at whole times, so it is interpolated between them.
        now, before, after = past[-1], past[time], past[time + 1] if time >= delay else 0.0
        first = slope(now, before)
        second = slope(now + first / 2, (before + after) / 2)
        third = slope(now + second / 2, (before + after) / 2)
        past.append(now + (first + 2 * second + 2 * third + slope(now + third, after)) / 6)
    return np.array(past[delay:])


class MackeyGlass(Forecast):
    delay: Annotated[Count, Field(le=10_000)]
    start: Lag

    def series(self) -> tuple[str, Array]:
        if self.start < max(self.lags):
            raise InputError(f"problem.start must be at least the longest lag, {max(self.lags)}.")
        counted = max(self.split) > 1
        check_size(rows := int(sum(self.split)) if counted else 1000, 10 * len(self.lags))
        beyond = max(self.step, *self.horizons) if counted and self.horizons else self.step
        return "x", mackey_glass(self.start + rows + beyond, self.delay)[
            self.start - max(self.lags) :
        ]
