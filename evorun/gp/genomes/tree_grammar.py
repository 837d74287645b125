"""Which symbol may stand where, and the arithmetic of trees in prefix order.

A tree is a row: its size, then its nodes, then zeros. A node is a symbol's number, or the bits of a
constant. A genome is one such row for each branch: the defined functions, then the outputs.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evorun.compiled import Array, Struct, inline, kernel
from evorun.encodings.lists import replace_items
from evorun.gp.code import is_constant
from evorun.gp.vocabulary import CONSTANT, Symbol

KINDS = 2
LEAVES, FUNCTIONS = 0, 1
ROOT = 1
IMPOSSIBLE = 10**6


class Branch(NamedTuple):
    """One tree of a genome: the type that it returns, and the symbols that it may use."""

    kind: int
    # A symbol that is listed twice is drawn twice as often.
    symbols: Sequence[int]


class Grammar(Struct):
    """The arities and types of the symbols, and the limits on trees, for compiled code."""

    max_size: int
    max_depth: int
    roots: Array
    # By symbol.
    arities: Array
    takes: Array
    returns: Array
    least_sizes: Array
    least_depths: Array
    # By branch, then kind, then LEAVES or FUNCTIONS: the symbols to draw from, and how many.
    pools: Array
    pool_sizes: Array
    # By branch, then kind: the symbol that roots the smallest tree.
    smallest: Array


def grammar_of(
    symbols: Sequence[Symbol], branches: Sequence[Branch], max_size: int, max_depth: int
) -> Grammar:
    sizes, depths = np.full((2, len(symbols)), IMPOSSIBLE)
    giving = [np.flatnonzero([s.returns == kind for s in symbols]) for kind in range(KINDS)]
    for _ in range(KINDS + 1):
        for number, symbol in enumerate(symbols):
            options = [giving[kind] for kind in symbol.takes]
            sizes[number] = 1 + sum(sizes[each].min(initial=IMPOSSIBLE) for each in options)
            depths[number] = max(
                (1 + depths[each].min(initial=IMPOSSIBLE) for each in options), default=0
            )
    pools = np.zeros((len(branches), KINDS, 2, max(len(b.symbols) for b in branches)), np.int64)
    pool_sizes, smallest = np.zeros(pools.shape[:3], np.int64), np.zeros(pools.shape[:2], np.int64)
    for at, kind in np.ndindex(smallest.shape):
        fitting = [number for number in branches[at].symbols if symbols[number].returns == kind]
        smallest[at, kind] = min(fitting, key=sizes.__getitem__, default=0)
        for sort in (LEAVES, FUNCTIONS):
            pool = [number for number in fitting if bool(symbols[number].takes) == sort]
            pools[at, kind, sort, : len(pool)], pool_sizes[at, kind, sort] = pool, len(pool)
    return Grammar(
        max_size=max_size,
        max_depth=max_depth,
        roots=np.array([branch.kind for branch in branches]),
        arities=np.array([len(symbol.takes) for symbol in symbols]),
        takes=np.array([[*symbol.takes, 0, 0, 0][:3] for symbol in symbols]),
        returns=np.array([symbol.returns for symbol in symbols]),
        least_sizes=sizes,
        least_depths=depths,
        pools=pools,
        pool_sizes=pool_sizes,
        smallest=smallest,
    )


@inline
def symbol_of(gene: int) -> int:
    return CONSTANT if is_constant(gene) else gene


@inline
def tree_of(grammar: Grammar, genome: Array, branch: int) -> Array:
    width = grammar.max_size + 1
    return genome[branch * width : (branch + 1) * width]


@inline
def total_size(grammar: Grammar, genome: Array) -> int:
    size = 0
    for branch in range(len(grammar.roots)):
        size += genome[branch * (grammar.max_size + 1)]
    return size


@inline
def subtree_size(grammar: Grammar, tree: Array, at: int) -> int:
    end, open_places = at, 1
    while open_places:
        open_places += grammar.arities[symbol_of(tree[end])] - 1
        end += 1
    return end - at


class Outline(Struct):
    """For each node of a tree: its subtree's size and height, and its own depth."""

    sizes: Array
    heights: Array
    depths: Array


def outline_for(grammar: Grammar) -> Outline:
    sizes, heights, depths = np.zeros((3, grammar.max_size + 2), np.int64)
    return Outline(sizes=sizes, heights=heights, depths=depths)


@kernel
def measure(grammar: Grammar, tree: Array, outline: Outline) -> None:
    sizes, heights, depths = outline.sizes, outline.heights, outline.depths
    for at in range(tree[0], 0, -1):
        arity, end, height = grammar.arities[symbol_of(tree[at])], at + 1, 0
        # Arithmetic in place of a loop over the operands, whose count cannot be predicted.
        for which in range(3):
            height = max(height, (heights[end] + 1) * (which < arity))
            end += sizes[end] * (which < arity)
        sizes[at], heights[at] = end - at, height
    depths[ROOT] = 0
    for at in range(ROOT, tree[0]):
        child, end = at + 1, at + sizes[at]
        for _ in range(3):
            depths[child * (child < end)] = depths[at] + 1
            child += sizes[child] * (child < end)


@inline
def splice(tree: Array, at: int, removed: int, nodes: Array) -> None:
    replace_items(tree, ROOT, 1, at - ROOT, removed, nodes)
