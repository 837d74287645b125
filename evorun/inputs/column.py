"""A typed column, and the cells from which one is made."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, islice
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from evorun.errors import InputError
from evorun.inputs.cells import NO_VALUE, distinct, text_of
from evorun.inputs.text import error_at
from evorun.settings import Omissible, Settings

Kind = Literal["number", "category", "time", "identifier"]
# The values of problem.types. Each of the later ones settles a doubt as well as the kind.
Declared = Literal[
    Kind,
    "decimal_point",
    "decimal_comma",
    "day_first",
    "month_first",
    "year_first",
    "exact_case",
    "any_case",
]
SAMPLED_CELLS = 1000


class ColumnType(Settings):
    """A column's kind and spelling. A model saves it, so that new rows are read in the same way."""

    kind: Kind
    # None where no cell shows one.
    decimal_mark: Omissible[Literal[".", ","]] = None
    # "" for bare numbers.
    unit: Omissible[str] = None
    date_order: Omissible[Literal["day_first", "month_first", "year_first"]] = None
    # The number of each month's name, for dates in another language than English.
    words: Omissible[dict[str, int]] = None
    # Whether the times are times of day.
    dateless: Omissible[bool] = None
    # The categories that a model has met.
    labels: Omissible[list[str]] = None


@dataclass(frozen=True, eq=False)
class Column:
    """A column's values, with the type that they were read as."""

    name: str
    type: ColumnType
    # Floats with NaN where missing, times being seconds since 1970; or labels, "" where missing.
    values: NDArray[Any]
    # What a user should know of how it was read.
    remarks: list[str] = field(default_factory=list)

    @property
    def missing(self) -> NDArray[Any]:
        values = self.values
        return np.asarray(values == "" if values.dtype == object else np.isnan(values))

    @property
    def description(self) -> str:
        return self.name + (f" ({', '.join(self.remarks)})" if self.remarks else "")


@dataclass(frozen=True, eq=False)
class Cells:
    """One column as it stands in its file. Each different cell is looked at only once."""

    path: Path
    name: str
    cells: NDArray[Any]
    lines: NDArray[Any]
    # The file's, or None for a workbook.
    separator: str | None
    # The decimal marks and the orders of dates that the file's columns prove.
    conventions: Callable[[], set[str]]
    # Whether problem.types applies to this file.
    declarable: bool

    @cached_property
    def _distinct(self) -> tuple[list[Any], NDArray[Any]]:
        if self.cells.dtype == object:
            return distinct(self.cells.tolist())
        values, places = np.unique(self.cells, return_inverse=True)
        return values.tolist(), places

    @property
    def different(self) -> list[Any]:
        return self._distinct[0]

    @cached_property
    def texts(self) -> list[str]:
        return list(map(text_of, self.different))

    @cached_property
    def counts(self) -> NDArray[Any]:
        return np.bincount(self._distinct[1])

    @cached_property
    def given(self) -> NDArray[Any]:
        return np.array([text not in NO_VALUE for text in self.texts], bool)

    @cached_property
    def sample(self) -> list[Any]:
        """Some of the cells that are not missing, from all over the column."""
        spread = self.cells[:: 1 + len(self.cells) // SAMPLED_CELLS].tolist()
        found = [cell for cell in spread if text_of(cell) not in NO_VALUE]
        return found or list(islice(compress(self.different, self.given), SAMPLED_CELLS))

    def by_row(self, values: NDArray[Any]) -> NDArray[Any]:
        """From a value for each different cell."""
        return np.asarray(values[self._distinct[1]])

    def error(self, faulty: NDArray[Any], problem: str, *remedies: str) -> InputError:
        """About the first of the different cells that is faulty. The remedies are `Declared`."""
        row = int(self.by_row(faulty).argmax())
        where = f" in column '{self.name}'" if self.name else ""
        problem = f"'{text_of(self.cells[row])[:80]}'{where} {problem}"
        if remedies and self.declarable:
            key = f"problem.types.{self.name}"
            key = key if key.replace(".", "_").isidentifier() else f"'{key}'"
            problem += f". Set {key}={' or '.join(remedies)}, or mend the file"
        return error_at(self.path, self.lines[row], problem)
