"""NEAT's operators on link genes (Stanley and Miikkulainen 2002).

A gene's two ends stand for its innovation number, and a new node's position follows from the link
that it splits. So the same innovation gets the same mark wherever it arises, with no table.
"""

import numpy as np

from evorun.compiled import Array, Struct, Word, inline, kernel
from evorun.encodings.lists import replace_items
from evorun.engine.population import copy_genes
from evorun.engine.random import Stream, below, halves, normal, split_word, uniform
from evorun.neuro.encodings.whole import ENABLED, READER, SOURCE, WEIGHT, WIDTH, genes_of
from evorun.neuro.space import Shape

FRESH_WEIGHT_CHANCE, STAYS_DISABLED = 0.1, 0.75
GREATEST_WEIGHT = 30.0
LINK_TRIES = 20


class Mutator(Struct):
    """The rates of NEAT's mutations, and a buffer for one new gene."""

    shape: Shape
    weight_chance: float
    weight_step: float
    link_chance: float
    node_chance: float
    gene: Array


@inline
def _precedes(gene: Array, reader: float, source: float) -> bool:
    return bool(gene[READER] < reader or (gene[READER] == reader and gene[SOURCE] < source))


@inline
def _seek(genes: Array, at: int, reader: float, source: float) -> tuple[int, bool]:
    """From `at` on: where such a gene belongs, and whether it is there."""
    while at < len(genes) and _precedes(genes[at], reader, source):
        at += 1
    return at, at < len(genes) and genes[at, READER] == reader and genes[at, SOURCE] == source


@kernel
def compatibility_distance(one: Array, other: Array, weight_factor: float) -> float:
    """The genes that only one has, plus the factor times the mean difference of the others."""
    others, at, shared, difference = genes_of(other), 0, 0, 0.0
    for gene in genes_of(one):
        at, found = _seek(others, at, gene[READER], gene[SOURCE])
        if found:
            shared, difference = shared + 1, difference + abs(gene[WEIGHT] - others[at, WEIGHT])
    return float(one[0] + other[0] - 2 * shared + weight_factor * difference / max(1, shared))


@kernel
def cross(rng: Stream, child: Array, weaker: Array) -> None:
    """The child is a copy of the fitter parent, and takes each shared gene from either."""
    others, at = genes_of(weaker), 0
    for gene in genes_of(child):
        at, found = _seek(others, at, gene[READER], gene[SOURCE])
        if found:
            gene[WEIGHT] = others[at, WEIGHT] if uniform(rng) < 0.5 else gene[WEIGHT]
            gene[ENABLED] = (gene[ENABLED] and others[at, ENABLED]) or uniform(
                rng
            ) >= STAYS_DISABLED


@kernel
def _link(mutator: Mutator, genome: Array, source: float, reader: float, weight: float) -> bool:
    """False if it is there already, and enabled."""
    genes, gene = genes_of(genome), mutator.gene
    at, found = _seek(genes, 0, reader, source)
    if found and genes[at, ENABLED]:
        return False
    gene[READER], gene[SOURCE], gene[WEIGHT], gene[ENABLED] = reader, source, weight, 1.0
    replace_items(genome, 1, WIDTH, at, int(found), gene)
    return True


@kernel
def add_node(mutator: Mutator, genome: Array, at: int) -> None:
    """The link is disabled. One of weight 1 leads into the new node, and the old weight out."""
    genes, hidden = genes_of(genome), 0
    reader, source, weight, _ = genes[at]
    for place in range(len(genes)):
        hidden += genes[place, READER] < 1.0 and (
            place == 0 or genes[place - 1, READER] != genes[place, READER]
        )
    mark = split_word(
        split_word(np.float64(reader).view(np.uint64), 0) ^ np.float64(source).view(np.uint64), 0
    )
    low, high = max(source, 0.0), min(reader, 1.0)
    position = low + (high - low) * (0.4 + 0.2 * halves(Word(mark))[0])
    if hidden < mutator.shape.hidden and low < position < high:
        genes[at, ENABLED] = 0.0
        _link(mutator, genome, source, position, 1.0)
        _link(mutator, genome, position, reader, weight)


@kernel
def mutate(mutator: Mutator, rng: Stream, genome: Array) -> None:
    genes, has_room = genes_of(genome), 1 + WIDTH * (genome[0] + 2) <= len(genome)
    if has_room and uniform(rng) < mutator.node_chance:
        add_node(mutator, genome, below(rng, len(genes)))
    elif has_room and uniform(rng) < mutator.link_chance:
        for _ in range(LINK_TRIES):
            reader = genes[below(rng, len(genes)), READER]
            source = genes[below(rng, len(genes)), SOURCE]
            if source < reader and _link(mutator, genome, source, reader, 2.0 * uniform(rng) - 1.0):
                break
    elif uniform(rng) < mutator.weight_chance:
        for gene in genes:
            kept = gene[WEIGHT] if uniform(rng) >= FRESH_WEIGHT_CHANCE else 0.0
            gene[WEIGHT] = min(
                max(kept + mutator.weight_step * normal(rng), -GREATEST_WEIGHT), GREATEST_WEIGHT
            )


@inline
def copy_links(source: Array, target: Array) -> None:
    copy_genes(source, target[: 1 + WIDTH * int(max(source[0], target[0]))])
