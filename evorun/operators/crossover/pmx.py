"""Partially mapped crossover (Goldberg and Lingle 1985).

The parents exchange a segment. Each item that arrives swaps places with the one that it displaces.
"""

import numpy as np

from evorun.compiled import Array, Routine, Struct, inline, kernel
from evorun.engine.interfaces import Space
from evorun.engine.population import copy_genes
from evorun.engine.random import Stream, distinct_pair
from evorun.operators.roles import Crossover


class _Workspace(Struct):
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
def exchange_segment(work: _Workspace, family: Array, start: int, stop: int) -> None:
    copy_genes(family[0], work.first_parent)
    _take_segment(work.places, family[0], family[1], start, stop)
    _take_segment(work.places, family[1], work.first_parent, start, stop)


@kernel
def _cross(work: _Workspace, rng: Stream, family: Array) -> None:
    work.cuts[0], work.cuts[1] = distinct_pair(rng, family.shape[1] + 1)
    exchange_segment(work, family, work.cuts[0], work.cuts[1])


class PartiallyMapped(Crossover):
    def routine(self, space: Space) -> Routine:
        cuts = np.zeros(2, np.int64)
        return Routine(_cross, _Workspace(cuts=cuts, places=space.row(), first_parent=space.row()))
