"""What the linear, graph and gene-expression forms of a program have in common."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evorun.compiled import Array, Routine, Struct, inline
from evorun.engine.interfaces import Space
from evorun.engine.population import mismatch_share
from evorun.engine.random import Stream, below, uniform
from evorun.gp.code import append, is_constant
from evorun.gp.problem import Programs
from evorun.gp.vocabulary import Assembler, assembler_for, gene_text, random_constant

CONSTANT_SHARE = 0.2


class Alphabet(Struct):
    """The functions and terminals of an untyped form, in which a truth value is 1 or 0."""

    functions: Array
    variables: Array
    arities: Array
    constant_share: float


@inline
def random_function(alphabet: Alphabet, rng: Stream) -> int:
    return int(alphabet.functions[below(rng, len(alphabet.functions))])


@inline
def random_leaf(alphabet: Alphabet, rng: Stream) -> int:
    """A variable's symbol, or the bits of a constant."""
    if uniform(rng) < alphabet.constant_share:
        return random_constant(rng)
    return int(alphabet.variables[below(rng, len(alphabet.variables))])


@inline
def emit_leaf(assembler: Assembler, program: Array, leaf: int) -> int:
    return append(program, leaf if is_constant(leaf) else assembler.words[leaf])


@dataclass(frozen=True, eq=False)
class Form(Space):
    """A space of program genomes that are not trees."""

    programs: Programs

    dtype = np.int64
    usual_tournament = 7

    @property
    def alphabet(self) -> Alphabet:
        vocabulary = self.programs.vocabulary
        return Alphabet(
            functions=vocabulary.functions,
            variables=vocabulary.variables,
            arities=np.array([len(symbol.takes) for symbol in vocabulary.symbols]),
            constant_share=0.0 if vocabulary.packed else CONSTANT_SHARE,
        )

    def assembler(self) -> Assembler:
        vocabulary = self.programs.vocabulary
        return assembler_for(vocabulary.symbols, vocabulary, self.programs.length)

    def text_of(self, gene: int) -> str:
        return gene_text(self.programs.vocabulary.symbols, gene)

    def diversity(self) -> Routine:
        return Routine(mismatch_share, Struct())

    def from_values(self, values: Sequence[float]) -> Array:
        return np.array(values, self.dtype)
