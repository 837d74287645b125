"""Subtree crossover (Koza 1992), at points of one type in the same branch."""

from evorun.compiled import Array, Routine, kernel
from evorun.engine.interfaces import Space
from evorun.engine.population import copy_genes
from evorun.engine.random import Stream
from evorun.gp.genomes.tree_grammar import measure, splice, symbol_of, tree_of
from evorun.gp.genomes.trees import trees_of
from evorun.gp.operators.tree_points import (
    PointSettings,
    Surgery,
    choose_branch,
    choose_point,
    fits,
    surgery_for,
)
from evorun.operators.roles import Crossover

TRIES = 10


@kernel
def _cross(surgery: Surgery, rng: Stream, family: Array) -> None:
    grammar, outline, other_outline = surgery.grammar, surgery.outline, surgery.other_outline
    branch = choose_branch(grammar, rng, family[0])
    one, other = tree_of(grammar, family[0], branch), tree_of(grammar, family[1], branch)
    measure(grammar, one, outline)
    measure(grammar, other, other_outline)
    for _ in range(TRIES):
        at, start = choose_point(surgery, rng, outline), choose_point(surgery, rng, other_outline)
        if (
            grammar.returns[symbol_of(one[at])] == grammar.returns[symbol_of(other[start])]
            and fits(grammar, outline, at, other_outline, start)
            and fits(grammar, other_outline, start, outline, at)
        ):
            cutting, graft_size = surgery.spare[: outline.sizes[at]], other_outline.sizes[start]
            copy_genes(one[at:], cutting)
            splice(one, at, len(cutting), other[start : start + graft_size])
            splice(other, start, graft_size, cutting)
            return


class SubtreeCrossover(PointSettings, Crossover):
    def routine(self, space: Space) -> Routine:
        grammar = trees_of(space).grammar
        return Routine(_cross, surgery_for(grammar, self.function_share, self.size_bias))
