"""A stable sort by distribution. Comparisons of random keys mostly go the unpredicted way."""

import numpy as np

from evorun.compiled import Array, Word, kernel

# Stretches up to this long are left to insertion.
SHORT = 12
_SIGN = Word(1 << 63)


@kernel
def _distribute(codes: Array, order: Array, spare: Array, ends: Array) -> int:
    """Order by the leading digits that differ, and return the number of buckets."""
    lowest = highest = codes[order[0]]
    for item in order:
        lowest, highest = min(lowest, codes[Word(item)]), max(highest, codes[Word(item)])
    shift = Word(0)
    while (highest - lowest) >> shift >= Word(2 * len(order)):
        shift += Word(1)
    buckets = np.int64((highest - lowest) >> shift) + 1
    ends[: buckets + 1].fill(0)
    for place in range(len(order)):
        spare[place] = order[place]
        ends[((codes[Word(order[place])] - lowest) >> shift) + Word(1)] += 1
    for bucket in range(buckets):
        ends[bucket + 1] += ends[bucket]
    for item in spare[: len(order)]:
        digits = (codes[Word(item)] - lowest) >> shift
        order[Word(ends[digits])] = item
        ends[digits] += 1
    return int(buckets)


@kernel
def order_by(keys: Array, order: Array) -> None:
    """Sort `order`, which holds places in `keys`, by those keys. Ties keep their order."""
    size = len(order)
    codes, room = np.empty(len(keys), Word), np.empty(4 * size + 3, np.int64)
    spare, ends, waiting = room[:size], room[size : 3 * size + 1], room[3 * size + 1 :]
    for item in order:
        # Codes rise as the numbers do. Adding 0 makes the two zeros one.
        bits = np.float64(keys[item] + 0.0).view(Word)
        codes[item] = ~bits if bits & _SIGN else bits | _SIGN
    waiting[0], waiting[1], top = 0, size, 2 * (size > SHORT)
    while top:
        top -= 2
        start, stop = waiting[top], waiting[top + 1]
        buckets, begin = _distribute(codes, order[start:stop], spare, ends), 0
        for end in ends[: buckets if buckets > 1 else 0]:
            if end - begin > SHORT:
                waiting[top], waiting[top + 1], top = start + begin, start + end, top + 2
            begin = end
    for placed in range(1, size):
        item, at = order[placed], placed
        while at and codes[Word(order[Word(at - 1)])] > codes[Word(item)]:
            order[Word(at)], at = order[Word(at - 1)], at - 1
        order[Word(at)] = item


@kernel
def rank_keys(keys: Array, order: Array) -> None:
    """Fill `order` with the places of all the keys, from the least to the greatest."""
    for place in range(len(keys)):
        order[place] = place
    order_by(keys, order)
