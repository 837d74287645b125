"""How a table's columns become a model's inputs, and its outputs become predictions."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from pydantic import model_validator

from evorun.compiled import Array
from evorun.inputs.column import ColumnType
from evorun.learning.features import model_inputs
from evorun.learning.spacing import Spacing
from evorun.settings import Omissible, Real, Settings


class Feature(Settings):
    """A column of numbers, whether a column holds one category, or a measure of a time."""

    column: str
    category: str | None = None
    # What stands in for a missing cell.
    fill: Real = 0.0
    measure: Omissible[Literal["elapsed", "gap", "clock_gap", "sin", "cos", "weekend"]] = None
    # What elapsed time or a gap is counted in, or the length of a cycle.
    unit: Omissible[Literal["second", "minute", "hour", "day", "week", "year"]] = None
    # Where elapsed time starts, in seconds since 1970, and the column at which a gap starts.
    origin: Omissible[Real] = None
    start: Omissible[str] = None

    @model_validator(mode="after")
    def _be_complete(self) -> Self:
        needs = {"elapsed": self.origin, "gap": self.start, "clock_gap": self.start}
        if self.measure and (self.unit is None or needs.get(self.measure, 0) is None):
            raise ValueError(f"the {self.measure} of '{self.column}' is incomplete")
        return self

    @property
    def name(self) -> str:
        match self.measure:
            case None:
                return self.column if self.category is None else f"{self.column}={self.category}"
            case "elapsed":
                return f"{self.column}_{self.unit}s"
            case "gap" | "clock_gap":
                return f"{self.unit}s_{self.start}_to_{self.column}"
            case "weekend":
                return f"{self.column}_weekend"
        return f"{self.column}_{self.measure}_{self.unit}"


def columns_of(features: Iterable[Feature]) -> list[str]:
    return list(dict.fromkeys(name for f in features for name in (f.start, f.column) if name))


class ModelColumns(Settings):
    """The columns of a table that a model reads and predicts, and its features made from them."""

    features: list[Feature]
    target: str
    # None for regression.
    classes: list[str] | None = None
    # All the columns of the training table, by which one without a header is read.
    columns: list[str] = []  # noqa: RUF012  (pydantic copies it)
    # Of the columns that were read from a file. Models saved by evorun 0.1 have none.
    types: Omissible[dict[str, ColumnType]] = None
    # For a series: how far back each input lies, and how far ahead the target.
    lags: list[int] | None = None
    step: int = 1
    # The columns that give a series its times, and the step between them unless rows are steps.
    time: Omissible[list[str]] = None
    spacing: Omissible[Spacing] = None
    # Whether the inputs are truth values.
    logical: bool = False

    @model_validator(mode="after")
    def _type_each_feature(self) -> Self:
        for feature in self.features if self.types else ():
            own = self.input_types[feature.column]
            is_category = feature.category is not None
            kind = "category" if is_category else "time" if feature.measure else "number"
            if own.kind != kind or (is_category and feature.category not in (own.labels or ())):
                raise ValueError(f"the input '{feature.name}' does not fit its column's type")
        return self

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def used_columns(self) -> list[str]:
        return columns_of(self.features)

    @cached_property
    def input_types(self) -> dict[str, ColumnType]:
        """The saved type of each column that gives inputs, or else what its features imply."""
        labels: dict[str, list[str]] = {name: [] for name in self.used_columns}
        for feature in self.features:
            labels[feature.column] += [] if feature.category is None else [feature.category]
        return {
            name: (self.types or {}).get(name)
            or ColumnType(kind="category" if own else "number", labels=own or None)
            for name, own in labels.items()
        }

    @property
    def outputs(self) -> int:
        """Two classes share one output, which is positive for the second. Else the largest wins."""
        return len(self.classes) if self.classes and len(self.classes) > 2 else 1

    def plain(self) -> tuple[dict[str, dict[str, Any]], list[dict[str, Any]]]:
        """The types and the features, as `model_inputs` takes them."""
        return (
            {name: own.model_dump() for name, own in self.input_types.items()},
            [feature.model_dump(exclude_none=True) for feature in self.features],
        )

    def inputs(self, columns: Mapping[str, Array], rows: int) -> Array:
        inputs = np.empty((rows, len(self.features)))
        for place, values in enumerate(model_inputs(columns, *self.plain())):
            inputs[:, place] = values
        return inputs

    def predictions(self, outputs: Array) -> Array:
        """Values, or classes by their number. NaN where the model has no answer."""
        if self.classes is None:
            return outputs[:, 0]
        chosen = outputs[:, 0] > 0 if self.outputs == 1 else outputs.argmax(axis=1)
        return np.where(np.isnan(outputs).any(axis=1), np.nan, chosen)


def plain_columns(names: list[str], target: str, **others: object) -> ModelColumns:
    features = [Feature(column=name) for name in names]
    return ModelColumns.model_validate(
        {"features": features, "target": target, "columns": [*names, target]} | others
    )
