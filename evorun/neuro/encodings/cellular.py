"""Cellular encoding (Gruau 1994): a tree of instructions by which one cell divides into a network.

The first cell reads every input and feeds every output. The cells take turns, and each follows
its own branch of the tree until it ends as a neuron.
"""

import numpy as np

from evorun.compiled import Array, Routine, Struct, inline, kernel
from evorun.engine.interfaces import Space
from evorun.gp.genomes.tree_grammar import ROOT, Branch, Grammar, subtree_size
from evorun.gp.genomes.trees import Trees, TreeSettings
from evorun.gp.vocabulary import Symbol
from evorun.neuro.editing import insert_node
from evorun.neuro.encodings.base import Hidden
from evorun.neuro.encodings.structure import StructureCode
from evorun.neuro.space import (
    ACTIVATION,
    ACTIVATIONS,
    FIRST_INPUT,
    Activation,
    Shape,
    column_of,
    networks_of,
)

# In series, the daughter reads the mother and takes over her readers. Bridged, both also keep the
# mother's sources and readers. In parallel, they are alike. `cut` removes the source that a
# register points to, and `next` moves the register on.
SERIES, BRIDGED, PARALLEL, CUT, NEXT, END = range(1, 7)
SYMBOLS = (
    Symbol("constant"),
    *(Symbol(name, (0, 0)) for name in ("series", "bridged", "parallel")),
    *(Symbol(name, (0,)) for name in ("cut", "next")),
    Symbol("end"),
)
NODE, AT, REGISTER = range(3)


class _Decoder(Struct):
    shape: Shape
    grammar: Grammar
    activation: int
    queue: Array


@inline
def _cut(row: Array, register: int) -> None:
    """Never the last source."""
    count = np.count_nonzero(row[FIRST_INPUT:])
    left = register % count
    for column in range(FIRST_INPUT, len(row) if count > 1 else 0):
        if row[column]:
            row[column], left = left != 0, left - 1


@kernel
def _divide(shape: Shape, nodes: Array, mother: int, how: int) -> None:
    daughter = insert_node(shape, nodes, mother)
    if how == SERIES:
        nodes[daughter, FIRST_INPUT:].fill(0.0)
    for reader in range(daughter + 1, len(nodes)):
        nodes[reader, column_of(shape, daughter)] = nodes[reader, column_of(shape, mother)]
        nodes[reader, column_of(shape, mother)] *= how != SERIES
    nodes[daughter, column_of(shape, mother)] = how != PARALLEL


@kernel
def _develop(decoder: _Decoder, tree: Array, nodes: Array) -> None:
    shape, queue = decoder.shape, decoder.queue
    nodes[0, ACTIVATION] = decoder.activation
    nodes[0, FIRST_INPUT : column_of(shape, 0)].fill(1.0)
    for output in range(shape.hidden, len(nodes)):
        nodes[output, column_of(shape, 0)] = 1.0
    queue[0, NODE], queue[0, AT], queue[0, REGISTER] = 0, ROOT, 0
    turn, queued, cells = 0, 1, 1
    while turn < queued:
        (node, at, register), turn = queue[turn], turn + 1
        step = tree[at]
        if step == CUT:
            _cut(nodes[node], register)
        if step != END:
            queue[queued, NODE], queue[queued, AT], queue[queued, REGISTER] = (
                node,
                at + 1,
                register + (step == NEXT),
            )
            queued += 1
        if step <= PARALLEL and cells < shape.hidden:
            _divide(shape, nodes, node, step)
            for waiting in range(turn, queued):
                queue[waiting, NODE] += queue[waiting, NODE] > node
            queue[queued, NODE], queue[queued, REGISTER] = node + 1, register
            queue[queued, AT] = at + 1 + subtree_size(decoder.grammar, tree, at + 1)
            queued, cells = queued + 1, cells + 1


class CellularCode(TreeSettings, StructureCode):
    """Encodes a network's structure as a tree of cell divisions."""

    hidden: Hidden
    activation: Activation

    def most_hidden(self) -> int:
        return max(1, self.hidden)

    def genome_space(self, space: Space) -> Trees:
        return Trees.of(SYMBOLS, [Branch(0, range(SERIES, END + 1))], self)

    def development(self, space: Space) -> Routine:
        decoder = _Decoder(
            shape=networks_of(space).shape,
            grammar=self.genome_space(space).grammar,
            activation=ACTIVATIONS.index(self.activation),
            queue=np.zeros((self.max_size + 1, 3), np.int64),
        )
        return Routine(_develop, decoder)

    def artifacts(self, space: Space, genome: Array) -> dict[str, str]:
        return {"tree.txt": f"{self.genome_space(space).texts(genome)[0]}\n"}
