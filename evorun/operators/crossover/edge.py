"""Edge recombination (Whitley, Starkweather and Fuquay 1989).

A child starts at its parent's first item. It goes on to the neighbour, in either parent, that has
the fewest unused neighbours of its own, and to a random item where there is none.
"""

import numpy as np

from evorun.compiled import Array, Routine, Struct, inline, kernel
from evorun.engine.interfaces import Space
from evorun.engine.random import Stream, below
from evorun.operators.roles import Crossover

MAX_NEIGHBOURS = 4


class _EdgeMap(Struct):
    neighbours: Array
    degrees: Array
    unused_neighbours: Array
    # Where each item is in the child. Items not yet used lie past the part that is built.
    places: Array


@inline
def _link(edges: _EdgeMap, item: int, other: int) -> None:
    for known in edges.neighbours[item, : edges.degrees[item]]:
        if known == other:
            return
    edges.neighbours[item, edges.degrees[item]] = other
    edges.degrees[item] += 1


@kernel
def _build(edges: _EdgeMap, rng: Stream, child: Array) -> None:
    for place in range(len(child)):
        edges.places[child[place]] = place
        edges.unused_neighbours[place] = edges.degrees[place]
    for built in range(1, len(child)):
        last = child[built - 1]
        following, fewest, tied = -1, MAX_NEIGHBOURS, 0
        for item in edges.neighbours[last, : edges.degrees[last]]:
            edges.unused_neighbours[item] -= 1
            if edges.places[item] >= built and edges.unused_neighbours[item] <= fewest:
                tied = tied + 1 if edges.unused_neighbours[item] == fewest else 1
                fewest = edges.unused_neighbours[item]
                if tied == 1 or below(rng, tied) == 0:
                    following = item
        at = edges.places[following] if tied else built + below(rng, len(child) - built)
        child[built], child[at] = child[at], child[built]
        edges.places[child[built]], edges.places[child[at]] = built, at


@kernel
def _cross(edges: _EdgeMap, rng: Stream, family: Array) -> None:
    edges.degrees.fill(0)
    for parent in range(2):
        for place in range(family.shape[1]):
            _link(edges, family[parent, place], family[parent, place - 1])
            _link(edges, family[parent, place - 1], family[parent, place])
    for child in range(2):
        _build(edges, rng, family[child])


class EdgeRecombination(Crossover):
    """Edge recombination crossover, ERX, which preserves adjacency in a permutation."""

    def routine(self, space: Space) -> Routine:
        edges = _EdgeMap(
            neighbours=np.zeros((space.length, MAX_NEIGHBOURS), space.dtype),
            degrees=space.row(),
            unused_neighbours=space.row(),
            places=space.row(),
        )
        return Routine(_cross, edges)
