"""Subtree, point, hoist, shrink and permutation mutation (Poli, Langdon and McPhee 2008).

Each step takes a tree that `editor.outline` describes.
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
    TreeEditor,
    choose_branch,
    choose_function,
    choose_point,
    editor_for,
)
from evorun.gp.vocabulary import CONSTANT
from evorun.operators.roles import Mutation
from evorun.settings import Count, Probability

SUBTREE, POINT, HOIST, SHRINK, PERMUTATION = range(5)
CONSTANT_STEP = 0.2


@kernel
def regrow(editor: TreeEditor, rng: Stream, branch: int, tree: Array, at: int, depth: int) -> None:
    grammar = editor.grammar
    outline = editor.outline
    kind = editor.grammar.returns[symbol_of(tree[at])]
    least_depth = grammar.least_depths[grammar.smallest[branch, kind]]
    depth = min(max(depth, least_depth), grammar.max_depth - outline.depths[at])
    room = editor.spare[: grammar.max_size - tree[0] + outline.sizes[at]]
    size = grow(editor.grower, rng, branch, kind, depth, 0.5, room)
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
def promote(editor: TreeEditor, tree: Array, at: int, start: int) -> None:
    """The subtree at `start` takes the place of the one at `at`, if they are of one type."""
    returns, sizes = editor.grammar.returns, editor.outline.sizes
    if returns[symbol_of(tree[at])] == returns[symbol_of(tree[start])]:
        copy_genes(tree[start:], editor.spare[: sizes[start]])
        splice(tree, at, sizes[at], editor.spare[: sizes[start]])


@inline
def operand_at(sizes: Array, at: int, which: int) -> int:
    at += 1
    for _ in range(which):
        at += sizes[at]
    return at


@kernel
def permute(editor: TreeEditor, rng: Stream, tree: Array, at: int) -> None:
    """Two operands of one type change places."""
    grammar, sizes, symbol = editor.grammar, editor.outline.sizes, symbol_of(tree[at])
    one, other = distinct_pair(rng, max(1, grammar.arities[symbol]))
    if one == other or grammar.takes[symbol, one] != grammar.takes[symbol, other]:
        return
    first, second = operand_at(sizes, at, one), operand_at(sizes, at, other)
    old = editor.spare[: second + sizes[second] - first]
    copy_genes(tree[first:], old)
    between = old[sizes[first] : second - first]
    copy_genes(old[second - first :], tree[first : first + sizes[second]])
    copy_genes(between, tree[first + sizes[second] : first + sizes[second] + len(between)])
    copy_genes(old, tree[first + len(old) - sizes[first] : first + len(old)])


class _Mutator(Struct):
    editor: TreeEditor
    kinds: Array
    depth: int


@kernel
def _mutate(mutator: _Mutator, rng: Stream, genome: Array, rate: float) -> None:
    if uniform(rng) >= rate:
        return
    editor, kind = mutator.editor, mutator.kinds[below(rng, len(mutator.kinds))]
    grammar, outline = editor.grammar, editor.outline
    branch = choose_branch(grammar, rng, genome)
    tree = tree_of(grammar, genome, branch)
    measure(grammar, tree, outline)
    if kind == SUBTREE:
        regrow(editor, rng, branch, tree, choose_point(editor, rng, outline), mutator.depth)
    elif kind == POINT:
        change_point(grammar, rng, branch, tree, ROOT + below(rng, tree[0]))
    elif kind == HOIST:
        promote(editor, tree, ROOT, choose_point(editor, rng, outline))
    elif kind == SHRINK:
        regrow(editor, rng, branch, tree, choose_function(editor, rng, outline), 0)
    else:
        permute(editor, rng, tree, choose_function(editor, rng, outline))


class _TreeMutation(Mutation):
    rate: Probability
    kinds: ClassVar[tuple[int, ...]]

    def routine(self, space: Space) -> Routine:
        return self._routine(editor_for(trees_of(space).grammar, 0.9, 0.0), 0)

    def _routine(self, editor: TreeEditor, depth: int) -> Routine:
        return Routine(_mutate, _Mutator(editor=editor, kinds=np.array(self.kinds), depth=depth))


class Subtree(PointSettings, _TreeMutation):
    """Replaces a subtree by a random one."""

    depth: Annotated[Count, Field(le=100)]
    kinds: ClassVar[tuple[int, ...]] = (SUBTREE,)

    def routine(self, space: Space) -> Routine:
        editor = editor_for(trees_of(space).grammar, self.function_share, self.size_bias)
        return self._routine(editor, self.depth)


class Mixed(Subtree):
    """Applies one of the five mutations, most often subtree or point mutation."""

    kinds = (*(SUBTREE, POINT) * 4, HOIST, SHRINK, PERMUTATION)


class Point(_TreeMutation):
    """Replaces one node by another of the same signature."""

    kinds = (POINT,)


class Hoist(_TreeMutation):
    """Replaces the tree by one of its subtrees."""

    kinds = (HOIST,)


class Shrink(_TreeMutation):
    """Replaces a subtree by a terminal."""

    kinds = (SHRINK,)


class Permutation(_TreeMutation):
    """Exchanges two arguments of a function."""

    kinds = (PERMUTATION,)
