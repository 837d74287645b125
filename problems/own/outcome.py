"""What one call gave, from whatever the user's code returned."""

import math
import numbers
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evorun.engine.context import ObjectiveError
from evorun.engine.recheck import Figures, figures_of
from evorun.engine.responses import Response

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
    # The margin of an equality does not say on which side it is missed, so its value is kept too.
    equalities: dict[str, float] = field(default_factory=dict)
    residuals: list[float] = field(default_factory=list)

    @property
    def response(self) -> Response:
        constraints = [-m for name, m in self.margins.items() if name not in self.equalities]
        return Response(*map(np.array, (constraints, [*self.equalities.values()], self.residuals)))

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


def _named_numbers(values: Any, kind: str) -> dict[str, float]:
    if not isinstance(values, Mapping):
        values = {f"{kind}_{number}": value for number, value in enumerate(_items(values), 1)}
    return {str(name): _number(value, f"the {kind} {name}") for name, value in values.items()}


def margins_of(values: Any, kind: str) -> dict[str, float]:
    return {name: 0.0 - value for name, value in _named_numbers(values, kind).items()}


def _residuals(values: Any) -> list[float]:
    """From an array of any shape, or from several in a list or a mapping."""
    parts = [*values.values()] if isinstance(values, Mapping) else values
    residuals = (
        np.concatenate(parts, axis=None)
        if isinstance(parts, list | tuple) and parts
        else np.ravel(parts)
    )
    if residuals.dtype.kind not in "iuf" or residuals.size == 0:
        raise _malformed("the residuals must be one or more real numbers", values)
    return list(residuals.astype(float).tolist())


def _plain(value: Any) -> Any:
    value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value if isinstance(value, str | int | float | None) else str(value)


def outcome_of(result: Any, objectives: int, tolerance: float) -> Outcome:
    """Raises ObjectiveError if the result has another form than it must."""
    rest = dict(result) if isinstance(result, Mapping) else {"objective": result}
    residuals = []
    if "objective" not in rest:
        if "residuals" not in rest:
            raise _malformed("a mapping must have the key 'objective' or 'residuals'", result)
        residuals = _residuals(rest.pop("residuals"))
        rest["objective"] = sum(value * value for value in residuals)
    values = _items(rest.pop("objective"))
    if not all(isinstance(value, numbers.Real | np.ndarray) for value in values):
        raise _malformed("the objective must be a number, or a mapping with 'objective'", result)
    if len(values) != objectives:
        remedy = f"for {len(values)} objectives, set problem.objective_count={len(values)}"
        raise _malformed(f"there must be {objectives} objective(s) ({remedy})", result)
    margins = margins_of(rest.pop("constraints", ()), "constraint")
    equalities = _named_numbers(rest.pop("equalities", ()), "equality")
    margins |= {name: tolerance - abs(value) for name, value in equalities.items()}
    recorded = {str(name): _plain(value) for name, value in rest.items()}
    found = tuple(_number(value, "the objective") for value in values)
    return Outcome(found, margins, recorded, equalities=equalities, residuals=residuals)
