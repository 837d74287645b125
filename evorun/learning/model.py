"""A trained model, as data: reading one back runs no code."""

from typing import TYPE_CHECKING

from evorun.compiled import Array
from evorun.learning.columns import ModelColumns, columns_of
from evorun.learning.export import module_text
from evorun.settings import Settings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MODEL_FILE = "model.json"
MODULE_FILE = "model.py"


class Model(Settings):
    """The base of every saved model: it predicts, and exports itself as Python."""

    table: ModelColumns

    def outputs(self, inputs: Array) -> Array:
        """Rows by outputs."""
        raise NotImplementedError

    def check(self) -> None:
        """ValueError unless it is safe to compute: compiled code checks no index."""
        raise NotImplementedError

    def used_inputs(self) -> set[int]:
        """The places of the inputs on which the outputs depend."""
        raise NotImplementedError

    def source(self) -> str:
        """Python that defines outputs(inputs), from a list of columns to a list of columns."""
        raise NotImplementedError

    def drawings(self) -> dict[str, "Figure"]:
        return {}

    def predict(self, inputs: Array) -> Array:
        return self.table.predictions(self.outputs(inputs))

    def needed_columns(self) -> list[str]:
        return columns_of(self.table.features[place] for place in sorted(self.used_inputs()))

    def module(self) -> str:
        return module_text(self.table, self.needed_columns(), self.source())
