"""Choosing the point at which a tree is changed."""

import numpy as np

from evorun.compiled import Array, Struct, inline, kernel
from evorun.engine.random import Stream, below, uniform
from evorun.gp.genomes.tree_grammar import ROOT, Grammar, Outline, outline_for, total_size
from evorun.gp.genomes.tree_growth import Grower, grower_for
from evorun.settings import NonNegative, Probability, Settings


class PointSettings(Settings):
    """How an operator chooses its point in a tree."""

    function_share: Probability
    size_bias: NonNegative


class TreeEditor(Struct):
    """The settings and scratch buffers with which crossover and mutation change trees."""

    grammar: Grammar
    grower: Grower
    outline: Outline
    other_outline: Outline
    spare: Array
    function_share: float
    # By subtree size: a function's weight as a point.
    weights: Array


def editor_for(grammar: Grammar, function_share: float, size_bias: float) -> TreeEditor:
    weights = np.maximum(np.arange(grammar.max_size + 1.0), 1) ** -min(size_bias, 50)
    weights[:2] = 0
    return TreeEditor(
        grammar=grammar,
        grower=grower_for(grammar),
        outline=outline_for(grammar),
        other_outline=outline_for(grammar),
        spare=np.zeros(grammar.max_size + 8, np.int64),
        function_share=function_share,
        weights=weights,
    )


@inline
def choose_branch(grammar: Grammar, rng: Stream, genome: Array) -> int:
    """In proportion to size."""
    branch, left = 0, below(rng, total_size(grammar, genome))
    while left >= genome[branch * (grammar.max_size + 1)]:
        left -= genome[branch * (grammar.max_size + 1)]
        branch += 1
    return branch


@kernel
def choose_function(editor: TreeEditor, rng: Stream, outline: Outline) -> int:
    """The larger its subtree, the less likely. The root if there is no function."""
    sizes, weights, total = outline.sizes, editor.weights, 0.0
    for at in range(ROOT, ROOT + sizes[ROOT]):
        total += weights[sizes[at]]
    chosen, left = ROOT, uniform(rng) * total
    for at in range(ROOT, ROOT + sizes[ROOT]):
        chosen = at if (left >= 0.0) & (sizes[at] > 1) else chosen
        left -= weights[sizes[at]]
    return chosen


@kernel
def choose_point(editor: TreeEditor, rng: Stream, outline: Outline) -> int:
    if uniform(rng) < editor.function_share:
        return choose_function(editor, rng, outline)
    while True:
        at = ROOT + below(rng, outline.sizes[ROOT])
        if outline.sizes[at] == 1:
            return at


@inline
def fits(grammar: Grammar, host: Outline, at: int, donor: Outline, start: int) -> bool:
    """Whether the donor's subtree can stand in place of the host's."""
    size = host.sizes[ROOT] - host.sizes[at] + donor.sizes[start]
    depth = host.depths[at] + donor.heights[start]
    return bool((size <= grammar.max_size) & (depth <= grammar.max_depth))
