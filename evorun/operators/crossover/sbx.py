"""Simulated binary crossover (Deb and Agrawal 1995).

Each gene is crossed with probability one half, and its two values go to the children in random
order, as in Deb's own NSGA-II.
"""

import math

import numpy as np

from evorun.compiled import Array, Routine, State, Word, inline, kernel
from evorun.compiled.elementary import exp2, log2, lowest_set_bit
from evorun.encodings.reals import Box, Reals, repaired
from evorun.engine.interfaces import Space
from evorun.engine.random import POOL_SIZE, WORD_BITS, Stream, fill_uniform, low_bits, next_word
from evorun.operators.roles import Crossover
from evorun.settings import NonNegative


class _SpreadFactors(State):
    box: Box
    exponent: float
    # Drawn ahead in bulk, where the powers vectorise. The sign says which child gets which value.
    spreads: Array
    left: int = 0


@inline
def spread_factor(draw: float, exponent: float) -> float:
    """The paper's β, for a uniform draw u strictly between 0 and 1."""
    power = log2(2.0 * min(draw, 1.0 - draw)) * exponent
    return exp2(power if draw <= 0.5 else -power)


@kernel
def _refill(data: _SpreadFactors, rng: Stream) -> None:
    spreads, exponent = data.spreads, data.exponent
    fill_uniform(rng, spreads)
    for place in range(len(spreads)):
        signed_draw = 2.0 * spreads[place] - 1.0 + 2.0**-53
        spreads[place] = math.copysign(spread_factor(abs(signed_draw), exponent), signed_draw)
    data.left = len(spreads)


@kernel
def _cross(data: _SpreadFactors, rng: Stream, family: Array) -> None:
    length, box = family.shape[1], data.box
    for start in range(0, length, WORD_BITS):
        if data.left < WORD_BITS:
            _refill(data, rng)
        crossed, left = next_word(rng) & low_bits(length - start), data.left
        while crossed:
            gene = Word(start + lowest_set_bit(crossed))
            crossed &= crossed - Word(1)
            left -= 1
            half_gap = 0.5 * (family[1, gene] - family[0, gene])
            middle, reach = family[0, gene] + half_gap, half_gap * data.spreads[Word(left)]
            first, second = middle - reach, middle + reach
            # Few genes leave the box, and this loop is not vectorised, so a branch is cheaper.
            if middle - abs(reach) < box.low[gene] or middle + abs(reach) > box.high[gene]:
                first = repaired(box, gene, first, middle)
                second = repaired(box, gene, second, middle)
            family[0, gene], family[1, gene] = first, second
        data.left = left


class SimulatedBinary(Crossover):
    """Simulated binary crossover, SBX, with the distribution index η_c."""

    distribution_index: NonNegative

    def routine(self, space: Space) -> Routine:
        assert isinstance(space, Reals)
        exponent = 1 / (self.distribution_index + 1)
        spreads = np.zeros(4 * POOL_SIZE)
        return Routine(_cross, _SpreadFactors(box=space.box, exponent=exponent, spreads=spreads))
