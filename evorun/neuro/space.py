"""A network in a row of numbers.

After two figures about its training come its nodes: the hidden ones, then the outputs. A node is
its activation and then a weight for each source: the bias, the inputs, and the nodes. A weight of
0 is no connection, and an activation of 0 is no node.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from evorun.compiled import Array, Routine, Struct, inline, kernel, summing_kernel
from evorun.engine.interfaces import Space
from evorun.engine.random import Stream, below, uniform
from evorun.learning.examples import Examples

EPOCHS, RATE, FIRST_NODE = 0, 1, 2
ACTIVATION, BIAS, FIRST_INPUT = 0, 1, 2
ACTIVATIONS = ("", "identity", "tanh", "logistic", "relu", "step", "spiking")
ABSENT, IDENTITY, TANH, LOGISTIC, RELU, STEP, SPIKING = range(7)
Activation = Literal["identity", "tanh", "logistic", "relu", "step", "spiking"]


class Shape(Struct):
    """The numbers of inputs, hidden nodes and outputs, for compiled code."""

    inputs: int
    # The most that there is room for.
    hidden: int
    outputs: int
    output_activation: int


@inline
def nodes_of(shape: Shape, network: Array) -> Array:
    return network[FIRST_NODE:].reshape(shape.hidden + shape.outputs, -1)


@inline
def column_of(shape: Shape, node: int) -> int:
    """Where later nodes have their weight for it."""
    return FIRST_INPUT + shape.inputs + node


@inline
def can_read(shape: Shape, nodes: Array, node: int, column: int) -> bool:
    source = column - column_of(shape, 0)
    is_there = source < 0 or (source < node and nodes[source, ACTIVATION] != ABSENT)
    return bool(is_there and nodes[node, ACTIVATION] != ABSENT)


@kernel
def clear_network(shape: Shape, network: Array) -> None:
    network.fill(0.0)
    nodes = nodes_of(shape, network)
    for node in range(shape.hidden, len(nodes)):
        nodes[node, ACTIVATION] = shape.output_activation


@inline
def remove_node(shape: Shape, nodes: Array, node: int) -> None:
    nodes[node].fill(0.0)
    for reader in range(len(nodes)):
        nodes[reader, column_of(shape, node)] = 0.0


@kernel
def prune(shape: Shape, network: Array) -> None:
    """Remove the hidden nodes that nothing reads."""
    nodes = nodes_of(shape, network)
    for node in range(shape.hidden - 1, -1, -1):
        readers = 0
        for reader in range(node + 1, len(nodes)):
            readers += nodes[reader, column_of(shape, node)] != 0.0
        if not readers:
            remove_node(shape, nodes, node)


@kernel
def count_parts(shape: Shape, network: Array) -> tuple[int, int]:
    """Hidden nodes, and connections. A bias is no connection."""
    nodes, present, connections = nodes_of(shape, network), 0, 0
    for node in range(len(nodes)):
        if nodes[node, ACTIVATION] != ABSENT:
            present += 1
            for column in range(FIRST_INPUT, column_of(shape, node)):
                connections += nodes[node, column] != 0.0
    return present - shape.outputs, connections


@kernel
def draw_weights(shape: Shape, rng: Stream, network: Array) -> None:
    """For the connections that it has, smaller where a node has many."""
    for node in nodes_of(shape, network):
        if node[ACTIVATION] != ABSENT:
            node[BIAS] = 1.0
            reach = 2.0 / np.sqrt(np.count_nonzero(node[BIAS:]))
            for column in range(BIAS, len(node)):
                node[column] = reach * (2.0 * uniform(rng) - 1.0) if node[column] else 0.0


class _Sampling(Struct):
    shape: Shape
    fewest: int
    most: int
    density: float
    activation: int


@kernel
def _sample(data: _Sampling, rng: Stream, network: Array) -> None:
    shape, nodes = data.shape, nodes_of(data.shape, network)
    clear_network(shape, network)
    for node in range(data.fewest + below(rng, data.most - data.fewest + 1)):
        nodes[node, ACTIVATION] = data.activation
    for node in range(len(nodes)):
        for column in range(FIRST_INPUT, column_of(shape, node)):
            nodes[node, column] = (
                can_read(shape, nodes, node, column) and uniform(rng) < data.density
            )
    draw_weights(shape, rng, network)


@summing_kernel
def _diversity(_: Struct, networks: Array, best: Array) -> float:
    difference, size = 0.0, 1e-300
    for network in networks:
        for place in range(FIRST_NODE, len(best)):
            difference += abs(network[place] - best[place])
            size += abs(network[place]) + abs(best[place])
    return difference / size


@dataclass(frozen=True, eq=False)
class Networks(Space):
    """The space of feed-forward networks up to a given number of hidden nodes."""

    inputs: int
    hidden: int
    outputs: int
    output_activation: int
    # What they can be trained on.
    examples: Examples | None = None
    # Of a random network: its fewest and most hidden nodes, their activation, and its density.
    starting: tuple[int, int, int, float] = (0, 0, TANH, 1.0)

    kind = "network"
    dtype = np.float64

    @classmethod
    def of(
        cls,
        inputs: int,
        hidden: int,
        outputs: int,
        output_activation: int,
        examples: Examples | None = None,
    ) -> "Networks":
        length = FIRST_NODE + (hidden + outputs) * (FIRST_INPUT + inputs + hidden + outputs)
        return cls(length, inputs, hidden, outputs, output_activation, examples)

    @cached_property
    def shape(self) -> Shape:
        return Shape(
            inputs=self.inputs,
            hidden=self.hidden,
            outputs=self.outputs,
            output_activation=self.output_activation,
        )

    def sampler(self) -> Routine:
        fewest, most, activation, density = self.starting
        data = _Sampling(
            shape=self.shape, fewest=fewest, most=most, density=density, activation=activation
        )
        return Routine(_sample, data)

    def diversity(self) -> Routine:
        return Routine(_diversity, Struct())

    def from_values(self, values: Sequence[float]) -> Array:
        return np.array(values, self.dtype)


def networks_of(space: Space) -> Networks:
    assert isinstance(space, Networks)
    return space
