"""The memetic method's size classes, and the breeding of a batch from them on all cores."""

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
    Workspace,
    core_start,
    make_scaled,
    train,
    vary,
    workspace_for,
)
from evorun.gp.algorithms.simplifier import simplify
from evorun.gp.genomes.tree_grammar import ROOT
from evorun.gp.genomes.trees import trees_of
from evorun.learning.examples import Examples

CLASS_MEMBERS = 8
CHANGE_COUNTS = np.repeat(np.arange(4), [1, 40, 8, 1])


class Breeder(Struct):
    """What the threads share while they make a batch."""

    workspaces: StructList[Workspace]
    batch: Population
    population: Population
    # By a tree's size without its scaling. A class's members run from its start to the next.
    size_classes: Array
    starts: Array
    # By member of the batch: its squared error on the fitting rows.
    errors: Array
    # By size class: the error to beat to enter it, and to be best in it and all smaller ones.
    to_enter: Array
    to_lead: Array
    seed: Word = Word(0)
    open_classes: int = 0
    perfect_size: int = 0
    pieces: int = 1


@inline
def size_class_of(breeder: Breeder, tree: Array) -> int:
    start = core_start(breeder.workspaces[0].simplifier.symbols, tree)
    return int(breeder.size_classes[tree[0] + ROOT - start])


@inline
def _choose_parent(breeder: Breeder, rng: Stream) -> int:
    """A binary tournament in a random one of the open size classes."""
    size_class, group = below(rng, breeder.open_classes), breeder.population
    start = breeder.starts[size_class]
    count = breeder.starts[size_class + 1] - breeder.starts[size_class]
    one, other = start + below(rng, count), start + below(rng, count)
    return int(other if is_better(group, other, group, one) else one)


@kernel
def _make_child(breeder: Breeder, workspace: Workspace, child: int) -> float:
    rng, tree, genomes = workspace.rng, breeder.batch.genomes[child], breeder.population.genomes
    reseed(rng, breeder.seed, child)
    parent = genomes[_choose_parent(breeder, rng)]
    copy_genes(parent, tree)
    # A starting tree may never have been fitted, so one child in a few is not varied.
    for _ in range(CHANGE_COUNTS[below(rng, len(CHANGE_COUNTS))]):
        if make_scaled(workspace, tree):
            simplify(workspace.simplifier, tree, CORE)
            make_scaled(workspace, tree)
            vary(workspace, tree, genomes[_choose_parent(breeder, rng)])
    if not make_scaled(workspace, tree) or 0 < breeder.perfect_size < tree[0] - CORE:
        copy_genes(parent, tree)
        return np.inf
    size_class = size_class_of(breeder, tree)
    error = train(workspace, tree, breeder.to_enter[size_class], breeder.to_lead[size_class])
    if error == np.inf:
        # It must not be taken for a record, on its training error alone.
        copy_genes(parent, tree)
    return error


@kernel
def make_piece(breeder: Breeder, piece: int) -> None:
    for child in range(piece, breeder.batch.size, breeder.pieces):
        breeder.errors[child] = _make_child(breeder, breeder.workspaces[piece], child)


def breeder_for(task: Task, batch: Population, iterations: int, fitting_rows: int) -> Breeder:
    trees = trees_of(task.space)
    examples: Examples = task.capability("examples")
    rows = examples.mixed
    sample, counts = task.capability("sample") or (Sample(), np.ones(1))
    sample.limit_to(fitting_rows, counts)
    if sample.blocks:
        rows = rows[: counts[: sample.blocks].sum()]
    largest = trees.settings.max_size
    count = max(1, min(batch.size // CLASS_MEMBERS, largest - CORE))
    # The smallest sizes have a class each, and larger ones share.
    limits = np.maximum(np.geomspace(1, largest, count + 1)[1:], 2 + np.arange(count))
    limits = np.maximum(limits, (largest * np.linspace(0, 1, count + 1) ** 1.7)[1:])
    return Breeder(
        workspaces=StructList(
            workspace_for(trees, examples, rows, iterations) for _ in range(task.cores)
        ),
        batch=batch,
        population=task.population(batch.size),
        size_classes=np.minimum(np.searchsorted(limits, np.arange(largest + 1)), count - 1),
        starts=np.arange(count + 1) * batch.size // count,
        errors=np.zeros(batch.size),
        to_enter=np.zeros(count),
        to_lead=np.zeros(count),
    )
