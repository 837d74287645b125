"""Mutations that pick two places and reorder the items there. `rate` is for the whole genome."""

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.encodings.permutations import reverse_segment
from evorun.engine.interfaces import Space
from evorun.engine.random import Stream, distinct_pair, uniform
from evorun.operators.roles import Mutation
from evorun.settings import Probability


@kernel
def _invert(_: Struct, rng: Stream, order: Array, rate: float) -> None:
    if uniform(rng) < rate:
        first, last = distinct_pair(rng, len(order))
        reverse_segment(order, first, last)


@kernel
def _swap(_: Struct, rng: Stream, order: Array, rate: float) -> None:
    if uniform(rng) < rate:
        first, last = distinct_pair(rng, len(order))
        order[first], order[last] = order[last], order[first]


@kernel
def _insert(_: Struct, rng: Stream, order: Array, rate: float) -> None:
    if uniform(rng) < rate:
        first, last = distinct_pair(rng, len(order))
        origin, destination, step = (first, last, 1) if uniform(rng) < 0.5 else (last, first, -1)
        moving = order[origin]
        for place in range(origin, destination, step):
            order[place] = order[place + step]
        order[destination] = moving


class _Reordering(Mutation):
    rate: Probability


class Inversion(_Reordering):
    """Reverse a segment. On a tour it is Croes's (1958) 2-opt move."""

    def routine(self, space: Space) -> Routine:
        return Routine(_invert, Struct())


class Swap(_Reordering):
    """Exchange two items (Banzhaf 1990)."""

    def routine(self, space: Space) -> Routine:
        return Routine(_swap, Struct())


class Insertion(_Reordering):
    """Move one item to another place (Fogel 1988)."""

    def routine(self, space: Space) -> Routine:
        return Routine(_insert, Struct())
