"""Random numbers drawn inside kernels, from NumPy's SFC64 stream (Doty-Humphrey)."""

import math

import numpy as np
from numpy.random import SFC64, SeedSequence

from evorun.compiled import Array, State, Word, inline, kernel
from evorun.compiled.elementary import LN2, cos_pi, log2, sin_pi

ALL_BITS = Word(2**64 - 1)
WORD_BITS = 64
POOL_SIZE = 256


class Pool(State):
    """Draws made ahead in bulk, where their logarithms and sines vectorise."""

    values: Array
    left: int = 0


def empty_pool() -> Pool:
    return Pool(values=np.zeros(POOL_SIZE))


class Stream(State):
    """A generator's state, with its normal and exponential draws that are made ahead."""

    a: Word
    b: Word
    c: Word
    counter: Word
    exponentials: Pool
    normals: Pool


def seeded_stream(seed: int, *slot: int) -> Stream:
    """Streams with different slots are independent."""
    generator = SFC64(SeedSequence(seed, spawn_key=slot))
    a, b, c, counter = generator.state["state"]["state"]
    return Stream(a=a, b=b, c=c, counter=counter, exponentials=empty_pool(), normals=empty_pool())


def instance_stream(number: int) -> Stream:
    """For generating a problem. It shares nothing with the search that has this number as seed."""
    return seeded_stream(number, 0)


@inline
def _step(a: Word, b: Word, c: Word, counter: Word) -> tuple[Word, Word, Word, Word, Word]:
    """The next word, and the state after it."""
    word = a + b + counter
    turned = (c << Word(24)) | (c >> Word(40))
    return word, b ^ (b >> Word(11)), c + (c << Word(3)), turned + word, counter + Word(1)


@inline
def _fraction(word: Word) -> float:
    return float(np.int64(word >> Word(11))) * 2.0**-53


@inline
def next_word(rng: Stream) -> Word:
    word, rng.a, rng.b, rng.c, rng.counter = _step(rng.a, rng.b, rng.c, rng.counter)
    return word


@inline
def uniform(rng: Stream) -> float:
    """In [0, 1)."""
    return _fraction(next_word(rng))


@inline
def below(rng: Stream, limit: int) -> int:
    """A whole number from 0 to limit - 1."""
    return int(uniform(rng) * limit)


@inline
def distinct_pair(rng: Stream, limit: int) -> tuple[int, int]:
    """Two different numbers below limit, the smaller first. Both are 0 if limit is 1."""
    first = below(rng, limit)
    second = below(rng, limit - 1)
    second = min(second + (second >= first), limit - 1)
    return min(first, second), max(first, second)


@kernel
def fill_uniform(rng: Stream, values: Array) -> None:
    # In locals the state stays in registers, though the loop writes to memory.
    a, b, c, counter = rng.a, rng.b, rng.c, rng.counter
    for place in range(len(values)):
        word, a, b, c, counter = _step(a, b, c, counter)
        values[place] = _fraction(word)
    rng.a, rng.b, rng.c, rng.counter = a, b, c, counter


@inline
def split_word(seed: Word, place: int) -> Word:
    """SplitMix64 (Steele, Lea and Flood 2014). No word waits for the last, so a loop vectorises."""
    word = seed + Word(place + 1) * Word(0x9E3779B97F4A7C15)
    word = (word ^ (word >> Word(30))) * Word(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> Word(27))) * Word(0x94D049BB133111EB)
    return word ^ (word >> Word(31))


@inline
def reseed(rng: Stream, seed: Word, slot: int) -> None:
    """Start the stream of this slot. Its pools of normal and exponential draws stay as they are."""
    rng.a, rng.b = split_word(seed, 3 * slot), split_word(seed, 3 * slot + 1)
    rng.c, rng.counter = split_word(seed, 3 * slot + 2), Word(1)


@inline
def halves(word: Word) -> tuple[float, float]:
    """Two uniform numbers of 32 bits each, for the price of one draw."""
    high, low = np.int64(word >> Word(32)), np.int64(word & Word(2**32 - 1))
    return float(high) * 2.0**-32, float(low) * 2.0**-32


@kernel
def _refill_exponentials(rng: Stream, values: Array) -> None:
    fill_uniform(rng, values)
    for place in range(len(values)):
        values[place] = LN2 * abs(log2(1.0 - values[place]))


@kernel
def fill_normal(rng: Stream, values: Array) -> None:
    """Box and Muller (1958)."""
    half = len(values) // 2
    radii, angles = values[:half], values[half : 2 * half]
    _refill_exponentials(rng, radii)
    fill_uniform(rng, angles)
    for place in range(half):
        radius, angle = math.sqrt(2.0 * radii[place]), 2.0 * angles[place]
        radii[place], angles[place] = radius * cos_pi(angle), radius * sin_pi(angle)
    if len(values) % 2:
        values[-1] = math.sqrt(2.0 * exponential(rng)) * cos_pi(2.0 * uniform(rng))


@kernel
def fill_cauchy(rng: Stream, values: Array) -> None:
    fill_uniform(rng, values)
    for place in range(len(values)):
        turn = values[place] - 0.5 + 2.0**-54
        values[place] = sin_pi(turn) / cos_pi(turn)


@inline
def _take(pool: Pool) -> float:
    pool.left = (pool.left - 1) % POOL_SIZE
    return float(pool.values[pool.left])


@inline
def exponential(rng: Stream) -> float:
    if rng.exponentials.left == 0:
        _refill_exponentials(rng, rng.exponentials.values)
    return _take(rng.exponentials)


@inline
def normal(rng: Stream) -> float:
    if rng.normals.left == 0:
        fill_normal(rng, rng.normals.values)
    return _take(rng.normals)


@inline
def low_bits(width: int) -> Word:
    return ALL_BITS >> Word(WORD_BITS - min(width, WORD_BITS))


@inline
def random_mask(rng: Stream, probability: float, width: int) -> Word:
    """A word whose lowest `width` bits are each set with this probability, independently.

    Every bit compares a uniform number of its own with the probability, one binary digit a draw.
    Half of the bits are decided by each draw, so the word costs about eight draws, not 64.
    """
    undecided = low_bits(width)
    if probability >= 1.0:
        return undecided
    mask = Word(0)
    digits = Word(probability * 2.0**64)
    while undecided and digits:
        digit = Word(0) - (digits >> Word(63))
        differs = undecided & next_word(rng)
        mask |= differs & digit
        undecided ^= differs
        digits <<= Word(1)
    return mask


class BernoulliMask(State):
    """What is left of a random mask, so that short genomes can share one."""

    probability: float = 0.0
    word: Word = Word(0)
    left: int = 0


@inline
def bernoulli_bits(rng: Stream, mask: BernoulliMask, probability: float, count: int) -> Word:
    """A word whose lowest `count` bits are each set with this probability; others are junk."""
    if mask.left < count or mask.probability != probability:
        mask.word, mask.left = random_mask(rng, probability, WORD_BITS), WORD_BITS
        mask.probability = probability
    word = mask.word
    mask.word, mask.left = word >> Word(count % WORD_BITS), mask.left - count
    return word


@inline
def shuffle_front(rng: Stream, items: Array, count: int) -> None:
    """Bring a random choice of the items, in random order, to the first places."""
    for place in range(count):
        other = Word(place + below(rng, len(items) - place))
        items[place], items[other] = items[other], items[place]


@inline
def has_bit(mask: Word, position: int) -> bool:
    return bool((mask >> Word(position)) & Word(1))


@kernel
def shuffle(rng: Stream, items: Array) -> None:
    for last in range(len(items) - 1, 0, -1):
        other = below(rng, last + 1)
        items[last], items[other] = items[other], items[last]


@kernel
def fill_random_order(rng: Stream, order: Array) -> None:
    for place in range(len(order)):
        order[place] = place
    shuffle(rng, order)
