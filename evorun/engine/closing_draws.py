"""Choosing among finalists, and then estimating the winner from draws that had no part in that.

The choice is by successive halving (Karnin, Koren and Somekh 2013): each round gives the finalists
that are left the same number of draws, and keeps the better half by all their draws so far.
"""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np

from evorun.compiled import Array
from evorun.engine.estimates import Details, Estimate, add_details, estimate_from
from evorun.engine.finalists import ranking

# Of the draws, those that choose. None do where that would leave too few for a standard error.
CHOOSING_SHARE = 0.45
LEAST_FRESH_DRAWS = 3
MAX_FINALISTS = 32
DRAWS_PER_FRONT_POINT = 3
# A finalist that only just meets a noisy constraint would miss it in half of all estimates.
CAUTIOUS_QUANTILE = 0.75
# The algorithm's own estimate rests on far more draws than any round has, so it starts each round
# this many standard errors ahead.
HEAD_START = 3.0


def _rounds(finalists: int, winners: int) -> int:
    return math.ceil(math.log2(finalists / winners))


@dataclass
class ClosingDraws:
    """The draws that are planned, and the scores of those that have been made."""

    finalists: Array
    # The finalists that are left, as rows of the above. Once there are only `winners`, all further
    # draws are fresh ones.
    left: Array
    winners: int
    size: int
    choosing_budget: int
    # The finalist of each draw that is planned so far, and the scores of the first of them.
    planned: Array
    costs: Array
    violations: Array
    # Whether the first finalist is the algorithm's own estimate of the optimum.
    has_favourite: bool = False
    first_fresh: int = 0
    # Of the fresh draws of a lone winner.
    details: Details = field(default_factory=dict)

    @classmethod
    def among(
        cls, candidates: Array, size: int, objectives: int, has_favourite: bool = False
    ) -> Self:
        """With as many of the first candidates as this many draws can tell apart."""
        budget = max(0, min(int(CHOOSING_SHARE * size), size - LEAST_FRESH_DRAWS))
        room = max(1, (size - budget) // DRAWS_PER_FRONT_POINT) if objectives > 1 else 1
        # A front keeps only half of its candidates, so that there is something to choose.
        winners = min(room, (len(candidates) + 1) // 2)
        counts = range(winners, min(len(candidates), MAX_FINALISTS * winners) + 1)
        count = max(n for n in counts if n * _rounds(n, winners) <= budget)
        draws = cls(
            finalists=candidates[:count],
            left=np.arange(count),
            winners=winners,
            size=size,
            choosing_budget=budget,
            planned=np.zeros(0, np.int64),
            costs=np.zeros((0, objectives)),
            violations=np.zeros(0),
            has_favourite=has_favourite,
        )
        draws._plan()
        return draws

    @property
    def done(self) -> int:
        return len(self.violations)

    @property
    def is_choosing(self) -> bool:
        return len(self.left) > self.winners

    @property
    def fresh(self) -> int:
        return 0 if self.is_choosing else self.done - self.first_fresh

    def _plan(self) -> None:
        """The finalists take turns, so that one that always fails makes no streak of failures."""
        count = self.size - len(self.planned)
        if self.is_choosing:
            share = (self.choosing_budget - self.done) // _rounds(len(self.left), self.winners)
            count = share - share % len(self.left)
        self.planned = np.append(self.planned, np.resize(self.left, count))

    def extend(self, count: int) -> None:
        self.size += count
        self._plan()

    def stop(self) -> None:
        self.size, self.planned = self.done, self.planned[: self.done]

    def upcoming(self, count: int) -> Array:
        """The finalists of at most so many next draws, none of which depends on another."""
        return self.planned[self.done : self.done + count]

    def record(self, costs: Array, violations: Array, details: list[Details]) -> None:
        self.costs = np.concatenate([self.costs, costs])
        self.violations = np.append(self.violations, violations)
        if len(self.left) == 1:
            for each, violation in zip(details, violations, strict=True):
                add_details(self.details, each if violation < np.inf else {})
        if self.is_choosing and self.done == len(self.planned):
            self._halve()
            self.first_fresh = self.done
            self._plan()

    def _halve(self) -> None:
        found = self.estimates(0, CAUTIOUS_QUANTILE)
        # A finalist that fails more often than not is of no use, whatever its other draws say.
        made = np.bincount(self.planned)[self.left]
        failing = made > [2 * each.draws for each in found]
        violations = np.where(failing, np.inf, [each.violation for each in found])
        costs = np.array([each.costs for each in found])
        if self.has_favourite and self.left.min() == 0:
            errors = [each.errors[0] for each in found if each.draws > 1]
            costs[self.left.argmin()] -= HEAD_START * np.median(errors) if errors else np.inf
        order = ranking(costs, violations)
        self.left = self.left[order[: max(self.winners, (len(order) + 1) // 2)]]

    def estimates(self, first: int, quantile: float = 0.5) -> list[Estimate]:
        """Of each finalist that is left, from this draw on."""
        drawn = (first + np.flatnonzero(self.planned[first : self.done] == at) for at in self.left)
        return [estimate_from(self.costs[rows], self.violations[rows], quantile) for rows in drawn]

    def dump(self) -> dict[str, Any]:
        return vars(self) | {"details": json.dumps(self.details)}

    @classmethod
    def loaded(cls, saved: Mapping[str, Any]) -> Self:
        values = {each.name: saved[each.name] for each in fields(cls)}
        return cls(**values | {"details": json.loads(values["details"])})
