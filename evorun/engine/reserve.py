"""How a noisy run divides its budget between the search and the closing draws."""

from bisect import bisect_left

from evorun.engine.interfaces import Problem

SMALL_BUDGET_SHARE = 0.2
# Past about 400 evaluations the reserve grows more slowly, since further draws add ever less.
FACTOR, POWER = 1.5, 2 / 3
# Fewer draws say next to nothing of their spread.
LEAST_DRAWS = 3


def reserve(total: int) -> int:
    """It never grows by more than the total does, so `search_share` takes every value."""
    usual = int(min(SMALL_BUDGET_SHARE * total, FACTOR * total**POWER))
    return min(total // 2, max(LEAST_DRAWS, usual))


def search_share(total: int) -> int:
    return total - reserve(total)


def total_for(searched: int) -> int:
    """The least budget that gives the search this share."""
    return bisect_left(range(2 * searched + 1), searched, key=search_share)


def searched_of(problem: Problem, total: int) -> int:
    """The evaluations of a budget that the algorithm can plan with."""
    return total if problem.traits.repeatable else search_share(total)
