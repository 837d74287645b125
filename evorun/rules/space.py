"""A rule list in a row: its count, its default class, and then its rules. The first match decides.

Each input is cut into a few levels. A rule is its class, the lowest level that it allows of each
input, and then the highest. On two levels, that is the ternary condition 0, 1 or #.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evorun.compiled import Array, Routine, Struct, inline, kernel
from evorun.engine.interfaces import Space
from evorun.engine.population import mismatch_share
from evorun.engine.random import Stream, below, uniform

COUNT, DEFAULT, FIRST_RULE = 0, 1, 2
LABEL = 0
MAX_LEVELS = 32
FIRST_RULES = 4


def _roundest_between(low: float, high: float) -> float:
    middle = low / 2 + high / 2
    return next(
        (cut for digits in range(1, 18) if low <= (cut := float(f"{middle:.{digits}g}")) < high),
        low,
    )


def cuts_of(column: Array) -> Array:
    """A value is on the level that counts the cuts below it."""
    values = np.unique(column)
    places = np.arange(len(values) - 1)
    if len(values) > MAX_LEVELS:
        shares = np.quantile(column, np.linspace(0, 1, MAX_LEVELS + 1)[1:-1], method="lower")
        places = np.unique(np.minimum(values.searchsorted(shares), len(values) - 2))
    return np.array([_roundest_between(float(values[at]), float(values[at + 1])) for at in places])


def levels_of(inputs: Array, cuts: Sequence[Array]) -> Array:
    levels = np.empty(inputs.shape, np.uint8)
    for place, each in enumerate(cuts):
        levels[:, place] = each.searchsorted(inputs[:, place])
    return levels


class Cases(Struct):
    """Rows by their levels, from which new rules are made."""

    levels: Array
    labels: Array
    # By input: its highest level.
    tops: Array
    classes: int


@inline
def rules_of(genome: Array, inputs: int) -> Array:
    """All that there is room for."""
    return genome[FIRST_RULE:].reshape(-1, 1 + 2 * inputs)


@inline
def bounds_of(rule: Array) -> tuple[Array, Array]:
    inputs = len(rule) // 2
    return rule[1 : 1 + inputs], rule[1 + inputs :]


@inline
def bounds_about(rng: Stream, level: int, top: int) -> tuple[int, int]:
    """A random interval that holds this level. Either side may reach the end."""
    reach = top // 2 + (top > 1)
    return max(0, level - below(rng, reach + 1)), min(top, level + below(rng, reach + 1))


@kernel
def cover(cases: Cases, rng: Stream, rule: Array) -> None:
    """A rule of a few conditions that is right about a random row."""
    row, (lows, highs) = below(rng, len(cases.levels)), bounds_of(rule)
    rule[LABEL] = cases.labels[row] if len(cases.labels) else below(rng, cases.classes)
    chance = (1 + below(rng, 5)) / len(lows)
    for place in range(len(lows)):
        lows[place], highs[place] = 0, cases.tops[place]
        if uniform(rng) < chance:
            lows[place], highs[place] = bounds_about(
                rng, cases.levels[row, place], cases.tops[place]
            )


@kernel
def _sample(cases: Cases, rng: Stream, genome: Array) -> None:
    rules = rules_of(genome, len(cases.tops))
    genome.fill(0)
    genome[COUNT], genome[DEFAULT] = (
        1 + below(rng, min(FIRST_RULES, len(rules))),
        below(rng, cases.classes),
    )
    for at in range(genome[COUNT]):
        cover(cases, rng, rules[at])


@kernel
def size_of(cases: Cases, genome: Array) -> int:
    """Its rules and their conditions."""
    size, rules = genome[COUNT], rules_of(genome, len(cases.tops))
    for at in range(genome[COUNT]):
        lows, highs = bounds_of(rules[at])
        for place in range(len(lows)):
            size += (lows[place] > 0) + (highs[place] < cases.tops[place])
    return int(size)


@dataclass(frozen=True, eq=False)
class RuleLists(Space):
    """The space of ordered rule lists over discretised inputs."""

    cuts: tuple[Array, ...]
    classes: int
    inputs: Array
    # Empty where the right action is not known.
    labels: Array

    kind = "rules"
    dtype = np.int16

    @classmethod
    def over(cls, inputs: Array, labels: Array, classes: int, max_rules: int) -> "RuleLists":
        length = FIRST_RULE + max_rules * (1 + 2 * inputs.shape[1])
        return cls(length, tuple(map(cuts_of, inputs.T)), classes, inputs, labels)

    @cached_property
    def cases(self) -> Cases:
        return Cases(
            levels=levels_of(self.inputs, self.cuts),
            labels=self.labels.astype(np.int16),
            tops=np.array([len(each) for each in self.cuts]),
            classes=self.classes,
        )

    def sampler(self) -> Routine:
        return Routine(_sample, self.cases)

    def diversity(self) -> Routine:
        return Routine(mismatch_share, Struct())

    def from_values(self, values: Sequence[float]) -> Array:
        return np.array(values, self.dtype)


def rule_lists_of(space: Space) -> RuleLists:
    assert isinstance(space, RuleLists)
    return space
