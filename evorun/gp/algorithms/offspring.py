"""Making one child of the memetic method: vary, simplify, fit and, for a record, snap."""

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
    left_out_misfit,
    load,
    rescale,
    values_at,
)
from evorun.gp.algorithms.simplifier import Tidier, snap, tidier_for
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
from evorun.gp.operators.tree_points import Surgery, fits, surgery_for
from evorun.learning.examples import Examples, Rows

EXTEND, WRAP, GRAFT, UNWRAP, FREEZE, REGROW, POINT = range(7)
CHANGES = np.repeat(np.arange(7), [4, 5, 3, 3, 1, 2, 2])
SCREENED_TERMS = 24
# As a share of the targets' variance: an error below this may be an exact law, so float64 decides.
NEARLY_EXACT = 1e-8
POLISHING_ITERATIONS = 20
# A fit is given up when it cannot come within this factor of the error to beat.
HOPE = 1.3


class _Polisher(Struct):
    tidier: Tidier
    fitter: Fitter
    floor: float


@kernel
def _polish(polisher: _Polisher, tree: Array, to_lead: float) -> float:
    tidier, fitter = polisher.tidier, polisher.fitter
    misfit = fit(
        fitter, tree, load(fitter, tree, tidier.fixed), POLISHING_ITERATIONS, HOPE * to_lead
    )
    # What the first round removes can leave constants that say the same thing twice.
    for _ in range(2 if misfit < to_lead else 0):
        misfit = snap(tidier, fitter, tree, POLISHING_ITERATIONS, polisher.floor)
    return misfit


class Workshop(Struct):
    rng: Stream
    surgery: Surgery
    tidier: Tidier
    fitter: Fitter
    polish: Routine
    variables: Array
    iterations: int
    # The squared error of the best constant.
    total: float
    # The squared error that may be rounding alone: as the search computes, and in float64.
    floor: float
    exact_floor: float


def workshop_for(trees: Trees, examples: Examples, rows: Rows, iterations: int) -> Workshop:
    lowering, grammar = trees.lowering(), trees.grammar
    words, length = lowering.assembler.words, len(lowering.assembler.places)
    symbols = np.zeros(len(op.ARITY), np.int64)
    for number in np.flatnonzero(grammar.arities * words):
        symbols[words[number]] = number
    tidier = tidier_for(grammar, words, symbols, MAX_CONSTANTS)
    hinged = bool(examples.schema.classes)
    fitter, exact = (
        fitter_for(lowering, examples.blocks(rows, dtype, len(rows)), length, hinged)
        for dtype in (examples.precision, np.float64)
    )
    total = len(rows) * examples.spread**2
    polisher = _Polisher(
        tidier=tidier, fitter=exact, floor=total * examples.rounding(np.float64) ** 2
    )
    return Workshop(
        rng=seeded_stream(0),
        surgery=surgery_for(grammar, 0.5, 0.0),
        tidier=tidier,
        fitter=fitter,
        polish=Routine(_polish, polisher).link(trees.row(), 0.0),
        variables=np.flatnonzero((grammar.arities == 0) & (words % 128 == op.VARIABLE)),
        iterations=iterations,
        total=total,
        exact_floor=polisher.floor,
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
def make_scaled(shop: Workshop, tree: Array) -> bool:
    """False, with the tree as it was, if the limits leave no room. Else the outline is its own."""
    grammar, symbols, nodes = shop.surgery.grammar, shop.tidier.symbols, shop.surgery.spare[:2]
    start = core_start(symbols, tree)
    measure(grammar, tree, shop.surgery.outline)
    too_deep = shop.surgery.outline.heights[start] + 2 > grammar.max_depth
    if too_deep or tree[0] + CORE - start > grammar.max_size:
        return False
    for at, operation, neutral in ((ROOT, op.ADD, 0.0), (PRODUCT, op.MUL, 1.0)):
        if not _has_factor(tree, at, symbols[operation]):
            nodes[0], nodes[1] = symbols[operation], constant_word(neutral)
            splice(tree, at, 0, nodes)
    measure(grammar, tree, shop.surgery.outline)
    return True


@kernel
def _wrap(shop: Workshop, tree: Array, at: int, donor: Array) -> None:
    """The subtree becomes an operand of a new function, whose others are small or the donor's."""
    rng, surgery, grammar = shop.rng, shop.surgery, shop.surgery.grammar
    kind, size = grammar.returns[symbol_of(tree[at])], surgery.outline.sizes[at]
    symbol = draw_symbol(grammar, rng, 0, kind, FUNCTIONS)
    if grammar.arities[symbol] == 1:
        # Laws have more sums and products than functions of one value.
        symbol = draw_symbol(grammar, rng, 0, kind, FUNCTIONS)
    kept, spare = below(rng, grammar.arities[symbol]), grammar.max_size - tree[0]
    kept = 0 if symbol == shop.tidier.symbols[op.POW] else kept
    spare -= grammar.least_sizes[symbol] - grammar.least_sizes[grammar.smallest[0, kind]]
    if grammar.takes[symbol, kept] != kind or spare < 0:
        return
    nodes, filled = surgery.spare, 1
    nodes[0] = symbol
    for which in range(grammar.arities[symbol]):
        wanted, start = grammar.takes[symbol, which], ROOT + below(rng, donor[0])
        least = grammar.smallest[0, wanted]
        room = size if which == kept else spare + grammar.least_sizes[least]
        length, chance = subtree_size(grammar, donor, start), uniform(rng)
        if which == kept:
            length = size
            copy_genes(tree[at:], nodes[filled : filled + size])
        elif symbol == shop.tidier.symbols[op.POW]:
            length, nodes[filled] = 1, constant_word(1.0 if chance < 0.7 else -1.0)
        elif (
            chance < 0.25 and length <= room and grammar.returns[symbol_of(donor[start])] == wanted
        ):
            copy_genes(donor[start:], nodes[filled : filled + length])
        else:
            depth = grammar.least_depths[least] + (chance > 0.7)
            length = grow(surgery.grower, rng, 0, wanted, depth, 0.5, nodes[filled : filled + room])
        filled, spare = (
            filled + length,
            spare - (length - grammar.least_sizes[least]) * (which != kept),
        )
    splice(tree, at, size, nodes[:filled])


@kernel
def vary(shop: Workshop, tree: Array, donor: Array) -> None:
    """The tree is scaled, and stays so. It may become too deep."""
    rng, surgery, grammar, outline = (
        shop.rng,
        shop.surgery,
        shop.surgery.grammar,
        shop.surgery.outline,
    )
    change, at = CHANGES[below(rng, len(CHANGES))], CORE + below(rng, tree[0] - CORE + 1)
    symbol = symbol_of(tree[at])
    arity = grammar.arities[symbol]
    if change == EXTEND:
        if load(shop.fitter, tree, shop.tidier.fixed) < np.inf:
            extend(shop.tidier, shop.fitter, rng, tree, outline, shop.variables, SCREENED_TERMS)
    elif change == GRAFT:
        measure(grammar, donor, surgery.other_outline)
        start = ROOT + below(rng, donor[0])
        alike = grammar.returns[symbol_of(donor[start])] == grammar.returns[symbol]
        if alike and fits(grammar, outline, at, surgery.other_outline, start):
            graft = donor[start : start + surgery.other_outline.sizes[start]]
            splice(tree, at, outline.sizes[at], graft)
    elif change == UNWRAP and arity:
        promote(surgery, tree, at, operand_at(outline.sizes, at, below(rng, arity)))
    elif change == FREEZE and symbol and grammar.returns[symbol] == op.NUMBER:
        if load(shop.fitter, tree, shop.tidier.fixed) < np.inf:
            value = values_at(shop.fitter, at)[below(rng, shop.fitter.rows)]
            surgery.spare[0] = constant_word(value if np.isfinite(value) else 1.0)
            splice(tree, at, outline.sizes[at], surgery.spare[:1])
    elif change == REGROW:
        regrow(surgery, rng, 0, tree, at, below(rng, 3))
    elif change == POINT:
        change_point(grammar, rng, 0, tree, at)
    else:
        _wrap(shop, tree, at, donor)


@kernel
def train(shop: Workshop, tree: Array, to_enter: float, to_lead: float) -> float:
    """Fit a scaled tree, and return its squared error: infinite if it should not be kept."""
    fitter = shop.fitter
    misfit = load(fitter, tree, shop.tidier.fixed)
    if not misfit < np.inf:
        return np.inf
    # Scaling by least squares would undo the margin of a tree that classifies well.
    if not (fitter.hinged and misfit < shop.total):
        misfit = rescale(fitter, tree)
    if fitter.hinged or fitter.count > len((OFFSET, SCALE)):
        misfit = fit(fitter, tree, misfit, shop.iterations, HOPE * to_enter + shop.floor)
    nearly_exact = misfit < NEARLY_EXACT * shop.total + shop.floor and not fitter.hinged
    if nearly_exact:
        return (
            float(shop.polish(tree, max(to_lead, shop.exact_floor)))
            if misfit < max(shop.floor, to_lead)
            else misfit
        )
    if misfit >= to_enter or has_pole(fitter):
        return np.inf
    misfit = misfit if fitter.hinged else left_out_misfit(fitter)
    if misfit < to_lead:
        snap(shop.tidier, fitter, tree, 2 * shop.iterations, 0.0)
        misfit = load(fitter, tree, shop.tidier.fixed)
        misfit = misfit if fitter.hinged or misfit == np.inf else left_out_misfit(fitter)
    return float(misfit)
