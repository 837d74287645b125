"""Adding and removing hidden nodes. Those that are there keep the first places, in their order."""

from evorun.compiled import Array, inline, kernel
from evorun.engine.population import copy_genes
from evorun.neuro.space import ABSENT, ACTIVATION, Shape, column_of, remove_node


@inline
def hidden_count(shape: Shape, nodes: Array) -> int:
    count = 0
    while count < shape.hidden and nodes[count, ACTIVATION] != ABSENT:
        count += 1
    return count


@inline
def _move(shape: Shape, nodes: Array, node: int, place: int) -> None:
    copy_genes(nodes[node], nodes[place])
    for reader in range(len(nodes)):
        nodes[reader, column_of(shape, place)] = nodes[reader, column_of(shape, node)]
    remove_node(shape, nodes, node)


@kernel
def insert_node(shape: Shape, nodes: Array, model: int) -> int:
    """Next after the model, with its sources and no readers. There must be room."""
    for node in range(hidden_count(shape, nodes) - 1, model, -1):
        _move(shape, nodes, node, node + 1)
    copy_genes(nodes[model], nodes[model + 1])
    return model + 1


@kernel
def delete_node(shape: Shape, nodes: Array, node: int) -> None:
    count = hidden_count(shape, nodes)
    remove_node(shape, nodes, node)
    for later in range(node + 1, count):
        _move(shape, nodes, later, later - 1)


@kernel
def split_node(shape: Shape, nodes: Array, node: int, excess: float) -> None:
    """The two halves together act as the one did (Odri, Petrovacki and Krstonosic 1993)."""
    twin = insert_node(shape, nodes, node)
    for reader in range(twin + 1, len(nodes)):
        weight = nodes[reader, column_of(shape, node)]
        nodes[reader, column_of(shape, node)] = (1.0 + excess) * weight
        nodes[reader, column_of(shape, twin)] = -excess * weight
