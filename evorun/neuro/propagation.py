"""The forward and the backward pass, over a block of rows."""

from typing import Any

import numpy as np

from evorun.compiled import Array, Struct, inline, kernel, summing_kernel
from evorun.compiled.blockwise import aligned_zeros, tanh
from evorun.learning.examples import Blocks
from evorun.learning.model_problem import squared_error
from evorun.neuro import space as net
from evorun.neuro.space import ABSENT, ACTIVATION, BIAS, Networks, Shape, column_of, nodes_of

ZERO, HALF, ONE = np.float32(0), np.float32(0.5), np.float32(1)
# A spiking node is a leaky integrator that fires and resets at 1. Outputs are means over the ticks.
TICKS, RETENTION = 12, np.float32(0.75)


class Circuit(Struct):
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
    # The error's slope in each node's sum. While a spiking network runs: potentials and totals.
    deltas: Array


def circuit_for(networks: Networks, width: int, dtype: Any) -> Circuit:
    nodes = networks.hidden + networks.outputs
    columns, activations, ends = np.zeros((3, nodes), np.int64)
    values, deltas = aligned_zeros((2, column_of(networks.shape, nodes), width), dtype)
    values[BIAS] = 1
    return Circuit(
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
def wire(circuit: Circuit, network: Array) -> None:
    nodes, count, links, circuit.spikes = nodes_of(circuit.shape, network), 0, 0, False
    for node in range(len(nodes)):
        if nodes[node, ACTIVATION] != ABSENT:
            for column in range(BIAS, column_of(circuit.shape, node)):
                circuit.sources[links], circuit.weights[links] = column, nodes[node, column]
                links += (column == BIAS) | (nodes[node, column] != 0.0)
            circuit.columns[count], circuit.ends[count] = column_of(circuit.shape, node), links
            circuit.activations[count] = nodes[node, ACTIVATION]
            circuit.spikes |= nodes[node, ACTIVATION] == net.SPIKING
            count += 1
    circuit.count, circuit.links = count, links


@inline
def links_of(circuit: Circuit, at: int) -> range:
    return range(circuit.ends[at - 1] if at else 0, circuit.ends[at])


@kernel
def store(circuit: Circuit, network: Array) -> None:
    nodes = nodes_of(circuit.shape, network)
    for at in range(circuit.count):
        for link in links_of(circuit, at):
            node = circuit.columns[at] - column_of(circuit.shape, 0)
            nodes[node, circuit.sources[link]] = circuit.weights[link]


@inline
def outputs_of(circuit: Circuit) -> Array:
    return circuit.values[len(circuit.values) - circuit.shape.outputs :]


@inline
def _activate(activation: int, out: Array, potentials: Array) -> None:
    rows = range(len(out))
    if activation == net.TANH:
        for i in rows:
            out[i] = tanh(out[i])
    elif activation == net.LOGISTIC:
        for i in rows:
            out[i] = HALF + HALF * tanh(HALF * out[i])
    elif activation == net.RELU:
        for i in rows:
            out[i] = out[i] if out[i] > ZERO else ZERO
    elif activation == net.STEP:
        for i in rows:
            out[i] = ONE if out[i] > ZERO else ZERO
    elif activation == net.SPIKING:
        for i in rows:
            potential = RETENTION * potentials[i] + out[i]
            out[i], potentials[i] = (ONE, ZERO) if potential >= ONE else (ZERO, potential)


@summing_kernel
def _tick(circuit: Circuit) -> None:
    values, sources, weights = circuit.values, circuit.sources, circuit.weights
    number, start = values.dtype.type, 0
    for at in range(circuit.count):
        out, end = values[circuit.columns[at]], circuit.ends[at]
        out.fill(number(weights[start]))
        # Four links a sweep. Past the end, the weight is 0.
        for link in range(start + 1, end, 4):
            second, third, fourth = (
                min(link + 1, end - 1),
                min(link + 2, end - 1),
                min(link + 3, end - 1),
            )
            a, b, c, d = (
                values[sources[link]],
                values[sources[second]],
                values[sources[third]],
                values[sources[fourth]],
            )
            of_a, of_b = number(weights[link]), number(weights[second] * (link + 1 < end))
            of_c, of_d = (
                number(weights[third] * (link + 2 < end)),
                number(weights[fourth] * (link + 3 < end)),
            )
            for i in range(len(out)):
                out[i] += of_a * a[i] + of_b * b[i] + of_c * c[i] + of_d * d[i]
        _activate(circuit.activations[at], out, circuit.deltas[circuit.columns[at]])
        start = end


@kernel
def forward(circuit: Circuit, inputs: Array) -> None:
    """`inputs` is by input, then by row."""
    given, own = inputs.reshape(-1), circuit.values[net.FIRST_INPUT :].reshape(-1)
    for place in range(len(given)):
        own[place] = given[place]
    if not circuit.spikes:
        _tick(circuit)
        return
    outputs = outputs_of(circuit).reshape(-1)
    totals = circuit.deltas.reshape(-1)[circuit.deltas.size - len(outputs) :]
    circuit.deltas.fill(0)
    for _ in range(TICKS):
        _tick(circuit)
        for place in range(len(outputs)):
            totals[place] += outputs[place]
    for place in range(len(outputs)):
        outputs[place] = totals[place] / TICKS


@summing_kernel
def backward(circuit: Circuit, flat_spot: float) -> None:
    """From the slopes in the outputs' values, which the caller has put in `deltas`.

    `flat_spot` is added to a saturating output's own slope (Fahlman 1988).
    """
    values, deltas, number = circuit.values, circuit.deltas, circuit.values.dtype.type
    first_output = circuit.count - circuit.shape.outputs
    for at in range(first_output):
        deltas[circuit.columns[at]].fill(0)
    for at in range(circuit.count - 1, -1, -1):
        out, delta, activation = (
            values[circuit.columns[at]],
            deltas[circuit.columns[at]],
            circuit.activations[at],
        )
        rows, lift = range(len(out)), number(flat_spot if at >= first_output else 0.0)
        if activation == net.TANH:
            for i in rows:
                delta[i] *= ONE - out[i] * out[i] + lift
        elif activation == net.LOGISTIC:
            for i in rows:
                delta[i] *= out[i] * (ONE - out[i]) + lift
        elif activation != net.IDENTITY:
            for i in rows:
                delta[i] = delta[i] if (out[i] > ZERO) & (activation == net.RELU) else ZERO
        link = circuit.ends[at] - 1
        while circuit.sources[link] >= column_of(circuit.shape, 0):
            earlier, weight = deltas[circuit.sources[link]], number(circuit.weights[link])
            for i in rows:
                earlier[i] += weight * delta[i]
            link -= 1


@inline
def block_error(circuit: Circuit, rows: Blocks, block: int) -> float:
    forward(circuit, rows.inputs[block])
    outputs, total = outputs_of(circuit), 0.0
    for output in range(len(outputs)):
        total += squared_error(outputs[output], rows.targets[block, output], rows.weights[block, 0])
    return total


@kernel
def total_error(circuit: Circuit, rows: Blocks) -> float:
    """The sum of squares. Infinite if it is undefined."""
    total = 0.0
    for block in range(len(rows.counts)):
        total += block_error(circuit, rows, block)
    return total if total < np.inf else np.inf


@kernel
def propagate_errors(circuit: Circuit, rows: Blocks, block: int, flat_spot: float) -> float:
    """Leave in `deltas` the way in which each sum should move, and return the block's error."""
    error, outputs = block_error(circuit, rows, block), outputs_of(circuit)
    deltas, weights = circuit.deltas[len(circuit.deltas) - len(outputs) :], rows.weights[block, 0]
    for output in range(len(outputs)):
        delta, wanted, out = deltas[output], rows.targets[block, output], outputs[output]
        for i in range(len(out)):
            delta[i] = weights[i] * (wanted[i] - out[i])
    backward(circuit, flat_spot)
    return error
