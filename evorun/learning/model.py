"""A trained model, as data: reading one back runs no code."""

from typing import TYPE_CHECKING

from evorun.compiled import Array
from evorun.inputs.text import MISSING
from evorun.learning.schema import Schema
from evorun.settings import Settings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MODEL_FILE = "model.json"
_MODULE = '''"""A model found by evorun. It needs only NumPy.

predict(table) takes a mapping of column names to values, such as a pandas frame, or a 2-D array
whose columns are in the order of COLUMNS. It returns a prediction for each row.
"""

import numpy as np

COLUMNS = {columns}
# For each input: its column, the category that it marks (if any), and its value where missing.
INPUTS = [
{inputs}
]
CLASSES = {classes}
MISSING = {missing}


def _input(cells, category, fill):
    cells = np.atleast_1d(np.asarray(cells))
    if category is None and cells.dtype.kind in "biuf":
        return np.where(np.isnan(cells), fill, cells).astype(float)
    cells = [" ".join(str(cell).split()) for cell in cells]
    read = float if category is None else lambda cell: cell.casefold() == category.casefold()
    return np.array([fill if cell in MISSING else read(cell) for cell in cells], float)


{outputs}

def predict(table):
    if not hasattr(table, "keys"):
        table = dict(zip(COLUMNS, np.asarray(table).reshape(-1, len(COLUMNS)).T))
    inputs = [_input(table[column], category, fill) for column, category, fill in INPUTS]
    with np.errstate(all="ignore"):
        values = np.array([np.zeros(len(inputs[0])) + value for value in outputs(inputs)])
    if CLASSES is None:
        return values[0]
    chosen = values.argmax(axis=0) if len(values) > 1 else (values[0] > 0).astype(int)
    undefined = np.isnan(values).any(axis=0)
    labels = np.array(CLASSES)[chosen]
    return np.where(undefined, None, labels) if undefined.any() else labels
'''


def _label(text: str) -> int | float | str:
    for number in (int, float):
        try:
            return number(text) if str(number(text)) == text not in ("nan", "inf", "-inf") else text
        except ValueError:
            continue
    return text


class Model(Settings):
    table: Schema

    def outputs(self, inputs: Array) -> Array:
        """Rows by outputs."""
        raise NotImplementedError

    def check(self) -> None:
        """ValueError unless it is safe to compute: compiled code checks no index."""
        raise NotImplementedError

    def source(self) -> str:
        """Python that defines outputs(inputs), from a list of columns to a list of columns."""
        raise NotImplementedError

    def drawings(self) -> dict[str, "Figure"]:
        return {}

    def predict(self, inputs: Array) -> Array:
        return self.table.predictions(self.outputs(inputs))

    def module(self) -> str:
        """Users' text appears in it only through repr."""
        schema = self.table
        return _MODULE.format(
            columns=schema.used_columns,
            inputs="\n".join(f"    {(f.column, f.category, f.fill)!r}," for f in schema.features),
            classes=schema.classes and list(map(_label, schema.classes)),
            # The last two are the missing values of Python and pandas, as text.
            missing=(*MISSING, "None", "<NA>"),
            outputs=self.source(),
        )
