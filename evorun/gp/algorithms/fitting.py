"""Fitting a tree's constants: linear scaling (Keijzer 2003), then Levenberg-Marquardt."""

from typing import Any

import numpy as np

from evorun.compiled import Array, Struct, inline, kernel, summing_kernel
from evorun.compiled.blockwise import aligned_zeros
from evorun.gp.code import (
    END,
    FIRST,
    constant_of,
    constant_word,
    has_overflowed,
    is_constant,
    operand,
    operation_of,
)
from evorun.gp.evaluation.derivatives import chain_rule
from evorun.gp.evaluation.operations import compute
from evorun.gp.genomes.tree_code import Lowering, emit_tree
from evorun.gp.primitives import ARITY, DIV, OUTPUT, VARIABLE
from evorun.learning.examples import Blocks
from evorun.learning.least_squares import (
    Equations,
    add_rows,
    clear,
    dot,
    equations_for,
    factorise,
    solve,
)

# The places in a scaled tree, add(offset, mul(scale, core)).
OFFSET, PRODUCT, SCALE, CORE = 2, 3, 4, 5
MAX_CONSTANTS = 64
RIDGE = 1e-30
FIRST_DAMPING = 1e-4
TRIALS = 3
LEAST_GAIN = 1e-3
LEAST_FREE_SHARE = np.float32(0.03)


class Fitter(Struct):
    """One tree on a tape, with the buffers for its values, derivatives and normal equations."""

    lowering: Lowering
    tape: Array
    root: int = 0
    targets: Array
    weights: Array
    rows: int
    # For classes: a row beyond a margin of 1 on the right side has no error.
    hinged: bool
    # The inputs come first. A node's row is in `slots`.
    values: Array
    inputs: int
    slots: Array
    # The output's derivative with respect to each node. The free constants come first.
    adjoints: Array
    adjoint_slots: Array
    # By node: whether it depends on a free constant, and whether it has its adjoint yet.
    moving: Array
    reached: Array
    # The free constants: their places in the tree, and their values before a trial step.
    free: Array
    count: int = 0
    before: Array
    residuals: Array
    equations: Equations
    # Enough to outweigh rounding in the normal equations.
    least_damping: float


def fitter_for(lowering: Lowering, rows: Blocks, length: int, hinged: bool) -> Fitter:
    (inputs,), dtype = rows.inputs, rows.inputs.dtype
    values = aligned_zeros((len(inputs) + length, inputs.shape[1]), dtype)
    values[: len(inputs)] = inputs
    return Fitter(
        lowering=lowering,
        tape=np.zeros(length, np.int64),
        targets=rows.targets[0, 0],
        weights=rows.weights[0, 0],
        rows=int(rows.counts[0]),
        hinged=hinged,
        least_damping=1e-6 if dtype == np.float32 else 1e-12,
        values=values,
        inputs=len(inputs),
        slots=np.zeros(length, np.int64),
        adjoints=aligned_zeros((MAX_CONSTANTS + length, inputs.shape[1]), dtype),
        adjoint_slots=np.zeros(length, np.int64),
        moving=np.zeros(length, bool),
        reached=np.zeros(length, bool),
        free=np.zeros(MAX_CONSTANTS, np.int64),
        before=np.zeros(MAX_CONSTANTS),
        residuals=aligned_zeros((inputs.shape[1],), dtype),
        equations=equations_for(MAX_CONSTANTS),
    )


@inline
def values_at(fitter: Fitter, at: int) -> Array:
    """Of the tree's node there."""
    return fitter.values[fitter.slots[fitter.lowering.nodes[at]]]  # type: ignore[no-any-return]


@inline
def set_constant(fitter: Fitter, tree: Array, at: int, value: float) -> None:
    tree[at] = fitter.tape[fitter.lowering.nodes[at]] = constant_word(value)


@summing_kernel
def _squared_error(fitter: Fitter) -> float:
    outputs, residuals = fitter.values[fitter.slots[fitter.root]], fitter.residuals
    for row in range(len(residuals)):
        residuals[row] = fitter.weights[row] * (fitter.targets[row] - outputs[row])
    for row in range(len(residuals) if fitter.hinged else 0):
        residuals[row] *= outputs[row] * fitter.targets[row] < 1
    error = dot(residuals, residuals)
    return error if error < np.inf else np.inf


@kernel
def forward(fitter: Fitter, first: int, everything: bool) -> float:
    """The squared error, after computing the nodes from `first` on that can have changed."""
    tape, slots = fitter.tape, fitter.slots
    for place in range(first, tape[END]):
        word = tape[place]
        if operation_of(word) != VARIABLE and (everything or fitter.moving[place]):
            fields = 0 if is_constant(word) else word
            a, b, c = operand(fields, 0), operand(fields, 1), operand(fields, 2)
            compute(fitter.values, word, slots[place], slots[a], slots[b], slots[c])
    return _squared_error(fitter)


@kernel
def load(fitter: Fitter, tree: Array, fixed: Array) -> float:
    """The tree's squared error. Its constants are free, but for those marked in `fixed`."""
    tape, moving = fitter.tape, fitter.moving
    tape[END], fitter.count = FIRST, 0
    fitter.root = emit_tree(fitter.lowering, tree, tape)
    if has_overflowed(tape):
        return np.inf
    for place in range(FIRST, tape[END]):
        is_input = operation_of(tape[place]) == VARIABLE
        fitter.slots[place] = operand(tape[place], 0) if is_input else fitter.inputs + place
        fitter.adjoint_slots[place], moving[place] = MAX_CONSTANTS + place, False
    for at in range(1, tree[0] + 1):
        if is_constant(tree[at]) and not fixed[at] and fitter.count < MAX_CONSTANTS:
            place, fitter.free[fitter.count] = fitter.lowering.nodes[at], at
            fitter.adjoint_slots[place], moving[place] = fitter.count, True
            fitter.count += 1
    for place in range(FIRST, tape[END]):
        for which in range(ARITY[operation_of(tape[place])]):
            moving[place] |= moving[operand(tape[place], which)]
    return forward(fitter, FIRST, True)


@summing_kernel
def rescale(fitter: Fitter, tree: Array) -> float:
    """Give a loaded, scaled tree its best offset and scale."""
    core, centred, weights = values_at(fitter, CORE), fitter.residuals, fitter.weights
    mean: Any = core[0] - core[0]
    for row in range(len(core)):
        mean += weights[row] * core[row]
    mean /= np.float32(fitter.rows)
    for row in range(len(core)):
        centred[row] = weights[row] * (core[row] - mean)
    spread, level = dot(centred, centred), dot(weights, fitter.targets) / fitter.rows
    scale = (dot(centred, fitter.targets) - level * dot(centred, weights)) / spread
    scale = scale if np.isfinite(scale) else 0.0
    set_constant(fitter, tree, SCALE, scale)
    set_constant(fitter, tree, OFFSET, level - scale * mean if np.isfinite(mean) else level)
    return forward(fitter, fitter.lowering.nodes[SCALE], True)


@kernel
def linearise(fitter: Fitter, everywhere: bool) -> None:
    """Reverse-mode differentiation, and then the normal equations of the free constants."""
    tape, values, adjoints, reached = fitter.tape, fitter.values, fitter.adjoints, fitter.reached
    slots, adjoint_slots, spare = fitter.slots, fitter.adjoint_slots, adjoints[MAX_CONSTANTS]
    reached[: tape[END]].fill(False)
    reached[fitter.root], seed = True, adjoints[adjoint_slots[fitter.root]]
    for row in range(len(seed)):
        seed[row] = fitter.weights[row] * ((fitter.residuals[row] != 0) | (not fitter.hinged))
    for place in range(tape[END] - 1, FIRST - 1, -1):
        word, above = tape[place], adjoints[adjoint_slots[place]]
        if not reached[place] and (everywhere or fitter.moving[place]):
            above.fill(0)
        for which in range(ARITY[operation_of(word)] if operation_of(word) > OUTPUT else 0):
            node = operand(word, which)
            if everywhere or fitter.moving[node]:
                a, b = values[slots[operand(word, 0)]], values[slots[operand(word, 1)]]
                total = adjoints[adjoint_slots[node]]
                below = spare if reached[node] else total
                chain_rule(operation_of(word), which, above, values[slots[place]], a, b, below)
                for row in range(len(total) if reached[node] else 0):
                    total[row] += spare[row]
                reached[node] = True
    clear(fitter.equations, fitter.count)
    add_rows(fitter.equations, adjoints, fitter.residuals)


@inline
def _step(fitter: Fitter, tree: Array, share: float) -> None:
    for number in range(fitter.count):
        step = share * fitter.equations.step[number] if share else 0.0
        set_constant(fitter, tree, fitter.free[number], fitter.before[number] + step)


@kernel
def fit(fitter: Fitter, tree: Array, error: float, iterations: int, error_to_reach: float) -> float:
    """The loaded tree's new error. It stops once a linear model misses `error_to_reach`."""
    damping = FIRST_DAMPING
    for _ in range(iterations if error < np.inf else 0):
        linearise(fitter, False)
        for number in range(fitter.count):
            fitter.before[number] = constant_of(tree[fitter.free[number]])
        found = np.inf
        for trial in range(TRIALS):
            if factorise(fitter.equations, damping, RIDGE):
                promised = solve(fitter.equations)
                is_futile = promised < LEAST_GAIN * error or error - promised > error_to_reach
                if trial == 0 and is_futile:
                    return error
                _step(fitter, tree, 1.0)
                found = forward(fitter, FIRST, False)
                if found < error:
                    break
            damping = max(30.0 * damping, FIRST_DAMPING)
        if not found < error:
            _step(fitter, tree, 0.0)
            return forward(fitter, FIRST, False)
        error, damping = found, damping / 30.0
    return error


@kernel
def has_pole(fitter: Fitter) -> bool:
    """Whether a divisor changes sign between two rows, so that somewhere it is 0."""
    for place in range(FIRST, fitter.tape[END]):
        if operation_of(fitter.tape[place]) == DIV:
            divisor, positive = fitter.values[fitter.slots[operand(fitter.tape[place], 1)]], 0
            for row in range(len(divisor)):
                positive += divisor[row] > 0
            if 0 < positive < len(divisor):
                return True
    return False


@summing_kernel
def leave_one_out_error(fitter: Fitter) -> float:
    """The squared error if each row were left out of the fit (Allen 1974), to first order.

    It exposes a constant that serves only a row or two.
    """
    linearise(fitter, False)
    if not factorise(fitter.equations, 1e-5, RIDGE):
        return np.inf
    adjoints = fitter.adjoints
    factor = fitter.equations.factor
    free_share = fitter.adjoints[MAX_CONSTANTS]
    free_share.fill(1)
    for number in range(fitter.count):
        own = adjoints[number]
        for earlier in range(number):
            other, weight = adjoints[earlier], np.float32(factor[number, earlier])
            for row in range(len(own)):
                own[row] -= weight * other[row]
        weight = np.float32(1.0 / factor[number, number])
        for row in range(len(own)):
            own[row] *= weight
            free_share[row] -= own[row] * own[row]
    for row in range(len(free_share)):
        free_share[row] = fitter.residuals[row] / max(free_share[row], LEAST_FREE_SHARE)
    return dot(free_share, free_share)
