"""A dependency tree over the bits (Baluja and Davies 1997), learnt afresh each generation.

Each bit is drawn given one other. The tree is Chow and Liu's (1968): the spanning tree with the
most mutual information among the best members.
"""

from typing import Self

import numpy as np

from evorun.algorithms.distribution.base import DistributionMethod, ModelState
from evorun.compiled import Array, Struct, Word, inline, kernel
from evorun.compiled.elementary import count_set_bits
from evorun.engine.interfaces import Space, Task
from evorun.engine.population import rank_members
from evorun.engine.random import WORD_BITS, uniform
from evorun.errors import InputError

# Learning compares every pair of bits.
MAX_BITS = 20_000


class Tree(Struct):
    """A Chow-Liu tree over the bits, with the counts from which it is learnt."""

    # Bits in the order that they are drawn, each after the bit that it depends on.
    order: Array
    parents: Array
    # The probability of a 1, for each bit and each value of its parent.
    probabilities: Array
    information: Array
    # Each bit's values over the selected members, packed, and how many of them are 1.
    columns: Array
    ones: Array
    n_log_n: Array


class TreeState(ModelState):
    """The population, and the tree that is learnt from it."""

    tree: Tree


class DependencyTree(DistributionMethod):
    """An estimation-of-distribution algorithm that models dependencies between pairs of bits."""

    def fitted_to(self, space: Space) -> Self:
        if space.length > MAX_BITS:
            raise InputError(f"algorithm=eda_tree takes at most {MAX_BITS:,} bits. Try umda.")
        return self

    def init(self, task: Task) -> TreeState:
        base, length = self.model_state(task), task.space.length
        counts = np.arange(len(base.selected) + 1)
        tree = Tree(
            order=np.zeros(length, np.int64),
            parents=np.zeros(length, np.int64),
            probabilities=np.zeros((length, 2)),
            information=np.zeros(length),
            columns=np.zeros((length, 1 + counts[-1] // WORD_BITS), Word),
            ones=np.zeros(length, np.int64),
            n_log_n=counts * np.log(counts.clip(1)),
        )
        return TreeState.extending(base, tree=tree)

    @staticmethod
    @kernel
    def ask(state: TreeState) -> None:
        if state.population.size == 0:
            return
        learn_tree(state)
        tree = state.tree
        for member in range(state.batch.size):
            bits = state.batch.genomes[member]
            for bit in tree.order:
                bits[bit] = uniform(state.rng) < tree.probabilities[bit, bits[tree.parents[bit]]]


@inline
def _both_set(tree: Tree, a: int, b: int) -> int:
    count = 0
    for word in range(tree.columns.shape[1]):
        count += count_set_bits(tree.columns[a, word] & tree.columns[b, word])
    return count


@inline
def mutual_information(tree: Tree, a: int, b: int) -> float:
    """In nats, times the number of members."""
    term, members = tree.n_log_n, len(tree.n_log_n) - 1
    both, in_a, in_b = _both_set(tree, a, b), tree.ones[a], tree.ones[b]
    joint = term[both] + term[in_a - both] + term[in_b - both] + term[members - in_a - in_b + both]
    alone = term[in_a] + term[members - in_a] + term[in_b] + term[members - in_b]
    return float(joint - alone + term[members])


@kernel
def _maximum_spanning_tree(tree: Tree) -> None:
    """Prim's algorithm from bit 0. The bits not yet joined lie at the end of `order`."""
    order = tree.order
    for bit in range(len(order)):
        order[bit], tree.information[bit] = bit, -np.inf
    for joined in range(1, len(order)):
        newest, best = order[joined - 1], joined
        for place in range(joined, len(order)):
            bit = order[place]
            information = mutual_information(tree, newest, bit)
            if information > tree.information[bit]:
                tree.information[bit], tree.parents[bit] = information, newest
            if tree.information[bit] > tree.information[order[best]]:
                best = place
        order[joined], order[best] = order[best], order[joined]


@kernel
def learn_tree(state: TreeState) -> None:
    tree, members = state.tree, len(state.selected)
    rank_members(state.population, state.selected, False)
    tree.columns.fill(0)
    for place in range(members):
        bits = state.population.genomes[state.selected[place]]
        for bit in range(len(bits)):
            tree.columns[bit, place // WORD_BITS] |= Word(bits[bit]) << Word(place % WORD_BITS)
    for bit in range(len(tree.ones)):
        tree.ones[bit] = _both_set(tree, bit, bit)
    _maximum_spanning_tree(tree)
    for bit in range(len(tree.ones)):
        parent = tree.parents[bit]
        both, parent_ones = _both_set(tree, bit, parent), tree.ones[parent]
        cases = ((tree.ones[bit] - both, members - parent_ones), (both, parent_ones))
        for value, (ones, seen) in enumerate(cases):
            # The root, and a parent's value that no member has, fall back on the bit's frequency.
            probability = ones / seen if seen and parent != bit else tree.ones[bit] / members
            tree.probabilities[bit, value] = min(max(probability, state.margin), 1.0 - state.margin)
