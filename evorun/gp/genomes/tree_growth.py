"""Random trees: full, grow and ramped half-and-half (Koza 1992), and uniform (Langdon 2000)."""

from collections import Counter

import numpy as np

from evorun.compiled import Array, Struct, inline, kernel
from evorun.engine.random import Stream, below, uniform
from evorun.gp.genomes.tree_grammar import (
    FUNCTIONS,
    KINDS,
    LEAVES,
    Grammar,
    Outline,
    measure,
    outline_for,
    tree_of,
)
from evorun.gp.vocabulary import CONSTANT, random_constant

METHODS = ("ramped", "full", "grow", "uniform")
RAMPED, FULL, GROW, UNIFORM = range(4)
LEAST_RAMPED_DEPTH = 2
LARGEST_UNIFORM_TREE = 200
TRIES = 4


class Grower(Struct):
    """The grammar and the stack with which random subtrees are grown."""

    grammar: Grammar
    # The kind, and the depth or size, of each subtree that is still to be made.
    pending: Array


def grower_for(grammar: Grammar) -> Grower:
    return Grower(grammar=grammar, pending=np.zeros((grammar.max_size + 3, 2), np.int64))


@inline
def draw_symbol(grammar: Grammar, rng: Stream, branch: int, kind: int, sort: int) -> int:
    return int(
        grammar.pools[branch, kind, sort, below(rng, grammar.pool_sizes[branch, kind, sort])]
    )


@inline
def gene_of(rng: Stream, symbol: int) -> int:
    return random_constant(rng) if symbol == CONSTANT else symbol


@kernel
def grow(
    grower: Grower,
    rng: Stream,
    branch: int,
    kind: int,
    depth: int,
    leaf_chance: float,
    nodes: Array,
) -> int:
    """Fill the start of `nodes` with a subtree that fits there, and return its size.

    The caller leaves room, in depth and in size, for the smallest subtree of this kind.
    """
    grammar, pending = grower.grammar, grower.pending
    smallest, least_sizes = grammar.smallest[branch], grammar.least_sizes
    pending[0, 0], pending[0, 1] = kind, depth
    size, waiting, spare = 0, 1, len(nodes) - least_sizes[smallest[kind]]
    while waiting:
        waiting -= 1
        kind, depth = pending[waiting, 0], pending[waiting, 1]
        spare += least_sizes[smallest[kind]]
        symbol, pool_sizes = smallest[kind], grammar.pool_sizes[branch, kind]
        if pool_sizes[LEAVES]:
            symbol = draw_symbol(grammar, rng, branch, kind, LEAVES)
        if pool_sizes[FUNCTIONS] and (
            not pool_sizes[LEAVES] or not size or uniform(rng) >= leaf_chance
        ):
            for _ in range(TRIES if depth else 0):
                function = draw_symbol(grammar, rng, branch, kind, FUNCTIONS)
                if least_sizes[function] <= spare and grammar.least_depths[function] <= depth:
                    symbol = function
                    break
        nodes[size] = gene_of(rng, symbol)
        size, spare = size + 1, spare - least_sizes[symbol]
        for which in range(grammar.arities[symbol] - 1, -1, -1):
            pending[waiting, 0], pending[waiting, 1] = grammar.takes[symbol, which], depth - 1
            waiting += 1
    return size


class Shapes(Struct):
    """How many shapes there are of each size. Symbols of one signature count as one."""

    # By branch, then kind, then size.
    trees: Array
    # By branch and symbol: its share of its signature.
    shares: Array
    # By branch, symbol, operand and size: for the operands from that one on.
    operands: Array


def shapes_of(grammar: Grammar, largest: int) -> Shapes:
    branches, symbols = len(grammar.roots), len(grammar.arities)
    trees, shares = np.zeros((branches, KINDS, largest + 1)), np.zeros((branches, symbols))
    used = [s for s in range(symbols) if grammar.arities[s]]
    operands = np.zeros((branches, max(used, default=0) + 1, 4, largest + 1))
    for branch in range(branches if largest else 0):
        pools, sizes = grammar.pools[branch, :, FUNCTIONS], grammar.pool_sizes[branch]
        functions = {int(s) for kind in range(KINDS) for s in pools[kind, : sizes[kind, FUNCTIONS]]}
        signatures = {
            s: (grammar.returns[s], grammar.arities[s], *grammar.takes[s]) for s in functions
        }
        alike = Counter(signatures.values())
        trees[branch, :, 1] = sizes[:, LEAVES] > 0
        for symbol in functions:
            shares[branch, symbol] = 1 / alike[signatures[symbol]]
            operands[branch, symbol, grammar.arities[symbol], 0] = 1
        for size in range(1, largest):
            for symbol in sorted(functions):
                ways = operands[branch, symbol]
                for which in reversed(range(grammar.arities[symbol])):
                    first = trees[branch, grammar.takes[symbol, which], : size + 1]
                    ways[which, size] = first @ ways[which + 1, size::-1]
                trees[branch, grammar.returns[symbol], size + 1] += (
                    shares[branch, symbol] * ways[0, size]
                )
    return Shapes(trees=trees, shares=shares, operands=operands)


@kernel
def fill_uniformly(grower: Grower, shapes: Shapes, rng: Stream, branch: int, nodes: Array) -> None:
    """Every shape of this size is as likely as any other. There must be one."""
    grammar, pending, trees = grower.grammar, grower.pending, shapes.trees[branch]
    pending[0, 0], pending[0, 1], waiting = grammar.roots[branch], len(nodes), 1
    for place in range(len(nodes)):
        kind, size = pending[waiting - 1, 0], pending[waiting - 1, 1]
        symbol = draw_symbol(grammar, rng, branch, kind, LEAVES)
        left = uniform(rng) * trees[kind, size]
        for function in range(shapes.operands.shape[1] if size > 1 else 0):
            ways = shapes.shares[branch, function] * shapes.operands[branch, function, 0, size - 1]
            if left >= 0.0 and ways > 0.0 and grammar.returns[function] == kind:
                symbol, left = function, left - ways
        nodes[place] = gene_of(rng, symbol)
        waiting, size = waiting - 1 + grammar.arities[symbol], size - 1
        for which in range(grammar.arities[symbol]):
            operands, kind = shapes.operands[branch, symbol], grammar.takes[symbol, which]
            chosen, left = 0, uniform(rng) * operands[which, size]
            for first in range(1, size + 1):
                ways = trees[kind, first] * operands[which + 1, size - first]
                if left >= 0.0 and ways > 0.0:
                    chosen, left = first, left - ways
            pending[waiting - 1 - which, 0], pending[waiting - 1 - which, 1] = kind, chosen
            size -= chosen


class Initialiser(Struct):
    """Draws the trees of an initial population by one of `METHODS`."""

    grower: Grower
    shapes: Shapes
    outline: Outline
    method: int
    depth: int


def initialiser_for(grammar: Grammar, method: str, depth: int) -> Initialiser:
    largest = min(grammar.max_size, LARGEST_UNIFORM_TREE) if method == "uniform" else 0
    return Initialiser(
        grower=grower_for(grammar),
        shapes=shapes_of(grammar, largest),
        outline=outline_for(grammar),
        method=METHODS.index(method),
        depth=min(depth, grammar.max_depth),
    )


@kernel
def _initialise_uniformly(initialiser: Initialiser, rng: Stream, branch: int, tree: Array) -> None:
    """Its size is uniform too, among those that can be had within the limit of depth."""
    grammar = initialiser.grower.grammar
    counts = initialiser.shapes.trees[branch, grammar.roots[branch]]
    while True:
        tree[0] = 1 + below(rng, len(counts) - 1)
        if counts[tree[0]]:
            fill_uniformly(
                initialiser.grower, initialiser.shapes, rng, branch, tree[1 : 1 + tree[0]]
            )
            measure(grammar, tree, initialiser.outline)
            if initialiser.outline.heights[1] <= grammar.max_depth:
                return


@kernel
def initialise(initialiser: Initialiser, rng: Stream, genome: Array) -> None:
    grammar, method = initialiser.grower.grammar, initialiser.method
    for branch in range(len(grammar.roots)):
        tree = tree_of(grammar, genome, branch)
        kind = grammar.roots[branch]
        depth = initialiser.depth
        if method == UNIFORM:
            _initialise_uniformly(initialiser, rng, branch, tree)
        else:
            if method == RAMPED and depth > LEAST_RAMPED_DEPTH:
                depth -= below(rng, depth - LEAST_RAMPED_DEPTH + 1)
            full = method == FULL or (method == RAMPED and uniform(rng) < 0.5)
            tree[0] = grow(
                initialiser.grower, rng, branch, kind, depth, 0.0 if full else 0.5, tree[1:]
            )
        tree[1 + tree[0] :].fill(0)
