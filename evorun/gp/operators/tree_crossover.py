"""Subtree crossover (Koza 1992), at points of one type in the same branch."""

from evorun.compiled import Array, Routine, kernel
from evorun.engine.interfaces import Space
from evorun.engine.population import copy_genes
from evorun.engine.random import Stream
from evorun.gp.genomes.tree_grammar import measure, splice, symbol_of, tree_of
from evorun.gp.genomes.trees import trees_of
from evorun.gp.operators.tree_points import (
    PointSettings,
    TreeEditor,
    choose_branch,
    choose_point,
    editor_for,
    fits,
)
from evorun.operators.roles import Crossover

TRIES = 10


@kernel
def _cross(editor: TreeEditor, rng: Stream, family: Array) -> None:
    grammar, outline, other_outline = editor.grammar, editor.outline, editor.other_outline
    branch = choose_branch(grammar, rng, family[0])
    one, other = tree_of(grammar, family[0], branch), tree_of(grammar, family[1], branch)
    measure(grammar, one, outline)
    measure(grammar, other, other_outline)
    for _ in range(TRIES):
        at, start = choose_point(editor, rng, outline), choose_point(editor, rng, other_outline)
        if (
            grammar.returns[symbol_of(one[at])] == grammar.returns[symbol_of(other[start])]
            and fits(grammar, outline, at, other_outline, start)
            and fits(grammar, other_outline, start, outline, at)
        ):
            removed, graft_size = editor.spare[: outline.sizes[at]], other_outline.sizes[start]
            copy_genes(one[at:], removed)
            splice(one, at, len(removed), other[start : start + graft_size])
            splice(other, start, graft_size, removed)
            return


class SubtreeCrossover(PointSettings, Crossover):
    """Exchanges two subtrees, if both offspring stay within the limits."""

    def routine(self, space: Space) -> Routine:
        grammar = trees_of(space).grammar
        return Routine(_cross, editor_for(grammar, self.function_share, self.size_bias))
