"""Many programs as one graph, in which each distinct node is computed once for each block of rows.

A node's values take a slot that is free again after its last use, so few slots are ever in use and
they stay in the cache.
"""

from typing import Any

import numpy as np

from evorun.compiled import Array, Routine, Struct, Word, inline, kernel, signed
from evorun.compiled.blockwise import aligned_zeros
from evorun.engine.population import copy_genes
from evorun.gp.code import END, FIRST, operand, operation_of, renumbered
from evorun.gp.evaluation.operations import compute, compute_bits
from evorun.gp.primitives import ARITY, OUTPUT, VARIABLE

# A larger graph shares more nodes, but keeps more of them alive.
SHARED_NODES = 6000
_GOLDEN = Word(0x9E3779B97F4A7C15)


class Graph(Struct):
    """The distinct nodes of many programs, by hash-consing. Node 0 stands for no operand."""

    words: Array
    count: int = 1
    # An open hash table of nodes, and each node's place in it.
    table: Array
    homes: Array
    shift: int
    # The nodes of the program that was added last.
    places: Array
    last_uses: Array
    slots: Array
    free: Array


def graph_for(length: int, shared: int = SHARED_NODES) -> Graph:
    capacity = length + shared
    bits = (4 * capacity).bit_length()
    homes, last_uses, slots, free = np.zeros((4, capacity), np.int32)
    return Graph(
        words=np.zeros(capacity, np.int64),
        table=np.zeros(2**bits, np.int16),
        homes=homes,
        shift=64 - bits,
        places=np.zeros(length, np.int64),
        last_uses=last_uses,
        slots=slots,
        free=free,
    )


@inline
def has_room(graph: Graph, program: Array) -> bool:
    return bool(graph.count + program[END] <= len(graph.words))


@kernel
def clear_graph(graph: Graph) -> None:
    for node in range(1, graph.count):
        graph.table[graph.homes[node]] = 0
    graph.count = 1


@kernel
def add_program(graph: Graph, program: Array) -> None:
    words, table, places = graph.words, graph.table, graph.places
    for place in range(FIRST, program[END]):
        word = renumbered(program[place], places)
        home = signed((Word(word) * _GOLDEN) >> Word(graph.shift))
        while table[home] and words[table[home]] != word:
            home = (home + 1) & (len(table) - 1)
        if not table[home]:
            table[home], words[graph.count], graph.homes[graph.count] = graph.count, word, home
            graph.count += 1
        places[place] = table[home]


@kernel
def assign_slots(graph: Graph) -> None:
    words, last_uses, slots, free = graph.words, graph.last_uses, graph.slots, graph.free
    for node in range(1, graph.count):
        for which in range(ARITY[operation_of(words[node])]):
            last_uses[operand(words[node], which)] = node
    opened, spare = 1, 0
    for node in range(1, graph.count):
        operation = operation_of(words[node])
        # Taken before the operands' are freed: a loop that writes over its input is not vectorised.
        if operation != OUTPUT:
            slots[node] = free[spare - 1] if spare else opened
            opened, spare = opened + (spare == 0), max(0, spare - 1)
        for which in range(ARITY[operation]):
            used = operand(words[node], which)
            free[spare] = slots[used]
            spare += last_uses[used] == node
            last_uses[used] = 0 if last_uses[used] == node else last_uses[used]


class Slots(Struct):
    """The rows in which a graph's nodes hold their values."""

    values: Array


@kernel
def _on_numbers(slots: Slots, word: int, result: int, a: int, b: int, c: int) -> None:
    compute(slots.values, word, result, a, b, c)


@kernel
def _on_bits(slots: Slots, word: int, result: int, a: int, b: int, c: int) -> None:
    compute_bits(slots.values, word, result, a, b, c)


class Interpreter(Struct):
    """Computes a graph of programs, one block of rows at a time."""

    graph: Graph
    # By block, then by input, then by row.
    inputs: Array
    values: Array
    compute: Routine
    # (values, node, output, block): take an output's values.
    deliver: Routine


def interpreter_for(graph: Graph, inputs: Array, deliver: Routine) -> Interpreter:
    values = aligned_zeros((len(graph.words), inputs.shape[2]), inputs.dtype)
    on_rows: Any = _on_numbers if inputs.dtype.kind == "f" else _on_bits
    return Interpreter(
        graph=graph,
        inputs=inputs,
        values=values,
        compute=Routine(on_rows, Slots(values=values)).link(0, 0, 0, 0, 0),
        deliver=deliver.link(values[0], 0, 0, 0),
    )


@kernel
def run_block(interpreter: Interpreter, block: int) -> None:
    words, slots, values = interpreter.graph.words, interpreter.graph.slots, interpreter.values
    for node in range(1, interpreter.graph.count):
        word = words[node]
        operation = operation_of(word)
        if operation == VARIABLE:
            copy_genes(interpreter.inputs[block, operand(word, 0)], values[slots[node]])
        elif operation == OUTPUT:
            interpreter.deliver(values[slots[operand(word, 0)]], node, operand(word, 1), block)
        else:
            fields = word if operation else 0
            a, b, c = operand(fields, 0), operand(fields, 1), operand(fields, 2)
            interpreter.compute(word, slots[node], slots[a], slots[b], slots[c])


class Outputs(Struct):
    """The output values of one program on all rows."""

    # By block, then by output, then by row.
    values: Array


@kernel
def keep_output(outputs: Outputs, values: Array, _: int, output: int, block: int) -> None:
    copy_genes(values, outputs.values[block, output])


@kernel
def run_alone(interpreter: Interpreter, program: Array) -> None:
    clear_graph(interpreter.graph)
    add_program(interpreter.graph, program)
    assign_slots(interpreter.graph)
    for block in range(len(interpreter.inputs)):
        run_block(interpreter, block)
