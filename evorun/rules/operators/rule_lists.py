"""Crossover and mutation of whole rule lists (Smith 1980; De Jong, Spears and Gordon 1993)."""

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.encodings.lists import replace_items
from evorun.engine.interfaces import Space
from evorun.engine.population import copy_genes
from evorun.engine.random import Stream, below, uniform
from evorun.operators.roles import Crossover, Mutation
from evorun.rules.space import (
    COUNT,
    DEFAULT,
    FIRST_RULE,
    LABEL,
    Cases,
    bounds_about,
    bounds_of,
    cover,
    rule_lists_of,
    rules_of,
)
from evorun.settings import Probability

ADD, REMOVE, MOVE, RELABEL, DROP_CONDITION, NEW_CONDITION, SHIFT_BOUND = range(7)
EDITS = (ADD, ADD, REMOVE, MOVE, RELABEL, *(DROP_CONDITION, NEW_CONDITION, SHIFT_BOUND) * 2)


class _Editor(Struct):
    cases: Cases
    spare: Array


def _editor(space: Space) -> _Editor:
    return _Editor(cases=rule_lists_of(space).cases, spare=space.row())


@kernel
def _cross(editor: _Editor, rng: Stream, family: Array) -> None:
    """Each list is cut at a rule of its own, and they exchange the rest, as far as it fits."""
    one, other = family[0], family[1]
    rules, others = rules_of(one, len(editor.cases.tops)), rules_of(other, len(editor.cases.tops))
    at, start, width = below(rng, one[COUNT] + 1), below(rng, other[COUNT] + 1), rules.shape[1]
    given = rules[at : min(one[COUNT], at + len(rules) - start)].reshape(-1)
    taken = others[start : min(other[COUNT], start + len(rules) - at)].reshape(-1)
    copy_genes(given, editor.spare[: len(given)])
    replace_items(one, FIRST_RULE, width, at, one[COUNT] - at, taken)
    replace_items(other, FIRST_RULE, width, start, other[COUNT] - start, editor.spare[: len(given)])
    one[DEFAULT], other[DEFAULT] = other[DEFAULT], one[DEFAULT]


class RuleExchange(Crossover):
    """Cuts two rule lists between any rules, and exchanges their ends."""

    def routine(self, space: Space) -> Routine:
        return Routine(_cross, _editor(space))


@kernel
def _edit_condition(cases: Cases, rng: Stream, rule: Array, edit: int) -> None:
    (lows, highs), place = bounds_of(rule), below(rng, len(cases.tops))
    for _ in range(0 if edit == NEW_CONDITION else 3 * len(lows)):
        if lows[place] > 0 or highs[place] < cases.tops[place]:
            break
        place = below(rng, len(lows))
    top = cases.tops[place]
    step = (1 + below(rng, 1 + top // 8)) * (2 * below(rng, 2) - 1)
    if edit == DROP_CONDITION:
        lows[place], highs[place] = 0, top
    elif edit == NEW_CONDITION:
        lows[place], highs[place] = bounds_about(rng, below(rng, top + 1), top)
    elif uniform(rng) < 0.5:
        lows[place] = min(max(lows[place] + step, 0), highs[place])
    else:
        highs[place] = max(min(highs[place] + step, top), lows[place])


@kernel
def _mutate(editor: _Editor, rng: Stream, genome: Array, rate: float) -> None:
    if uniform(rng) >= rate:
        return
    cases, count, edit = editor.cases, genome[COUNT], EDITS[below(rng, len(EDITS))]
    rules, at = rules_of(genome, len(cases.tops)), below(rng, count)
    spare = editor.spare[: rules.shape[1]]
    if edit == RELABEL:
        if count and uniform(rng) < 0.7:
            rules[at, LABEL] = below(rng, cases.classes)
        else:
            genome[DEFAULT] = below(rng, cases.classes)
    elif count == 0 or (edit == ADD and count < len(rules)):
        cover(cases, rng, spare)
        replace_items(genome, FIRST_RULE, len(spare), below(rng, count + 1), 0, spare)
    elif edit <= MOVE:
        copy_genes(rules[at], spare)
        replace_items(genome, FIRST_RULE, len(spare), at, 1, spare[:0])
        if edit == MOVE:
            replace_items(genome, FIRST_RULE, len(spare), below(rng, count), 0, spare)
    else:
        _edit_condition(cases, rng, rules[at], edit)


class RuleEdit(Mutation):
    """Adds, removes, moves or changes one rule."""

    rate: Probability

    def routine(self, space: Space) -> Routine:
        return Routine(_mutate, _editor(space))
