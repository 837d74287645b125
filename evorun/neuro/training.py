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
    Circuit,
    backward,
    circuit_for,
    forward,
    links_of,
    outputs_of,
    propagate_errors,
    store,
    total_error,
    wire,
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
ALL_RIGHT = 0.5


class Trainer(Struct):
    circuit: Circuit
    rows: Blocks
    decay: float
    # The error at which training stops.
    goal: float
    # By link.
    gradient: Array
    previous: Array
    steps: Array
    # For Levenberg-Marquardt.
    slopes: Array
    residuals: Array
    equations: Equations


@inline
def _loss(trainer: Trainer, error: float) -> float:
    weights = trainer.circuit.weights[: trainer.circuit.links]
    return error + trainer.decay * dot(weights, weights)


@summing_kernel
def add_gradient(circuit: Circuit, gradient: Array) -> None:
    """Downhill, from the deltas."""
    for at in range(circuit.count):
        links = links_of(circuit, at)
        delta, span = circuit.deltas[circuit.columns[at]], slice(links.start, links.stop)
        add_dots(delta, circuit.values, circuit.sources[span], gradient[span])


@kernel
def backpropagate(trainer: Trainer, network: Array, epochs: int) -> int:
    """In minibatches, with momentum. Every few epochs the rate rises if the error has fallen;
    otherwise it falls, and those epochs are undone (Yao and Liu 1997)."""
    circuit, rows, links = trainer.circuit, trainer.rows, trainer.circuit.links
    weights, kept, velocity = (
        circuit.weights[:links],
        trainer.previous[:links],
        trainer.gradient[:links],
    )
    error, rate, done = total_error(circuit, rows), network[RATE] or FIRST_RATE, 0
    loss, decay = _loss(trainer, error), trainer.decay / len(rows.counts)
    velocity.fill(0.0)
    while done < epochs and error > trainer.goal:
        copy_genes(weights, kept)
        for _ in range(min(CHECK_EVERY, epochs - done)):
            done += 1
            for block in range(len(rows.counts)):
                propagate_errors(circuit, rows, block, FLAT_SPOT)
                add_gradient(circuit, velocity)
                for link in range(links):
                    velocity[link] -= decay * weights[link]
                    weights[link] += rate / MINIBATCH_ROWS * velocity[link]
                    velocity[link] *= MOMENTUM
        found = total_error(circuit, rows)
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
    circuit, links = trainer.circuit, trainer.circuit.links
    gradient, previous, steps = (
        trainer.gradient[:links],
        trainer.previous[:links],
        trainer.steps[:links],
    )
    previous.fill(0.0)
    steps.fill(FIRST_STEP)
    for epoch in range(epochs):
        gradient.fill(0.0)
        error = 0.0
        for block in range(len(trainer.rows.counts)):
            error += propagate_errors(circuit, trainer.rows, block, 0.0)
            add_gradient(circuit, gradient)
        if not trainer.goal < error < np.inf:
            return epoch
        for link in range(links):
            slope = gradient[link] - trainer.decay * circuit.weights[link]
            turn = slope * previous[link]
            factor = STEP_UP if turn > 0.0 else STEP_DOWN if turn < 0.0 else 1.0
            steps[link] = min(max(steps[link] * factor, LEAST_STEP), GREATEST_STEP)
            previous[link] = 0.0 if turn < 0.0 else slope
            circuit.weights[link] += np.sign(previous[link]) * steps[link]
    return epochs


@kernel
def _linearise(trainer: Trainer) -> None:
    circuit, rows, equations, residuals = (
        trainer.circuit,
        trainer.rows,
        trainer.equations,
        trainer.residuals,
    )
    outputs = outputs_of(circuit)
    seeds = circuit.deltas[len(circuit.deltas) - len(outputs) :]
    clear(equations, circuit.links)
    for block in range(len(rows.counts)):
        forward(circuit, rows.inputs[block])
        for output in range(len(outputs)):
            seeds.fill(0)
            copy_genes(rows.weights[block, 0], seeds[output])
            backward(circuit, 0.0)
            for at in range(circuit.count):
                delta = circuit.deltas[circuit.columns[at]]
                for link in links_of(circuit, at):
                    slope, source = trainer.slopes[link], circuit.values[circuit.sources[link]]
                    for i in range(len(slope)):
                        slope[i] = delta[i] * source[i]
            for i in range(len(residuals)):
                residuals[i] = rows.targets[block, output, i] - outputs[output, i]
            add_rows(equations, trainer.slopes, residuals)
    for link in range(circuit.links):
        equations.gradient[link] -= trainer.decay * circuit.weights[link]


@kernel
def levenberg_marquardt(trainer: Trainer, network: Array, epochs: int) -> int:
    """Hagan and Menhaj (1994)."""
    circuit, equations, links = trainer.circuit, trainer.equations, trainer.circuit.links
    if links > len(trainer.slopes):
        return -(
            -rprop(trainer, network, epochs * RPROP_EPOCHS_PER_ITERATION)
            // RPROP_EPOCHS_PER_ITERATION
        )
    weights, kept, error = (
        circuit.weights[:links],
        trainer.previous[:links],
        total_error(circuit, trainer.rows),
    )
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
                error = total_error(circuit, trainer.rows)
                found = _loss(trainer, error)
                if found < loss:
                    break
            damping *= 4.0
        if not found < loss:
            copy_genes(kept, weights)
            return epoch + 1
        loss, damping = found, damping / 3.0
    return epochs


class _Course(Struct):
    circuit: Circuit
    method: Routine


@kernel
def _train(course: _Course, network: Array, epochs: int) -> int:
    wire(course.circuit, network)
    done = course.method(network, epochs)
    store(course.circuit, network)
    network[EPOCHS] += done
    return int(done)


def trainer_for(
    networks: Networks, examples: Examples, rows: Rows, method: Method, decay: float
) -> Trainer:
    blocks = scaled_blocks(
        examples, rows, np.float32, MINIBATCH_ROWS if method == "backprop" else BLOCK_ROWS
    )
    width, most = (
        blocks.inputs.shape[2],
        min(int(MOST_WEIGHTS_FOR_LM / networks.outputs**0.5), networks.length) * (method == "lm"),
    )
    gradient, previous, steps = np.zeros((3, networks.length))
    return Trainer(
        circuit=circuit_for(networks, width, np.float32),
        rows=blocks,
        decay=decay,
        goal=ALL_RIGHT if examples.schema.classes and not len(examples.validation) else 0.0,
        gradient=gradient,
        previous=previous,
        steps=steps,
        slopes=aligned_zeros((most, width), np.float32),
        residuals=aligned_zeros((width,), np.float32),
        equations=equations_for(most),
    )


def training(trainer: Trainer, method: Method, network: Array) -> Routine:
    """(network, epochs) -> the epochs that it took. The network is changed in place."""
    step: Any = {"backprop": backpropagate, "rprop": rprop, "lm": levenberg_marquardt}[method]
    course = _Course(circuit=trainer.circuit, method=Routine(step, trainer).link(network, 0))
    return Routine(_train, course).link(network, 0)
