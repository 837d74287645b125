"""The forward and the backward pass, over a block of rows."""

from typing import Any

import numpy as np

from evorun.compiled import Array, Struct, inline, kernel, summing_kernel
from evorun.compiled.blockwise import aligned_zeros, tanh
from evorun.learning.examples import Blocks
from evorun.learning.model_problem import squared_error
from evorun.neuro import space
from evorun.neuro.space import ABSENT, ACTIVATION, BIAS, Networks, Shape, column_of, nodes_of

ZERO, HALF, ONE = np.float32(0), np.float32(0.5), np.float32(1)
# A spiking node is a leaky integrator that fires and resets at 1. Outputs are means over the ticks.
TICKS, RETENTION = 12, np.float32(0.75)


class SparseNetwork(Struct):
    """A network's connections as lists, with room for its values. Rows go by source column."""

    shape: Shape
    # By node that is there: its column, its activation, and where its links end.
    columns: Array
    activations: Array
    ends: Array
    count: int = 0
    spikes: bool = False
    # By link. Each node's first is its bias.
    sources: Array
    weights: Array
    links: int = 0
    values: Array
    # The error's derivative with respect to each node's weighted sum. While a spiking network runs,
    # it holds the membrane potentials and the totals of the outputs instead.
    deltas: Array


def sparse_network_for(networks: Networks, width: int, dtype: Any) -> SparseNetwork:
    nodes = networks.hidden + networks.outputs
    columns, activations, ends = np.zeros((3, nodes), np.int64)
    values, deltas = aligned_zeros((2, column_of(networks.shape, nodes), width), dtype)
    values[BIAS] = 1
    return SparseNetwork(
        shape=networks.shape,
        columns=columns,
        activations=activations,
        ends=ends,
        sources=np.zeros(networks.length, np.uint32),
        weights=np.zeros(networks.length),
        values=values,
        deltas=deltas,
    )


@kernel
def load_network(net: SparseNetwork, network: Array) -> None:
    nodes, count, links, net.spikes = nodes_of(net.shape, network), 0, 0, False
    for node in range(len(nodes)):
        if nodes[node, ACTIVATION] != ABSENT:
            for column in range(BIAS, column_of(net.shape, node)):
                net.sources[links], net.weights[links] = column, nodes[node, column]
                links += (column == BIAS) | (nodes[node, column] != 0.0)
            net.columns[count], net.ends[count] = column_of(net.shape, node), links
            net.activations[count] = nodes[node, ACTIVATION]
            net.spikes |= nodes[node, ACTIVATION] == space.SPIKING
            count += 1
    net.count, net.links = count, links


@inline
def links_of(net: SparseNetwork, at: int) -> range:
    return range(net.ends[at - 1] if at else 0, net.ends[at])


@kernel
def store_weights(net: SparseNetwork, network: Array) -> None:
    nodes = nodes_of(net.shape, network)
    for at in range(net.count):
        for link in links_of(net, at):
            node = net.columns[at] - column_of(net.shape, 0)
            nodes[node, net.sources[link]] = net.weights[link]


@inline
def outputs_of(net: SparseNetwork) -> Array:
    return net.values[len(net.values) - net.shape.outputs :]


@inline
def _activate(activation: int, out: Array, potentials: Array) -> None:
    rows = range(len(out))
    if activation == space.TANH:
        for i in rows:
            out[i] = tanh(out[i])
    elif activation == space.LOGISTIC:
        for i in rows:
            out[i] = HALF + HALF * tanh(HALF * out[i])
    elif activation == space.RELU:
        for i in rows:
            out[i] = out[i] if out[i] > ZERO else ZERO
    elif activation == space.STEP:
        for i in rows:
            out[i] = ONE if out[i] > ZERO else ZERO
    elif activation == space.SPIKING:
        for i in rows:
            potential = RETENTION * potentials[i] + out[i]
            out[i], potentials[i] = (ONE, ZERO) if potential >= ONE else (ZERO, potential)


@summing_kernel
def _tick(net: SparseNetwork) -> None:
    values, sources, weights = net.values, net.sources, net.weights
    number, start = values.dtype.type, 0
    for at in range(net.count):
        out, end = values[net.columns[at]], net.ends[at]
        out.fill(number(weights[start]))
        # Four links a sweep. Past the end, the weight is 0.
        for link in range(start + 1, end, 4):
            second = min(link + 1, end - 1)
            third = min(link + 2, end - 1)
            fourth = min(link + 3, end - 1)
            a = values[sources[link]]
            b = values[sources[second]]
            c = values[sources[third]]
            d = values[sources[fourth]]
            of_a, of_b = number(weights[link]), number(weights[second] * (link + 1 < end))
            of_c = number(weights[third] * (link + 2 < end))
            of_d = number(weights[fourth] * (link + 3 < end))
            for i in range(len(out)):
                out[i] += of_a * a[i] + of_b * b[i] + of_c * c[i] + of_d * d[i]
        _activate(net.activations[at], out, net.deltas[net.columns[at]])
        start = end


@kernel
def forward(net: SparseNetwork, inputs: Array) -> None:
    """`inputs` is by input, then by row."""
    given, own = inputs.reshape(-1), net.values[space.FIRST_INPUT :].reshape(-1)
    for place in range(len(given)):
        own[place] = given[place]
    if not net.spikes:
        _tick(net)
        return
    outputs = outputs_of(net).reshape(-1)
    totals = net.deltas.reshape(-1)[net.deltas.size - len(outputs) :]
    net.deltas.fill(0)
    for _ in range(TICKS):
        _tick(net)
        for place in range(len(outputs)):
            totals[place] += outputs[place]
    for place in range(len(outputs)):
        outputs[place] = totals[place] / TICKS


@summing_kernel
def backward(net: SparseNetwork, flat_spot: float) -> None:
    """Back-propagate the derivatives at the outputs, which the caller has put in `deltas`.

    `flat_spot` is added to a saturating output's own derivative (Fahlman 1988).
    """
    values, deltas, number = net.values, net.deltas, net.values.dtype.type
    first_output = net.count - net.shape.outputs
    for at in range(first_output):
        deltas[net.columns[at]].fill(0)
    for at in range(net.count - 1, -1, -1):
        out = values[net.columns[at]]
        delta = deltas[net.columns[at]]
        activation = net.activations[at]
        rows, lift = range(len(out)), number(flat_spot if at >= first_output else 0.0)
        if activation == space.TANH:
            for i in rows:
                delta[i] *= ONE - out[i] * out[i] + lift
        elif activation == space.LOGISTIC:
            for i in rows:
                delta[i] *= out[i] * (ONE - out[i]) + lift
        elif activation != space.IDENTITY:
            for i in rows:
                delta[i] = delta[i] if (out[i] > ZERO) & (activation == space.RELU) else ZERO
        link = net.ends[at] - 1
        while net.sources[link] >= column_of(net.shape, 0):
            earlier, weight = deltas[net.sources[link]], number(net.weights[link])
            for i in rows:
                earlier[i] += weight * delta[i]
            link -= 1


@inline
def block_error(net: SparseNetwork, rows: Blocks, block: int) -> float:
    forward(net, rows.inputs[block])
    outputs, total = outputs_of(net), 0.0
    for output in range(len(outputs)):
        total += squared_error(outputs[output], rows.targets[block, output], rows.weights[block, 0])
    return total


@kernel
def total_error(net: SparseNetwork, rows: Blocks) -> float:
    """The sum of squares. Infinite if it is undefined."""
    total = 0.0
    for block in range(len(rows.counts)):
        total += block_error(net, rows, block)
    return total if total < np.inf else np.inf


@kernel
def propagate_errors(net: SparseNetwork, rows: Blocks, block: int, flat_spot: float) -> float:
    """Leave in `deltas` the way in which each sum should move, and return the block's error."""
    error, outputs = block_error(net, rows, block), outputs_of(net)
    deltas, weights = net.deltas[len(net.deltas) - len(outputs) :], rows.weights[block, 0]
    for output in range(len(outputs)):
        delta, wanted, out = deltas[output], rows.targets[block, output], outputs[output]
        for i in range(len(out)):
            delta[i] = weights[i] * (wanted[i] - out[i])
    backward(net, flat_spot)
    return error
