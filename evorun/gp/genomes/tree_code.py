"""Trees as programs, with automatically defined functions (Koza 1994)."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.engine.interfaces import Problem, Space
from evorun.gp import primitives as op
from evorun.gp.code import (
    END,
    FIRST,
    SIZE,
    Node,
    append,
    constant_word,
    finish,
    instruction,
    nodes_of,
)
from evorun.gp.export.printing import expanded_size
from evorun.gp.genomes.tree_grammar import (
    ROOT,
    Branch,
    Grammar,
    measure,
    outline_for,
    symbol_of,
    tree_of,
)
from evorun.gp.genomes.trees import Trees, TreeSettings, TreeSize
from evorun.gp.problem import ProgramCode, Programs, programs_of
from evorun.gp.vocabulary import (
    CONSTANT,
    Assembler,
    Symbol,
    Vocabulary,
    assembler_for,
    emit,
    emit_output,
)
from evorun.learning.model_problem import task_of
from evorun.settings import Count, Whole

# With defined functions written out, a program may have this many nodes for each of a tree's.
EXPANSION = 40
DefinedFunctions = Annotated[Whole, Field(le=8)]


class Lowering(Struct):
    """The tables and buffers that compile a tree genome into a straight-line program."""

    grammar: Grammar
    assembler: Assembler
    # The first branches define functions, whose bodies come after the user's own.
    defined: int
    # Whether a node can be shared or unused.
    expands: bool
    stack: Array
    # The program's node for each of the last tree's.
    nodes: Array


@kernel
def emit_tree(lowering: Lowering, tree: Array, program: Array) -> int:
    stack, assembler = lowering.stack, lowering.assembler
    # Three unused places at the bottom spare asking how many operands there are.
    top = 2
    for at in range(tree[0], 0, -1):
        symbol = symbol_of(tree[at])
        if symbol == CONSTANT:
            place = append(program, tree[at])
        else:
            place = emit(assembler, program, symbol, stack[top], stack[top - 1], stack[top - 2])
        top += 1 - assembler.arities[symbol]
        stack[top] = lowering.nodes[at] = place
    return int(stack[top])


@kernel
def lower(lowering: Lowering, genome: Array, program: Array) -> None:
    grammar, bodies, defined = lowering.grammar, lowering.assembler.bodies, lowering.defined
    for branch in range(defined):
        body = bodies[len(bodies) - defined + branch]
        body[END] = FIRST
        emit_output(body, emit_tree(lowering, tree_of(grammar, genome, branch), body), 0)
        finish(body, lowering.assembler.places)
    program[END] = FIRST
    outputs = len(grammar.roots) - defined
    roots = lowering.stack[len(lowering.stack) - outputs :]
    for output in range(outputs):
        roots[output] = emit_tree(lowering, tree_of(grammar, genome, defined + output), program)
    program[SIZE] = program[END] - FIRST
    for output in range(outputs):
        emit_output(program, roots[output], output)
    if lowering.expands:
        finish(program, lowering.assembler.places)


def _lowering(trees: Trees, programs: Programs) -> Lowering:
    defined, size = len(trees.branches) - programs.outputs, trees.settings.max_size
    return Lowering(
        grammar=trees.grammar,
        assembler=assembler_for(trees.symbols, programs.vocabulary, programs.length, defined),
        defined=defined,
        expands=bool(defined or programs.vocabulary.definitions),
        stack=np.zeros(size + 3 + programs.outputs, np.int64),
        nodes=np.zeros(size + 1, np.int64),
    )


def _genes(trees: Trees, nodes: list[Node], root: int) -> Iterator[int]:
    numbers = {trees.symbols[number].word: number for number in trees.branches[-1].symbols}
    pending = [(root, trees.branches[-1].kind)]
    while pending:
        place, kind = pending.pop()
        operation, operands, value = nodes[place]
        word = instruction(operation, int(value) if operation == op.VARIABLE else 0, 0, 0)
        if operands and word not in numbers:
            raise ValueError(f"{op.PRIMITIVES[operation].name} is not in problem.functions")
        if word not in numbers or trees.symbols[numbers[word]].returns != kind:
            raise ValueError("it mixes numbers with truth values")
        yield constant_word(float(value)) if operation == op.CONSTANT else int(numbers[word])
        pending += [*zip(operands, trees.symbols[numbers[word]].takes, strict=True)][::-1]


def branch_of(
    vocabulary: Vocabulary, kind: int, leaves: Iterable[int], calls: Iterable[int] = ()
) -> Branch:
    leaves = list(leaves)
    constants = [] if vocabulary.packed else [CONSTANT] * (1 + len(leaves) // 4)
    return Branch(kind, [*vocabulary.functions, *calls, *leaves, *constants])


class BranchedCode(TreeSettings, ProgramCode):
    """An encoding whose genome has several trees, of which the later may call the earlier."""

    def architecture(self, programs: Programs) -> tuple[list[Symbol], list[Branch]]:
        """The last symbols stand for the first branches."""
        raise NotImplementedError

    def genome_space(self, space: Space) -> Trees:
        trees = Trees.of(*self.architecture(programs_of(space)), self)
        return replace(trees, lowering=partial(_lowering, trees, programs_of(space)))

    def decoder(self, space: Space) -> Routine:
        return Routine(lower, self.genome_space(space).lowering())

    def artifacts(self, space: Space, genome: Array) -> dict[str, str]:
        trees = self.genome_space(space)
        lines = trees.texts(genome)
        defined = len(lines) - programs_of(space).outputs
        for at in range(defined):
            lines[at] = f"{trees.symbols[at - defined].name} = {lines[at]}"
        return {"tree.txt": "\n".join([*lines, ""])}


class TreeCode(BranchedCode):
    """Encodes a program as a tree for each output, and one for each defined function."""

    max_size: TreeSize | None  # type: ignore[assignment]
    defined_functions: DefinedFunctions | None
    function_arguments: Annotated[Count, Field(le=3)]

    def suited_to(self, problem: Problem) -> Self:
        code = self.with_defaults(defined_functions=task_of(problem).usual_defined_functions)
        return code.with_defaults(max_size=30 if code.defined_functions else 150)

    def most_nodes(self, vocabulary: Vocabulary, outputs: int) -> int:
        expansion = EXPANSION if self.defined_functions else 1
        return outputs * (self.max_size or 1) * vocabulary.longest_body * expansion

    def architecture(self, programs: Programs) -> tuple[list[Symbol], list[Branch]]:
        vocabulary, count = programs.vocabulary, self.function_arguments
        arguments = range(len(vocabulary.symbols), len(vocabulary.symbols) + count)
        calls = range(arguments.stop, arguments.stop + (self.defined_functions or 0))
        symbols = [
            *vocabulary.symbols,
            *(Symbol(f"arg{n}", word=instruction(op.ARGUMENT, n, 0, 0)) for n in range(count)),
            *(
                Symbol(f"adf{n}", (op.NUMBER,) * count, body=len(vocabulary.definitions) + n)
                for n in range(len(calls))
            ),
        ]
        defining = [
            branch_of(vocabulary, op.NUMBER, arguments, calls[:n]) for n in range(len(calls))
        ]
        output = branch_of(vocabulary, vocabulary.result, vocabulary.variables, calls)
        return symbols, defining + [output] * programs.outputs

    def encode(self, space: Space, point: Array) -> Array:
        trees, nodes = self.genome_space(space), nodes_of(point)
        if (size := expanded_size(nodes)) > trees.length:
            raise ValueError(f"its {size} nodes are past max_size={self.max_size}")
        roots = [node.operands[0] for node in nodes if node.operation == op.OUTPUT]
        rows, outline = trees.row().reshape(len(trees.branches), -1), outline_for(trees.grammar)
        # Each defined function returns its first argument.
        rows[: -len(roots), :2] = 1, len(programs_of(space).vocabulary.symbols)
        for tree, root in zip(rows[-len(roots) :], roots, strict=True):
            if len(genes := list(_genes(trees, nodes, root))) > trees.settings.max_size:
                raise ValueError(f"its {len(genes)} nodes are past max_size={self.max_size}")
            tree[: 1 + len(genes)] = len(genes), *genes
            measure(trees.grammar, tree, outline)
            if outline.heights[ROOT] > self.max_depth:
                raise ValueError(f"it is deeper than max_depth={self.max_depth}")
        return rows.reshape(-1)
