"""A network, or several together, as a saved model."""

from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field

from evorun.compiled import Array
from evorun.learning.model import Model
from evorun.neuro.propagation import RETENTION, TICKS
from evorun.neuro.scoring import network_outputs
from evorun.neuro.space import (
    ACTIVATION,
    ACTIVATIONS,
    BIAS,
    EPOCHS,
    FIRST_INPUT,
    Activation,
    Networks,
    nodes_of,
)
from evorun.settings import Positive, Real, Settings, Whole

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_NODES = 1000
_SOURCE = """ACTIVATIONS = {{
    "identity": lambda total: total,
    "tanh": np.tanh,
    "logistic": lambda total: 0.5 + 0.5 * np.tanh(0.5 * total),
    "relu": lambda total: np.maximum(total, 0.0),
    "step": lambda total: 1.0 * (total > 0),
}}
CENTRES = {centres}
SPREADS = {spreads}
# Each is a share and its nodes. A node is its activation, its bias, and the weight of each source.
# The sources are numbered through the inputs and then the nodes. The last nodes are the outputs.
NETWORKS = [
{networks}
]


def _network(nodes, x):
    ticks = {ticks} if any(node[0] == "spiking" for node in nodes) else 1
    potentials, result = [0.0] * len(nodes), 0.0
    for _ in range(ticks):
        values = list(x)
        for number, (activation, bias, weights) in enumerate(nodes):
            total = sum((weight * values[source] for source, weight in weights), bias + 0 * x[0])
            if activation == "spiking":
                potential = {retention} * potentials[number] + total
                potentials[number] = np.where(potential >= 1, 0.0, potential)
                values.append(1.0 * (potential >= 1))
            else:
                values.append(ACTIVATIONS[activation](total))
        result = result + np.array(values[-{outputs}:])
    return result / ticks


def outputs(x):
    x = [(column - centre) / spread for column, centre, spread in zip(x, CENTRES, SPREADS)]
    total = 0.0
    for share, nodes in NETWORKS:
        values = _network(nodes, x)
        total = total + share * {counted}
    return {level!r} + {spread!r} * total
"""


class Neuron(Settings):
    """One node of a saved network."""

    activation: Activation
    bias: Real
    # Each source with its weight. Sources are numbered through the inputs, and then the nodes.
    weights: list[tuple[Whole, Real]]


class Network(Settings):
    """A saved network, whose last nodes are its outputs."""

    nodes: Annotated[list[Neuron], Field(max_length=MAX_NODES)]
    epochs: Whole = 0

    @classmethod
    def of(cls, row: Array, space: Networks) -> "Network":
        nodes = nodes_of(space.shape, row)
        kept = np.flatnonzero(nodes[:, ACTIVATION])
        weights = nodes[kept, FIRST_INPUT:][:, np.r_[: space.inputs, space.inputs + kept]]
        neurons = [
            Neuron.model_construct(
                activation=ACTIVATIONS[int(nodes[node, ACTIVATION])],
                bias=float(nodes[node, BIAS]),
                weights=[(source, weight) for source, weight in enumerate(own.tolist()) if weight],
            )
            for node, own in zip(kept, weights, strict=True)
        ]
        return cls.model_construct(nodes=neurons, epochs=int(row[EPOCHS]))

    def row(self, space: Networks) -> Array:
        """ValueError unless it is a network of this space."""
        hidden = len(self.nodes) - space.outputs
        if not 0 <= hidden <= space.hidden:
            raise ValueError(
                f"it must have {space.outputs} outputs and at most {space.hidden} hidden nodes"
            )
        row, places = space.row(), np.r_[:hidden, space.hidden : space.hidden + space.outputs]
        nodes = nodes_of(space.shape, row)
        columns = FIRST_INPUT + np.r_[: space.inputs, space.inputs + places]
        row[EPOCHS] = self.epochs
        for number, (place, neuron) in enumerate(zip(places, self.nodes, strict=True)):
            nodes[place, :FIRST_INPUT] = ACTIVATIONS.index(neuron.activation), neuron.bias
            for source, weight in neuron.weights:
                if source >= space.inputs + number:
                    raise ValueError("a node can read only the inputs and earlier nodes")
                nodes[place, columns[source]] = weight
        return row

    @property
    def connections(self) -> int:
        return sum(len(neuron.weights) for neuron in self.nodes)


def as_votes(outputs: Array) -> Array:
    """1 for the class that it names, and -1 for any other."""
    chosen = (
        outputs > 0
        if outputs.shape[1] == 1
        else outputs.argmax(axis=1)[:, None] == np.arange(outputs.shape[1])
    )
    return np.where(chosen, 1.0, -1.0)


class NetworkModel(Model):
    """A network or an ensemble as a saved model, with the scaling of its inputs and outputs."""

    kind: Literal["networks"] = "networks"
    centres: list[Real]
    spreads: list[Positive]
    level: Real
    spread: Real
    networks: Annotated[list[Network], Field(min_length=1, max_length=1000)]
    shares: list[Real]
    # Whether each network's class counts, and not its outputs.
    votes: bool = False

    def _space(self, network: Network) -> Networks:
        outputs = self.table.outputs
        return Networks.of(len(self.centres), max(0, len(network.nodes) - outputs), outputs, 0)

    def check(self) -> None:
        if not len(self.centres) == len(self.spreads) == len(self.table.features):
            raise ValueError("it must have a centre and a spread for each input")
        for network, _ in zip(self.networks, self.shares, strict=True):
            network.row(self._space(network))

    def member_outputs(self, inputs: Array) -> list[Array]:
        scaled = (inputs - np.array(self.centres)) / np.array(self.spreads)
        return [
            network_outputs(space := self._space(each), each.row(space), scaled)
            for each in self.networks
        ]

    def outputs(self, inputs: Array) -> Array:
        members = self.member_outputs(inputs)
        counted = map(as_votes, members) if self.votes else members
        return np.asarray(self.level + self.spread * sum(map(np.multiply, self.shares, counted)))

    def used_inputs(self) -> set[int]:
        nodes = (node for network in self.networks for node in network.nodes)
        sources = {source for node in nodes for source, _ in node.weights}
        return {source for source in sources if source < len(self.centres)}

    def source(self) -> str:
        listed = [
            f"    ({share!r}, [\n"
            + "".join(f"        {(n.activation, n.bias, n.weights)!r},\n" for n in network.nodes)
            + "    ]),"
            for share, network in zip(self.shares, self.networks, strict=True)
        ]
        named = (
            "values > 0"
            if self.table.outputs == 1
            else "np.arange(len(values))[:, None] == values.argmax(axis=0)"
        )
        return _SOURCE.format(
            **self.model_dump(include={"centres", "spreads", "level", "spread"}),
            networks="\n".join(listed),
            ticks=TICKS,
            retention=float(RETENTION),
            outputs=self.table.outputs,
            counted=f"np.where({named}, 1.0, -1.0)" if self.votes else "values",
        )

    def drawings(self) -> dict[str, "Figure"]:
        from evorun.neuro.drawing import draw_network  # Imports matplotlib.

        columns = self.table
        outputs = columns.classes if columns.classes and columns.outputs > 1 else [columns.target]
        return {
            "network": draw_network(self.networks[0], columns.names, outputs, len(self.networks))
        }
