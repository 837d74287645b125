"""Named variables of mixed kinds, each searched as one real number."""

import math
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from evorun.encodings.mixed import GeneKind
from evorun.inputs.cells import label_places, text_of
from evorun.settings import Positive, Real, Settings


class Variable(Settings):
    """A real, integer or categorical variable."""

    low: Real | None = None
    high: Real | None = None
    type: Literal["float", "int"] = "float"
    log: bool = False
    step: Positive | None = None
    choices: Annotated[list[bool | int | float | str], Field(min_length=1)] | None = None

    @model_validator(mode="after")
    def _make_sense(self) -> Self:
        if self.choices:
            if self.low is not None or self.high is not None or self.log or self.step:
                raise ValueError("choices take no low, high, log or step")
            if len(set(map(str, self.choices))) < len(self.choices):
                raise ValueError("a choice is given twice")
        elif self.low is None or self.high is None or not 0 <= self.high - self.low < math.inf:
            raise ValueError("give choices, or a low and an equal or larger high")
        elif self.log and (self.low <= 0 or self.step):
            raise ValueError("log needs a low above 0, and no step")
        elif self.type == "int" and any(
            value % 1 for value in (self.low, self.high, self.step or 1)
        ):
            raise ValueError("an int needs a whole low, high and step")
        return self

    @property
    def is_fixed(self) -> bool:
        """It has no gene, and its value is the same for any."""
        return self.low is not None and self.low == self.high

    @property
    def _limits(self) -> tuple[float, float, float]:
        """The least and the greatest value, and the gap between two; 0 if there is none."""
        if self.choices:
            return 0, len(self.choices) - 1, 1
        assert self.low is not None and self.high is not None
        step = self.step or float(self.type == "int")
        steps = math.floor((self.high - self.low) / step + 1e-9) if step else 0
        return self.low, self.low + steps * step if step else self.high, step

    @property
    def bounds(self) -> tuple[float, float]:
        """Half a step beyond the ends, so that those are as likely as any other value."""
        low, high, step = self._limits
        low, high = low - step / 2, high + step / 2
        return (math.log(low), math.log(high)) if self.log else (low, high)

    def kind(self, name: str) -> GeneKind:
        """Choices count as ordered if they are numbers that only rise, or only fall."""
        low, high, step = self._limits
        choices: list[Any] = self.choices or []
        are_numbers = not any(isinstance(choice, str | bool) for choice in choices)
        ordered = are_numbers and sorted(choices) in (choices, choices[::-1])
        count = round((high - low) / step) + 1 if step else 0
        return GeneKind(name, self.log, low, step, count, ordered)

    def value(self, gene: float) -> Any:
        low, high, step = self._limits
        value = math.exp(gene) if self.log else gene
        value = low + step * round((value - low) / step) if step else value
        # 0.1 + 0.2 becomes 0.3, and a logarithm's round trip comes back to where it began.
        value = min(high, max(low, float(f"{value:.13g}") if step or self.log else value))
        if self.choices:
            return self.choices[round(value)]
        return round(value) if self.type == "int" else float(value)

    @staticmethod
    def _place_of(value: Any, choices: list[Any]) -> int:
        """A cell may have another case than its choice, or the apostrophe that keeps it text."""
        texts, typed = list(map(str, choices)), str(value)
        for text in (typed, typed.removeprefix("'")):
            if text in texts:
                return texts.index(text)
        if not isinstance(value, str) and value in choices:
            return choices.index(value)
        cell = np.array([text_of(typed.removeprefix("'"))], object)
        if (place := int(label_places(cell, texts)[0])) < 0:
            raise ValueError(f"{value!r} is not one of {choices}")
        return place

    def gene(self, value: Any) -> float:
        """ValueError if it is not one of the variable's values."""
        if self.choices:
            return self._place_of(value, self.choices)
        low, high, _ = self._limits
        if not low <= value <= high:
            raise ValueError(f"{value:g} is outside [{low:g}, {high:g}]")
        gene = math.log(value) if self.log else value
        if not math.isclose(self.value(gene), value, rel_tol=1e-12):
            raise ValueError(f"{value:g} lies between two steps")
        return float(gene)
