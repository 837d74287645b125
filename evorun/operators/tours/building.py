"""Building a tour city by city, as an ant does."""

import numpy as np

from evorun.compiled import Array, Struct, inline, kernel
from evorun.engine.random import Stream, below, uniform
from evorun.operators.tours.roads import Distances, Neighbours, Roads, leg


class Builder(Struct):
    roads: Roads
    candidates: Array
    # 1 for a city not yet visited, and 0 otherwise.
    free: Array
    running: Array
    # The cities not yet visited, as a ring in the order of the sweep: before and after each.
    sweep: Array
    ring: Array
    window: int


def builder_for(distances: Distances, candidates: Array) -> Builder:
    (sweep, window), (cities, count) = distances.sweep(), candidates.shape
    return Builder(
        roads=distances.roads,
        candidates=candidates,
        free=np.zeros(cities),
        running=np.zeros(count),
        sweep=sweep,
        ring=np.zeros((cities, 2), np.uint32),
        window=window,
    )


@kernel
def weigh_by_nearness(lengths: Array, exponent: float, weights: Array) -> None:
    """(1 / length) to this power, scaled so that each city's nearest candidate has 1."""
    for city in range(len(lengths) if lengths.size else 0):
        # Two stops at one place are very near, not infinitely so.
        floor = max(1e-3 * lengths[city, lengths.shape[1] // 2], 1e-300)
        nearest = max(lengths[city].min(), floor)
        for rank in range(lengths.shape[1]):
            weights[city, rank] = max(
                (nearest / max(lengths[city, rank], floor)) ** exponent, 1e-200
            )


def nearness(near: Neighbours, exponent: float) -> Array:
    weights = np.zeros(near.lengths.shape)
    weigh_by_nearness(near.lengths, exponent, weights)
    return weights


@inline
def _nearest_free(builder: Builder, city: int, left: int) -> int:
    nearest, least = city, np.inf
    for side in range(2):
        other = city
        for _ in range(min(builder.window, (left + 1) // 2)):
            other = builder.ring[other, side]
            length = leg(builder.roads, city, other)
            if length < least:
                nearest, least = other, length
    return nearest


@inline
def _choose(
    builder: Builder, rng: Stream, weights: Array, greed: float, city: int, left: int
) -> int:
    candidates, running, total = builder.candidates, builder.running, 0.0
    if greed and uniform(rng) < greed:
        chosen = 0
        for rank in range(len(running)):
            weight = weights[city, rank] * builder.free[candidates[city, rank]]
            chosen, total = rank if weight > total else chosen, max(weight, total)
    else:
        for rank in range(len(running)):
            total += weights[city, rank] * builder.free[candidates[city, rank]]
            running[rank] = total
        chosen, mark = 0, uniform(rng) * total
        for rank in range(len(running)):
            chosen += running[rank] <= mark
    if total > 0.0 and chosen < len(running):
        return int(candidates[city, chosen])
    return _nearest_free(builder, city, left)


@kernel
def build(builder: Builder, rng: Stream, weights: Array, greed: float, tour: Array) -> None:
    """Go to a free candidate by its weight, or with the chance `greed` to the heaviest.

    Where all candidates are taken, go to the nearest free city.
    """
    sweep, ring = builder.sweep, builder.ring
    builder.free.fill(1.0)
    for place in range(len(sweep)):
        ring[sweep[place], 0], ring[sweep[place - 1], 1] = sweep[place - 1], sweep[place]
    city = below(rng, len(tour))
    for place in range(len(tour)):
        if place:
            city = _choose(builder, rng, weights, greed, city, len(tour) - place)
        tour[place], builder.free[city] = city, 0.0
        before, after = ring[city, 0], ring[city, 1]
        ring[before, 1], ring[after, 0] = after, before
