"""A straight-line program in a row of 64-bit words.

The row holds the place past its last node, its size, and then its nodes. A node is a constant, as
the bits of a float64, or else an operation with the places of up to three earlier nodes. Those fit
in 52 bits, where float64 has only subnormal numbers. The last nodes are the outputs.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evorun.compiled import Array, inline, kernel
from evorun.gp.primitives import ARITY, CONSTANT, OUTPUT, VARIABLE

END, SIZE, FIRST = 0, 1, 2
MAX_NODES = 2**14
_OPERATION_BITS, _PLACE_BITS = 7, 15
_SMALLEST_NORMAL = float(np.finfo(float).smallest_normal)


@inline
def instruction(operation: int, a: int, b: int, c: int) -> int:
    return operation | ((a | ((b | (c << _PLACE_BITS)) << _PLACE_BITS)) << _OPERATION_BITS)


@inline
def is_constant(word: int) -> bool:
    return (word >> 52 != 0) | (word == 0)


@inline
def operation_of(word: int) -> int:
    return CONSTANT if is_constant(word) else word & ((1 << _OPERATION_BITS) - 1)


@inline
def operand(word: int, which: int) -> int:
    """Of a variable, operand 0 is its number. Of an output, operand 1 is."""
    return (word >> (_OPERATION_BITS + which * _PLACE_BITS)) & ((1 << _PLACE_BITS) - 1)


@inline
def constant_word(value: float) -> int:
    return 0 if abs(value) < _SMALLEST_NORMAL else int(np.float64(value).view(np.int64))


@inline
def constant_of(word: int) -> float:
    return float(np.int64(word).view(np.float64))


@inline
def renumbered(word: int, places: Array) -> int:
    """The node with each operand moved to its new place. `places[0]` must be 0."""
    operation = operation_of(word)
    if operation < OUTPUT:
        return word
    b = operand(word, 1) if operation == OUTPUT else places[operand(word, 1)]
    return instruction(operation, places[operand(word, 0)], b, places[operand(word, 2)])


@inline
def append(program: Array, word: int) -> int:
    """The node's place. A program that outgrows its row ends past it: it has overflowed."""
    place = min(program[END], len(program) - 1)
    program[place] = word
    program[END] += 1
    return int(place)


@inline
def has_overflowed(program: Array) -> bool:
    return bool(program[END] > len(program))


@kernel
def finish(program: Array, places: Array) -> None:
    """Drop the nodes that no output reads, and count the size: one for each use of a node."""
    end, size = program[END], 0
    if has_overflowed(program):
        program[SIZE] = end
        return
    for place in range(end):
        places[place] = 0
    for place in range(end - 1, FIRST - 1, -1):
        operation = operation_of(program[place])
        places[place] |= operation == OUTPUT
        for which in range(ARITY[operation] * places[place]):
            places[operand(program[place], which)] = 1
            size += 1
    program[END], program[SIZE] = FIRST, size
    for place in range(FIRST, end):
        if places[place]:
            places[place] = append(program, renumbered(program[place], places))


class Node(NamedTuple):
    """A node in Python. Operands count from 0, and `value` is a constant or a variable's number."""

    operation: int
    operands: tuple[int, ...] = ()
    value: float = 0


def nodes_of(program: Array) -> list[Node]:
    nodes = []
    for word in program[FIRST : program[END]].tolist():
        operation = operation_of(word)
        operands = tuple(operand(word, which) - FIRST for which in range(ARITY[operation]))
        if operation == CONSTANT:
            nodes.append(Node(CONSTANT, value=constant_of(word)))
        else:
            nodes.append(Node(operation, operands, 0 if operands else operand(word, 0)))
    return nodes


def program_of(nodes: Sequence[Node], length: int = 0) -> Array:
    program = np.zeros(max(length, FIRST + len(nodes)), np.int64)
    program[END], outputs = FIRST + len(nodes), 0
    for place, (operation, operands, value) in enumerate(nodes, start=FIRST):
        fields = [FIRST + each for each in operands] or [int(value) if operation >= VARIABLE else 0]
        if operation == OUTPUT:
            fields, outputs = [*fields, outputs], outputs + 1
        word = instruction(operation, *[*fields, 0, 0][:3])
        program[place] = constant_word(float(value)) if operation == CONSTANT else word
    finish(program, np.zeros(len(program), np.int64))
    return program
