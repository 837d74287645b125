"""What repeated draws say of a point whose score is noisy."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from evorun.compiled import Array
from evorun.engine.interfaces import Problem
from evorun.engine.population import Population
from evorun.engine.protocols import DescribesDraws
from evorun.engine.scoring import score_points, settle_scores, unscored_batch

Details = dict[str, Any]
# Those that a noisy run adds to summary.json and solution.json.
UNCERTAINTY_KEYS = ("standard_error", "fresh_draws")


class Estimate(NamedTuple):
    """Of the draws that did not fail. With none, the costs and the violation are infinite."""

    # The mean of each cost, and its standard error, which is NaN for a single draw.
    costs: Array
    errors: Array
    violation: float
    draws: int


def estimate_from(costs: Array, violations: Array, quantile: float = 0.5) -> Estimate:
    """A mean violation is above 0 however seldom a constraint is broken, so a quantile is used."""
    valid, unknown = violations < np.inf, np.full(costs.shape[1], np.nan)
    if (draws := int(valid.sum())) == 0:
        return Estimate(np.full(costs.shape[1], np.inf), unknown, np.inf, 0)
    # Taken about one of them, so that equal draws have exactly their value as their mean.
    origin = costs[valid][0]
    excess = costs[valid] - origin
    # Scaled, since the square of a large cost can overflow.
    size = abs(excess).max(axis=0).clip(np.finfo(float).tiny)
    errors = size * (excess / size).std(axis=0, ddof=1) / np.sqrt(draws) if draws > 1 else unknown
    violation = float(np.quantile(violations[valid], quantile))
    return Estimate(origin + excess.mean(axis=0), errors, violation, draws)


def draw(problem: Problem, points: Sequence[Array]) -> tuple[Population, list[Details]]:
    """One more score of each point, with what else the problem tells of it."""
    if not isinstance(problem, DescribesDraws):
        return score_points(problem, points), [{} for _ in points]
    details = problem.describe_draws(batch := unscored_batch(problem, points))
    return settle_scores(batch, problem), details


def _running_mean(mean: Any, value: Any, count: int) -> Any:
    """What cannot be averaged, such as a text or a list whose length varies, stays the first."""
    if isinstance(mean, list) and isinstance(value, list) and len(mean) == len(value):
        return [_running_mean(*pair, count) for pair in zip(mean, value, strict=True)]
    if isinstance(mean, int | float) and isinstance(value, int | float) and mean != value:
        return mean + (value - mean) / count
    return mean


def add_details(totals: Details, details: Details) -> None:
    """`totals` holds every margin, and the count and mean of each recorded value, as JSON."""
    for name, margin in details.get("margins", {}).items():
        totals.setdefault("margins", {}).setdefault(name, []).append(margin)
    for name, value in details.get("recorded", {}).items():
        count, mean = totals.setdefault("recorded", {}).get(name, (0, value))
        totals["recorded"][name] = [count + 1, _running_mean(mean, value, count + 1)]


def typical_details(totals: Details) -> Details:
    """Margins go by their medians, as feasibility does."""
    margins = {name: float(np.median(all_)) for name, all_ in totals.get("margins", {}).items()}
    recorded = {name: mean for name, (_, mean) in totals.get("recorded", {}).items()}
    return {name: part for name, part in (("margins", margins), ("recorded", recorded)) if part}
