"""Uniform crossover (Syswerda 1989): the parents swap each gene with probability one half."""

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.engine.interfaces import Space
from evorun.engine.random import WORD_BITS, Stream, has_bit, next_word
from evorun.operators.roles import Crossover


@kernel
def _cross(_: Struct, rng: Stream, family: Array) -> None:
    for start in range(0, family.shape[1], WORD_BITS):
        first, second = family[0, start : start + WORD_BITS], family[1, start : start + WORD_BITS]
        mask = next_word(rng)
        for gene in range(len(first)):
            a, b = first[gene], second[gene]
            first[gene], second[gene] = (b, a) if has_bit(mask, gene) else (a, b)


class Uniform(Crossover):
    """Exchanges each gene between two parents independently."""

    def routine(self, space: Space) -> Routine:
        return Routine(_cross, Struct())
