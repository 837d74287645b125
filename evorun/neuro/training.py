"""The trainers: back-propagation with an adaptive rate, Rprop, and Levenberg-Marquardt.

Each lowers the sum of squared errors plus `decay` times the sum of squared weights.
"""

from typing import Any, Literal

import numpy as np

from evorun.compiled import Array, Routine, Struct, inline, kernel, summing_kernel
from evorun.compiled.blockwise import aligned_zeros
from evorun.engine.population import copy_genes
from evorun.learning.examples import BLOCK_ROWS, Blocks, Examples, Rows
from evorun.learning.least_squares import (
    Equations,
    add_dots,
    add_rows,
    clear,
    dot,
    equations_for,
    factorise,
    solve,
)
from evorun.neuro.propagation import (
    SparseNetwork,
    backward,
    forward,
    links_of,
    load_network,
    outputs_of,
    propagate_errors,
    sparse_network_for,
    store_weights,
    total_error,
)
from evorun.neuro.scaling import scaled_blocks
from evorun.neuro.space import EPOCHS, RATE, Networks

Method = Literal["backprop", "rprop", "lm"]
MINIBATCH_ROWS = 16
CHECK_EVERY = 5
FIRST_RATE, LEAST_RATE, GREATEST_RATE, RATE_UP, RATE_DOWN = 0.1, 1e-4, 0.75, 1.1, 0.5
MOMENTUM, FLAT_SPOT = 0.9, 0.1
FIRST_STEP, LEAST_STEP, GREATEST_STEP, STEP_UP, STEP_DOWN = 0.02, 1e-7, 1.0, 1.2, 0.5
# With more weights, for one output, an iteration of Levenberg-Marquardt gives way to Rprop.
MOST_WEIGHTS_FOR_LM, RPROP_EPOCHS_PER_ITERATION = 256, 10
# Below this sum of squares, every row is on the right side by a margin.
SEPARATED_ERROR = 0.5


class Trainer(Struct):
    """The training rows, the weight decay, and the scratch buffers of all three trainers."""

    net: SparseNetwork
    rows: Blocks
    decay: float
    # The error at which training stops.
    goal: float
    # By link.
    gradient: Array
    previous: Array
    steps: Array
    # For Levenberg-Marquardt.
    jacobian: Array
    residuals: Array
    equations: Equations


@inline
def _loss(trainer: Trainer, error: float) -> float:
    weights = trainer.net.weights[: trainer.net.links]
    return error + trainer.decay * dot(weights, weights)


@summing_kernel
def add_gradient(net: SparseNetwork, gradient: Array) -> None:
    """Add the negative gradient, from the deltas of the last backward pass."""
    for at in range(net.count):
        links = links_of(net, at)
        delta, span = net.deltas[net.columns[at]], slice(links.start, links.stop)
        add_dots(delta, net.values, net.sources[span], gradient[span])


@kernel
def backpropagate(trainer: Trainer, network: Array, epochs: int) -> int:
    """In minibatches, with momentum. Every few epochs the rate rises if the error has fallen;
    otherwise it falls, and those epochs are undone (Yao and Liu 1997)."""
    net, rows, links = trainer.net, trainer.rows, trainer.net.links
    weights = net.weights[:links]
    kept = trainer.previous[:links]
    velocity = trainer.gradient[:links]
    error, rate, done = total_error(net, rows), network[RATE] or FIRST_RATE, 0
    loss, decay = _loss(trainer, error), trainer.decay / len(rows.counts)
    velocity.fill(0.0)
    while done < epochs and error > trainer.goal:
        copy_genes(weights, kept)
        for _ in range(min(CHECK_EVERY, epochs - done)):
            done += 1
            for block in range(len(rows.counts)):
                propagate_errors(net, rows, block, FLAT_SPOT)
                add_gradient(net, velocity)
                for link in range(links):
                    velocity[link] -= decay * weights[link]
                    weights[link] += rate / MINIBATCH_ROWS * velocity[link]
                    velocity[link] *= MOMENTUM
        found = total_error(net, rows)
        if _loss(trainer, found) < loss:
            error, loss, rate = found, _loss(trainer, found), min(GREATEST_RATE, rate * RATE_UP)
        else:
            copy_genes(kept, weights)
            velocity.fill(0.0)
            rate = max(LEAST_RATE, rate * RATE_DOWN)
    network[RATE] = rate
    return done


@kernel
def rprop(trainer: Trainer, _: Array, epochs: int) -> int:
    """iRprop- (Igel and Hüsken 2000): each weight has its own step, and follows only the sign."""
    net, links = trainer.net, trainer.net.links
    gradient = trainer.gradient[:links]
    previous = trainer.previous[:links]
    steps = trainer.steps[:links]
    previous.fill(0.0)
    steps.fill(FIRST_STEP)
    for epoch in range(epochs):
        gradient.fill(0.0)
        error = 0.0
        for block in range(len(trainer.rows.counts)):
            error += propagate_errors(net, trainer.rows, block, 0.0)
            add_gradient(net, gradient)
        if not trainer.goal < error < np.inf:
            return epoch
        for link in range(links):
            derivative = gradient[link] - trainer.decay * net.weights[link]
            turn = derivative * previous[link]
            factor = STEP_UP if turn > 0.0 else STEP_DOWN if turn < 0.0 else 1.0
            steps[link] = min(max(steps[link] * factor, LEAST_STEP), GREATEST_STEP)
            previous[link] = 0.0 if turn < 0.0 else derivative
            net.weights[link] += np.sign(previous[link]) * steps[link]
    return epochs


@kernel
def _linearise(trainer: Trainer) -> None:
    net = trainer.net
    rows = trainer.rows
    equations = trainer.equations
    residuals = trainer.residuals
    outputs = outputs_of(net)
    seeds = net.deltas[len(net.deltas) - len(outputs) :]
    clear(equations, net.links)
    for block in range(len(rows.counts)):
        forward(net, rows.inputs[block])
        for output in range(len(outputs)):
            seeds.fill(0)
            copy_genes(rows.weights[block, 0], seeds[output])
            backward(net, 0.0)
            for at in range(net.count):
                delta = net.deltas[net.columns[at]]
                for link in links_of(net, at):
                    derivative, source = trainer.jacobian[link], net.values[net.sources[link]]
                    for i in range(len(derivative)):
                        derivative[i] = delta[i] * source[i]
            for i in range(len(residuals)):
                residuals[i] = rows.targets[block, output, i] - outputs[output, i]
            add_rows(equations, trainer.jacobian, residuals)
    for link in range(net.links):
        equations.gradient[link] -= trainer.decay * net.weights[link]


@kernel
def levenberg_marquardt(trainer: Trainer, network: Array, epochs: int) -> int:
    """Hagan and Menhaj (1994)."""
    net, equations, links = trainer.net, trainer.equations, trainer.net.links
    if links > len(trainer.jacobian):
        return -(
            -rprop(trainer, network, epochs * RPROP_EPOCHS_PER_ITERATION)
            // RPROP_EPOCHS_PER_ITERATION
        )
    weights = net.weights[:links]
    kept = trainer.previous[:links]
    error = total_error(net, trainer.rows)
    loss, damping = _loss(trainer, error), 0.1 * error
    for epoch in range(epochs):
        if error <= trainer.goal:
            return epoch
        _linearise(trainer)
        copy_genes(weights, kept)
        found = np.inf
        for _ in range(10):
            if factorise(equations, 1e-6, damping + trainer.decay):
                solve(equations)
                for link in range(links):
                    weights[link] = kept[link] + equations.step[link]
                error = total_error(net, trainer.rows)
                found = _loss(trainer, error)
                if found < loss:
                    break
            damping *= 4.0
        if not found < loss:
            copy_genes(kept, weights)
            return epoch + 1
        loss, damping = found, damping / 3.0
    return epochs


class _Training(Struct):
    net: SparseNetwork
    method: Routine


@kernel
def _train(data: _Training, network: Array, epochs: int) -> int:
    load_network(data.net, network)
    done = data.method(network, epochs)
    store_weights(data.net, network)
    network[EPOCHS] += done
    return int(done)


def trainer_for(
    networks: Networks, examples: Examples, rows: Rows, method: Method, decay: float
) -> Trainer:
    blocks = scaled_blocks(
        examples, rows, np.float32, MINIBATCH_ROWS if method == "backprop" else BLOCK_ROWS
    )
    width = blocks.inputs.shape[2]
    most = min(int(MOST_WEIGHTS_FOR_LM / networks.outputs**0.5), networks.length) * (method == "lm")
    gradient, previous, steps = np.zeros((3, networks.length))
    return Trainer(
        net=sparse_network_for(networks, width, np.float32),
        rows=blocks,
        decay=decay,
        goal=SEPARATED_ERROR if examples.columns.classes and not len(examples.validation) else 0.0,
        gradient=gradient,
        previous=previous,
        steps=steps,
        jacobian=aligned_zeros((most, width), np.float32),
        residuals=aligned_zeros((width,), np.float32),
        equations=equations_for(most),
    )


def training(trainer: Trainer, method: Method, network: Array) -> Routine:
    """(network, epochs) -> the epochs that it took. The network is changed in place."""
    step: Any = {"backprop": backpropagate, "rprop": rprop, "lm": levenberg_marquardt}[method]
    data = _Training(net=trainer.net, method=Routine(step, trainer).link(network, 0))
    return Routine(_train, data).link(network, 0)
