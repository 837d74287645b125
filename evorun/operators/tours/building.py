"""Building a tour city by city, as an ant does."""

import numpy as np

from evorun.compiled import Array, Struct, inline, kernel
from evorun.engine.random import Stream, below, uniform
from evorun.operators.tours.roads import Distances, Neighbours, Roads, leg


class TourBuilder(Struct):
    """The candidate lists and scratch buffers for building tours."""

    roads: Roads
    candidates: Array
    # 1 for a city not yet visited, and 0 otherwise.
    unvisited: Array
    cumulative: Array
    # The cities not yet visited, as a ring in the order of the sweep: before and after each.
    sweep: Array
    ring: Array
    window: int


def builder_for(distances: Distances, candidates: Array) -> TourBuilder:
    (sweep, window), (cities, count) = distances.sweep(), candidates.shape
    return TourBuilder(
        roads=distances.roads,
        candidates=candidates,
        unvisited=np.zeros(cities),
        cumulative=np.zeros(count),
        sweep=sweep,
        ring=np.zeros((cities, 2), np.uint32),
        window=window,
    )


@kernel
def fill_heuristic_weights(lengths: Array, exponent: float, weights: Array) -> None:
    """η = 1 / length, to this power, scaled so that each city's nearest candidate has 1."""
    for city in range(len(lengths) if lengths.size else 0):
        # Two stops at one place are very near, not infinitely so.
        floor = max(1e-3 * lengths[city, lengths.shape[1] // 2], 1e-300)
        nearest = max(lengths[city].min(), floor)
        for rank in range(lengths.shape[1]):
            weights[city, rank] = max(
                (nearest / max(lengths[city, rank], floor)) ** exponent, 1e-200
            )


def heuristic_weights(near: Neighbours, exponent: float) -> Array:
    weights = np.zeros(near.lengths.shape)
    fill_heuristic_weights(near.lengths, exponent, weights)
    return weights


@inline
def _nearest_unvisited(builder: TourBuilder, city: int, left: int) -> int:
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
    builder: TourBuilder, rng: Stream, weights: Array, q0: float, city: int, left: int
) -> int:
    candidates, cumulative, total = builder.candidates, builder.cumulative, 0.0
    if q0 and uniform(rng) < q0:
        chosen = 0
        for rank in range(len(cumulative)):
            weight = weights[city, rank] * builder.unvisited[candidates[city, rank]]
            chosen, total = rank if weight > total else chosen, max(weight, total)
    else:
        for rank in range(len(cumulative)):
            total += weights[city, rank] * builder.unvisited[candidates[city, rank]]
            cumulative[rank] = total
        chosen, threshold = 0, uniform(rng) * total
        for rank in range(len(cumulative)):
            chosen += cumulative[rank] <= threshold
    if total > 0.0 and chosen < len(cumulative):
        return int(candidates[city, chosen])
    return _nearest_unvisited(builder, city, left)


@kernel
def build_tour(builder: TourBuilder, rng: Stream, weights: Array, q0: float, tour: Array) -> None:
    """Draw each next city from the unvisited candidates, in proportion to their weights.

    With the probability `q0` the candidate of the greatest weight is taken instead. Where all
    candidates have been visited, the tour goes to the nearest unvisited city.
    """
    sweep, ring = builder.sweep, builder.ring
    builder.unvisited.fill(1.0)
    for place in range(len(sweep)):
        ring[sweep[place], 0], ring[sweep[place - 1], 1] = sweep[place - 1], sweep[place]
    city = below(rng, len(tour))
    for place in range(len(tour)):
        if place:
            city = _choose(builder, rng, weights, q0, city, len(tour) - place)
        tour[place], builder.unvisited[city] = city, 0.0
        before, after = ring[city, 0], ring[city, 1]
        ring[before, 1], ring[after, 0] = after, before
