"""Cartesian programs (Miller and Thomson 2000): one row of nodes, each free to read any earlier.

A genome is its cells, and then the cell that each output reads. The first cells are the leaves:
the variables, and a few constants. Every other cell is a function with three addresses.
"""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Routine, Struct, inline, kernel
from evorun.engine.interfaces import Problem, Space
from evorun.engine.random import Stream, below
from evorun.gp.code import END, FIRST, finish
from evorun.gp.genomes.forms import Alphabet, Form, emit_leaf, random_function
from evorun.gp.problem import ProgramCode, programs_of
from evorun.gp.vocabulary import (
    Assembler,
    Vocabulary,
    emit,
    emit_output,
    random_constant,
    vocabulary_of,
)
from evorun.learning.model_problem import task_of
from evorun.settings import Count

WIDTH = 4
CONSTANTS = 2


class Grid(Struct):
    """What compiled code needs to draw and trace a Cartesian genome."""

    alphabet: Alphabet
    leaves: int
    # By cell: whether an output depends on it.
    active: Array


@inline
def cells_of(grid: Grid, genome: Array) -> Array:
    return genome[: WIDTH * len(grid.active)].reshape(-1, WIDTH)


@kernel
def mark_active(grid: Grid, genome: Array) -> None:
    cells, active = cells_of(grid, genome), grid.active
    active.fill(False)
    for cell in genome[cells.size :]:
        active[cell] = True
    for cell in range(len(cells) - 1, grid.leaves - 1, -1):
        if active[cell]:
            for which in range(grid.alphabet.arities[cells[cell, 0]]):
                active[cells[cell, 1 + which]] = True


@inline
def random_gene(grid: Grid, rng: Stream, gene: int) -> int:
    """A legal value for it."""
    cell, field = divmod(gene, WIDTH)
    if cell >= len(grid.active):
        return below(rng, len(grid.active))
    if cell >= grid.leaves:
        return below(rng, cell) if field else random_function(grid.alphabet, rng)
    variables = grid.alphabet.variables
    return 0 if field else int(variables[cell]) if cell < len(variables) else random_constant(rng)


@kernel
def _sample(grid: Grid, rng: Stream, genome: Array) -> None:
    for gene in range(len(genome)):
        genome[gene] = random_gene(grid, rng, gene)


class _Lowering(Struct):
    grid: Grid
    assembler: Assembler
    nodes: Array


@kernel
def _lower(lowering: _Lowering, genome: Array, program: Array) -> None:
    grid, assembler, nodes = lowering.grid, lowering.assembler, lowering.nodes
    cells = cells_of(grid, genome)
    mark_active(grid, genome)
    program[END] = FIRST
    for cell in range(len(cells)):
        if grid.active[cell] and cell < grid.leaves:
            nodes[cell] = emit_leaf(assembler, program, cells[cell, 0])
        elif grid.active[cell]:
            a, b, c = nodes[cells[cell, 1]], nodes[cells[cell, 2]], nodes[cells[cell, 3]]
            nodes[cell] = emit(assembler, program, cells[cell, 0], a, b, c)
    for output in range(len(genome) - cells.size):
        emit_output(program, nodes[genome[cells.size + output]], output)
    finish(program, assembler.places)


@dataclass(frozen=True, eq=False)
class CartesianPrograms(Form):
    """The space of Cartesian genomes."""

    leaves: int

    kind = "cartesian"

    def grid(self) -> Grid:
        cells = (self.length - self.programs.outputs) // WIDTH
        return Grid(alphabet=self.alphabet, leaves=self.leaves, active=np.zeros(cells, bool))

    def sampler(self) -> Routine:
        return Routine(_sample, self.grid())


def _leaves(vocabulary: Vocabulary) -> int:
    return len(vocabulary.variables) + (0 if vocabulary.packed else CONSTANTS)


class CartesianCode(ProgramCode):
    """Encodes a program as a Cartesian graph."""

    nodes: Annotated[Count, Field(le=10_000)] | None

    def suited_to(self, problem: Problem) -> Self:
        return self.with_defaults(nodes=200 if vocabulary_of(task_of(problem)).packed else 50)

    def most_nodes(self, vocabulary: Vocabulary, outputs: int) -> int:
        return _leaves(vocabulary) + (self.nodes or 1) * vocabulary.longest_body

    def genome_space(self, space: Space) -> CartesianPrograms:
        programs = programs_of(space)
        leaves = _leaves(programs.vocabulary)
        return CartesianPrograms(
            WIDTH * (leaves + (self.nodes or 1)) + programs.outputs, programs, leaves
        )

    def decoder(self, space: Space) -> Routine:
        form = self.genome_space(space)
        nodes = np.zeros(form.length // WIDTH, np.int64)
        return Routine(_lower, _Lowering(grid=form.grid(), assembler=form.assembler(), nodes=nodes))
