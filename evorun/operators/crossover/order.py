"""Order crossover (Davis 1985).

A child keeps a segment of one parent in place. From the segment's end on, and round again, the
other places take the missing items in the order that the other parent has them from there on.
"""

import numpy as np

from evorun.compiled import Array, Routine, Struct, inline, kernel
from evorun.engine.interfaces import Space
from evorun.engine.population import copy_genes
from evorun.engine.random import Stream, distinct_pair
from evorun.operators.roles import Crossover


class _Buffers(Struct):
    cuts: Array
    missing: Array
    # One spare place in each row takes the write that follows the last missing item.
    fillers: Array


@inline
def _collect(
    buffers: _Buffers, keeper: Array, donor: Array, start: int, stop: int, to: Array
) -> None:
    buffers.missing.fill(1)
    for item in keeper[start:stop]:
        buffers.missing[np.uint32(item)] = 0
    found = np.uint64(0)
    for part in (donor[stop:], donor[:stop]):
        for item in part:
            to[found] = item
            found += buffers.missing[np.uint32(item)]


@inline
def cross_segment(buffers: _Buffers, family: Array, start: int, stop: int) -> None:
    for child in range(2):
        _collect(buffers, family[child], family[1 - child], start, stop, buffers.fillers[child])
    tail = family.shape[1] - stop
    for child in range(2):
        copy_genes(buffers.fillers[child], family[child, stop:])
        copy_genes(buffers.fillers[child, tail:], family[child, :start])


@kernel
def _cross(buffers: _Buffers, rng: Stream, family: Array) -> None:
    start, stop = distinct_pair(rng, family.shape[1] + 1)
    buffers.cuts[0], buffers.cuts[1] = start, stop
    cross_segment(buffers, family, start, stop)


class Order(Crossover):
    """Order crossover, OX, which preserves relative order in a permutation."""

    def routine(self, space: Space) -> Routine:
        fillers = np.zeros((2, space.length + 1), space.dtype)
        return Routine(
            _cross,
            _Buffers(
                cuts=np.zeros(2, np.int64),
                missing=np.zeros(space.length, np.uint8),
                fillers=fillers,
            ),
        )
