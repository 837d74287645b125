"""Scoring a reversal by the change that it would make, without making it."""

import numpy as np

from evorun.compiled import Array, Routine, State, Struct, Word, inline, kernel
from evorun.engine.population import Population


class Reversal(State):
    """A move on the one permutation of a batch, whose costs are those from before the move."""

    # Where each item is.
    position: Array
    # Its places, which may run round the end.
    first: int = 0
    last: int = 0
    # Whether moves may be left unmade and scored by their change, and whether this one is.
    deferred: bool = False
    pending: bool = False


@inline
def wrapped(place: int, length: int) -> int:
    """For a place less than one lap outside."""
    return place + length if place < 0 else place - length if place >= length else place


@kernel
def reverse_places(order: Array, position: Array, first: int, count: int) -> None:
    """They may run round the end of the array."""
    length, swaps = len(order), count // 2
    last = wrapped(first + count - 1, length)
    while swaps:
        stretch = min(swaps, length - first, last + 1)
        for step in range(stretch):
            left, right = Word(first + step), Word(last - step)
            one, other = np.uint32(order[left]), np.uint32(order[right])
            order[left], order[right] = other, one
            position[other], position[one] = left, right
        first, last = wrapped(first + stretch, length), wrapped(last - stretch, length)
        swaps -= stretch


@kernel
def make_reversal(move: Reversal, order: Array) -> None:
    count = wrapped(move.last - move.first, len(order)) + 1
    reverse_places(order, move.position, move.first, count)


class _MoveScoring(Struct):
    move: Reversal
    change: Routine
    objective: Routine
    best: Population
    sign: float


@kernel
def _score_move(data: _MoveScoring, batch: Population, start: int, stop: int) -> None:
    """A move that may be a new best is made and scored in full, so no rounding is ever reported."""
    move, order = data.move, batch.genomes[0]
    if move.pending:
        fitness = data.sign * batch.costs[0, 0] + data.change(order, move.first, move.last)
        if data.sign * fitness >= data.best.costs[0, 0]:
            batch.costs[0, 0] = fitness
            return
        make_reversal(move, order)
        move.pending = False
    data.objective(batch, start, stop)


def with_move_scoring(
    objective: Routine, change: Routine, move: Reversal, best: Population, sign: float
) -> Routine:
    """`change` is (order, first, last) -> how much that reversal would add to the objective."""
    change = change.link(best.genomes[0], 0, 0)
    data = _MoveScoring(move=move, change=change, objective=objective, best=best, sign=sign)
    return Routine(_score_move, data)
