"""Rules against many rows at once, with a bit for each row."""

import numpy as np

from evorun.compiled import Array, Struct, Word, inline, kernel
from evorun.compiled.elementary import count_set_bits
from evorun.rules.space import COUNT, DEFAULT, LABEL, bounds_of, rules_of


class RowSets(Struct):
    """A bitmap index: for each input and level, the rows that reach that level."""

    tops: Array
    # Row starts[i] + n has the rows whose input i is on level n or above.
    at_least: Array
    starts: Array
    all_rows: Array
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
        all_rows=_words(np.ones(len(levels), bool)),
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


class Matcher(Struct):
    """The scratch buffers for applying a rule list to all rows."""

    sets: RowSets
    # By class: the rows that the last rule list gave it.
    given: Array
    left: Array
    matched: Array


def matcher_for(sets: RowSets, classes: int) -> Matcher:
    given = np.zeros((classes, len(sets.all_rows)), np.uint64)
    left, matched = np.zeros((2, len(sets.all_rows)), np.uint64)
    return Matcher(sets=sets, given=given, left=left, matched=matched)


@kernel
def classify_rows(matcher: Matcher, genome: Array) -> None:
    rules, left, matched = rules_of(genome, len(matcher.sets.tops)), matcher.left, matcher.matched
    matcher.given.fill(0)
    for word in range(len(left)):
        left[word] = matcher.sets.all_rows[word]
    for at in range(genome[COUNT]):
        lows, highs = bounds_of(rules[at])
        match(matcher.sets, lows, highs, left, matched)
        given = matcher.given[rules[at, LABEL]]
        for word in range(len(left)):
            given[word] |= matched[word]
            left[word] ^= matched[word]
    for word in range(len(left)):
        matcher.given[genome[DEFAULT], word] |= left[word]
