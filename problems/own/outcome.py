"""What one call gave, from whatever the user's code returned."""

import math
import numbers
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evorun.engine.context import ObjectiveError
from evorun.engine.recheck import Figures, figures_of

MAX_SHOWN = 200


@dataclass(frozen=True)
class Outcome:
    """A design's objectives, constraint margins and recorded values, or its error."""

    # Empty for a design that was not evaluated.
    objectives: tuple[float, ...] = ()
    # By constraint: how far it is from being broken. Below 0, it is.
    margins: dict[str, float] = field(default_factory=dict)
    recorded: dict[str, Any] = field(default_factory=dict)
    error: str = ""

    @property
    def violation(self) -> float:
        return float(sum(0.0 if margin >= 0 else -margin for margin in self.margins.values()))

    @property
    def valid(self) -> bool:
        return not self.error and all(map(math.isfinite, (*self.objectives, self.violation)))

    @property
    def figures(self) -> Figures:
        return figures_of(self.objectives, self.violation, self.margins) if self.valid else {}


def _malformed(what: str, value: Any) -> ObjectiveError:
    return ObjectiveError(f"{what}, but it returned {repr(value)[:MAX_SHOWN]}")


def _number(value: Any, what: str) -> float:
    value = value.item() if isinstance(value, np.ndarray) and value.size == 1 else value
    # True would mean a broken constraint, which is seldom what its author thinks.
    if isinstance(value, bool | np.bool_) or not isinstance(value, numbers.Real):
        raise _malformed(f"{what} must be a number", value)
    return float(value)


def _items(values: Any) -> list[Any]:
    return list(values) if isinstance(values, list | tuple) or np.ndim(values) else [values]


def margins_of(values: Any, kind: str, tolerance: float | None = None) -> dict[str, float]:
    """With a tolerance, the values are of equalities."""
    if not isinstance(values, Mapping):
        values = {f"{kind}_{number}": value for number, value in enumerate(_items(values), 1)}
    found = {str(name): _number(value, f"the {kind} {name}") for name, value in values.items()}
    return {name: 0.0 - v if tolerance is None else tolerance - abs(v) for name, v in found.items()}


def _plain(value: Any) -> Any:
    value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value if isinstance(value, str | int | float | None) else str(value)


def outcome_of(result: Any, objectives: int, tolerance: float) -> Outcome:
    """Raises ObjectiveError if the result has another form than it must."""
    rest = dict(result) if isinstance(result, Mapping) else {"objective": result}
    if "objective" not in rest:
        raise _malformed("a mapping must have the key 'objective'", result)
    values = _items(rest.pop("objective"))
    if not all(isinstance(value, numbers.Real | np.ndarray) for value in values):
        raise _malformed("the objective must be a number, or a mapping with 'objective'", result)
    if len(values) != objectives:
        remedy = f"for {len(values)} objectives, set problem.objective_count={len(values)}"
        raise _malformed(f"there must be {objectives} objective(s) ({remedy})", result)
    margins = margins_of(rest.pop("constraints", ()), "constraint")
    margins |= margins_of(rest.pop("equalities", ()), "equality", tolerance)
    recorded = {str(name): _plain(value) for name, value in rest.items()}
    return Outcome(tuple(_number(value, "the objective") for value in values), margins, recorded)
