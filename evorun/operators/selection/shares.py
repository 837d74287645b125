"""Each member's share of the parents, for the kinds of selection that go by fitness."""

import math
from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.engine.interfaces import Task
from evorun.engine.population import Population, best_member, has_failed
from evorun.operators.roles import Selection
from evorun.settings import Real


class Strength(Struct):
    factor: float


# A scaling moves the origin from which weights are measured. The largest weight is 1.
@kernel
def _raw(_: Strength, lowest: float, mean: float, deviation: float) -> float:
    return 0.0


@kernel
def _window(_: Strength, lowest: float, mean: float, deviation: float) -> float:
    """De Jong (1975)."""
    return lowest


@kernel
def _sigma(strength: Strength, lowest: float, mean: float, deviation: float) -> float:
    """Forrest's sigma truncation (Goldberg 1989)."""
    return mean - strength.factor * deviation


@kernel
def _linear(strength: Strength, lowest: float, mean: float, deviation: float) -> float:
    """Goldberg (1989): the best expects `factor` copies, unless the worst would fall below none."""
    return min(lowest, mean - (1.0 - mean) / (strength.factor - 1.0))


SCALINGS: dict[str, Callable[..., float]] = {
    "raw": _raw,
    "window": _window,
    "sigma": _sigma,
    "linear": _linear,
}


class Wheel(Struct):
    maximize: bool
    origin: Routine
    shares: Array


def wheel_for(task: Task, population: int, scaling: str = "raw", factor: float = 2.0) -> Wheel:
    origin = Routine(SCALINGS[scaling], Strength(factor=factor)).link(0.0, 0.0, 0.0)
    return Wheel(maximize=task.maximize, origin=origin, shares=np.zeros(population))


class Proportional(Selection):
    scaling: Literal["raw", "window", "sigma", "linear"]
    scaling_factor: Annotated[Real, Field(gt=1)]

    @property
    def fits_schema_theorem(self) -> bool:
        return self.scaling == "raw"

    def wheel(self, task: Task, population: int) -> Wheel:
        return wheel_for(task, population, self.scaling, self.scaling_factor)


@kernel
def _weigh(group: Population, maximize: bool, weights: Array) -> None:
    """Weights from 0 to 1, and NaN for a member that gets no share.

    Maximised fitness that is nowhere negative is used raw. Any other is measured from the worst
    member, who keeps 1/n of the spread. Infeasible members count only if none is feasible, and
    then by their violation.
    """
    least_violation = group.violations[best_member(group)]
    lowest, highest = np.inf, -np.inf
    for member in range(group.size):
        violation = group.violations[member]
        if least_violation == np.inf:
            weights[member] = 0.0
        elif has_failed(group, member) or violation > least_violation == 0.0:
            weights[member] = np.nan
            continue
        else:
            # Halved, so that no difference of two can overflow.
            weights[member] = -0.5 * (violation if violation else group.costs[member, 0])
        lowest, highest = min(lowest, weights[member]), max(highest, weights[member])
    origin, floor = (0.0, 0.0) if maximize and lowest >= 0.0 else (lowest, 1.0 / group.size)
    for member in range(group.size):
        if not np.isnan(weights[member]):
            height = (weights[member] - origin) / (highest - origin) if highest > origin else 1.0
            weights[member] = (height + floor) / (1.0 + floor)


@kernel
def fill_shares(wheel: Wheel, group: Population) -> Array:
    """Shares that sum to 1."""
    shares = wheel.shares[: group.size]
    _weigh(group, wheel.maximize, shares)
    count, lowest, lack, squares = 0, 1.0, 0.0, 0.0
    for weight in shares:
        if not np.isnan(weight):
            count, lowest = count + 1, min(lowest, weight)
            lack, squares = lack + (1.0 - weight), squares + (1.0 - weight) ** 2
    deviation = math.sqrt(abs(squares / count - (lack / count) ** 2))
    origin = wheel.origin(lowest, 1.0 - lack / count, deviation)
    # Among equals, any scaling would leave nothing to share.
    origin = origin if origin < 1.0 else 0.0
    total = 0.0
    for member in range(group.size):
        shares[member] = shares[member] - origin if shares[member] > origin else 0.0
        total += shares[member]
    for member in range(group.size):
        shares[member] /= total
    return shares
