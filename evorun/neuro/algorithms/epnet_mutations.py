"""EPNet's mutations, apart from training by gradients (Yao and Liu 1997)."""

import math

import numpy as np

from evorun.compiled import Array, Struct, inline, kernel, summing_kernel
from evorun.engine.population import copy_genes
from evorun.engine.random import Stream, below, normal, uniform
from evorun.learning.examples import Blocks, Rows
from evorun.neuro.editing import delete_node, hidden_count, split_node
from evorun.neuro.encodings.base import examples_in
from evorun.neuro.propagation import (
    SparseNetwork,
    load_network,
    propagate_errors,
    sparse_network_for,
    store_weights,
    total_error,
)
from evorun.neuro.scaling import scaled_blocks
from evorun.neuro.space import FIRST_INPUT, Networks, can_read, column_of, nodes_of

TEMPERATURES, COOLING = 5, 0.5
# The first temperature, as a share of the error, and the standard deviation of a step at it.
FIRST_TEMPERATURE, FIRST_SPREAD = 0.02, 1.0
NEW_WEIGHT = 0.01
# The learning rate of the weight updates from which importance is computed.
UPDATE_RATE = 0.25


class Mutator(Struct):
    """The training rows, settings and scratch buffers of EPNet's mutations."""

    net: SparseNetwork
    rows: Blocks
    annealing_steps: int
    most_nodes: int
    most_connections: int
    best_weights: Array
    # By node and column.
    sums: Array
    squares: Array
    importance: Array
    chances: Array


def mutator_for(
    networks: Networks, rows: Rows, annealing_steps: int, most_nodes: int, most_connections: int
) -> Mutator:
    blocks = scaled_blocks(examples_in(networks), rows, np.float32)
    nodes = nodes_of(networks.shape, networks.row())
    sums, squares, importance, chances = np.zeros((4, *nodes.shape))
    return Mutator(
        net=sparse_network_for(networks, blocks.inputs.shape[2], np.float32),
        rows=blocks,
        annealing_steps=annealing_steps,
        most_nodes=most_nodes,
        most_connections=most_connections,
        best_weights=networks.row(),
        sums=sums,
        squares=squares,
        importance=importance,
        chances=chances,
    )


@kernel
def anneal(mutator: Mutator, rng: Stream, network: Array) -> None:
    """Simulated annealing, one weight at a time. The network gets the best weights that it met."""
    net = mutator.net
    load_network(net, network)
    weights, best = net.weights[: net.links], mutator.best_weights[: net.links]
    error = least = total_error(net, mutator.rows)
    copy_genes(weights, best)
    for level in range(TEMPERATURES):
        temperature = COOLING**level
        for _ in range(mutator.annealing_steps):
            link = below(rng, len(weights))
            old = weights[link]
            weights[link] += FIRST_SPREAD * math.sqrt(temperature) * normal(rng)
            found = total_error(net, mutator.rows)
            if uniform(rng) < math.exp((error - found) / (FIRST_TEMPERATURE * temperature * least)):
                error = found
            else:
                weights[link] = old
            if error < least:
                least = error
                copy_genes(weights, best)
    copy_genes(best, weights)
    store_weights(net, network)


@summing_kernel
def measure_importance(mutator: Mutator, network: Array) -> None:
    """Finnoff, Hergert and Zimmermann's (1993) test statistic, for absent connections too.

    Each row's gradient step would give a weight some value. The statistic is the sum of those
    values, divided by the root of their summed squared deviations.
    """
    net, rows, nodes = mutator.net, mutator.rows, nodes_of(mutator.net.shape, network)
    load_network(net, network)
    mutator.sums.fill(0.0)
    mutator.squares.fill(0.0)
    for block in range(len(rows.counts)):
        propagate_errors(net, rows, block, 0.0)
        for node, column in np.ndindex(nodes.shape):
            if column >= FIRST_INPUT and can_read(net.shape, nodes, node, column):
                delta = net.deltas[column_of(net.shape, node)]
                source = net.values[column]
                total = square = delta[0] - delta[0]
                for i in range(len(delta)):
                    total += delta[i] * source[i]
                    square += (delta[i] * source[i]) ** 2
                mutator.sums[node, column] += UPDATE_RATE * total
                mutator.squares[node, column] += UPDATE_RATE**2 * square
    count = rows.counts.sum()
    for node, column in np.ndindex(nodes.shape):
        total = mutator.sums[node, column]
        spread = math.sqrt(abs(mutator.squares[node, column] - total**2 / count)) + 1e-30
        mutator.importance[node, column] = abs(count * nodes[node, column] + total) / spread


@inline
def _set_chances(mutator: Mutator, nodes: Array, adding: bool) -> None:
    """For each absent connection if `adding`, and else for each present one."""
    for node, column in np.ndindex(nodes.shape):
        allowed = column >= FIRST_INPUT and can_read(mutator.net.shape, nodes, node, column)
        is_candidate = allowed and (nodes[node, column] == 0.0) == adding
        importance = min(float(mutator.importance[node, column]), 1e30) + 1e-30
        chance = importance**2 if adding else importance**-2
        mutator.chances[node, column] = chance if is_candidate else 0.0


@kernel
def _change_connections(mutator: Mutator, rng: Stream, network: Array, adding: bool) -> bool:
    """Draw connections by roulette, without replacement."""
    nodes, chances, changed = nodes_of(mutator.net.shape, network), mutator.chances, False
    measure_importance(mutator, network)
    _set_chances(mutator, nodes, adding)
    for _ in range(1 + below(rng, mutator.most_connections)):
        left = uniform(rng) * chances.sum()
        for node, column in np.ndindex(nodes.shape):
            left -= chances[node, column]
            if left < 0.0:
                new_weight = NEW_WEIGHT * (uniform(rng) - 0.5)
                nodes[node, column] = new_weight if adding else 0.0
                chances[node, column], changed = 0.0, True
                break
    return changed


@inline
def delete_connections(mutator: Mutator, rng: Stream, network: Array) -> bool:
    """The less important a connection, the likelier it goes. False if there is none."""
    return _change_connections(mutator, rng, network, False)


@inline
def add_connections(mutator: Mutator, rng: Stream, network: Array) -> bool:
    """The more important an absent connection, the likelier it comes. False if none is absent."""
    return _change_connections(mutator, rng, network, True)


@kernel
def delete_nodes(mutator: Mutator, rng: Stream, network: Array) -> bool:
    """Delete random hidden nodes, but never the last one. False if none was deleted."""
    shape, nodes, changed = mutator.net.shape, nodes_of(mutator.net.shape, network), False
    for _ in range(1 + below(rng, mutator.most_nodes)):
        count = hidden_count(shape, nodes)
        if count > 1:
            delete_node(shape, nodes, below(rng, count))
            changed = True
    return changed


@kernel
def split_nodes(mutator: Mutator, rng: Stream, network: Array) -> bool:
    """Split random hidden nodes in two. False if there is no hidden node, or no room."""
    shape, nodes, changed = mutator.net.shape, nodes_of(mutator.net.shape, network), False
    for _ in range(1 + below(rng, mutator.most_nodes)):
        count = hidden_count(shape, nodes)
        if 0 < count < shape.hidden:
            split_node(shape, nodes, below(rng, count), uniform(rng))
            changed = True
    return changed
