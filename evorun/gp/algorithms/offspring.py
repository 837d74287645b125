"""Making one child of the memetic method: vary it, simplify it, and fit its constants."""

import numpy as np

from evorun.compiled import Array, Routine, Struct, inline, kernel
from evorun.engine.population import copy_genes
from evorun.engine.random import Stream, below, seeded_stream, uniform
from evorun.gp import primitives as op
from evorun.gp.algorithms.extension import extend
from evorun.gp.algorithms.fitting import (
    CORE,
    MAX_CONSTANTS,
    OFFSET,
    PRODUCT,
    SCALE,
    Fitter,
    fit,
    fitter_for,
    has_pole,
    leave_one_out_error,
    load,
    rescale,
    values_at,
)
from evorun.gp.algorithms.simplifier import Simplifier, simplifier_for, snap
from evorun.gp.code import constant_word, is_constant
from evorun.gp.genomes.tree_grammar import (
    FUNCTIONS,
    ROOT,
    measure,
    splice,
    subtree_size,
    symbol_of,
)
from evorun.gp.genomes.tree_growth import draw_symbol, grow
from evorun.gp.genomes.trees import Trees
from evorun.gp.operators.tree_mutation import change_point, operand_at, promote, regrow
from evorun.gp.operators.tree_points import TreeEditor, editor_for, fits
from evorun.learning.examples import Examples, Rows

EXTEND, WRAP, GRAFT, UNWRAP, FREEZE, REGROW, POINT = range(7)
CHANGES = np.repeat(np.arange(7), [4, 5, 3, 3, 1, 2, 2])
SCREENED_TERMS = 24
# As a share of the targets' variance: an error below this may be an exact law, so float64 decides.
NEARLY_EXACT = 1e-8
REFINING_ITERATIONS = 20
# A fit is given up when it cannot come within this factor of the error to beat.
GIVE_UP_FACTOR = 1.3


class _Refiner(Struct):
    simplifier: Simplifier
    fitter: Fitter
    floor: float


@kernel
def _refine(refiner: _Refiner, tree: Array, to_lead: float) -> float:
    simplifier, fitter = refiner.simplifier, refiner.fitter
    error = load(fitter, tree, simplifier.fixed)
    error = fit(fitter, tree, error, REFINING_ITERATIONS, GIVE_UP_FACTOR * to_lead)
    # What the first round removes can leave constants that say the same thing twice.
    for _ in range(2 if error < to_lead else 0):
        error = snap(simplifier, fitter, tree, REFINING_ITERATIONS, refiner.floor)
    return error


class Workspace(Struct):
    """One thread's random stream and scratch buffers for making offspring."""

    rng: Stream
    editor: TreeEditor
    simplifier: Simplifier
    fitter: Fitter
    refine: Routine
    variables: Array
    iterations: int
    # The squared error of the best constant.
    total: float
    # The squared error that may be rounding alone: as the search computes, and in float64.
    floor: float
    exact_floor: float


def workspace_for(trees: Trees, examples: Examples, rows: Rows, iterations: int) -> Workspace:
    lowering, grammar = trees.lowering(), trees.grammar
    words, length = lowering.assembler.words, len(lowering.assembler.places)
    symbols = np.zeros(len(op.ARITY), np.int64)
    for number in np.flatnonzero(grammar.arities * words):
        symbols[words[number]] = number
    simplifier = simplifier_for(grammar, words, symbols, MAX_CONSTANTS)
    hinged = bool(examples.columns.classes)
    fitter, exact = (
        fitter_for(lowering, examples.blocks(rows, dtype, len(rows)), length, hinged)
        for dtype in (examples.precision, np.float64)
    )
    total = len(rows) * examples.spread**2
    refiner = _Refiner(
        simplifier=simplifier, fitter=exact, floor=total * examples.rounding(np.float64) ** 2
    )
    return Workspace(
        rng=seeded_stream(0),
        editor=editor_for(grammar, 0.5, 0.0),
        simplifier=simplifier,
        fitter=fitter,
        refine=Routine(_refine, refiner).link(trees.row(), 0.0),
        variables=np.flatnonzero((grammar.arities == 0) & (words % 128 == op.VARIABLE)),
        iterations=iterations,
        total=total,
        exact_floor=refiner.floor,
        floor=total * examples.rounding(examples.precision) ** 2,
    )


@inline
def _has_factor(tree: Array, at: int, symbol: int) -> bool:
    return bool(tree[at] == symbol and is_constant(tree[at + 1]))


@kernel
def core_start(symbols: Array, tree: Array) -> int:
    """Past the offset and the scale, where the tree has them."""
    at = ROOT + 2 * _has_factor(tree, ROOT, symbols[op.ADD])
    return at + 2 * _has_factor(tree, at, symbols[op.MUL])


@kernel
def make_scaled(workspace: Workspace, tree: Array) -> bool:
    """False, with the tree as it was, if the limits leave no room. Else the outline is its own."""
    grammar = workspace.editor.grammar
    symbols = workspace.simplifier.symbols
    nodes = workspace.editor.spare[:2]
    start = core_start(symbols, tree)
    measure(grammar, tree, workspace.editor.outline)
    too_deep = workspace.editor.outline.heights[start] + 2 > grammar.max_depth
    if too_deep or tree[0] + CORE - start > grammar.max_size:
        return False
    for at, operation, neutral in ((ROOT, op.ADD, 0.0), (PRODUCT, op.MUL, 1.0)):
        if not _has_factor(tree, at, symbols[operation]):
            nodes[0], nodes[1] = symbols[operation], constant_word(neutral)
            splice(tree, at, 0, nodes)
    measure(grammar, tree, workspace.editor.outline)
    return True


@kernel
def _wrap(workspace: Workspace, tree: Array, at: int, donor: Array) -> None:
    """The subtree becomes an operand of a new function, whose others are small or the donor's."""
    rng, editor, grammar = workspace.rng, workspace.editor, workspace.editor.grammar
    kind, size = grammar.returns[symbol_of(tree[at])], editor.outline.sizes[at]
    symbol = draw_symbol(grammar, rng, 0, kind, FUNCTIONS)
    if grammar.arities[symbol] == 1:
        # Laws have more sums and products than functions of one value.
        symbol = draw_symbol(grammar, rng, 0, kind, FUNCTIONS)
    kept, spare = below(rng, grammar.arities[symbol]), grammar.max_size - tree[0]
    kept = 0 if symbol == workspace.simplifier.symbols[op.POW] else kept
    spare -= grammar.least_sizes[symbol] - grammar.least_sizes[grammar.smallest[0, kind]]
    if grammar.takes[symbol, kept] != kind or spare < 0:
        return
    nodes, filled = editor.spare, 1
    nodes[0] = symbol
    for which in range(grammar.arities[symbol]):
        wanted, start = grammar.takes[symbol, which], ROOT + below(rng, donor[0])
        least = grammar.smallest[0, wanted]
        room = size if which == kept else spare + grammar.least_sizes[least]
        length, chance = subtree_size(grammar, donor, start), uniform(rng)
        if which == kept:
            length = size
            copy_genes(tree[at:], nodes[filled : filled + size])
        elif symbol == workspace.simplifier.symbols[op.POW]:
            length, nodes[filled] = 1, constant_word(1.0 if chance < 0.7 else -1.0)
        elif (
            chance < 0.25 and length <= room and grammar.returns[symbol_of(donor[start])] == wanted
        ):
            copy_genes(donor[start:], nodes[filled : filled + length])
        else:
            depth = grammar.least_depths[least] + (chance > 0.7)
            length = grow(editor.grower, rng, 0, wanted, depth, 0.5, nodes[filled : filled + room])
        filled, spare = (
            filled + length,
            spare - (length - grammar.least_sizes[least]) * (which != kept),
        )
    splice(tree, at, size, nodes[:filled])


@kernel
def vary(workspace: Workspace, tree: Array, donor: Array) -> None:
    """The tree is scaled, and stays so. It may become too deep."""
    rng = workspace.rng
    editor = workspace.editor
    grammar = workspace.editor.grammar
    outline = workspace.editor.outline
    change, at = CHANGES[below(rng, len(CHANGES))], CORE + below(rng, tree[0] - CORE + 1)
    symbol = symbol_of(tree[at])
    arity = grammar.arities[symbol]
    if change == EXTEND:
        if load(workspace.fitter, tree, workspace.simplifier.fixed) < np.inf:
            extend(
                workspace.simplifier,
                workspace.fitter,
                rng,
                tree,
                outline,
                workspace.variables,
                SCREENED_TERMS,
            )
    elif change == GRAFT:
        measure(grammar, donor, editor.other_outline)
        start = ROOT + below(rng, donor[0])
        alike = grammar.returns[symbol_of(donor[start])] == grammar.returns[symbol]
        if alike and fits(grammar, outline, at, editor.other_outline, start):
            graft = donor[start : start + editor.other_outline.sizes[start]]
            splice(tree, at, outline.sizes[at], graft)
    elif change == UNWRAP and arity:
        promote(editor, tree, at, operand_at(outline.sizes, at, below(rng, arity)))
    elif change == FREEZE and symbol and grammar.returns[symbol] == op.NUMBER:
        if load(workspace.fitter, tree, workspace.simplifier.fixed) < np.inf:
            value = values_at(workspace.fitter, at)[below(rng, workspace.fitter.rows)]
            editor.spare[0] = constant_word(value if np.isfinite(value) else 1.0)
            splice(tree, at, outline.sizes[at], editor.spare[:1])
    elif change == REGROW:
        regrow(editor, rng, 0, tree, at, below(rng, 3))
    elif change == POINT:
        change_point(grammar, rng, 0, tree, at)
    else:
        _wrap(workspace, tree, at, donor)


@kernel
def train(workspace: Workspace, tree: Array, to_enter: float, to_lead: float) -> float:
    """Fit a scaled tree, and return its squared error: infinite if it should not be kept."""
    fitter = workspace.fitter
    error = load(fitter, tree, workspace.simplifier.fixed)
    if not error < np.inf:
        return np.inf
    # Scaling by least squares would undo the margin of a tree that classifies well.
    if not (fitter.hinged and error < workspace.total):
        error = rescale(fitter, tree)
    if fitter.hinged or fitter.count > len((OFFSET, SCALE)):
        error = fit(
            fitter, tree, error, workspace.iterations, GIVE_UP_FACTOR * to_enter + workspace.floor
        )
    nearly_exact = error < NEARLY_EXACT * workspace.total + workspace.floor and not fitter.hinged
    if nearly_exact:
        return (
            float(workspace.refine(tree, max(to_lead, workspace.exact_floor)))
            if error < max(workspace.floor, to_lead)
            else error
        )
    if error >= to_enter or has_pole(fitter):
        return np.inf
    error = error if fitter.hinged else leave_one_out_error(fitter)
    if error < to_lead:
        snap(workspace.simplifier, fitter, tree, 2 * workspace.iterations, 0.0)
        error = load(fitter, tree, workspace.simplifier.fixed)
        error = error if fitter.hinged or error == np.inf else leave_one_out_error(fitter)
    return float(error)
