"""How a table's columns become a model's inputs, and its outputs become predictions."""

from typing import TYPE_CHECKING

import numpy as np

from evorun.compiled import Array
from evorun.errors import InputError
from evorun.settings import Settings

if TYPE_CHECKING:
    from evorun.inputs.table import Table


def label_text(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:.15g}"


class Feature(Settings):
    """A numeric column, or whether a text column holds one category."""

    column: str
    category: str | None = None
    # What stands in for a missing cell.
    fill: float = 0.0

    @property
    def name(self) -> str:
        return self.column if self.category is None else f"{self.column}={self.category}"

    def values(self, cells: Array) -> Array:
        if self.category is None:
            return np.where(np.isnan(cells), self.fill, cells)
        distinct = {cell: label_text(cell).casefold() for cell in set(cells[cells == cells])}
        wanted = self.category.casefold()
        matches = np.zeros(len(cells), bool)
        for cell in (cell for cell, folded in distinct.items() if folded == wanted):
            matches |= cells == cell
        return np.where((cells != cells) | (cells == ""), self.fill, matches)


class Schema(Settings):
    features: list[Feature]
    target: str
    # None for regression.
    classes: list[str] | None = None
    # All the columns of the training table, by which one without a header is read.
    columns: list[str] = []  # noqa: RUF012  (pydantic copies it)
    # For a series: how far back each input lies, and how far ahead the target.
    lags: list[int] | None = None
    step: int = 1
    # Whether the inputs are truth values.
    logical: bool = False

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def used_columns(self) -> list[str]:
        return list(dict.fromkeys(feature.column for feature in self.features))

    @property
    def outputs(self) -> int:
        """Two classes share one output, which is positive for the second. Else the largest wins."""
        return len(self.classes) if self.classes and len(self.classes) > 2 else 1

    def _named(self, table: "Table", key: str) -> dict[str, Array]:
        if table.has_header:
            return {name: table.columns[table.find(name, key)] for name in self.used_columns}
        without_target = [name for name in self.columns if name != self.target]
        for names in (self.columns, without_target, self.used_columns):
            if len(names) == len(table.columns):
                return dict(zip(names, table.columns.values(), strict=True))
        raise InputError(
            f"{table.path} has {len(table.columns)} columns and no header. Name them, or give "
            f"these in order: {', '.join(self.used_columns)}."
        )

    def inputs(self, table: "Table", key: str) -> Array:
        columns = self._named(table, key)
        inputs = np.empty((len(table.lines), len(self.features)))
        for place, feature in enumerate(self.features):
            cells = columns[feature.column]
            if feature.category is None and cells.dtype == object:
                raise InputError(f"{table.path}: column '{feature.column}' must hold numbers.")
            inputs[:, place] = feature.values(cells)
        return inputs

    def predictions(self, outputs: Array) -> Array:
        """Values, or classes by their number. NaN where the model has no answer."""
        if self.classes is None:
            return outputs[:, 0]
        chosen = outputs[:, 0] > 0 if self.outputs == 1 else outputs.argmax(axis=1)
        return np.where(np.isnan(outputs).any(axis=1), np.nan, chosen)


def plain_schema(names: list[str], target: str, **others: object) -> Schema:
    features = [Feature(column=name) for name in names]
    return Schema.model_validate(
        {"features": features, "target": target, "columns": [*names, target]} | others
    )
