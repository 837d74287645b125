"""The memetic method's tiers of size, and the making of a batch from them on all cores."""

import numpy as np

from evorun.compiled import Array, Struct, StructList, Word, inline, kernel
from evorun.engine.interfaces import (
    Task,
)
from evorun.engine.population import (
    Population,
    copy_genes,
    is_better,
)
from evorun.engine.protocols import Sample
from evorun.engine.random import Stream, below, reseed
from evorun.gp.algorithms.fitting import CORE
from evorun.gp.algorithms.offspring import (
    Workshop,
    core_start,
    make_scaled,
    train,
    vary,
    workshop_for,
)
from evorun.gp.algorithms.simplifier import simplify
from evorun.gp.genomes.tree_grammar import ROOT
from evorun.gp.genomes.trees import trees_of
from evorun.learning.examples import Examples

TIER_MEMBERS = 8
CHANGE_COUNTS = np.repeat(np.arange(4), [1, 40, 8, 1])


class Brood(Struct):
    """What the threads share while they make a batch."""

    shops: StructList[Workshop]
    batch: Population
    population: Population
    # By a core's size. A tier's members are those from its start up to the next one's.
    size_classes: Array
    starts: Array
    # By member of the batch: its squared error on the fitting rows.
    misfits: Array
    # By tier: the error to beat to enter it, and to lead it and all below.
    to_enter: Array
    to_lead: Array
    seed: Word = Word(0)
    open_tiers: int = 0
    perfect_size: int = 0
    pieces: int = 1


@inline
def size_class_of(brood: Brood, tree: Array) -> int:
    return int(brood.size_classes[tree[0] + ROOT - core_start(brood.shops[0].tidier.symbols, tree)])


@inline
def _choose_parent(brood: Brood, rng: Stream) -> int:
    """The better of two in an open tier."""
    size_class, group = below(rng, brood.open_tiers), brood.population
    start, count = brood.starts[size_class], brood.starts[size_class + 1] - brood.starts[size_class]
    one, other = start + below(rng, count), start + below(rng, count)
    return int(other if is_better(group, other, group, one) else one)


@kernel
def _make_child(brood: Brood, shop: Workshop, child: int) -> float:
    rng, tree, genomes = shop.rng, brood.batch.genomes[child], brood.population.genomes
    reseed(rng, brood.seed, child)
    parent = genomes[_choose_parent(brood, rng)]
    copy_genes(parent, tree)
    # A starting tree may never have been fitted, so one child in a few is not varied.
    for _ in range(CHANGE_COUNTS[below(rng, len(CHANGE_COUNTS))]):
        if make_scaled(shop, tree):
            simplify(shop.tidier, tree, CORE)
            make_scaled(shop, tree)
            vary(shop, tree, genomes[_choose_parent(brood, rng)])
    if not make_scaled(shop, tree) or 0 < brood.perfect_size < tree[0] - CORE:
        copy_genes(parent, tree)
        return np.inf
    size_class = size_class_of(brood, tree)
    misfit = train(shop, tree, brood.to_enter[size_class], brood.to_lead[size_class])
    if misfit == np.inf:
        # It must not be taken for a record, on its training error alone.
        copy_genes(parent, tree)
    return misfit


@kernel
def make_piece(brood: Brood, piece: int) -> None:
    for child in range(piece, brood.batch.size, brood.pieces):
        brood.misfits[child] = _make_child(brood, brood.shops[piece], child)


def brood_for(task: Task, batch: Population, iterations: int, fitting_rows: int) -> Brood:
    trees = trees_of(task.space)
    examples: Examples = task.capability("examples")
    rows = examples.mixed
    sample, counts = task.capability("sample") or (Sample(), np.ones(1))
    sample.limit_to(fitting_rows, counts)
    if sample.blocks:
        rows = rows[: counts[: sample.blocks].sum()]
    largest = trees.settings.max_size
    count = max(1, min(batch.size // TIER_MEMBERS, largest - CORE))
    # The smallest sizes have a tier each, and larger ones share.
    limits = np.maximum(np.geomspace(1, largest, count + 1)[1:], 2 + np.arange(count))
    limits = np.maximum(limits, (largest * np.linspace(0, 1, count + 1) ** 1.7)[1:])
    return Brood(
        shops=StructList(
            workshop_for(trees, examples, rows, iterations) for _ in range(task.cores)
        ),
        batch=batch,
        population=task.population(batch.size),
        size_classes=np.minimum(np.searchsorted(limits, np.arange(largest + 1)), count - 1),
        starts=np.arange(count + 1) * batch.size // count,
        misfits=np.zeros(batch.size),
        to_enter=np.zeros(count),
        to_lead=np.zeros(count),
    )
