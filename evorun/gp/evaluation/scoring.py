"""The scores of programs: a batch at a time for the search, and one at a time in float64."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from evorun.compiled import Array, Routine, Struct, Word, inline, kernel, summing_kernel
from evorun.compiled.blockwise import aligned_zeros
from evorun.compiled.elementary import count_set_bits
from evorun.engine.population import Population
from evorun.engine.protocols import Sample
from evorun.gp.code import END, SIZE, has_overflowed
from evorun.gp.evaluation.graph import (
    Interpreter,
    Outputs,
    add_program,
    assign_slots,
    clear_graph,
    graph_for,
    has_room,
    interpreter_for,
    keep_output,
    run_alone,
    run_block,
)
from evorun.learning.examples import BLOCK_ROWS, Blocks, Examples, blocked
from evorun.learning.model_problem import Validation, squared_error, validation_error, validation_of

ROUNDING_MARGIN = 30
ZERO, ONE, HALF = np.float32(0), np.float32(1), np.float32(0.5)


class _Totals(Struct):
    rows: Blocks
    # For each output node of the graph.
    losses: Array


@kernel
def _add_squares(totals: _Totals, values: Array, node: int, output: int, block: int) -> None:
    rows = totals.rows
    totals.losses[node] += squared_error(
        values, rows.targets[block, output], rows.weights[block, 0]
    )


@summing_kernel
def _add_misses(totals: _Totals, values: Array, node: int, output: int, block: int) -> None:
    """A wrong row costs 1, and any row short of a margin of 1 up to 1 more, to show the way."""
    targets, weights = totals.rows.targets[block, output], totals.rows.weights[block, 0]
    total = weights[0] - weights[0]
    for row in range(len(values)):
        value, wanted = values[row], targets[row]
        short = HALF * (ONE - value * wanted)
        short = ZERO if short < ZERO else ONE if short > ONE else short
        wrong = ONE if (value > ZERO) != (wanted > ZERO) else ZERO
        total += weights[row] * (wrong + short * short)
    totals.losses[node] += total


@kernel
def _add_wrong_bits(totals: _Totals, values: Array, node: int, output: int, block: int) -> None:
    targets, in_use = totals.rows.targets[block, output], totals.rows.weights[block, 0]
    wrong = 0
    for word in range(len(values)):
        wrong += count_set_bits(Word((values[word] ^ targets[word]) & in_use[word]))
    totals.losses[node] += wrong


class _Scorer(Struct):
    interpreter: Interpreter
    losses: Array
    counts: Array
    sample: Sample
    # The output nodes of the members in the graph, in turn.
    ends: Array
    outputs: int
    # 0 for classes.
    spread: float
    size_penalty: float
    # Below this, float32 cannot rank programs, so `exactly` scores them on one block in float64.
    floor: float
    exactly: Routine


@inline
def _fill_graph(scorer: _Scorer, batch: Population, start: int, stop: int) -> int:
    """The member at which it was full."""
    graph, filled = scorer.interpreter.graph, 0
    clear_graph(graph)
    for member in range(start, stop):
        program = batch.genomes[member]
        if has_overflowed(program):
            continue
        if not has_room(graph, program) or filled + scorer.outputs > len(scorer.ends):
            return member
        add_program(graph, program)
        for place in range(program[END] - scorer.outputs, program[END]):
            scorer.ends[filled] = graph.places[place]
            scorer.losses[graph.places[place]] = 0.0
            filled += 1
    return stop


@kernel
def _score_batch(scorer: _Scorer, batch: Population, start: int, stop: int) -> None:
    while start < stop:
        until = _fill_graph(scorer, batch, start, stop)
        assign_slots(scorer.interpreter.graph)
        rows, taken = 0, 0
        for turn in range(scorer.sample.blocks or len(scorer.counts)):
            block = (scorer.sample.first_block + turn) % len(scorer.counts)
            run_block(scorer.interpreter, block)
            rows += scorer.counts[block]
        for member in range(start, until):
            program = batch.genomes[member]
            loss = np.nan if has_overflowed(program) else 0.0
            for _ in range(0 if has_overflowed(program) else scorer.outputs):
                loss += scorer.losses[scorer.ends[taken]] / (rows * scorer.outputs)
                taken += 1
            loss = np.sqrt(loss) / scorer.spread if scorer.spread else loss
            batch.costs[member, 0] = loss * float(program[SIZE]) ** scorer.size_penalty
            if loss < scorer.floor:
                scorer.exactly(batch, member, member + 1)
        start = until


def batch_scorer(
    examples: Examples, rows: Blocks, length: int, sample: Sample, size_penalty: float = 0.0
) -> Routine:
    graph, classifies = graph_for(length), examples.columns.classes
    losses = np.zeros(len(graph.words))
    add_loss: Any = _add_misses if classifies else _add_squares
    if rows.inputs.dtype.kind != "f":
        add_loss = _add_wrong_bits
    first_rows = examples.blocks(examples.mixed[:BLOCK_ROWS], np.float64)
    example = Population(
        genomes=np.zeros((1, 1), np.int64), costs=np.zeros((1, 1)), violations=np.zeros(1)
    )
    scorer = _Scorer(
        interpreter=interpreter_for(
            graph, rows.inputs, Routine(add_loss, _Totals(rows=rows, losses=losses))
        ),
        losses=losses,
        counts=rows.counts,
        sample=sample,
        ends=np.zeros(len(graph.words), np.int64),
        outputs=examples.columns.outputs,
        spread=0.0 if classifies else examples.spread,
        size_penalty=size_penalty,
        floor=0.0 if classifies else ROUNDING_MARGIN * examples.rounding(rows.inputs.dtype),
        exactly=final_scorer(examples, first_rows, length, 0.0).link(example, 0, 0),
    )
    return Routine(_score_batch, scorer)


class _FinalScorer(Struct):
    interpreter: Interpreter
    validation: Validation
    size_penalty: float


@kernel
def _score_finally(scorer: _FinalScorer, batch: Population, start: int, stop: int) -> None:
    for member in range(start, stop):
        program, error = batch.genomes[member], np.nan
        if not has_overflowed(program):
            run_alone(scorer.interpreter, program)
            error = validation_error(scorer.validation)
        batch.costs[member, 0] = error * float(program[SIZE]) ** scorer.size_penalty


def _single_interpreter(length: int, inputs: Array, outputs: Array) -> Interpreter:
    return interpreter_for(
        graph_for(length, 1), inputs, Routine(keep_output, Outputs(values=outputs))
    )


def final_scorer(examples: Examples, rows: Blocks, length: int, size_penalty: float) -> Routine:
    validation = validation_of(examples, rows)
    interpreter = _single_interpreter(length, rows.inputs, validation.outputs)
    return Routine(
        _score_finally,
        _FinalScorer(interpreter=interpreter, validation=validation, size_penalty=size_penalty),
    )


def outputs_of_each(programs: list[Array], inputs: Array, outputs: int) -> Iterator[Array]:
    """Rows by outputs, in float64. Each holds only until the next is made."""
    blocks = blocked(inputs, np.float64, BLOCK_ROWS)
    values = aligned_zeros((len(blocks), outputs, blocks.shape[2]), np.float64)
    interpreter = _single_interpreter(max(map(len, programs)), blocks, values)
    for program in programs:
        run_alone(interpreter, program)
        yield values.swapaxes(1, 2).reshape(-1, outputs)[: len(inputs)]


def outputs_of(program: Array, inputs: Array, outputs: int) -> Array:
    return next(outputs_of_each([program], inputs, outputs))
