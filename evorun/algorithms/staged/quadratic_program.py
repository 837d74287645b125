"""The step that minimises a quadratic model under linear constraints and bounds.

As in Kraft's SLSQP (1988), it is turned into a least-distance problem, which non-negative least
squares solves (Lawson and Hanson 1974, chapter 23).
"""

from typing import NamedTuple

import numpy as np

from evorun.compiled import Array

# When the constraints contradict each other, a unit of violation costs as much as a step this long.
SLACK_COST = 1e3
ON_BOUND = 1e-13


class Step(NamedTuple):
    """A step, with a Lagrange multiplier for each constraint."""

    step: Array
    multipliers: Array


def _least_distance(rows: Array, limits: Array) -> Step | None:
    """The shortest z with rows @ z <= limits. None if there is none."""
    from scipy.optimize import nnls  # It takes long to import, and many runs never need it.

    lengths = np.sqrt((rows * rows).sum(axis=1)) + 1e-300
    rows, limits = rows / lengths[:, None], limits / lengths
    unit, target = -limits.min(), np.zeros(rows.shape[1] + 1)
    target[-1] = 1.0
    try:
        weights, residual = nnls(-np.vstack([rows.T, (limits / unit).clip(max=1e9)]), target)
    except (RuntimeError, ValueError):
        return None
    if residual < 1e-7:
        return None
    weights *= unit / residual**2
    return Step(-weights @ rows, weights / lengths)


def constrained_step(
    factor: Array, gradient: Array, rows: Array, limits: Array, low: Array, high: Array
) -> Step | None:
    """Minimise gradient @ d + d @ B @ d / 2, with rows @ d <= limits and low <= d <= high.

    `factor` is any F with F @ F.T equal to the inverse of B. None if there is no such step.
    """
    step = free = -(factor @ (gradient @ factor))
    multipliers, count = np.zeros(len(limits)), len(limits)
    if ((low <= step) & (step <= high)).all() and not (count and (rows @ step > limits).any()):
        return Step(step, multipliers)
    identity = np.eye(len(step))
    rows, limits = np.vstack([rows, identity, -identity]), np.concatenate([limits, high, -low])
    # Most bounds are far away, so each is taken in only once a step has crossed it.
    taken = np.arange(len(limits)) < count
    taken[count:] = limits[count:] == 0
    crossed = rows @ step > limits
    while crossed.any():
        taken |= crossed
        found = _least_distance(rows[taken] @ factor, limits[taken] - rows[taken] @ free)
        if found is None:
            return None
        step, multipliers = free + factor @ found.step, found.multipliers
        crossed = (rows @ step > limits) & ~taken
    if multipliers[:count].any():
        active = np.flatnonzero(taken)[multipliers > 0]
        # A long free step loses digits, which meeting the active constraints again restores.
        step = step + np.linalg.lstsq(rows[active], limits[active] - rows[active] @ step)[0]
    # A variable that a bound holds must lie on it exactly.
    step = np.where(step < low + ON_BOUND, low, np.where(step > high - ON_BOUND, high, step))
    return Step(step, multipliers[:count])


def restoring_step(rows: Array, limits: Array, low: Array, high: Array) -> Array:
    """A short step that least violates rows @ d <= limits, by the sum of squared distances."""
    count, length = rows.shape
    lengths = np.linalg.norm(rows, axis=1)
    factor = np.diag(np.concatenate([np.ones(length), np.full(count, 1 / SLACK_COST)]))
    far = np.full(count, 1e9)
    found = constrained_step(
        factor,
        np.zeros(length + count),
        np.hstack([rows, -np.diag(lengths)])[lengths > 0],
        limits[lengths > 0],
        np.concatenate([low, -far]),
        np.concatenate([high, far]),
    )
    return found.step[:length] if found else np.zeros(length)
