"""Gene expression (Ferreira 2001): fixed-length genes, each read breadth first into a tree.

A gene's head holds any symbols. Its tail holds only leaves, and enough for any head. The trees of
an output's genes are joined by the linking function.
"""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Routine, Struct, inline, kernel
from evorun.engine.interfaces import Problem, Space
from evorun.engine.random import Stream, uniform
from evorun.errors import InputError
from evorun.gp.code import END, FIRST, finish
from evorun.gp.genomes.forms import Alphabet, Form, emit_leaf, random_function, random_leaf
from evorun.gp.genomes.tree_grammar import symbol_of
from evorun.gp.problem import ProgramCode, programs_of
from evorun.gp.vocabulary import Assembler, Vocabulary, emit, emit_output, vocabulary_of
from evorun.learning.model_problem import task_of
from evorun.settings import Count


class Layout(Struct):
    """The alphabet of a Karva gene, and the lengths of its head and of the whole gene."""

    alphabet: Alphabet
    head: int
    # Of a gene.
    width: int


@inline
def random_symbol(layout: Layout, rng: Stream, place: int) -> int:
    """One that is legal at this place of a genome."""
    if place % layout.width < layout.head and uniform(rng) < 0.6:
        return random_function(layout.alphabet, rng)
    return random_leaf(layout.alphabet, rng)


@kernel
def _sample(layout: Layout, rng: Stream, genome: Array) -> None:
    for place in range(len(genome)):
        genome[place] = random_symbol(layout, rng, place)


@inline
def expressed_length(arities: Array, gene: Array) -> int:
    end, at = 1, 0
    while at < end:
        end, at = end + arities[symbol_of(gene[at])], at + 1
    return end


class _Lowering(Struct):
    assembler: Assembler
    width: int
    link: int
    nodes: Array
    roots: Array


@inline
def _express(lowering: _Lowering, gene: Array, program: Array) -> int:
    assembler, nodes = lowering.assembler, lowering.nodes
    first_operand = expressed_length(assembler.arities, gene)
    for at in range(first_operand - 1, -1, -1):
        arity = assembler.arities[symbol_of(gene[at])]
        first_operand -= arity
        a, b, c = nodes[first_operand], nodes[first_operand + 1], nodes[first_operand + 2]
        nodes[at] = (
            emit(assembler, program, gene[at], a, b, c)
            if arity
            else emit_leaf(assembler, program, gene[at])
        )
    return int(nodes[0])


@kernel
def _lower(lowering: _Lowering, genome: Array, program: Array) -> None:
    roots, program[END] = lowering.roots, FIRST
    genes = genome.reshape(len(roots), -1, lowering.width)
    for output in range(len(roots)):
        for number in range(genes.shape[1]):
            root = _express(lowering, genes[output, number], program)
            roots[output] = (
                emit(lowering.assembler, program, lowering.link, roots[output], root, 0)
                if number
                else root
            )
    for output in range(len(roots)):
        emit_output(program, roots[output], output)
    finish(program, lowering.assembler.places)


@dataclass(frozen=True, eq=False)
class Chromosomes(Form):
    """The space of chromosomes in gene expression programming."""

    head: int
    width: int

    kind = "karva"

    def layout(self) -> Layout:
        return Layout(alphabet=self.alphabet, head=self.head, width=self.width)

    def sampler(self) -> Routine:
        return Routine(_sample, self.layout())


def _links(vocabulary: Vocabulary) -> dict[str, int]:
    symbols = enumerate(vocabulary.symbols)
    return {symbol.name: number for number, symbol in symbols if len(symbol.takes) == 2}


class KarvaCode(ProgramCode):
    """Encodes a program as genes in Karva notation, joined by a linking function."""

    head: Annotated[Count, Field(le=1000)] | None
    genes: Annotated[Count, Field(le=100)]
    link: str | None

    def suited_to(self, problem: Problem) -> Self:
        vocabulary = vocabulary_of(task_of(problem))
        links = _links(vocabulary)
        usual = "add" if "add" in links else next(iter(links), None)
        code = self.with_defaults(link=usual, head=30 if vocabulary.packed else 7)
        if code.genes > 1 and code.link not in links:
            raise InputError(
                "encoding.link must be one of problem.functions, and take two arguments. "
                "Or set encoding.genes=1."
            )
        return code

    def _width(self, vocabulary: Vocabulary) -> int:
        return (self.head or 1) * max(len(symbol.takes) for symbol in vocabulary.symbols) + 1

    def most_nodes(self, vocabulary: Vocabulary, outputs: int) -> int:
        return outputs * self.genes * (self._width(vocabulary) + 1) * vocabulary.longest_body

    def genome_space(self, space: Space) -> Chromosomes:
        programs = programs_of(space)
        width = self._width(programs.vocabulary)
        return Chromosomes(programs.outputs * self.genes * width, programs, self.head or 1, width)

    def decoder(self, space: Space) -> Routine:
        form = self.genome_space(space)
        lowering = _Lowering(
            assembler=form.assembler(),
            width=form.width,
            link=_links(form.programs.vocabulary).get(self.link or "", 0),
            nodes=np.zeros(form.width + 3, np.int64),
            roots=np.zeros(form.programs.outputs, np.int64),
        )
        return Routine(_lower, lowering)

    def artifacts(self, space: Space, genome: Array) -> dict[str, str]:
        form, lines = self.genome_space(space), ["# Each gene: what is expressed, | and the rest."]
        for gene in genome.reshape(-1, form.width):
            words = list(map(form.text_of, gene.tolist()))
            words.insert(expressed_length(form.alphabet.arities, gene), "|")
            lines.append(" ".join(words))
        return {"genes.txt": "\n".join([*lines, ""])}
