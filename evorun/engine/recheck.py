"""Evaluating a recorded design again, to see whether the objective is still the one it was."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from evorun.records.folder import UNSCORED

# What an evaluation gave, by name: the objectives, and the constraints' margins.
Figures = dict[str, float]
# Another processor, or a batch of another size, may round the last digits differently.
RELATIVE_ROUNDING = 1e-9
ROUNDING_NEAR_ZERO = 1e-12
# A gap this many times that between two fresh evaluations is not put down to noise.
BEYOND_NOISE = 1000
NOISY = "The objective is noisy, so evorun cannot check that earlier results still hold for it."


def figures_of(
    objectives: Sequence[float], violation: float, margins: Mapping[str, float]
) -> Figures:
    numbers = [""] if len(objectives) == 1 else [f" {n + 1}" for n in range(len(objectives))]
    named = {f"objective{n}": float(value) for n, value in zip(numbers, objectives, strict=True)}
    named |= {f"margin of {name}": margin for name, margin in margins.items()}
    return {k: v for k, v in named.items() if abs(v) != UNSCORED} | {"violation": violation}


class Recheck(NamedTuple):
    """What came of evaluating a recorded design again."""

    # What differs, in words. Empty if nothing does.
    mismatch: str = ""
    is_noisy: bool = False


def recheck(
    recorded: Figures, evaluate: Callable[[int], Figures], tolerance: Mapping[str, float]
) -> Recheck:
    """`evaluate` takes 0, and then 1 if a second evaluation must tell an edit from noise.

    `tolerance` is absolute, and by name.
    """

    def agree(name: str, one: float, other: float) -> bool:
        usual = RELATIVE_ROUNDING * (not name.startswith("objective"))
        least = tolerance.get(name, usual)
        return math.isclose(one, other, rel_tol=RELATIVE_ROUNDING, abs_tol=least)

    def differing(fresh: Figures) -> list[str]:
        return [n for n, value in recorded.items() if not agree(n, value, fresh.get(n, math.nan))]

    if not differing(first := evaluate(0)):
        return Recheck()
    if not differing(second := evaluate(1)):
        return Recheck(is_noisy=bool(first))
    if not (first or second):
        return Recheck("it fails now")
    first, second = first or second, second or first
    for name in differing(first):
        was, now = recorded[name], first.get(name, math.nan)
        if not abs(now - was) <= BEYOND_NOISE * abs(now - second.get(name, math.nan)):
            shown = f"is now {now:.10g}" if name in first else "is now missing"
            return Recheck(f"its {name} was {was:.10g}, and {shown}")
    return Recheck(is_noisy=True)
