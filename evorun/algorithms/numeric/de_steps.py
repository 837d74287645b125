"""The steps that the variants of differential evolution share."""

import numpy as np

from evorun.compiled import Array, Word, inline
from evorun.engine.random import (
    WORD_BITS,
    BernoulliMask,
    Stream,
    below,
    bernoulli_bits,
    exponential,
    has_bit,
    shuffle_front,
)


@inline
def pick_distinct(rng: Stream, others: Array, target: int, donors: Array) -> None:
    """Distinct members, none of them the target. `others` holds 0 to size - 2 in any order."""
    shuffle_front(rng, others, len(donors))
    for place in range(len(donors)):
        donors[place] = others[place] + (others[place] >= target)


@inline
def add_difference(mutant: Array, a: Array, f: float, b: Array, c: Array) -> None:
    """mutant = a + F (b - c)."""
    for gene in range(len(mutant)):
        mutant[gene] = a[gene] + f * (b[gene] - c[gene])


@inline
def add_two_differences(
    mutant: Array, a: Array, f: float, b: Array, c: Array, d: Array, e: Array
) -> None:
    """mutant = a + F (b - c) + F (d - e)."""
    for gene in range(len(mutant)):
        mutant[gene] = a[gene] + f * ((b[gene] - c[gene]) + (d[gene] - e[gene]))


@inline
def binomial_crossover(
    rng: Stream, mask: BernoulliMask, rate: float, target: Array, mutant: Array, trial: Array
) -> None:
    """The trial takes one random gene from the mutant, and each other with probability CR."""
    length = len(trial)
    certain = below(rng, length)
    # A word of the mask decides 64 genes for about eight draws.
    for start in range(0, length, WORD_BITS):
        width = min(WORD_BITS, length - start)
        from_mutant = bernoulli_bits(rng, mask, rate, width)
        from_mutant |= Word(0 <= certain - start < width) << Word(certain % WORD_BITS)
        for place in range(width):
            gene = Word(start + place)
            new, old = mutant[gene], target[gene]
            trial[gene] = new if has_bit(from_mutant, place) else old


@inline
def exponential_crossover(
    rng: Stream, rate: float, target: Array, mutant: Array, trial: Array
) -> None:
    """The trial takes a run of genes from the mutant, which starts anywhere and may wrap round.

    The run goes on with probability CR at each gene, so its length is geometric and takes one draw.
    """
    length = len(trial)
    first = below(rng, length)
    stop = first + 1 + int(min(length - 1.0, exponential(rng) / abs(np.log(rate))))
    for gene in range(length):
        new, old = mutant[gene], target[gene]
        trial[gene] = new if ((first <= gene) & (gene < stop)) | (gene + length < stop) else old
