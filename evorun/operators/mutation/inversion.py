"""Inversion: with probability `rate`, reverse a random segment. On a tour it is Croes's (1958)
2-opt move."""

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.encodings.permutations import reverse_segment
from evorun.engine.interfaces import Space
from evorun.engine.random import Stream, distinct_pair, uniform
from evorun.operators.roles import Mutation
from evorun.settings import Probability


@kernel
def _mutate(_: Struct, rng: Stream, order: Array, rate: float) -> None:
    if uniform(rng) < rate:
        first, last = distinct_pair(rng, len(order))
        reverse_segment(order, first, last)


class Inversion(Mutation):
    rate: Probability

    def routine(self, space: Space) -> Routine:
        return Routine(_mutate, Struct())
