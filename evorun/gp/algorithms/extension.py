"""Growing a tree by the term that promises most.

A term with a new constant at 0 leaves the tree's values as they were. One Gauss-Newton step then
tells what fitting it would gain, at the price of a few sums, as in forward stepwise regression.
"""

import numpy as np

from evorun.compiled import Array, inline, kernel
from evorun.compiled.blockwise import log
from evorun.engine.population import copy_genes
from evorun.engine.random import Stream, below, uniform
from evorun.gp import primitives as op
from evorun.gp.algorithms.fitting import (
    CORE,
    MAX_CONSTANTS,
    RIDGE,
    Fitter,
    linearise,
    values_at,
)
from evorun.gp.algorithms.simplifier import Simplifier
from evorun.gp.code import constant_word
from evorun.gp.genomes.tree_grammar import ROOT, Outline, splice, symbol_of
from evorun.learning.least_squares import add_dots, dot, factorise, forward_substitute

# A subtree s becomes s + c*t, s + c/t, s*t**c or s*exp(c*t).
PLUS, PLUS_INVERSE, TIMES_POWER, TIMES_EXPONENTIAL = range(4)
FORMS = (PLUS, PLUS, PLUS_INVERSE, TIMES_POWER, TIMES_POWER, TIMES_EXPONENTIAL)
NEEDS = (op.MUL, op.DIV, op.POW, op.EXP)
LARGEST_TERM = 7


@kernel
def _gain(simplifier: Simplifier, fitter: Fitter, at: int, form: int, term: Array) -> float:
    derivative = fitter.adjoints[fitter.adjoint_slots[fitter.lowering.nodes[at]]]
    column, own = fitter.adjoints[MAX_CONSTANTS], values_at(fitter, at)
    rows = range(len(column))
    if form == PLUS:
        for i in rows:
            column[i] = derivative[i] * term[i]
    elif form == PLUS_INVERSE:
        for i in rows:
            column[i] = derivative[i] / term[i]
    elif form == TIMES_POWER:
        for i in rows:
            column[i] = derivative[i] * own[i] * log(term[i])
    else:
        for i in rows:
            column[i] = derivative[i] * own[i] * term[i]
    length = dot(column, column)
    if not 0.0 < length < np.inf:
        return 0.0
    simplifier.column.fill(0.0)
    add_dots(column, fitter.adjoints, fitter.equations.numbers[: fitter.count], simplifier.column)
    novel = length - forward_substitute(fitter.equations, simplifier.column)
    return dot(column, fitter.residuals) ** 2 / (max(novel, 0.0) + 1e-5 * length)


@inline
def _write(simplifier: Simplifier, tree: Array, at: int, form: int, term: Array) -> None:
    symbols, nodes, added = simplifier.symbols, simplifier.spare, 3 + (form == TIMES_EXPONENTIAL)
    nodes[0] = symbols[op.ADD if form in (PLUS, PLUS_INVERSE) else op.MUL]
    nodes[1], nodes[2] = symbols[NEEDS[form]], symbols[op.MUL]
    start = added - (form == TIMES_POWER)
    nodes[start + len(term) if form == TIMES_POWER else start - 1] = constant_word(0.0)
    copy_genes(term, nodes[start : start + len(term)])
    splice(tree, at, 0, nodes[: added + len(term)])


@kernel
def extend(
    simplifier: Simplifier,
    fitter: Fitter,
    rng: Stream,
    tree: Array,
    outline: Outline,
    variables: Array,
    tries: int,
) -> None:
    """The tree is loaded, and the outline is its own."""
    linearise(fitter, True)
    if not factorise(fitter.equations, 1e-6, RIDGE):
        return
    returns, best, choice = simplifier.grammar.returns, 0.0, (0, 0, 0, 0)
    for _ in range(tries):
        at, form = CORE + below(rng, tree[0] - CORE + 1), FORMS[below(rng, len(FORMS))]
        start, variable = CORE + below(rng, tree[0] - CORE + 1), below(rng, len(variables))
        size = outline.sizes[start]
        if uniform(rng) < 0.5 or not 1 < size <= LARGEST_TERM or returns[symbol_of(tree[start])]:
            start, size = 0, 1
        added = 3 + (form == TIMES_EXPONENTIAL) + size
        fitting = outline.sizes[ROOT] + added <= simplifier.grammar.max_size
        if fitting and simplifier.symbols[NEEDS[form]] and not returns[symbol_of(tree[at])]:
            term = values_at(fitter, start) if start else fitter.values[variable]
            gain = _gain(simplifier, fitter, at, form, term) / added
            if gain > best:
                best, choice = gain, (at, form, start, variable)
    at, form, start, variable = choice
    if at:
        nodes = (
            tree[start : start + outline.sizes[start]]
            if start
            else variables[variable : variable + 1]
        )
        _write(simplifier, tree, at, form, nodes)
