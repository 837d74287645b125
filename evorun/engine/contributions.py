"""Thinning a front by each point's contribution to its hypervolume, which is estimated along rays.

The rays run from the reference point through evenly spread points on the far faces of the box that
holds the front. If a front dominates the share t of a ray, its volume is the mean of t to the power
of the number of objectives. This is the R2 indicator of Shang, Ishibuchi, Zhang and Liu (2018), on
a cube in place of their sphere. A point contributes where it reaches further than all the others.
"""

import numpy as np

from evorun.compiled import Array, inline, kernel
from evorun.engine.ordering import rank_keys

RAYS_PER_POINT = 16
MIN_RAYS, MAX_RAYS = 1024, 16384
NOBODY = -1
# The reference point lies beyond the worst values by this share of their range.
MARGIN = 0.25
# That range is at most `BULK_FACTOR` times the range of the best `BULK` of the points.
BULK_FACTOR, BULK = 2.5, 0.9
# But it keeps this share of the whole range, so that the first point of a new region counts.
LEAST_SPAN = 0.25


@kernel
def _inverse_rays(objectives: int, count: int, shift: float) -> Array:
    """A column for each. The faces take turns, and each is covered by a Kronecker sequence."""
    root = 2.0
    for _ in range(40):
        root = (1.0 + root) ** (1.0 / max(objectives, 2))
    inverses = np.ones((objectives, count), np.float32)
    for axis in range(1, objectives):
        step = root**-axis
        for ray in range(count):
            place = (ray // objectives + 1000.0 * shift) * step
            inverses[(ray + axis) % objectives, ray] = 1.0 / (place - np.floor(place) + 1e-9)
    return inverses


@kernel
def extents_of(costs: Array) -> Array:
    """How far each point is from the reference, as a share of the box. A column for each point.

    A point that is barely best in one objective can be far worse in another. So that it does not
    stretch the box, whatever lies well beyond the bulk of the front is squeezed into the margin.
    """
    extents = np.ones((costs.shape[1], len(costs)), np.float32)
    order = np.arange(len(costs))
    for objective in range(costs.shape[1]):
        values = costs[:, objective]
        rank_keys(values, order)
        least = values[order[0]]
        span, bulk = values[order[-1]] - least, values[order[int(BULK * len(order))]] - least
        span = min(span, max(BULK_FACTOR * bulk, LEAST_SPAN * span))
        if 0.0 < span < np.inf:
            for point in range(len(values)):
                share = (values[point] - least) / span
                extent = 1.0 + MARGIN - share if share <= 1.0 else MARGIN / share
                extents[objective, point] = extent / (1.0 + MARGIN)
    return extents


@inline
def _least_products(factors: Array, table: Array, least: Array) -> None:
    """The reach of one point along all rays, or of all points along one ray."""
    least.fill(np.inf)
    for objective in range(len(table)):
        factor, row = factors[objective], table[objective]
        for place in range(len(least)):
            product = factor * row[place]
            least[place] = product if product < least[place] else least[place]


@kernel
def _two_furthest(extents: Array, inverses: Array) -> tuple[Array, Array]:
    """For each ray, the two points that reach furthest along it, and their reaches."""
    rays = inverses.shape[1]
    points, reaches = np.full((2, rays), NOBODY, np.int32), np.zeros((2, rays), np.float32)
    own = np.empty(rays, np.float32)
    leaders, runners_up, firsts, seconds = points[0], points[1], reaches[0], reaches[1]
    for number in range(extents.shape[1]):
        _least_products(extents[:, number], inverses, own)
        point = np.int32(number)
        for ray in range(rays):
            reach, first, second = own[ray], firsts[ray], seconds[ray]
            leader, runner_up = leaders[ray], runners_up[ray]
            runners_up[ray] = leader if reach > first else point if reach > second else runner_up
            seconds[ray] = first if reach > first else reach if reach > second else second
            leaders[ray] = point if reach > first else leader
            firsts[ray] = reach if reach > first else first
    return points, reaches


@inline
def _lead(reaches: Array, ray: int, objectives: int) -> float:
    first = second = 1.0
    for _ in range(objectives):
        first, second = first * reaches[0, ray], second * reaches[1, ray]
    return first - second


@kernel
def thin(extents: Array, keep: int, protected: int, shift: float) -> Array:
    """Remove the least contributor, again and again, until `keep` points are left.

    Returns the contributions of those, and -1 for the rest. The first `protected` points stay. Of
    two that tie, the earlier goes. `shift`, from 0 to 1, picks the rays. `extents` is overwritten.
    """
    objectives, count = extents.shape
    rays = min(max(RAYS_PER_POINT * count, MIN_RAYS), MAX_RAYS)
    inverses = _inverse_rays(objectives, rays, shift)
    points, reaches = _two_furthest(extents, inverses)
    # The last place takes what is credited to nobody.
    volumes, along = np.zeros(count + 1), np.empty(count, np.float32)
    for ray in range(rays):
        volumes[points[0, ray]] += _lead(reaches, ray, objectives)
    for _ in range(count - keep):
        gone = protected + volumes[protected:count].argmin()
        volumes[gone], extents[:, gone] = np.inf, 0.0
        for ray in range(rays):
            if points[0, ray] == gone:
                points[0, ray], reaches[0, ray] = points[1, ray], reaches[1, ray]
            elif points[1, ray] == gone:
                volumes[points[0, ray]] -= _lead(reaches, ray, objectives)
            else:
                continue
            _least_products(inverses[:, ray], extents, along)
            along[points[0, ray]] = 0.0
            runner_up, reach = NOBODY, np.float32(0.0)
            for point in range(count):
                if along[point] > reach:
                    runner_up, reach = point, along[point]
            points[1, ray], reaches[1, ray] = runner_up, reach
            volumes[points[0, ray]] += _lead(reaches, ray, objectives)
    for point in range(count):
        volumes[point] = -1.0 if volumes[point] == np.inf else max(volumes[point], 0.0) / rays
    return volumes[:count]
