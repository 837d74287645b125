"""The BFGS update in factored form, and the parabolas of the line search."""

import math

import numpy as np

from evorun.compiled import Array

# After a step along which the curvature was less than the model's, all of the model's curvature is
# lowered by at most this factor.
LEAST_SCALE = 0.7
# A failed step is shortened by a factor between the first two. A good one grows by the third.
LEAST_CUT, MOST_CUT, MOST_GROWTH = 0.02, 0.5, 4.0


def bfgs_update(factor: Array, step: Array, change: Array) -> Array:
    """The factor F of the inverse Hessian, after this step has changed the gradient by this much.

    Here s and y are those two in the coordinates where the model's Hessian is the identity.
    """
    s, y = np.linalg.solve(factor, step), change @ factor
    ss, sy = s @ s, s @ y
    if sy <= 0:
        # Powell's (1978) damping keeps the Hessian positive definite.
        share = 0.8 * ss / (ss - sy)
        y, sy = share * y + (1 - share) * s, 0.2 * ss
    if sy < ss:
        # Al-Baali's (1998) scaling, since the update alone is slow to mend too great a curvature.
        root = math.sqrt(max(LEAST_SCALE, sy / ss))
        factor, s, y, ss = factor / root, s * root, y / root, ss * root**2
    return np.asarray(factor + step[:, None] * (s / np.sqrt(ss * sy) - y / sy))


def next_length(lengths: list[float], merits: list[float], slope: float) -> tuple[float, float]:
    """Where a parabola puts the least merit along the line, and the gain that it promises.

    The lengths rise from 0, where the merit has this slope.
    """
    best, last = merits.index(min(merits)), len(lengths) - 1
    here = lengths[best]
    if best == 0 or last == 1:
        curvature = ((merits[1] - merits[0]) / lengths[1] - slope) / lengths[1]
        slope += 2 * curvature * here
    else:
        three = slice(min(best, last - 1) - 1, min(best, last - 1) + 2)
        (a, b, c), (fa, fb, fc) = lengths[three], merits[three]
        curvature = ((fc - fb) / (c - b) - (fb - fa) / (b - a)) / (c - a)
        slope = (fb - fa) / (b - a) + curvature * (2 * here - a - b)
    if not math.isfinite(curvature):
        # An evaluation has failed.
        return (0.3 * lengths[1], math.inf) if best == 0 else (here, 0.0)
    move = -slope / (2 * curvature) if curvature > 0 else math.inf
    if best == 0:
        return min(max(move, LEAST_CUT * lengths[1]), MOST_CUT * lengths[1]), math.inf
    move = min(move, (MOST_GROWTH - 1) * here)
    return here + move, -move * (slope + curvature * move)
