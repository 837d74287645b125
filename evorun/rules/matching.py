"""Rules against many rows at once, with a bit for each row."""

import numpy as np

from evorun.compiled import Array, Struct, Word, inline, kernel
from evorun.compiled.elementary import count_set_bits
from evorun.rules.space import COUNT, DEFAULT, LABEL, bounds_of, rules_of


class RowSets(Struct):
    tops: Array
    # Row starts[i] + n has the rows whose input i is on level n or above.
    at_least: Array
    starts: Array
    everyone: Array
    rows: int


def _words(bits: Array) -> Array:
    return np.packbits(np.r_[bits, np.zeros(-len(bits) % 64, bool)], bitorder="little").view(
        np.uint64
    )


def row_sets(levels: Array, tops: Array) -> RowSets:
    sets = [
        _words(column >= n)
        for column, top in zip(levels.T, tops, strict=True)
        for n in range(top + 1)
    ]
    return RowSets(
        tops=tops,
        at_least=np.array(sets),
        starts=np.cumsum(np.r_[0, tops + 1]),
        everyone=_words(np.ones(len(levels), bool)),
        rows=len(levels),
    )


def class_sets(labels: Array, classes: int) -> Array:
    return np.array([_words(labels == label) for label in range(classes)])


@kernel
def match(sets: RowSets, lows: Array, highs: Array, among: Array, matched: Array) -> None:
    for word in range(len(matched)):
        matched[word] = among[word]
    for place in range(len(lows)):
        if lows[place] > 0:
            allowed = sets.at_least[sets.starts[place] + lows[place]]
            for word in range(len(matched)):
                matched[word] &= allowed[word]
        if highs[place] < sets.tops[place]:
            barred = sets.at_least[sets.starts[place] + highs[place] + 1]
            for word in range(len(matched)):
                matched[word] &= ~barred[word]


@inline
def count_both(one: Array, other: Array) -> int:
    count = 0
    for word in range(len(one)):
        count += count_set_bits(Word(one[word] & other[word]))
    return count


class Sorter(Struct):
    sets: RowSets
    # By class: the rows that the last rule list gave it.
    given: Array
    left: Array
    matched: Array


def sorter_for(sets: RowSets, classes: int) -> Sorter:
    given, (left, matched) = (
        np.zeros((classes, len(sets.everyone)), np.uint64),
        np.zeros((2, len(sets.everyone)), np.uint64),
    )
    return Sorter(sets=sets, given=given, left=left, matched=matched)


@kernel
def sort_rows(sorter: Sorter, genome: Array) -> None:
    rules, left, matched = rules_of(genome, len(sorter.sets.tops)), sorter.left, sorter.matched
    sorter.given.fill(0)
    for word in range(len(left)):
        left[word] = sorter.sets.everyone[word]
    for at in range(genome[COUNT]):
        lows, highs = bounds_of(rules[at])
        match(sorter.sets, lows, highs, left, matched)
        given = sorter.given[rules[at, LABEL]]
        for word in range(len(left)):
            given[word] |= matched[word]
            left[word] ^= matched[word]
    for word in range(len(left)):
        sorter.given[genome[DEFAULT], word] |= left[word]
