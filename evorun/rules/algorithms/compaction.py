"""From XCS's population to a short rule list, by greedy covering (after Wilson 2002)."""

import numpy as np

from evorun.compiled import Array, Struct, inline, kernel
from evorun.rules.algorithms.classifiers import Classifiers
from evorun.rules.matching import RowSets, class_sets, count_both, match, row_sets
from evorun.rules.space import COUNT, DEFAULT, LABEL, Cases, bounds_of, rules_of

LEAST_EXPERIENCE = 5
COMPACTED_ROWS = 4096


class Compactor(Struct):
    """The rows that a rule list must cover, and the scratch buffers for choosing its rules."""

    sets: RowSets
    # By class: the rows that should get it.
    right: Array
    # Added to a rule's count of matched rows, so that a rule with few counts as less accurate.
    smoothing: float
    candidates: Array
    # By candidate: the rows that it matches.
    matched: Array
    left: Array


def compactor_for(cases: Cases, slots: int) -> Compactor:
    levels = cases.levels[:COMPACTED_ROWS]
    sets = row_sets(levels, cases.tops)
    labels = cases.labels[:COMPACTED_ROWS] if len(cases.labels) else np.zeros(len(levels))
    return Compactor(
        sets=sets,
        right=class_sets(labels, cases.classes),
        smoothing=4.0 if cases.tops.max() > 1 else 0.01,
        candidates=np.zeros(slots, np.int64),
        matched=np.zeros((slots, len(sets.all_rows)), np.uint64),
        left=sets.all_rows.copy(),
    )


@inline
def _write(pool: Classifiers, slot: int, rule: Array) -> None:
    rule[LABEL], (lows, highs) = pool.action[slot], bounds_of(rule)
    for place in range(len(lows)):
        lows[place], highs[place] = pool.lows[place, slot], pool.highs[place, slot]


@kernel
def _commonest(compactor: Compactor) -> tuple[int, int]:
    """Among the rows that are left: the class, and how many are not of it."""
    best, most = 0, -1
    for label in range(len(compactor.right)):
        count = count_both(compactor.left, compactor.right[label])
        best, most = (label, count) if count > most else (best, most)
    return best, count_both(compactor.left, compactor.left) - most


@kernel
def compact(
    compactor: Compactor, pool: Classifiers, least_prediction: float, genome: Array
) -> None:
    """The most accurate on the rows left comes next, until the default is right about the rest."""
    rules, left, count = rules_of(genome, len(pool.lows)), compactor.left, 0
    for slot in range(pool.top):
        tried = pool.numerosity[slot] > 0 and pool.experience[slot] >= LEAST_EXPERIENCE
        if tried and pool.prediction[slot] >= least_prediction:
            _write(pool, slot, rules[0])
            lows, highs = bounds_of(rules[0])
            match(compactor.sets, lows, highs, compactor.sets.all_rows, compactor.matched[count])
            compactor.candidates[count], count = slot, count + 1
    genome.fill(0)
    for word in range(len(left)):
        left[word] = compactor.sets.all_rows[word]
    while genome[COUNT] < len(rules) and _commonest(compactor)[1]:
        chosen, best = -1, 0.0
        for at in range(count):
            matched = compactor.matched[at]
            wanted = compactor.right[pool.action[compactor.candidates[at]]]
            for word in range(len(left)):
                matched[word] &= left[word]
            accuracy = count_both(matched, wanted) / (
                count_both(matched, matched) + compactor.smoothing
            )
            chosen, best = (at, accuracy) if accuracy > best else (chosen, best)
        if chosen < 0:
            break
        _write(pool, compactor.candidates[chosen], rules[genome[COUNT]])
        genome[COUNT] += 1
        for word in range(len(left)):
            left[word] ^= compactor.matched[chosen, word]
    genome[DEFAULT] = _commonest(compactor)[0]
    while genome[COUNT] and rules[genome[COUNT] - 1, LABEL] == genome[DEFAULT]:
        genome[COUNT] -= 1
        rules[genome[COUNT]].fill(0)
