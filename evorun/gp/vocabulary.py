"""The symbols from which programs are made, and how a symbol becomes nodes."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evorun.compiled import Array, Struct, inline, kernel
from evorun.engine.random import Stream, below, uniform
from evorun.errors import InputError, suggest
from evorun.gp import primitives as op
from evorun.gp.code import (
    END,
    FIRST,
    Node,
    append,
    constant_of,
    constant_word,
    has_overflowed,
    instruction,
    is_constant,
    operand,
    operation_of,
    program_of,
    renumbered,
)
from evorun.gp.parsing import FUNCTIONS, arity_of, parse
from evorun.learning.task import LearningTask

ARGUMENT_NAMES = ("a", "b", "c")
NO_BODY = -1
# Symbol 0 stands for every constant.
CONSTANT = 0


class Symbol(NamedTuple):
    """A function or a terminal, with its signature."""

    name: str
    takes: tuple[int, ...] = ()
    returns: int = op.NUMBER
    # A leaf's node, or a function's operation.
    word: int = 0
    # For a defined function: which of the bodies is put in its place.
    body: int = NO_BODY


def gene_text(symbols: tuple[Symbol, ...], gene: int) -> str:
    if is_constant(gene):
        return repr(constant_of(gene))
    name = symbols[gene].name
    return name if name.isidentifier() else repr(name)


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The primitive set of a task: its functions and its terminals."""

    symbols: tuple[Symbol, ...]
    definitions: dict[str, list[Node]]
    # Without constants, and with nothing but gates, cases can be packed into words.
    packed: bool = False
    result: int = op.NUMBER

    @cached_property
    def functions(self) -> Array:
        return np.flatnonzero([len(symbol.takes) for symbol in self.symbols])

    @cached_property
    def variables(self) -> Array:
        return np.flatnonzero([not symbol.takes for symbol in self.symbols])[1:]

    @property
    def longest_body(self) -> int:
        return max([1, *map(len, self.definitions.values())])


def definitions_of(task: LearningTask) -> dict[str, list[Node]]:
    definitions: dict[str, list[Node]] = {}
    for name, text in (task.definitions or {}).items():
        if not (name.isidentifier() and name.isascii()) or name.lower() in FUNCTIONS:
            raise InputError(f"problem.definitions.{name} needs another name: a new, plain word.")
        try:
            definitions[name] = parse(text, ARGUMENT_NAMES, definitions, op.ARGUMENT)
            if sum(node.operation == op.OUTPUT for node in definitions[name]) > 1:
                raise ValueError("it must have one value")
        except ValueError as error:
            raise InputError(f"problem.definitions.{name}: {error}.") from error
    return definitions


def vocabulary_of(task: LearningTask) -> Vocabulary:
    columns, definitions = task.examples.columns, definitions_of(task)
    usual = [*task.usual_functions.split(), *definitions]
    symbols, used = [Symbol("constant")], set()
    for name in dict.fromkeys(task.functions or usual):
        if name in definitions:
            takes = (op.NUMBER,) * arity_of(definitions[name])
            symbols.append(Symbol(name, takes, body=list(definitions).index(name)))
            used |= {node.operation for node in definitions[name]} - {op.ARGUMENT, op.OUTPUT}
        elif operation := FUNCTIONS.get(name.lower()):
            symbols.append(Symbol(*op.PRIMITIVES[operation][:3], word=operation))
            used.add(operation)
        else:
            hint = suggest(name, [*op.OPERATIONS, *definitions])
            raise InputError(f"problem.functions: there is no function '{name}'. {hint}")
    result, chosen = op.NUMBER, {symbol.word for symbol in symbols}
    if not chosen & {op.LT, op.GT}:
        # Nothing turns a number into a truth value, so all are of one type.
        plain = (s._replace(takes=(op.NUMBER,) * len(s.takes), returns=op.NUMBER) for s in symbols)
        symbols = list(plain)
    elif op.IF not in chosen:
        if not columns.classes:
            raise InputError("problem.functions: a comparison is of no use without 'if'.")
        result = op.TRUTH
    symbols += [
        Symbol(name, word=instruction(op.VARIABLE, number, 0, 0))
        for number, name in enumerate(columns.names)
    ]
    packed = columns.logical and min(used, default=0) >= op.FIRST_LOGICAL
    return Vocabulary(tuple(symbols), definitions, packed, result)


class Assembler(Struct):
    """The tables by which a symbol is written into a program."""

    arities: Array
    words: Array
    body_numbers: Array
    # Each is a program whose leaves can be arguments.
    bodies: Array
    places: Array


def assembler_for(
    symbols: tuple[Symbol, ...], vocabulary: Vocabulary, length: int, further_bodies: int = 0
) -> Assembler:
    length = max(length, FIRST + vocabulary.longest_body)
    bodies = np.zeros((len(vocabulary.definitions) + further_bodies, length), np.int64)
    for number, nodes in enumerate(vocabulary.definitions.values()):
        bodies[number] = program_of(nodes, length)
    return Assembler(
        arities=np.array([len(symbol.takes) for symbol in symbols]),
        words=np.array([symbol.word for symbol in symbols]),
        body_numbers=np.array([symbol.body for symbol in symbols]),
        bodies=bodies,
        places=np.zeros(length, np.int64),
    )


@kernel
def _expand(assembler: Assembler, program: Array, body: Array, a: int, b: int, c: int) -> int:
    places = assembler.places
    if has_overflowed(body):
        program[END] += len(program)
        return 0
    for place in range(FIRST, body[END] - 1):
        word = body[place]
        if operation_of(word) == op.ARGUMENT:
            places[place] = (a, b, c)[operand(word, 0)]
        else:
            places[place] = append(program, renumbered(word, places))
    return int(places[operand(body[body[END] - 1], 0)])


@inline
def emit(assembler: Assembler, program: Array, symbol: int, a: int, b: int, c: int) -> int:
    """Apply a symbol to the nodes at these places, and return the result's place."""
    if assembler.body_numbers[symbol] != NO_BODY:
        body = assembler.bodies[assembler.body_numbers[symbol]]
        return _expand(assembler, program, body, a, b, c)
    arity = assembler.arities[symbol]
    operands = instruction(0, a * (arity > 0), b * (arity > 1), c * (arity > 2))
    return append(program, assembler.words[symbol] | operands)


@inline
def emit_output(program: Array, place: int, number: int) -> None:
    append(program, instruction(op.OUTPUT, place, number, 0))


@inline
def random_constant(rng: Stream) -> int:
    """As a word: a whole number from 1 to 3, or one of two decimals from -2 to 2."""
    return constant_word(
        1.0 + below(rng, 3) if uniform(rng) < 0.5 else (below(rng, 401) - 200) / 100
    )
