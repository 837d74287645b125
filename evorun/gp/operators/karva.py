"""Recombination, mutation and transposition of gene expression (Ferreira 2001)."""

from evorun.compiled import Array, Routine, Struct, inline, kernel
from evorun.engine.interfaces import Space
from evorun.engine.population import copy_genes
from evorun.engine.random import Stream, below, distinct_pair, uniform
from evorun.gp.genomes.karva import Chromosomes, Layout, random_symbol
from evorun.gp.genomes.tree_grammar import symbol_of
from evorun.operators.roles import Crossover, Mutation
from evorun.settings import Probability

LONGEST_TRANSPOSON = 3


def _layout(space: Space) -> Layout:
    assert isinstance(space, Chromosomes)
    return space.layout()


@kernel
def _recombine(layout: Layout, rng: Stream, family: Array) -> None:
    """One-point, two-point or of a whole gene, with equal chances."""
    length, kind = family.shape[1], below(rng, 3)
    start, stop = distinct_pair(rng, length + 1)
    if kind == 0:
        start, stop = below(rng, length), length
    elif kind == 1:
        start = layout.width * below(rng, length // layout.width)
        stop = start + layout.width
    for place in range(start, stop):
        family[0, place], family[1, place] = family[1, place], family[0, place]


class Recombination(Crossover):
    """One-point, two-point or gene recombination."""

    def routine(self, space: Space) -> Routine:
        return Routine(_recombine, _layout(space))


class _Mutator(Struct):
    layout: Layout
    spare: Array
    insertion: float
    root: float
    gene: float


@kernel
def insert(front: Array, at: int, transposon: Array) -> None:
    """What stood there moves along, and off the end."""
    for place in range(len(front) - 1, at - 1, -1):
        moved = place - len(transposon)
        front[place] = front[moved] if moved >= at else transposon[place - at]


@inline
def _copied(mutator: _Mutator, rng: Stream, source: Array) -> Array:
    transposon = mutator.spare[: min(len(source), 1 + below(rng, LONGEST_TRANSPOSON))]
    copy_genes(source, transposon)
    return transposon


@kernel
def _mutate(mutator: _Mutator, rng: Stream, genome: Array, rate: float) -> None:
    layout = mutator.layout
    genes, head = genome.reshape(-1, layout.width), layout.head
    for place in range(len(genome)):
        if uniform(rng) < rate:
            genome[place] = random_symbol(layout, rng, place)
    if uniform(rng) < mutator.insertion and head > 1:
        transposon = _copied(mutator, rng, genome[below(rng, len(genome)) :])
        insert(genes[below(rng, len(genes)), :head], 1 + below(rng, head - 1), transposon)
    if uniform(rng) < mutator.root:
        gene = genes[below(rng, len(genes))]
        for start in range(below(rng, head), head):
            if layout.alphabet.arities[symbol_of(gene[start])]:
                insert(gene[:head], 0, _copied(mutator, rng, gene[start:]))
                break
    if uniform(rng) < mutator.gene:
        moved, spare = below(rng, len(genes)), mutator.spare[: layout.width]
        copy_genes(genes[moved], spare)
        insert(genome[: (moved + 1) * layout.width], 0, spare)


class Transposition(Mutation):
    """Point mutation, with insertion-sequence, root and gene transposition."""

    insertion: Probability
    root: Probability
    gene: Probability

    def routine(self, space: Space) -> Routine:
        mutator = _Mutator(
            layout=_layout(space),
            spare=space.row(),
            insertion=self.insertion,
            root=self.root,
            gene=self.gene,
        )
        return Routine(_mutate, mutator)
