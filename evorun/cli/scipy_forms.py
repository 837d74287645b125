"""SciPy's forms of bounds and constraints, as evorun's settings and as one function.

A child process imports this module to call the function, so SciPy is imported only where needed.
"""

import itertools
import math
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from evorun.errors import InputError

BOUNDS_FORMS = "a (low, high) for each variable, a scipy.optimize.Bounds, or a mapping by name"
CONSTRAINT_FORMS = (
    "a LinearConstraint, NonlinearConstraint, Bounds, or {'type': 'ineq' or 'eq', 'fun': ...}"
)


def _named_variable(name: str, given: Any) -> Any:
    if isinstance(given, Mapping):
        return given
    if not isinstance(given, tuple | list | np.ndarray) or len(given) != 2:
        raise InputError(
            f"bounds[{name!r}] must be (low, high), or a mapping such as {{'choices': [...]}}."
        )
    return {"low": given[0], "high": given[1]}


def _pairs(bounds: Any, x0: Any) -> list[list[float]]:
    """One pair can stand for all of x0's variables."""
    from scipy.optimize import Bounds

    try:
        given = np.broadcast(bounds.lb, bounds.ub) if isinstance(bounds, Bounds) else bounds
        pairs = [
            [-math.inf if low is None else float(low), math.inf if high is None else float(high)]
            for low, high in given
        ]
    except (TypeError, ValueError) as error:
        raise InputError(f"bounds must be {BOUNDS_FORMS}.") from error
    if not pairs:
        raise InputError(f"bounds is empty. It must be {BOUNDS_FORMS}.")
    return pairs * np.size(x0) if len(pairs) == 1 and x0 is not None else pairs


def _variable(name: str, low: float, high: float, is_integer: bool) -> dict[str, Any]:
    if not is_integer:
        return {"low": low, "high": high}
    first, last = float(np.ceil(low)), float(np.floor(high))
    if first > last:
        raise InputError(f"{name} is an integer, but there is none in [{low:g}, {high:g}].")
    return {"low": first, "high": last, "type": "int"}


def space_settings(bounds: Any, integrality: ArrayLike | None, x0: Any) -> dict[str, Any]:
    """A vector with integers in it is searched as the named variables x1, x2 and so on."""
    if isinstance(bounds, Mapping):
        if integrality is not None:
            raise InputError("Named variables take no integrality. Give each 'type': 'int'.")
        return {"variables": {name: _named_variable(name, v) for name, v in bounds.items()}}
    pairs = _pairs(bounds, x0)
    if integrality is None or not np.any(integrality):
        return {"low": [low for low, _ in pairs], "high": [high for _, high in pairs]}
    if np.size(integrality) not in (1, len(pairs)):
        raise InputError(f"integrality must have one value, or one for each of {len(pairs)}.")
    integers = np.broadcast_to(np.ravel(integrality), len(pairs))
    return {
        "variables": {
            f"x{at + 1}": _variable(f"x{at + 1}", low, high, integers[at])
            for at, (low, high) in enumerate(pairs)
        }
    }


@dataclass(frozen=True)
class Constraint:
    """low <= function(x, *args) <= high for each value, which is an equality where they meet."""

    function: Callable[..., Any]
    # A (low, high) for each value, or one for all.
    limits: list[tuple[float, float]]
    args: tuple[Any, ...] = ()
    # Whether it takes the values of named variables as a vector, and not as keywords.
    takes_vector: bool = False

    def _values(self, design: Any) -> list[float]:
        if not isinstance(design, dict):
            result = self.function(design.copy(), *self.args)
        elif self.takes_vector:
            result = self.function(np.array([*design.values()], float))
        else:
            result = self.function(*self.args, **design)
        values = np.asarray(result).ravel()
        if values.dtype.kind not in "iuf":
            raise TypeError(f"a constraint must return real numbers, but one returned {result!r}")
        if len(self.limits) not in (1, len(values)):
            raise TypeError(f"a constraint has {len(values)} values but {len(self.limits)} limits")
        return list(values.tolist())

    def add_to(self, constraints: list[float], equalities: list[float], design: Any) -> None:
        for value, (low, high) in zip(self._values(design), itertools.cycle(self.limits)):
            if low == high:
                equalities.append(value - low)
                continue
            if low > -math.inf:
                constraints.append(low - value)
            if high < math.inf:
                constraints.append(value - high)


def as_arguments(args: Any) -> tuple[Any, ...]:
    return args if isinstance(args, tuple) else (args,)


def _limits(given: Any, name: str) -> list[tuple[float, float]]:
    try:
        limits = [(float(low), float(high)) for low, high in np.broadcast(given.lb, given.ub)]
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must have as many numbers in lb as in ub.") from error
    for low, high in limits:
        if not (low <= high and low < math.inf and high > -math.inf):
            raise InputError(f"{name} has the limits [{low:g}, {high:g}], which nothing can meet.")
    return limits


def _constraint(given: Any, name: str, length: int) -> Constraint:
    from scipy.optimize import Bounds, LinearConstraint, NonlinearConstraint

    if isinstance(given, Mapping):
        high = {"ineq": math.inf, "eq": 0.0}.get(str(given.get("type")).lower())
        if high is not None and callable(given.get("fun")):
            args = given.get("args", ())
            args = tuple(args) if isinstance(args, list) else as_arguments(args)
            return Constraint(given["fun"], [(0.0, high)], args)
    if not isinstance(given, Bounds | LinearConstraint | NonlinearConstraint):
        raise InputError(f"{name} must be {CONSTRAINT_FORMS}.")
    if np.any(given.keep_feasible):
        message = f"keep_feasible is ignored: designs that violate {name} are evaluated too."
        warnings.warn(message, stacklevel=4)
    if isinstance(given, NonlinearConstraint):
        return Constraint(given.fun, _limits(given, name))
    if isinstance(given, Bounds):
        return Constraint(np.asarray, _limits(given, name), takes_vector=True)
    if given.A.shape[1] != length:
        raise InputError(f"{name} has {given.A.shape[1]} columns, for {length} variables.")
    return Constraint(given.A.dot, _limits(given, name), takes_vector=True)


def constraints_of(given: Any, length: int) -> list[Constraint]:
    """From one or from several, on this many variables."""
    if given is None:
        return []
    if isinstance(given, Mapping) or not isinstance(given, Iterable):
        given = [given]
    constraints = []
    for at, each in enumerate(given):
        constraints.append(_constraint(each, f"constraints[{at}]", length))
    return constraints


def _joined(own: Any, more: list[float], kind: str) -> Any:
    """The function's own values come first, and keep their names."""
    if not isinstance(own, Mapping):
        return [*np.ravel(own), *more]
    names = (name for n in itertools.count(1) if (name := f"{kind}_{n}") not in own)
    return {**own, **dict(zip(names, more, strict=False))}


@dataclass
class Objective:
    """The user's function and constraints, as one function of the form that evorun calls."""

    function: Callable[..., Any]
    args: tuple[Any, ...]
    constraints: list[Constraint]
    takes_keywords: bool
    # Of the calls that were made in this process.
    calls: int = 0
    first_error: Exception | None = None

    def __call__(self, vector: Any = None, /, **named: Any) -> Any:
        if vector is None and not self.takes_keywords:
            vector = np.array([*named.values()], float).T
        try:
            if self.constraints:
                return self._with_constraints(named if vector is None else vector)
            self.calls += 1
            return self.function(**named) if vector is None else self.function(vector, *self.args)
        except Exception as error:
            self.first_error = self.first_error or error
            raise

    def _with_constraints(self, design: Any) -> Any:
        added: dict[str, list[float]] = {"constraints": [], "equalities": []}
        for constraint in self.constraints:
            constraint.add_to(added["constraints"], added["equalities"], design)
        self.calls += 1
        is_named = isinstance(design, dict)
        result = self.function(**design) if is_named else self.function(design, *self.args)
        if not isinstance(result, Mapping):
            return {"objective": result} | added
        for key, kind in (("constraints", "constraint"), ("equalities", "equality")):
            added[key] = _joined(result.get(key, ()), added[key], kind)
        return {**result, **added}
