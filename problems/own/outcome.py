"""What one call gave, from whatever the user's code returned."""

import math
import numbers
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from evorun.compiled import Array
from evorun.engine.context import ObjectiveError
from evorun.engine.recheck import Figures, figures_of
from evorun.engine.responses import Response

MAX_SHOWN = 200
NO_VALUES = np.zeros(0)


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
    residuals: Array = field(default_factory=lambda: NO_VALUES, compare=False)

    @property
    def response(self) -> Response:
        constraints = [-m for name, m in self.margins.items() if name not in self.equalities]
        equalities = np.array([*self.equalities.values()]) if self.equalities else NO_VALUES
        return Response(np.array(constraints), equalities, self.residuals)

    @property
    def violation(self) -> float:
        return float(sum([-margin for margin in self.margins.values() if not margin >= 0]))

    @property
    def valid(self) -> bool:
        return not self.error and all(map(math.isfinite, (*self.objectives, self.violation)))

    @property
    def figures(self) -> Figures:
        return figures_of(self.objectives, self.violation, self.margins) if self.valid else {}


def _malformed(what: str, value: Any) -> ObjectiveError:
    return ObjectiveError(f"{what}, but it returned {repr(value)[:MAX_SHOWN]}")


def _number(value: Any, what: str) -> float:
    if isinstance(value, float):
        return float(value)
    # NumPy's, and the tensors of JAX and PyTorch.
    if hasattr(value, "item") and math.prod(np.shape(value)) == 1:
        value = value.item()
    # True would mean a broken constraint, which is seldom what its author thinks.
    if isinstance(value, bool | np.bool_) or not isinstance(value, numbers.Real):
        raise _malformed(f"{what} must be a number", value)
    return float(value)


def _items(values: Any) -> list[Any]:
    if isinstance(values, float):
        return [values]
    if type(values) is np.ndarray and values.ndim == 1:
        return list(values.tolist())
    return list(values) if isinstance(values, (list, tuple)) or np.ndim(values) else [values]


@lru_cache(16)
def _numbered_names(kind: str, count: int) -> list[str]:
    return [f"{kind}_{number + 1}" for number in range(count)]


def _named_numbers(values: Any, kind: str) -> dict[str, float]:
    if isinstance(values, Mapping):
        pairs = zip(map(str, values), values.values(), strict=True)
    else:
        items = _items(values)
        pairs = zip(_numbered_names(kind, len(items)), items, strict=True)
    # The text of an error takes longer to make than all the rest.
    return {
        name: float(value) if isinstance(value, float) else _number(value, f"the {kind} {name}")
        for name, value in pairs
    }


def margins_of(values: Any, kind: str) -> dict[str, float]:
    return {name: 0.0 - value for name, value in _named_numbers(values, kind).items()}


def _flattened(values: Any) -> Array:
    """A masked value stands for a missing measurement, and counts as 0."""
    values = [*values.values()] if isinstance(values, Mapping) else values
    if isinstance(values, (list, tuple)) and not all(isinstance(v, float) for v in values):
        return np.concatenate([_flattened(part) for part in values])
    array = np.asarray(np.ma.filled(values, 0)).ravel()
    if array.dtype.kind not in "iuf":
        raise TypeError
    return array


def _residuals(values: Any) -> Array:
    """From an array of any shape, or from several in a list or a mapping."""
    with suppress(TypeError, ValueError, RecursionError):
        # A copy, since the user's code may fill the same array at its next call.
        if len(residuals := _flattened(values).astype(float)):
            return residuals
    raise _malformed("the residuals must be one or more real numbers", values)


def _sum_of_squares(residuals: Array) -> float:
    """Not a dot product, whose rounding would depend on the threads of BLAS."""
    with np.errstate(all="ignore"):
        return float(np.square(residuals).sum())


def _plain(value: Any) -> Any:
    value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value if isinstance(value, str | int | float | None) else str(value)


def outcome_of(result: Any, objectives: int, tolerance: float) -> Outcome:
    """Raises ObjectiveError if the result has another form than it must."""
    rest = dict(result) if isinstance(result, Mapping) else {"objective": result}
    residuals = NO_VALUES
    if "objective" not in rest:
        if "residuals" not in rest:
            raise _malformed("a mapping must have the key 'objective' or 'residuals'", result)
        residuals = _residuals(rest.pop("residuals"))
        rest["objective"] = _sum_of_squares(residuals)
    values = _items(rest.pop("objective"))
    if not all(isinstance(v, (float, numbers.Real)) or hasattr(v, "item") for v in values):
        raise _malformed("the objective must be a number, or a mapping with 'objective'", result)
    if len(residuals) and objectives > 1:
        raise ObjectiveError("residuals make one objective, so leave out problem.objective_count")
    if len(values) != objectives:
        remedy = f"for {len(values)} objectives, set problem.objective_count={len(values)}"
        raise _malformed(f"there must be {objectives} objective(s) ({remedy})", result)
    margins = margins_of(rest.pop("constraints"), "constraint") if "constraints" in rest else {}
    equalities = _named_numbers(rest.pop("equalities"), "equality") if "equalities" in rest else {}
    margins |= {name: tolerance - abs(value) for name, value in equalities.items()}
    recorded = {str(name): _plain(value) for name, value in rest.items()}
    found = tuple(_number(value, "the objective") for value in values)
    return Outcome(found, margins, recorded, equalities=equalities, residuals=residuals)
