"""Genomes that are trees."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Routine, kernel
from evorun.engine.interfaces import Space
from evorun.errors import InputError
from evorun.gp.genomes.tree_grammar import Branch, Grammar, grammar_of, symbol_of, tree_of
from evorun.gp.genomes.tree_growth import initialise, initialiser_for
from evorun.gp.vocabulary import Symbol, gene_text
from evorun.settings import Count, Settings

TreeSize = Annotated[Count, Field(le=10_000)]
TreeDepth = Annotated[Count, Field(le=10_000)]
Initialisation = Literal["ramped", "full", "grow", "uniform"]


class TreeSettings(Settings):
    """The limits on trees, and how the first ones are drawn."""

    max_size: TreeSize
    max_depth: TreeDepth
    initialisation: Initialisation
    initial_depth: TreeDepth


@kernel
def _diversity(grammar: Grammar, genomes: Array, best: Array) -> float:
    total = 0.0
    for member in range(len(genomes)):
        for branch in range(len(grammar.roots)):
            one, other = tree_of(grammar, genomes[member], branch), tree_of(grammar, best, branch)
            size, differing = max(one[0], other[0]), 0
            for at in range(1, size + 1):
                differing += one[at] != other[at]
            total += differing / size
    return total / (len(genomes) * len(grammar.roots))


@dataclass(frozen=True, eq=False)
class Trees(Space):
    """The space of genomes that hold one tree for each branch."""

    symbols: tuple[Symbol, ...]
    branches: tuple[Branch, ...]
    settings: TreeSettings
    # Makes a routine that lowers a genome to a program, where trees stand for programs.
    lowering: Any = None

    kind = "tree"
    dtype = np.int64
    usual_tournament = 7

    @classmethod
    def of(
        cls, symbols: Sequence[Symbol], branches: Sequence[Branch], settings: TreeSettings
    ) -> "Trees":
        trees = cls(len(branches) * (settings.max_size + 1), (*symbols,), (*branches,), settings)
        grammar = trees.grammar
        least = max(grammar.least_sizes[grammar.smallest[range(len(branches)), grammar.roots]])
        if least > settings.max_size:
            raise InputError(f"max_size must be at least {least} for these functions.")
        return trees

    @cached_property
    def grammar(self) -> Grammar:
        settings = self.settings
        return grammar_of(self.symbols, self.branches, settings.max_size, settings.max_depth)

    def sampler(self) -> Routine:
        method, depth = self.settings.initialisation, self.settings.initial_depth
        return Routine(initialise, initialiser_for(self.grammar, method, depth))

    def diversity(self) -> Routine:
        return Routine(_diversity, self.grammar)

    def texts(self, genome: Array) -> list[str]:
        """Each branch as nested lists, such as (add x 1.5)."""
        texts = []
        for tree in genome.reshape(len(self.branches), -1).tolist():
            stack: list[str] = []
            for gene in tree[tree[0] : 0 : -1]:
                name, takes = gene_text(self.symbols, gene), self.symbols[symbol_of(gene)].takes
                stack.append(
                    f"({' '.join([name, *(stack.pop() for _ in takes)])})" if takes else name
                )
            texts += stack
        return texts

    def from_values(self, values: Sequence[float]) -> Array:
        return np.array(values, self.dtype)


def trees_of(space: Space) -> Trees:
    assert isinstance(space, Trees)
    return space
