"""What the learning tasks share: their pictures, and the split of their rows."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self

import numpy as np
from pydantic import Field

from evorun.compiled import Array
from evorun.errors import InputError
from evorun.inputs.column import Column
from evorun.inputs.table import Table
from evorun.inputs.table_file import TableOptions
from evorun.learning.columns import ModelColumns
from evorun.learning.model import MODEL_FILE
from evorun.learning.task import LearningTask
from evorun.records.folder import RunFolder
from evorun.settings import InputFile, NonNegative

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Split = Annotated[list[NonNegative], Field(min_length=1, max_length=3)]
MAX_CELLS = 100_000_000


def split_rows(order: Array, split: list[float]) -> list[Array]:
    """The training, validation and test rows."""
    parts = np.array([*split, 0, 0][:3])
    if parts.max() <= 1 and parts.sum() <= 1 + 1e-9:
        ends = np.rint(parts.cumsum() * len(order))
    elif (parts % 1).any():
        raise InputError(
            f"problem.split={split} must be fractions that add up to at most 1, or counts of rows."
        )
    elif (ends := parts.cumsum())[-1] > len(order):
        raise InputError(f"problem.split asks for {ends[-1]:.0f} rows, but there are {len(order)}.")
    if ends[0] < 2:
        raise InputError(f"problem.split leaves {ends[0]:.0f} of {len(order)} rows to train on.")
    return np.split(order, ends.astype(int))[:3]


def check_size(rows: int, inputs: int) -> None:
    if rows * inputs > MAX_CELLS:
        raise InputError(
            f"{rows:,} rows of {inputs:,} inputs are past the limit of {MAX_CELLS:,} values."
        )


def check_filled(table: Table, target: Column) -> None:
    if target.missing.all():
        raise InputError(f"{table.path}: '{target.name}' is empty. Choose another problem.target.")


def check_varies(targets: Array, name: str) -> None:
    if targets.min() == targets.max():
        raise InputError(f"{name} is the same in every training row, so there is nothing to learn.")


class TableReader(TableOptions):
    """The keys of a task that reads the user's table."""

    file: InputFile
    target: str | None
    header: bool | None

    @property
    def recorded(self) -> ModelColumns | None:
        """The inputs of the run that is taken up, if it saved no types to choose them by again."""
        return vars(self).get("_recorded")

    def as_recorded(self, folder: RunFolder) -> Self:
        from evorun.analysis.models import read_model  # Imports every kind of model.

        if not (path := folder.best / MODEL_FILE).is_file():
            return self
        columns, own = read_model(path).table, self.model_copy()
        vars(own)["_recorded"] = columns if columns.types is None else None
        return own


class PicturedTask(LearningTask):
    """A learning task with the standard pictures of its fit."""

    @classmethod
    def pictures(cls, best: Path) -> dict[str, "Figure"]:
        from evorun.problems.learning.pictures import draw_all  # Imports matplotlib.

        return draw_all(best)
