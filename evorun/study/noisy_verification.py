"""Testing what a noisy run reports against draws with other seeds."""

import math
from typing import Any

import numpy as np

from evorun.compiled import Array
from evorun.engine.estimates import Estimate, estimate_from
from evorun.engine.interfaces import Problem
from evorun.engine.recheck import RELATIVE_ROUNDING
from evorun.engine.scoring import objective_sign, score_points

# The chance that a sound run with normal noise fails, whatever the number of its tests.
FALSE_ALARMS = 1e-4
# Added to the run's seed. No study has seeds that lie so far apart.
SEED_OFFSET = 2**31
LEAST_DRAWS, USUAL_DRAWS = 10, 200
MOST_COSTLY_DRAWS = 30
# With this many, the new mean adds little to the uncertainty of the recorded one.
DRAWS_PER_RECORDED = 4


def recorded_estimates(best: dict[str, Any], objectives: Array, problem: Problem) -> list[Estimate]:
    """Of each point of solution.json. Raises ValueError or TypeError if they are no estimates."""
    errors = np.array(best.get("standard_error"), float).reshape(objectives.shape)
    counts = np.array(best["fresh_draws"], int).reshape(len(objectives))
    if (counts < 1).any() or not (errors[counts > 1] >= 0).all():
        raise ValueError("each mean needs its number of draws and its standard error")
    rows = zip(objective_sign(problem) * objectives, errors, counts.tolist(), strict=True)
    return [Estimate(costs, error, float(best["violation"]), n) for costs, error, n in rows]


def chance_of_gap(recorded: Estimate, fresh: Estimate, objective: int) -> float:
    """Student's two-sided test of the two means, with the larger of the two spreads.

    Both samples are of one distribution if the run is sound. Welch's test would raise false alarms
    where a few draws happen to agree, as when a rare event is not among them.
    """
    from scipy import stats  # Slow to import.

    both = recorded, fresh
    spread = max(np.nan_to_num(each.errors[objective]) * math.sqrt(each.draws) for each in both)
    means = [float(each.costs[objective]) for each in both]
    if math.isclose(*means, rel_tol=RELATIVE_ROUNDING) or recorded.draws + fresh.draws < 3:
        return 1.0
    if spread == 0:
        return 0.0
    gap = abs(means[0] - means[1]) / spread / math.sqrt(1 / recorded.draws + 1 / fresh.draws)
    return float(2 * stats.t.sf(gap, recorded.draws + fresh.draws - 2))


def _chance_of_feasibility(recorded: Estimate, violations: Array) -> float:
    """The verdict is that of at least half the run's draws. Fisher's test compares that share."""
    from scipy import stats

    alike = (violations[violations < np.inf] == 0) == (recorded.violation == 0)
    table = [[(recorded.draws + 1) // 2, recorded.draws // 2], [alike.sum(), (~alike).sum()]]
    return float(stats.fisher_exact(table, "greater").pvalue)


def _draws_to_make(problem: Problem, recorded: Estimate, points: int) -> int:
    if problem.traits.costly:
        return max(LEAST_DRAWS, min(recorded.draws, MOST_COSTLY_DRAWS))
    return max(LEAST_DRAWS, DRAWS_PER_RECORDED * recorded.draws, USUAL_DRAWS // points)


def disagreement(problem: Problem, points: list[Array], estimates: list[Estimate]) -> str | None:
    """What new draws contradict, in words. The problem must have another seed than the run's."""
    counts = [_draws_to_make(problem, each, len(points)) for each in estimates]
    scored = score_points(problem, list(np.repeat(points, counts, axis=0)))
    limit, sign = FALSE_ALARMS / len(points) / (problem.objectives + 1), objective_sign(problem)
    for recorded, stop, count in zip(estimates, np.cumsum(counts), counts, strict=True):
        violations = scored.violations[stop - count : stop]
        fresh = estimate_from(scored.costs[stop - count : stop], violations)
        if fresh.draws == 0:
            return f"the saved solution failed in all of {count} new draws"
        for at in range(problem.objectives):
            if chance_of_gap(recorded, fresh, at) < limit:
                return (
                    f"it reports a mean of {sign * recorded.costs[at]:.6g}, but {fresh.draws} new "
                    f"draws give {sign * fresh.costs[at]:.6g} ± {fresh.errors[at]:.2g}"
                )
        if _chance_of_feasibility(recorded, violations) < limit:
            feasible = (violations == 0).sum()
            return f"it is wrong about feasibility: {feasible} of {count} new draws are feasible"
    return None
