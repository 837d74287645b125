"""Two classic constrained designs. Each constraint is scaled by its limit."""

import math
from dataclasses import replace
from typing import Any, ClassVar

from evorun.problems.own.function import PythonFunction

from evorun import registry
from evorun.engine.interfaces import Problem, Traits


def welded_beam(
    weld_size: float, weld_length: float, height: float, width: float
) -> dict[str, Any]:
    """A cantilever welded to a wall (Ragsdell and Phillips 1976), in inches and pounds."""
    load, length, young, shear = 6000.0, 14.0, 30e6, 12e6
    weld_area, half_depth = math.sqrt(2) * weld_size * weld_length, (weld_size + height) / 2
    radius = math.hypot(weld_length / 2, half_depth)
    polar_moment = 2 * weld_area * (weld_length**2 / 12 + half_depth**2)
    direct, torsion = load / weld_area, load * (length + weld_length / 2) * radius / polar_moment
    stress = math.sqrt(direct**2 + direct * torsion * weld_length / radius + torsion**2)
    buckling = 4.013 * young * height * width**3 / (6 * length**2)
    buckling *= 1 - height / (2 * length) * math.sqrt(young / (4 * shear))
    bar_cost = 0.04811 * height * width * (length + weld_length)
    return {
        "objective": 1.10471 * weld_size**2 * weld_length + bar_cost,
        "constraints": {
            "shear": stress / 13_600 - 1,
            "bending": 6 * load * length / (width * height**2) / 30_000 - 1,
            "weld_fits": weld_size - width,
            "material": (0.10471 * weld_size**2 + bar_cost) / 5 - 1,
            "least_weld": 1 - weld_size / 0.125,
            "deflection": 4 * load * length**3 / (young * height**3 * width) / 0.25 - 1,
            "buckling": 1 - buckling / load,
        },
    }


def pressure_vessel(shell: float, head: float, radius: float, length: float) -> dict[str, Any]:
    """A cylinder with round heads, from plates in sixteenths of an inch (Sandgren 1990)."""
    cost = 0.6224 * shell * radius * length + 1.7781 * head * radius**2
    return {
        "objective": cost + shell**2 * (3.1661 * length + 19.84 * radius),
        "constraints": {
            "shell": 0.0193 * radius - shell,
            "head": 0.00954 * radius - head,
            "volume": 1 - math.pi * radius**2 * (length + 4 / 3 * radius) / 1_296_000,
        },
    }


class _KnownDesign(Problem):
    """Solved exactly as a user's own function would be, but with no settings of its own."""

    variables: ClassVar[dict[str, dict[str, float]]]
    function: ClassVar[str]

    def as_planned(self) -> Problem:
        settings = {"function": f"{__name__}:{self.function}", "variables": self.variables}
        return _BuiltInFunction.model_validate(
            registry.find("problem", "python").defaults | settings
        )


class _BuiltInFunction(PythonFunction):
    """A cheap function without side effects, so that its runs can go side by side."""

    @property
    def traits(self) -> Traits:
        return replace(super().traits, parallel_safe=True)

    @property
    def uses_workers(self) -> bool:
        return False


class WeldedBeam(_KnownDesign):
    """The welded beam design problem: four variables and seven constraints."""

    function = "welded_beam"
    variables: ClassVar = {
        "weld_size": {"low": 0.1, "high": 2},
        "weld_length": {"low": 0.1, "high": 10},
        "height": {"low": 0.1, "high": 10},
        "width": {"low": 0.1, "high": 2},
    }


class PressureVessel(_KnownDesign):
    """The pressure vessel design problem: four variables and three constraints."""

    function = "pressure_vessel"
    variables: ClassVar = {
        "shell": {"low": 0.0625, "high": 6.1875, "step": 0.0625},
        "head": {"low": 0.0625, "high": 6.1875, "step": 0.0625},
        "radius": {"low": 10, "high": 200},
        "length": {"low": 10, "high": 200},
    }
