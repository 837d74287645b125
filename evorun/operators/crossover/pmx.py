"""Partially mapped crossover (Goldberg and Lingle 1985).

The parents exchange a segment. Each item that arrives swaps places with the one that it displaces.
"""

import numpy as np

from evorun.compiled import Array, Routine, Struct, inline, kernel
from evorun.engine.interfaces import Space
from evorun.engine.population import copy_genes
from evorun.engine.random import Stream, distinct_pair
from evorun.operators.roles import Crossover


class _Buffers(Struct):
    cuts: Array
    places: Array
    first_parent: Array


@inline
def _take_segment(places: Array, child: Array, donor: Array, start: int, stop: int) -> None:
    for place in range(len(child)):
        places[child[place]] = place
    for place in range(start, stop):
        arriving, displaced = donor[place], child[place]
        vacated = places[arriving]
        child[place], child[vacated] = arriving, displaced
        places[arriving], places[displaced] = place, vacated


@inline
def exchange_segment(buffers: _Buffers, family: Array, start: int, stop: int) -> None:
    copy_genes(family[0], buffers.first_parent)
    _take_segment(buffers.places, family[0], family[1], start, stop)
    _take_segment(buffers.places, family[1], buffers.first_parent, start, stop)


@kernel
def _cross(buffers: _Buffers, rng: Stream, family: Array) -> None:
    buffers.cuts[0], buffers.cuts[1] = distinct_pair(rng, family.shape[1] + 1)
    exchange_segment(buffers, family, buffers.cuts[0], buffers.cuts[1])


class PartiallyMapped(Crossover):
    """Partially mapped crossover, PMX, which preserves positions in a permutation."""

    def routine(self, space: Space) -> Routine:
        cuts = np.zeros(2, np.int64)
        return Routine(_cross, _Buffers(cuts=cuts, places=space.row(), first_parent=space.row()))
