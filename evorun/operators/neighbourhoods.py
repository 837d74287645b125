"""Small moves that can be taken back, for the methods that move one point."""

from dataclasses import dataclass

import numpy as np

from evorun.compiled import Array, Routine, State, inline, kernel
from evorun.encodings.bits import Bits
from evorun.encodings.permutations import reverse_segment
from evorun.encodings.reals import Box, Reals, reflect_into_bounds
from evorun.engine.interfaces import Space
from evorun.engine.random import Stream, below, distinct_pair, uniform

STEP_GROWTH = 1.1
SWEEPS_PER_LEAP = 8


@dataclass(frozen=True)
class Neighbourhood:
    # (rng, genome): move to a neighbour, in place.
    propose: Routine
    # (genome, accepted): keep the last move or take it back.
    settle: Routine
    # The least change in cost worth resolving, as a share of a move's change at the start.
    resolution: float


class CoordinateSteps(State):
    """One coordinate at a time, each with its own step (Corana et al. 1987).

    Corana retunes steps in blocks so that half of the moves are accepted. Here each move retunes
    its own step, to the same end. Tuned steps never leave a basin, so every eighth sweep leaps
    across the whole range instead.
    """

    box: Box
    steps: Array
    gene: int = 0
    sweep: int = 0
    previous: float = 0.0


@inline
def _leaping(move: CoordinateSteps) -> bool:
    return move.sweep % SWEEPS_PER_LEAP == SWEEPS_PER_LEAP - 1


@kernel
def _step(move: CoordinateSteps, rng: Stream, point: Array) -> None:
    gene = move.gene
    reach = move.box.high[gene] - move.box.low[gene] if _leaping(move) else move.steps[gene]
    move.previous = point[gene]
    value = point[gene] + (2.0 * uniform(rng) - 1.0) * reach
    point[gene] = reflect_into_bounds(move.box, gene, value)


@kernel
def _settle_step(move: CoordinateSteps, point: Array, accepted: bool) -> None:
    gene = move.gene
    point[gene] = point[gene] if accepted else move.previous
    if not _leaping(move):
        step = move.steps[gene] * (STEP_GROWTH if accepted else 1.0 / STEP_GROWTH)
        move.steps[gene] = min(step, move.box.high[gene] - move.box.low[gene])
    move.gene += 1
    if move.gene == len(point):
        move.gene, move.sweep = 0, move.sweep + 1


class Span(State):
    first: int = 0
    last: int = 0


@kernel
def _flip(move: Span, rng: Stream, bits: Array) -> None:
    move.first = below(rng, len(bits))
    bits[move.first] ^= np.uint8(1)


@kernel
def _settle_flip(move: Span, bits: Array, accepted: bool) -> None:
    bits[move.first] ^= np.uint8(not accepted)


@kernel
def _reverse(move: Span, rng: Stream, order: Array) -> None:
    move.first, move.last = distinct_pair(rng, len(order))
    reverse_segment(order, move.first, move.last)


@kernel
def _settle_reversal(move: Span, order: Array, accepted: bool) -> None:
    if not accepted:
        reverse_segment(order, move.first, move.last)


def neighbourhood_of(space: Space) -> Neighbourhood:
    if isinstance(space, Reals):
        steps = CoordinateSteps(box=space.box, steps=space.box.high - space.box.low)
        return Neighbourhood(Routine(_step, steps), Routine(_settle_step, steps), 1e-10)
    span = Span()
    if isinstance(space, Bits):
        return Neighbourhood(Routine(_flip, span), Routine(_settle_flip, span), 1e-2)
    return Neighbourhood(Routine(_reverse, span), Routine(_settle_reversal, span), 1e-3)
