"""Rewriting a tree into a smaller one with the same values, and snapping its constants."""

import numpy as np

from evorun.compiled import Array, Struct, inline, kernel
from evorun.engine.population import copy_genes
from evorun.gp import primitives as op
from evorun.gp.algorithms.fitting import RIDGE, Fitter, fit, linearise, load
from evorun.gp.code import constant_of, constant_word, is_constant, operation_of
from evorun.gp.constants import SIMPLE
from evorun.gp.evaluation.operations import compute
from evorun.gp.genomes.tree_grammar import ROOT, Grammar, splice, subtree_size, symbol_of
from evorun.learning.least_squares import factorise, forward_substitute

SIMPLE_VALUES = np.array(sorted(SIMPLE))
# A snap may raise the squared error by this many times the noise's variance.
SIGNIFICANCE = 4.0
# A constant is snapped to a value other than 0 and 1 only if it is this near.
NEARNESS = 0.02


class Simplifier(Struct):
    """The symbol tables and scratch buffers for simplifying a tree."""

    grammar: Grammar
    # The operation of each symbol, and the symbol of each operation or else 0.
    words: Array
    symbols: Array
    spare: Array
    backup: Array
    fixed: Array
    numbers: Array
    column: Array


def simplifier_for(grammar: Grammar, words: Array, symbols: Array, constants: int) -> Simplifier:
    spare, backup = np.zeros((2, grammar.max_size + 8), np.int64)
    return Simplifier(
        grammar=grammar,
        words=words,
        symbols=symbols,
        spare=spare,
        backup=backup,
        fixed=np.zeros(grammar.max_size + 1, bool),
        numbers=np.zeros((4, 1)),
        column=np.zeros(constants),
    )


@inline
def operation_at(simplifier: Simplifier, tree: Array, at: int) -> int:
    return operation_of(simplifier.words[symbol_of(tree[at])])


@kernel
def _replace(simplifier: Simplifier, tree: Array, at: int, head: int, start: int) -> None:
    """By `head` if it is no -1, followed by the subtree at `start` if that is no 0."""
    kept, offset = subtree_size(simplifier.grammar, tree, start) if start else 0, int(head != -1)
    simplifier.spare[0] = head
    copy_genes(tree[start:], simplifier.spare[offset : offset + kept])
    splice(tree, at, subtree_size(simplifier.grammar, tree, at), simplifier.spare[: offset + kept])


@inline
def _value(tree: Array, at: int) -> float:
    return constant_of(tree[at]) if is_constant(tree[at]) else np.nan


@inline
def _are_equal(tree: Array, first: int, second: int) -> bool:
    for offset in range(second - first):  # noqa: SIM110  (Numba has no all())
        if tree[first + offset] != tree[second + offset]:
            return False
    return True


@kernel
def _rewrite(simplifier: Simplifier, tree: Array, at: int) -> tuple[int, int]:
    """The arguments of `_replace` for this function of numbers. (-1, 0) leaves it."""
    operation, first = operation_at(simplifier, tree, at), at + 1
    binary, inner = op.ARITY[operation] == 2, operation_at(simplifier, tree, first)
    second = first + subtree_size(simplifier.grammar, tree, first) if binary else first
    a, b = _value(tree, first), _value(tree, second)
    if not np.isnan(a) and not np.isnan(b):
        simplifier.numbers[1, 0], simplifier.numbers[2, 0] = a, b
        compute(simplifier.numbers, operation, 0, 1, 2, 3)
        value = simplifier.numbers[0, 0]
        return (constant_word(value) if np.isfinite(value) else -1), 0
    if operation in (op.SUB, op.DIV) and _are_equal(tree, first, second):
        return constant_word(1.0 if operation == op.DIV else 0.0), 0
    if (operation == op.MUL and b == 0) or (operation in (op.MUL, op.DIV) and a == 0):
        return constant_word(0.0), 0
    if operation == op.POW and (b == 0 or a == 1):
        return constant_word(1.0), 0
    if (operation == op.ADD and a == 0) or (operation == op.MUL and a == 1):
        return -1, second
    if b == (0 if operation in (op.ADD, op.SUB) else 1) and operation <= op.POW:
        return -1, first
    root_or_square = simplifier.symbols[op.SQUARE if b == 2 else op.SQRT]
    if operation == op.POW and b in (2.0, 0.5) and root_or_square:
        return root_or_square, first
    if (operation, inner) in ((op.EXP, op.LOG), (op.LOG, op.EXP), (op.SQUARE, op.SQRT)):
        return -1, first + 1
    return -1, 0


@kernel
def simplify(simplifier: Simplifier, tree: Array, top: int) -> None:
    """From the leaves up, as far as the node at `top`."""
    for at in range(tree[0], top - 1, -1):
        if op.OUTPUT < operation_at(simplifier, tree, at) < op.LT:
            head, start = _rewrite(simplifier, tree, at)
            if head != -1 or start:
                _replace(simplifier, tree, at, head, start)


@inline
def _simple_values(value: float) -> tuple[float, float, float, float]:
    """In order of preference. NaN for one that is not on offer."""
    size, nearest = abs(value), np.rint(abs(value)) if abs(value) > 12.5 else np.inf
    for simple in SIMPLE_VALUES:
        nearest = simple if abs(simple - size) < abs(nearest - size) else nearest
    whole = np.rint(value) if abs(np.rint(size) - size) < 5 * NEARNESS and size < 12.5 else np.nan
    nearest = nearest if abs(nearest - size) < NEARNESS * min(size, 5.0) else np.nan
    return 0.0, np.sign(value), whole, nearest * np.sign(value)


@kernel
def _best_snap(
    simplifier: Simplifier, fitter: Fitter, tree: Array, allowance: float
) -> tuple[int, float]:
    """The place and the value, by Wald's test: the other constants make up for what they can."""
    linearise(fitter, False)
    chosen, snapped, best = 0, 0.0, np.inf
    for number in range(
        fitter.count if factorise(fitter.equations, fitter.least_damping, RIDGE) else 0
    ):
        simplifier.column.fill(0.0)
        simplifier.column[number] = 1.0
        variance = forward_substitute(fitter.equations, simplifier.column)
        value = constant_of(tree[fitter.free[number]])
        for rank, simple in enumerate(_simple_values(value)):
            share = (value - simple) ** 2 / variance / allowance
            # One that could be anything has no simple value, though it may have none at all.
            sure = rank < 2 or variance * allowance < (5 * NEARNESS * value) ** 2
            if share < 1.0 and sure and rank + share < best:
                chosen, snapped, best = fitter.free[number], simple, rank + share
    return chosen, snapped


@kernel
def snap(
    simplifier: Simplifier, fitter: Fitter, tree: Array, iterations: int, floor: float
) -> float:
    """Fit, and make each constant simple that the data cannot tell from it. Returns the error.

    A squared error below `floor` is rounding.
    """
    fixed, backup = simplifier.fixed, simplifier.backup[: len(tree)]
    fixed.fill(False)
    error = fit(fitter, tree, load(fitter, tree, fixed), iterations, np.inf)
    refusals = 0
    while fitter.count and refusals < 2 and error < np.inf:
        allowance = SIGNIFICANCE * error / fitter.rows + floor
        at, value = _best_snap(simplifier, fitter, tree, allowance)
        if not at:
            break
        copy_genes(tree, backup)
        tree[at], fixed[at] = constant_word(value), True
        found = fit(fitter, tree, load(fitter, tree, fixed), iterations, np.inf)
        if not found <= error + allowance:
            copy_genes(backup, tree)
            found, refusals = load(fitter, tree, fixed), refusals + 1
        error = found
    fixed.fill(False)
    simplify(simplifier, tree, ROOT)
    return error
