"""Probabilistic incremental program evolution (Salustowicz and Schmidhuber 1997).

Each node of a prototype tree has its own chances for the productions of a grammar. They move
towards the choices that the best trees made there, and a little back towards the grammar's own
weights, which takes the place of the paper's mutation.
"""

from typing import Annotated, Self

import numpy as np
from pydantic import Field

from evorun.compiled import Array, State, Struct, inline, kernel
from evorun.engine.interfaces import GENERATION_END, AlgorithmState, Encoding, Space, Task
from evorun.engine.population import Population, copy_population, count_stagnant, rank_members
from evorun.engine.random import Stream, uniform
from evorun.gp.algorithms.productions import (
    GENE,
    HOLE,
    Productions,
    productions_of,
)
from evorun.gp.algorithms.sizes import SizeLog, TreeMethod, log_sizes
from evorun.gp.genomes.tree_grammar import Grammar, tree_of
from evorun.gp.genomes.trees import trees_of
from evorun.gp.vocabulary import random_constant
from evorun.settings import PopulationSize, Probability, Whole

# The prototype tree grows as its nodes are used, up to this many.
PROTOTYPE_NODES = 2048
SORT, VALUE, DEPTH, NODE = range(4)
MAX_HOLES = 4


class Prototype(State):
    """The probabilistic prototype tree: each node's probability for each production."""

    chances: Array
    # By node and hole. 0 is none yet; the roots come next.
    children: Array
    count: int = 0


class _Scratch(Struct):
    grammar: Grammar
    productions: Productions
    pending: Array
    ranked: Array
    votes: Array


class PrototypeState(AlgorithmState):
    """The prototype tree, and the derivations of the trees last sampled from it."""

    scratch: _Scratch
    prototype: Prototype
    # By member of the batch: each choice that made it, as a node and a production.
    derivations: Array
    choices: Array
    given: int
    learning_rate: float
    forgetting: float
    record: Population
    stagnant_generations: int = 0
    restart_after: int
    log: SizeLog


@kernel
def _reset(state: PrototypeState) -> None:
    prototype, weights = state.prototype, state.scratch.productions.weights
    prototype.count = 1 + len(state.scratch.productions.roots)
    prototype.children.fill(0)
    for node in range(len(prototype.chances)):
        for production in range(len(weights)):
            prototype.chances[node, production] = weights[production]
    state.record.violations[0], state.stagnant_generations = np.inf, 0


@inline
def _choose(
    productions: Productions, rng: Stream, chances: Array, head: int, room: int, depth: int
) -> int:
    """Among those that fit. If none does in depth, the smallest."""
    chosen, total = productions.starts[head], 0.0
    for production in range(productions.starts[head], productions.starts[head + 1]):
        if (
            productions.least_sizes[production] <= room
            and productions.least_depths[production] <= depth
        ):
            total += chances[production]
            chosen = production if uniform(rng) * total <= chances[production] else chosen
        elif not total and productions.least_sizes[production] < productions.least_sizes[chosen]:
            chosen = production
    return int(chosen)


@kernel
def _derive(state: PrototypeState, member: int, branch: int) -> None:
    grammar = state.scratch.grammar
    productions = state.scratch.productions
    pending = state.scratch.pending
    tree, root = tree_of(grammar, state.batch.genomes[member], branch), productions.roots[branch]
    tree.fill(0)
    pending[0, SORT], pending[0, VALUE], pending[0, DEPTH], pending[0, NODE] = (
        HOLE,
        root,
        0,
        1 + branch,
    )
    waiting, spare = 1, grammar.max_size - productions.smallest[root]
    while waiting:
        waiting -= 1
        sort, value, depth, node = pending[waiting]
        if sort != HOLE:
            tree[0] += 1
            tree[tree[0]] = value if sort == GENE else random_constant(state.rng)
            continue
        spare += productions.smallest[value]
        chances = state.prototype.chances[node]
        production = _choose(
            productions, state.rng, chances, value, spare, grammar.max_depth - depth
        )
        spare -= productions.least_sizes[production]
        if state.choices[member] < state.derivations.shape[1]:
            made = state.derivations[member, state.choices[member]]
            made[0], made[1] = node, production
            state.choices[member] += 1
        hole = 0
        for item in productions.items[production, : productions.lengths[production]][::-1]:
            entry = pending[waiting]
            entry[SORT], entry[VALUE], entry[DEPTH] = item[SORT], item[VALUE], depth + item[DEPTH]
            entry[NODE] = _child(state.prototype, node, hole) if item[SORT] == HOLE else 0
            waiting, hole = waiting + 1, hole + (item[SORT] == HOLE)


@inline
def _child(prototype: Prototype, node: int, hole: int) -> int:
    """Node 0, which never learns, stands for all that there is no room for."""
    if hole >= MAX_HOLES or not node:
        return 0
    if not prototype.children[node, hole] and prototype.count < len(prototype.children):
        prototype.children[node, hole] = prototype.count
        prototype.count += 1
    return int(prototype.children[node, hole])


@kernel
def learn(state: PrototypeState) -> None:
    """A node moves by the learning rate times the share of the selected trees that used it."""
    productions = state.scratch.productions
    votes = state.scratch.votes
    ranked = state.scratch.ranked
    rank_members(state.batch, ranked, False)
    votes[: state.prototype.count].fill(0.0)
    for member in ranked:
        for choice in range(state.choices[member]):
            node, production = state.derivations[member, choice]
            votes[node, production] += state.learning_rate / len(ranked)
    for node in range(1, state.prototype.count):
        chances = state.prototype.chances[node]
        for head in range(len(productions.smallest)):
            options, cast = range(productions.starts[head], productions.starts[head + 1]), 0.0
            for production in options:
                cast += votes[node, production]
            for production in options:
                moved = (1.0 - cast) * chances[production] + votes[node, production]
                chances[production] = moved + state.forgetting * (
                    productions.weights[production] - moved
                )


class ProbabilisticGP(TreeMethod):
    """Probabilistic incremental program evolution (PIPE), over a weighted grammar."""

    population: PopulationSize
    selected: Annotated[Probability, Field(gt=0)]
    learning_rate: Probability
    forgetting: Probability
    restart_after: Whole
    grammar: Annotated[list[str], Field(min_length=1, max_length=1000)] | None
    initialisation: None = None

    def shaped(self, encoding: Encoding) -> Encoding:
        return super().shaped(encoding).model_copy(update={"defined_functions": 0})

    def fitted_to(self, space: Space) -> Self:
        productions_of(trees_of(space), self.grammar)
        return self

    @property
    def generation_size(self) -> int:
        return self.population

    @property
    def max_threads(self) -> int:
        return self.population

    def init(self, task: Task) -> PrototypeState:
        trees, size = trees_of(task.space), self.population
        productions = productions_of(trees, self.grammar)
        chances = np.zeros((PROTOTYPE_NODES, len(productions.weights)))
        state = PrototypeState(
            rng=task.rng,
            batch=task.starting_batch(size),
            population=task.population(size),
            scratch=_Scratch(
                grammar=trees.grammar,
                productions=productions,
                pending=np.zeros((trees.settings.max_size + 1, 4), np.int64),
                ranked=np.zeros(max(1, round(self.selected * size)), np.int64),
                votes=chances.copy(),
            ),
            prototype=Prototype(
                chances=chances, children=np.zeros((len(chances), MAX_HOLES), np.int64)
            ),
            derivations=np.zeros((size, 2 * trees.length, 2), np.int16),
            choices=np.zeros(size, np.int64),
            given=len(task.initial),
            learning_rate=self.learning_rate,
            forgetting=self.forgetting,
            record=task.population(1),
            restart_after=self.restart_after,
            log=SizeLog(),
        )
        _reset(state)
        return state

    @staticmethod
    @kernel
    def ask(state: PrototypeState) -> None:
        if 0 < state.restart_after <= state.stagnant_generations:
            _reset(state)
        for member in range(state.given, state.batch.size):
            state.choices[member] = 0
            for branch in range(len(state.scratch.productions.roots)):
                _derive(state, member, branch)
        state.given = 0

    @staticmethod
    @kernel
    def tell(state: PrototypeState) -> int:
        learn(state)
        copy_population(state.batch, state.population)
        state.stagnant_generations = count_stagnant(
            state.population, state.record, state.stagnant_generations
        )
        log_sizes(state.log, state.scratch.grammar, state.population)
        return GENERATION_END

    def logged(self, state: PrototypeState) -> Struct:
        return state.log
