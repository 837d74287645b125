"""Selection probabilities for fitness-proportional selection, with fitness scaling."""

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


class _ScalingFactor(Struct):
    factor: float


# A scaling moves the origin from which weights are measured. The largest weight is 1.
@kernel
def _raw(_: _ScalingFactor, lowest: float, mean: float, deviation: float) -> float:
    return 0.0


@kernel
def _window(_: _ScalingFactor, lowest: float, mean: float, deviation: float) -> float:
    """De Jong (1975)."""
    return lowest


@kernel
def _sigma(setting: _ScalingFactor, lowest: float, mean: float, deviation: float) -> float:
    """Forrest's sigma truncation (Goldberg 1989)."""
    return mean - setting.factor * deviation


@kernel
def _linear(setting: _ScalingFactor, lowest: float, mean: float, deviation: float) -> float:
    """Goldberg (1989): the best expects `factor` copies, unless the worst would fall below none."""
    return min(lowest, mean - (1.0 - mean) / (setting.factor - 1.0))


SCALINGS: dict[str, Callable[..., float]] = {
    "raw": _raw,
    "window": _window,
    "sigma": _sigma,
    "linear": _linear,
}


class FitnessScaling(Struct):
    """The rule that turns fitness into selection probabilities, and room for them."""

    maximize: bool
    origin: Routine
    probabilities: Array


def fitness_scaling(
    task: Task, population: int, kind: str = "raw", factor: float = 2.0
) -> FitnessScaling:
    origin = Routine(SCALINGS[kind], _ScalingFactor(factor=factor)).link(0.0, 0.0, 0.0)
    return FitnessScaling(maximize=task.maximize, origin=origin, probabilities=np.zeros(population))


class Proportional(Selection):
    """Selection in proportion to scaled fitness."""

    scaling: Literal["raw", "window", "sigma", "linear"]
    scaling_factor: Annotated[Real, Field(gt=1)]

    @property
    def fits_schema_theorem(self) -> bool:
        return self.scaling == "raw"

    def scaling_for(self, task: Task, population: int) -> FitnessScaling:
        return fitness_scaling(task, population, self.scaling, self.scaling_factor)


@kernel
def _weigh(group: Population, maximize: bool, weights: Array) -> None:
    """Weights from 0 to 1, and NaN for a member that cannot be selected.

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
def selection_probabilities(scaling: FitnessScaling, group: Population) -> Array:
    """Each member's probability of being drawn as a parent."""
    probabilities = scaling.probabilities[: group.size]
    _weigh(group, scaling.maximize, probabilities)
    count, lowest, shortfall, squares = 0, 1.0, 0.0, 0.0
    for weight in probabilities:
        if not np.isnan(weight):
            count, lowest = count + 1, min(lowest, weight)
            shortfall, squares = shortfall + (1.0 - weight), squares + (1.0 - weight) ** 2
    deviation = math.sqrt(abs(squares / count - (shortfall / count) ** 2))
    origin = scaling.origin(lowest, 1.0 - shortfall / count, deviation)
    # Among equals, any scaling would leave every weight 0.
    origin = origin if origin < 1.0 else 0.0
    total = 0.0
    for member in range(group.size):
        weight = probabilities[member]
        probabilities[member] = weight - origin if weight > origin else 0.0
        total += probabilities[member]
    for member in range(group.size):
        probabilities[member] /= total
    return probabilities
