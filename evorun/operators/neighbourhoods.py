"""Small moves that can be taken back, for the methods that move one point."""

import numpy as np

from evorun.compiled import Array, State, Word, inline, kernel
from evorun.encodings.bits import Bits
from evorun.encodings.permutations import reverse_segment
from evorun.encodings.reals import Box, Reals, repaired
from evorun.engine.interfaces import Task
from evorun.engine.random import Stream, below, distinct_pair, uniform
from evorun.operators.moves import Move, Neighbourhood, begin_anywhere, bound
from evorun.operators.tours.walks import leaps, near_reversals

STEP_GROWTH = 1.1
SWEEPS_PER_LEAP = 8


class CoordinateSteps(State):
    """One coordinate at a time, each with its own step (Corana et al. 1987).

    Corana retunes steps in blocks so that half of the moves succeed. Here each move retunes its own
    step, to the same end. Tuned steps never leave a basin, so every eighth sweep leaps across the
    whole range instead.
    """

    move: Move
    box: Box
    ranges: Array
    steps: Array
    gene: int = 0
    sweep: int = 0
    previous: float = 0.0


@kernel
def _widen_steps(walk: CoordinateSteps, _: Array) -> None:
    for gene in range(len(walk.steps)):
        walk.steps[gene] = walk.ranges[gene]


@inline
def _leaping(walk: CoordinateSteps) -> bool:
    return walk.sweep % SWEEPS_PER_LEAP == SWEEPS_PER_LEAP - 1


@kernel
def _step(walk: CoordinateSteps, rng: Stream, point: Array) -> None:
    gene, move = Word(walk.gene), walk.move
    reach = walk.ranges[gene] if _leaping(walk) else walk.steps[gene]
    previous = walk.previous = point[gene]
    value = previous + (2.0 * uniform(rng) - 1.0) * reach
    point[gene] = move.value = repaired(walk.box, gene, value, previous)
    move.one = move.other = walk.gene


@kernel
def _settle_step(walk: CoordinateSteps, point: Array, keep: bool, succeeded: bool) -> None:
    gene = Word(walk.gene)
    point[gene] = (walk.previous, point[gene])[int(keep)]
    if not _leaping(walk):
        step = walk.steps[gene] * (1.0 / STEP_GROWTH, STEP_GROWTH)[int(succeeded)]
        walk.steps[gene] = min(step, walk.ranges[gene])
    walk.gene += 1
    if walk.gene == len(point):
        walk.gene, walk.sweep = 0, walk.sweep + 1


@kernel
def _redo_step(walk: CoordinateSteps, point: Array) -> None:
    point[walk.move.one] = walk.move.value


@kernel
def _redo_flip(move: Move, bits: Array) -> None:
    bits[move.one] ^= np.uint8(1)


@kernel
def _flip(move: Move, rng: Stream, bits: Array) -> None:
    move.one = move.other = below(rng, len(bits))
    _redo_flip(move, bits)


@kernel
def _settle_flip(move: Move, bits: Array, keep: bool, _: bool) -> None:
    bits[move.one] ^= np.uint8(not keep)


@kernel
def _redo_reversal(move: Move, order: Array) -> None:
    reverse_segment(order, move.first, move.last)


@kernel
def _reverse(move: Move, rng: Stream, order: Array) -> None:
    move.first, move.last = distinct_pair(rng, len(order))
    move.one, move.other = order[move.first], order[move.last]
    _redo_reversal(move, order)


@kernel
def _settle_reversal(move: Move, order: Array, keep: bool, _: bool) -> None:
    if not keep:
        _redo_reversal(move, order)


def neighbourhood_of(task: Task) -> Neighbourhood:
    space, move = task.space, Move()
    if isinstance(space, Reals):
        walk = CoordinateSteps(move=move, box=space.box, ranges=space.ranges, steps=space.ranges)
        return bound(move, walk, 1e-10, _widen_steps, _step, _settle_step, _redo_step)
    if isinstance(space, Bits):
        return bound(move, move, 1e-2, begin_anywhere, _flip, _settle_flip, _redo_flip)
    if "local_search" in task.operators:
        return leaps(task)
    if (distances := task.capability("distances")) and not distances.directed:
        return near_reversals(task, distances)
    return bound(move, move, 1e-3, begin_anywhere, _reverse, _settle_reversal, _redo_reversal)
