"""EPNet's mutations, apart from training by gradients (Yao and Liu 1997)."""

import math

import numpy as np

from evorun.compiled import Array, Routine, Struct, inline, kernel, summing_kernel
from evorun.engine.population import copy_genes
from evorun.engine.random import Stream, below, normal, uniform
from evorun.learning.examples import Blocks
from evorun.neuro.editing import delete_node, hidden_count, split_node
from evorun.neuro.propagation import Circuit, propagate_errors, store, total_error, wire
from evorun.neuro.space import FIRST_INPUT, can_read, column_of, nodes_of

TEMPERATURES, COOLING = 5, 0.5
# The first temperature, as a share of the error; and the spread of a step at it.
FIRST_TEMPERATURE, FIRST_SPREAD = 0.02, 1.0
NEW_WEIGHT = 0.01
# The rate by which importance reckons each row's update.
UPDATE_RATE = 0.25


class Surgeon(Struct):
    circuit: Circuit
    rows: Blocks
    train: Routine
    epochs: int
    annealing_steps: int
    most_nodes: int
    most_connections: int
    # By node and column.
    sums: Array
    squares: Array
    chances: Array
    best_weights: Array


@kernel
def anneal(surgeon: Surgeon, rng: Stream, network: Array) -> None:
    """One weight at a time. It keeps the best weights that it met."""
    circuit = surgeon.circuit
    wire(circuit, network)
    weights, best = circuit.weights[: circuit.links], surgeon.best_weights[: circuit.links]
    error = least = total_error(circuit, surgeon.rows)
    copy_genes(weights, best)
    for stage in range(TEMPERATURES):
        heat = COOLING**stage
        for _ in range(surgeon.annealing_steps):
            link = below(rng, len(weights))
            old = weights[link]
            weights[link] += FIRST_SPREAD * math.sqrt(heat) * normal(rng)
            found = total_error(circuit, surgeon.rows)
            if uniform(rng) < math.exp((error - found) / (FIRST_TEMPERATURE * heat * least)):
                error = found
            else:
                weights[link] = old
            if error < least:
                least = error
                copy_genes(weights, best)
    copy_genes(best, weights)
    store(circuit, network)


@summing_kernel
def measure_importance(surgeon: Surgeon, network: Array) -> None:
    """Finnoff, Hergert and Zimmermann's (1993) test statistic, for absent connections too.

    It is the sum of what the rows would make of a weight, over the spread of those. It is left in
    `sums`.
    """
    circuit, rows, nodes = surgeon.circuit, surgeon.rows, nodes_of(surgeon.circuit.shape, network)
    wire(circuit, network)
    surgeon.sums.fill(0.0)
    surgeon.squares.fill(0.0)
    for block in range(len(rows.counts)):
        propagate_errors(circuit, rows, block, 0.0)
        for node, column in np.ndindex(nodes.shape):
            if column >= FIRST_INPUT and can_read(circuit.shape, nodes, node, column):
                delta, source = (
                    circuit.deltas[column_of(circuit.shape, node)],
                    circuit.values[column],
                )
                total = square = delta[0] - delta[0]
                for i in range(len(delta)):
                    total += delta[i] * source[i]
                    square += (delta[i] * source[i]) ** 2
                surgeon.sums[node, column] += UPDATE_RATE * total
                surgeon.squares[node, column] += UPDATE_RATE**2 * square
    count = rows.counts.sum()
    for node, column in np.ndindex(nodes.shape):
        total = surgeon.sums[node, column]
        spread = math.sqrt(abs(surgeon.squares[node, column] - total**2 / count)) + 1e-30
        surgeon.sums[node, column] = abs(count * nodes[node, column] + total) / spread


@kernel
def change_connections(surgeon: Surgeon, rng: Stream, network: Array, adding: bool) -> bool:
    """Add important ones, or delete unimportant ones. False if there is none to choose."""
    shape, chances = surgeon.circuit.shape, surgeon.chances
    nodes = nodes_of(shape, network)
    measure_importance(surgeon, network)
    for node, column in np.ndindex(nodes.shape):
        allowed = column >= FIRST_INPUT and can_read(shape, nodes, node, column)
        importance = min(float(surgeon.sums[node, column]), 1e30) + 1e-30
        chance = importance**2 if adding else importance**-2
        chances[node, column] = (
            chance if allowed and (nodes[node, column] == 0.0) == adding else 0.0
        )
    changed = False
    for _ in range(1 + below(rng, surgeon.most_connections)):
        left = uniform(rng) * chances.sum()
        for node, column in np.ndindex(nodes.shape):
            left -= chances[node, column]
            if left < 0.0:
                nodes[node, column] = NEW_WEIGHT * (uniform(rng) - 0.5) * adding
                chances[node, column], changed = 0.0, True
                break
    return changed


@inline
def change_nodes(surgeon: Surgeon, rng: Stream, network: Array, adding: bool) -> bool:
    """Split random hidden nodes, or delete them. False if it cannot."""
    shape, changed = surgeon.circuit.shape, False
    nodes = nodes_of(shape, network)
    for _ in range(1 + below(rng, surgeon.most_nodes)):
        count = hidden_count(shape, nodes)
        if adding and 0 < count < shape.hidden:
            split_node(shape, nodes, below(rng, count), uniform(rng))
        elif not adding and count > 1:
            delete_node(shape, nodes, below(rng, count))
        changed |= hidden_count(shape, nodes) != count
    return changed
