"""A learning task: rows of inputs and targets, split three ways."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Routine
from evorun.engine.interfaces import Problem, Space, Traits
from evorun.errors import InputError
from evorun.learning.columns import ModelColumns
from evorun.learning.examples import Examples, Rows
from evorun.settings import NonNegative

if TYPE_CHECKING:
    from evorun.inputs.table import Table

Predictor = Callable[[Array], Array]
LUCKY_ROWS = 6
# Sums of squares must neither overflow nor vanish.
LARGEST_VALUE = 1e100


@dataclass(frozen=True, eq=False)
class Data:
    """A task's columns, its training, validation and test rows, and notes on their reading."""

    columns: ModelColumns
    train: Rows
    validation: Rows
    test: Rows
    notes: list[str] = field(default_factory=list)

    @property
    def splits(self) -> dict[str, Rows]:
        named = {"train": self.train, "validation": self.validation, "test": self.test}
        return {name: rows for name, rows in named.items() if len(rows)}


def _check_sizes(data: Data) -> None:
    names = [*data.columns.names, data.columns.target]
    for rows in data.splits.values():
        highs = np.append(rows.inputs.max(axis=0), rows.targets.max())
        lows = np.append(rows.inputs.min(axis=0), rows.targets.min())
        for name, size in zip(names, np.maximum(highs, -lows), strict=True):
            if size > LARGEST_VALUE or 0 < size < 1 / LARGEST_VALUE:
                raise InputError(
                    f"'{name}' has values of the size {size:.3g}, past the limits of "
                    f"{1 / LARGEST_VALUE:g} and {LARGEST_VALUE:g}. Give it in other units."
                )


class Models(Space):
    """Stands in until an encoding says what kind of model is sought."""

    kind = "models"
    dtype: ClassVar[Any] = np.float64

    def sampler(self) -> Routine:
        raise NotImplementedError

    diversity = sampler

    def from_values(self, values: Sequence[float]) -> Array:
        raise NotImplementedError


def measures(columns: ModelColumns, predictions: Array, targets: Array) -> dict[str, float]:
    """NaN where the targets do not vary, or a value is undefined."""
    if columns.classes:
        return {"error_rate": float(np.mean(predictions != targets))}
    with np.errstate(all="ignore"):
        varies = targets.min() < targets.max()
        unexplained = np.mean((predictions - targets) ** 2) / targets.var() if varies else np.nan
    return {"r2": float(1 - unexplained), "nrmse": float(np.sqrt(unexplained))}


class LearningTask(Problem):
    """A supervised problem. A subclass defines `load`, and the encoding chooses the model."""

    functions: Annotated[list[str], Field(min_length=1, max_length=200)] | None
    definitions: Annotated[dict[str, str], Field(max_length=100)] | None
    size_penalty: Annotated[NonNegative, Field(le=10)] | None

    usual_functions: ClassVar[str] = "add sub mul div square sqrt pow exp log sin cos"
    usual_defined_functions: ClassVar[int] = 0

    def load(self) -> Data:
        raise NotImplementedError

    def table(self) -> "Table | None":
        """The user's table, if the task's inputs are made from the cells of its rows."""
        return None

    @cached_property
    def data(self) -> Data:
        data = self.load()
        _check_sizes(data)
        return data

    @cached_property
    def examples(self) -> Examples:
        return Examples(self.data.columns, self.data.train, self.data.validation)

    @property
    def size_power(self) -> float:
        """The fewer the selection rows, the more a larger model can gain on them by luck."""
        usual = min(1.0, LUCKY_ROWS / len(self.examples.selection_rows))
        return usual if self.size_penalty is None else self.size_penalty

    def prepare(self) -> None:
        _ = self.examples

    @property
    def space(self) -> Space:
        return Models(1)

    @property
    def traits(self) -> Traits:
        return Traits(preferred_algorithm=self._preferred_algorithm)

    @property
    def _preferred_algorithm(self) -> str | None:
        """Whoever chooses functions wants a program."""
        if not (self.functions or self.definitions):
            return None
        columns = self.examples.columns
        names = {name.lower() for name in self.functions or ["add", "mul"]}
        fits = {"add", "mul"} <= names and ("if" in names or not names & {"lt", "gt"})
        return "memetic_gp" if fits and columns.outputs == 1 and not columns.logical else "gp"

    def notes(self) -> list[str]:
        return self.data.notes

    def further_metrics(self, predict: Predictor) -> dict[str, Any]:
        return {}
