"""Data drawn from an expression."""

from typing import Annotated, Any

import numpy as np
from evorun.problems.learning.base import PicturedTask, Split, check_size, check_varies, split_rows
from pydantic import Field

from evorun.errors import InputError
from evorun.gp.code import program_of
from evorun.gp.evaluation.scoring import outputs_of
from evorun.gp.parsing import CONSTANTS, names_in, parse
from evorun.gp.primitives import OUTPUT
from evorun.gp.vocabulary import definitions_of
from evorun.learning.columns import plain_columns
from evorun.learning.examples import Rows
from evorun.learning.task import Data
from evorun.settings import Count, NonNegative, Real, Whole

Range = Annotated[list[Real], Field(min_length=2, max_length=2)]
USUAL_RANGE = [-1.0, 1.0]


class Formula(PicturedTask):
    """Symbolic regression on rows that are drawn from a known expression."""

    expression: str
    ranges: Range | dict[str, Range] | None
    rows: Count
    noise: NonNegative
    split: Split
    instance: Whole

    @property
    def best_possible(self) -> float | None:
        return None if self.noise else 0.0

    def _ranges(self) -> dict[str, Any]:
        names = names_in(self.expression)
        if not isinstance(self.ranges, dict):
            return dict.fromkeys(names, self.ranges or USUAL_RANGE)
        if missing := [name for name in names if name not in {*self.ranges, *CONSTANTS}]:
            raise ValueError(f"problem.ranges has none for '{missing[0]}'")
        return self.ranges

    def load(self) -> Data:
        try:
            ranges = self._ranges()
            nodes = parse(self.expression, list(ranges), definitions_of(self))
            if not ranges or sum(node.operation == OUTPUT for node in nodes) > 1:
                raise ValueError("it must have one value, and at least one variable")
        except ValueError as error:
            raise InputError(f"problem.expression: {error}.") from error
        low, high = np.array(list(ranges.values())).T
        if (low > high).any():
            raise InputError("problem.ranges: each must be [low, high].")
        check_size(self.rows, len(ranges))
        chance = np.random.default_rng(self.instance)
        inputs = chance.uniform(low, high, (self.rows, len(ranges)))
        targets = outputs_of(program_of(nodes), inputs, 1)[:, 0]
        for row in np.flatnonzero(~np.isfinite(targets))[:1]:
            where = ", ".join(f"{n}={v:.4g}" for n, v in zip(ranges, inputs[row], strict=True))
            raise InputError(f"problem.expression is undefined at {where}. Set problem.ranges.")
        if self.noise:
            # Too large a value is refused with the rest of the data.
            with np.errstate(all="ignore"):
                targets = targets + self.noise * targets.std() * chance.standard_normal(self.rows)
        rows = Rows(inputs, targets)
        train, validation, test = (rows[p] for p in split_rows(np.arange(self.rows), self.split))
        check_varies(train.targets, "problem.expression")
        target = "y" if "y" not in ranges else "value"
        return Data(plain_columns(list(ranges), target), train, validation, test)
