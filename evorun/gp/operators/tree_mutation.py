"""Subtree, point, hoist, shrink and permutation mutation (Poli, Langdon and McPhee 2008).

Each step takes a tree that `surgery.outline` describes.
"""

from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Routine, Struct, inline, kernel
from evorun.engine.interfaces import Space
from evorun.engine.population import copy_genes
from evorun.engine.random import Stream, below, distinct_pair, uniform
from evorun.gp.code import constant_of, constant_word
from evorun.gp.genomes.tree_grammar import (
    FUNCTIONS,
    LEAVES,
    ROOT,
    Grammar,
    measure,
    splice,
    symbol_of,
    tree_of,
)
from evorun.gp.genomes.tree_growth import TRIES, draw_symbol, gene_of, grow
from evorun.gp.genomes.trees import trees_of
from evorun.gp.operators.tree_points import (
    PointSettings,
    Surgery,
    choose_branch,
    choose_function,
    choose_point,
    surgery_for,
)
from evorun.gp.vocabulary import CONSTANT
from evorun.operators.roles import Mutation
from evorun.settings import Count, Probability

SUBTREE, POINT, HOIST, SHRINK, PERMUTATION = range(5)
CONSTANT_STEP = 0.2


@kernel
def regrow(surgery: Surgery, rng: Stream, branch: int, tree: Array, at: int, depth: int) -> None:
    grammar, outline, kind = (
        surgery.grammar,
        surgery.outline,
        surgery.grammar.returns[symbol_of(tree[at])],
    )
    least_depth = grammar.least_depths[grammar.smallest[branch, kind]]
    depth = min(max(depth, least_depth), grammar.max_depth - outline.depths[at])
    room = surgery.spare[: grammar.max_size - tree[0] + outline.sizes[at]]
    size = grow(surgery.grower, rng, branch, kind, depth, 0.5, room)
    splice(tree, at, outline.sizes[at], room[:size])


@inline
def _same_signature(grammar: Grammar, one: int, other: int) -> bool:
    same = grammar.arities[one] == grammar.arities[other]
    for which in range(3):
        same &= grammar.takes[one, which] == grammar.takes[other, which]
    return bool(same)


@kernel
def change_point(grammar: Grammar, rng: Stream, branch: int, tree: Array, at: int) -> None:
    """A constant is more often nudged than replaced."""
    old = symbol_of(tree[at])
    if old == CONSTANT and uniform(rng) < 0.75:
        value, step = constant_of(tree[at]), uniform(rng) - uniform(rng)
        tree[at] = constant_word(value + CONSTANT_STEP * step * (abs(value) + 0.1))
        return
    sort = FUNCTIONS if grammar.arities[old] else LEAVES
    for _ in range(4 * TRIES):
        new = draw_symbol(grammar, rng, branch, grammar.returns[old], sort)
        if (new != old or new == CONSTANT) and _same_signature(grammar, old, new):
            tree[at] = gene_of(rng, new)
            return


@kernel
def promote(surgery: Surgery, tree: Array, at: int, start: int) -> None:
    """The subtree at `start` takes the place of the one at `at`, if they are of one type."""
    returns, sizes = surgery.grammar.returns, surgery.outline.sizes
    if returns[symbol_of(tree[at])] == returns[symbol_of(tree[start])]:
        copy_genes(tree[start:], surgery.spare[: sizes[start]])
        splice(tree, at, sizes[at], surgery.spare[: sizes[start]])


@inline
def operand_at(sizes: Array, at: int, which: int) -> int:
    at += 1
    for _ in range(which):
        at += sizes[at]
    return at


@kernel
def permute(surgery: Surgery, rng: Stream, tree: Array, at: int) -> None:
    """Two operands of one type change places."""
    grammar, sizes, symbol = surgery.grammar, surgery.outline.sizes, symbol_of(tree[at])
    one, other = distinct_pair(rng, max(1, grammar.arities[symbol]))
    if one == other or grammar.takes[symbol, one] != grammar.takes[symbol, other]:
        return
    first, second = operand_at(sizes, at, one), operand_at(sizes, at, other)
    old = surgery.spare[: second + sizes[second] - first]
    copy_genes(tree[first:], old)
    between = old[sizes[first] : second - first]
    copy_genes(old[second - first :], tree[first : first + sizes[second]])
    copy_genes(between, tree[first + sizes[second] : first + sizes[second] + len(between)])
    copy_genes(old, tree[first + len(old) - sizes[first] : first + len(old)])


class _Mutator(Struct):
    surgery: Surgery
    kinds: Array
    depth: int


@kernel
def _mutate(mutator: _Mutator, rng: Stream, genome: Array, rate: float) -> None:
    if uniform(rng) >= rate:
        return
    surgery, kind = mutator.surgery, mutator.kinds[below(rng, len(mutator.kinds))]
    grammar, outline = surgery.grammar, surgery.outline
    branch = choose_branch(grammar, rng, genome)
    tree = tree_of(grammar, genome, branch)
    measure(grammar, tree, outline)
    if kind == SUBTREE:
        regrow(surgery, rng, branch, tree, choose_point(surgery, rng, outline), mutator.depth)
    elif kind == POINT:
        change_point(grammar, rng, branch, tree, ROOT + below(rng, tree[0]))
    elif kind == HOIST:
        promote(surgery, tree, ROOT, choose_point(surgery, rng, outline))
    elif kind == SHRINK:
        regrow(surgery, rng, branch, tree, choose_function(surgery, rng, outline), 0)
    else:
        permute(surgery, rng, tree, choose_function(surgery, rng, outline))


class _TreeMutation(Mutation):
    rate: Probability
    kinds: ClassVar[tuple[int, ...]]

    def routine(self, space: Space) -> Routine:
        return self._routine(surgery_for(trees_of(space).grammar, 0.9, 0.0), 0)

    def _routine(self, surgery: Surgery, depth: int) -> Routine:
        return Routine(_mutate, _Mutator(surgery=surgery, kinds=np.array(self.kinds), depth=depth))


class Subtree(PointSettings, _TreeMutation):
    depth: Annotated[Count, Field(le=100)]
    kinds: ClassVar[tuple[int, ...]] = (SUBTREE,)

    def routine(self, space: Space) -> Routine:
        surgery = surgery_for(trees_of(space).grammar, self.function_share, self.size_bias)
        return self._routine(surgery, self.depth)


class Mixed(Subtree):
    kinds = (*(SUBTREE, POINT) * 4, HOIST, SHRINK, PERMUTATION)


class Point(_TreeMutation):
    kinds = (POINT,)


class Hoist(_TreeMutation):
    kinds = (HOIST,)


class Shrink(_TreeMutation):
    kinds = (SHRINK,)


class Permutation(_TreeMutation):
    kinds = (PERMUTATION,)
