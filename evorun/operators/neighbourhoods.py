"""Small moves that can be taken back, for the trajectory methods."""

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
SWEEPS_PER_JUMP = 8


class CoordinateSteps(State):
    """One coordinate at a time, each with its own step (Corana et al. 1987).

    Corana retunes steps in blocks so that half of the moves succeed. Here each move retunes its own
    step, to the same end. Tuned steps never leave a basin, so every eighth sweep jumps across the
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
def _widen_steps(data: CoordinateSteps, _: Array) -> None:
    for gene in range(len(data.steps)):
        data.steps[gene] = data.ranges[gene]


@inline
def _jumping(data: CoordinateSteps) -> bool:
    return data.sweep % SWEEPS_PER_JUMP == SWEEPS_PER_JUMP - 1


@kernel
def _step(data: CoordinateSteps, rng: Stream, point: Array) -> None:
    gene, move = Word(data.gene), data.move
    reach = data.ranges[gene] if _jumping(data) else data.steps[gene]
    previous = data.previous = point[gene]
    value = previous + (2.0 * uniform(rng) - 1.0) * reach
    point[gene] = move.value = repaired(data.box, gene, value, previous)
    move.one = move.other = data.gene


@kernel
def _settle_step(data: CoordinateSteps, point: Array, keep: bool, succeeded: bool) -> None:
    gene = Word(data.gene)
    point[gene] = (data.previous, point[gene])[int(keep)]
    if not _jumping(data):
        step = data.steps[gene] * (1.0 / STEP_GROWTH, STEP_GROWTH)[int(succeeded)]
        data.steps[gene] = min(step, data.ranges[gene])
    data.gene += 1
    if data.gene == len(point):
        data.gene, data.sweep = 0, data.sweep + 1


@kernel
def _redo_step(data: CoordinateSteps, point: Array) -> None:
    point[data.move.one] = data.move.value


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
        data = CoordinateSteps(move=move, box=space.box, ranges=space.ranges, steps=space.ranges)
        return bound(move, data, 1e-10, _widen_steps, _step, _settle_step, _redo_step)
    if isinstance(space, Bits):
        return bound(move, move, 1e-2, begin_anywhere, _flip, _settle_flip, _redo_flip)
    if "local_search" in task.operators:
        return leaps(task)
    if (distances := task.capability("distances")) and not distances.directed:
        return near_reversals(task, distances)
    return bound(move, move, 1e-3, begin_anywhere, _reverse, _settle_reversal, _redo_reversal)
