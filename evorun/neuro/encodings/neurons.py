"""Each neuron's activation as an expression of its inputs (Alvarez 2002).

The hidden neurons read the task's inputs, and the outputs read the hidden neurons. Crossover is
between corresponding neurons. The whole is lowered to a program, like any tree.
"""

from typing import Annotated

from pydantic import Field

from evorun.gp.genomes.tree_code import BranchedCode, branch_of
from evorun.gp.genomes.tree_grammar import Branch
from evorun.gp.problem import Programs
from evorun.gp.vocabulary import Symbol, Vocabulary
from evorun.settings import Count


class NeuronCode(BranchedCode):
    """Encodes each neuron of a two-layer network as an expression tree."""

    hidden: Annotated[Count, Field(le=100)]

    def most_nodes(self, vocabulary: Vocabulary, outputs: int) -> int:
        return outputs * self.max_size**2 * vocabulary.longest_body

    def architecture(self, programs: Programs) -> tuple[list[Symbol], list[Branch]]:
        vocabulary = programs.vocabulary
        neurons = [
            Symbol(f"neuron{n}", body=len(vocabulary.definitions) + n) for n in range(self.hidden)
        ]
        numbers = range(len(vocabulary.symbols), len(vocabulary.symbols) + self.hidden)
        hidden = branch_of(vocabulary, 0, vocabulary.variables)
        output = branch_of(vocabulary, vocabulary.result, numbers)
        return [*vocabulary.symbols, *neurons], [hidden] * self.hidden + [output] * programs.outputs
