"""A program as a saved model."""

from functools import cached_property
from typing import TYPE_CHECKING, Literal

from evorun.compiled import Array
from evorun.gp.code import Node, program_of
from evorun.gp.evaluation.scoring import outputs_of
from evorun.gp.export.printing import statements
from evorun.gp.parsing import parse
from evorun.gp.primitives import OUTPUT, VARIABLE
from evorun.learning.model import Model

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class ProgramModel(Model):
    """A program as a saved model, held as the text of its formula."""

    kind: Literal["program"] = "program"
    formula: str

    @cached_property
    def nodes(self) -> list[Node]:
        return parse(self.formula, self.table.names)

    def check(self) -> None:
        if sum(node.operation == OUTPUT for node in self.nodes) != self.table.outputs:
            raise ValueError(f"its formula must have {self.table.outputs} outputs")

    def outputs(self, inputs: Array) -> Array:
        return outputs_of(program_of(self.nodes), inputs, self.table.outputs)

    def used_inputs(self) -> set[int]:
        return {int(node.value) for node in self.nodes if node.operation == VARIABLE}

    def source(self) -> str:
        assignments, outputs = statements(self.nodes, self.table.names, "numpy")
        lines = [*assignments, f"return [{', '.join(outputs)}]"]
        return "def outputs(x):\n" + "".join(f"    {line}\n" for line in lines)

    def drawings(self) -> dict[str, "Figure"]:
        from evorun.gp.export.drawing import draw_program  # Imports matplotlib.

        return draw_program(self.nodes, self.table)
