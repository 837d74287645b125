"""Bit strings, one byte a bit."""

from collections.abc import Sequence

import numpy as np

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.engine.interfaces import Space
from evorun.engine.population import mismatch_share
from evorun.engine.random import WORD_BITS, Stream, has_bit, next_word


@kernel
def _sample(_: Struct, rng: Stream, bits: Array) -> None:
    for start in range(0, len(bits), WORD_BITS):
        word, block = next_word(rng), bits[start : start + WORD_BITS]
        for position in range(len(block)):
            block[position] = has_bit(word, position)


@kernel
def _clip(_: Struct, genomes: Array) -> None:
    for bits in genomes:
        for position in range(len(bits)):
            bits[position] = min(bits[position], 1)


class Bits(Space):
    """Bit strings of one length."""

    kind = "bits"
    dtype = np.uint8

    def sampler(self) -> Routine:
        return Routine(_sample, Struct())

    def repair(self) -> Routine:
        return Routine(_clip, Struct())

    def diversity(self) -> Routine:
        return Routine(mismatch_share, Struct())

    def from_values(self, values: Sequence[float]) -> Array:
        for value in values:
            if value not in (0, 1):
                raise ValueError(f"{value:g} is not a bit")
        return np.array(values, self.dtype)
