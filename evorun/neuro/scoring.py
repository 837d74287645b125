"""The scores of networks."""

import numpy as np

from evorun.compiled import Array, Struct, inline, kernel
from evorun.compiled.blockwise import aligned_zeros
from evorun.engine.population import Population, copy_genes
from evorun.learning.examples import Blocks, blocked
from evorun.learning.model_problem import is_wrong
from evorun.neuro.propagation import (
    SparseNetwork,
    block_error,
    forward,
    load_network,
    outputs_of,
    sparse_network_for,
)
from evorun.neuro.space import EPOCHS, Networks, Shape, count_parts

# In the search, a network that is right about every case has its error multiplied by this.
PERFECT_FACTOR = 0.1


class Scorer(Struct):
    """The rows on which networks are scored, and how each objective is made up."""

    net: SparseNetwork
    rows: Blocks
    # Whether every case is given and must be got right, and whether the error rate is the score.
    exhaustive: bool
    by_errors: bool
    # By objective: the weights of the error, the connections and the epochs.
    objective_weights: Array
    size_power: float


@inline
def _errors(scorer: Scorer) -> tuple[float, float]:
    """The mean square, and the share of wrong rows."""
    rows, outputs, squares, wrong = scorer.rows, outputs_of(scorer.net), 0.0, 0
    for block in range(len(rows.counts)):
        squares += block_error(scorer.net, rows, block)
        for row in range(rows.counts[block] if scorer.exhaustive else 0):
            wrong += is_wrong(outputs, rows.targets[block], row)
    return squares / (rows.counts.sum() * len(outputs)), wrong / rows.counts.sum()


@kernel
def score(scorer: Scorer, batch: Population, start: int, stop: int) -> None:
    net = scorer.net
    for member in range(start, stop):
        load_network(net, batch.genomes[member])
        (squares, wrong), connections = _errors(scorer), net.links - net.count
        error = np.sqrt(squares) * (PERFECT_FACTOR if scorer.exhaustive and not wrong else 1.0)
        error = wrong + 0.0 * squares if scorer.by_errors else error
        error *= (1.0 + connections) ** scorer.size_power
        for objective, (of_error, of_size, of_speed) in enumerate(scorer.objective_weights):
            epochs = batch.genomes[member, EPOCHS]
            batch.costs[member, objective] = (
                of_error * error + of_size * connections + of_speed * epochs
            )


@kernel
def hidden_size_class(shape: Shape, network: Array) -> int:
    return count_parts(shape, network)[0]


@kernel
def _run(net: SparseNetwork, network: Array, inputs: Array, outputs: Array) -> None:
    load_network(net, network)
    for block in range(len(inputs)):
        forward(net, inputs[block])
        copy_genes(outputs_of(net).reshape(-1), outputs[block].reshape(-1))


def network_outputs(networks: Networks, network: Array, inputs: Array) -> Array:
    """Rows by outputs, in float64."""
    blocks = blocked(inputs, np.float64)
    outputs = aligned_zeros((len(blocks), networks.outputs, blocks.shape[2]), np.float64)
    _run(sparse_network_for(networks, blocks.shape[2], np.float64), network, blocks, outputs)
    return outputs.swapaxes(1, 2).reshape(-1, networks.outputs)[: len(inputs)]
