"""What the methods on trees have in common: the trees' settings, and the log of their sizes."""

from evorun.compiled import State, kernel
from evorun.engine.interfaces import Algorithm, Encoding
from evorun.engine.population import Population, best_member
from evorun.gp.genomes.tree_code import DefinedFunctions
from evorun.gp.genomes.tree_grammar import Grammar, total_size
from evorun.gp.genomes.trees import Initialisation, TreeDepth, TreeSize


class TreeMethod(Algorithm):
    """An algorithm on trees. Each of its settings that is not null overrides the encoding's."""

    max_size: TreeSize | None
    max_depth: TreeDepth | None
    initialisation: Initialisation | None
    defined_functions: DefinedFunctions | None = None

    def shaped(self, encoding: Encoding) -> Encoding:
        shared = TreeMethod.model_fields.keys() & type(encoding).model_fields.keys()
        return encoding.model_copy(update=self.model_dump(include=shared, exclude_none=True))


class SizeLog(State):
    """The log row of a method on trees."""

    mean_size: float = 0.0
    best_size: int = 0


@kernel
def log_sizes(log: SizeLog, grammar: Grammar, group: Population) -> None:
    total = 0
    for member in range(group.size):
        total += total_size(grammar, group.genomes[member])
    log.mean_size = total / group.size
    log.best_size = total_size(grammar, group.genomes[best_member(group)])
