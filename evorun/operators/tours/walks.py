"""The moves of `sa`, `tabu` and `hill_climbing` on a tour."""

import numpy as np

from evorun.compiled import Array, Routine, State, Word, inline, kernel
from evorun.encodings.permutations import reverse_segment
from evorun.engine.interfaces import Task
from evorun.engine.population import copy_genes
from evorun.engine.random import Stream, below, distinct_pair, halves, next_word
from evorun.operators.moves import Move, Neighbourhood, begin_anywhere, bound
from evorun.operators.tours.reversal import Reversal, make_reversal, wrapped
from evorun.operators.tours.roads import Distances, Neighbours

NEIGHBOURS = 8
# This share of the moves may join any two cities, so that no tour is out of reach.
FAR_SHARE = 1 / 16


class NearReversals(State):
    """The 2-opt move that joins a city to one of its neighbours."""

    move: Move
    near: Neighbours
    reversal: Reversal


@kernel
def _note_positions(walk: NearReversals, order: Array) -> None:
    for place in range(len(order)):
        walk.reversal.position[order[place]] = place


@kernel
def _reverse(walk: NearReversals, order: Array) -> None:
    walk.reversal.first, walk.reversal.last = walk.move.first, walk.move.last
    make_reversal(walk.reversal, order)


@inline
def _places(walk: NearReversals, rng: Stream, order: Array) -> tuple[int, int]:
    length, count = len(order), walk.near.cities.shape[1]
    where, which = halves(next_word(rng))
    here, after = divmod(int(where * 2 * length), 2)
    if which < FAR_SHARE:
        there = below(rng, length)
    else:
        rank = int((which - FAR_SHARE) / (1 - FAR_SHARE) * count)
        there = walk.reversal.position[walk.near.cities[Word(order[Word(here)]), Word(rank)]]
    return wrapped(here + after, length), wrapped(there + after - 1, length)


@kernel
def _propose(walk: NearReversals, rng: Stream, order: Array) -> None:
    move, length = walk.move, len(order)
    first = last = 0
    # Joining two cities that are joined already would change nothing.
    while length > 3 and first == last:
        first, last = _places(walk, rng, order)
        if 2 * (wrapped(last - first, length) + 1) > length:
            first, last = wrapped(last + 1, length), wrapped(first - 1, length)
        last = first if wrapped(last + 1, length) == first else last
    move.first, move.last = walk.reversal.first, walk.reversal.last = first, last
    move.one, move.other = order[Word(first)], order[Word(last)]
    walk.reversal.pending = walk.reversal.deferred
    if not walk.reversal.pending:
        _reverse(walk, order)


@kernel
def _settle(walk: NearReversals, order: Array, keep: bool, _: bool) -> None:
    if keep == walk.reversal.pending:
        _reverse(walk, order)
    walk.reversal.pending = False


def near_reversals(task: Task, distances: Distances) -> Neighbourhood:
    cities, move = task.space.length, Move()
    deferred = bool(task.capability("reversal_change"))
    reversal = Reversal(position=np.zeros(cities, np.uint32), deferred=deferred)
    walk = NearReversals(move=move, near=distances.neighbours(NEIGHBOURS), reversal=reversal)
    # A random tour's edges are about √n times as long as a good one's.
    return bound(move, walk, 0.03 / cities**0.5, _note_positions, _propose, _settle, _reverse)


class SegmentExchanges(State):
    """Two segments change places, which the local search that follows cannot simply undo."""

    move: Move
    improve: Routine
    before: Array


@inline
def _exchange(move: Move, order: Array) -> None:
    middle = int(move.value)
    reverse_segment(order, move.first, middle)
    reverse_segment(order, middle + 1, move.last)
    reverse_segment(order, move.first, move.last)


@kernel
def _propose_exchange(walk: SegmentExchanges, rng: Stream, order: Array) -> None:
    move = walk.move
    move.first, move.last = distinct_pair(rng, len(order))
    move.value = move.first + below(rng, move.last - move.first)
    move.one, move.other = order[move.first], order[move.last]
    copy_genes(order, walk.before)
    _exchange(move, order)


@kernel
def _settle_exchange(walk: SegmentExchanges, order: Array, keep: bool, _: bool) -> None:
    if not keep:
        copy_genes(walk.before, order)


@kernel
def _redo_exchange(walk: SegmentExchanges, order: Array) -> None:
    _exchange(walk.move, order)
    walk.improve(order)


def leaps(task: Task) -> Neighbourhood:
    row, move = task.space.row(), Move()
    walk = SegmentExchanges(
        move=move, improve=task.operators["local_search"].routine(task).link(row), before=row
    )
    return bound(
        move, walk, 1e-2, begin_anywhere, _propose_exchange, _settle_exchange, _redo_exchange
    )
