"""Genetic programming (Koza 1992): the genetic algorithm on trees, with control of their size.

Parsimony raises a tree's cost in selection alone. The Tarpeian method (Poli 2003) fails some of
the larger trees unevaluated. With `lazy_tournaments` (Poli and Langdon 2006), the next tournaments
are drawn first, and only their contestants are evaluated.
"""

from typing import Any, Self

import numpy as np
from pydantic import model_validator

from evorun.algorithms.genetic import replacement
from evorun.algorithms.genetic.breeding import (
    GAState,
    admit_children,
    choose_parents,
    make_children,
)
from evorun.algorithms.genetic.ga import GeneticAlgorithm
from evorun.compiled import Array, Routine, Scratch, State, Struct, inline, kernel
from evorun.engine.interfaces import (
    GENERATION_END,
    MID_GENERATION,
    AlgorithmState,
    Breeding,
    Task,
)
from evorun.engine.population import Population, copy_genes, copy_score, is_better, rank_members
from evorun.engine.protocols import Sample
from evorun.engine.random import Stream, below, uniform
from evorun.errors import InputError
from evorun.gp.algorithms.sizes import SizeLog, TreeMethod, log_sizes
from evorun.gp.genomes.tree_grammar import Grammar, total_size
from evorun.gp.genomes.trees import trees_of
from evorun.operators.selection.tournament import Tournament
from evorun.settings import Count, NonNegative, Probability


class _Selector(State):
    grammar: Grammar
    parsimony: float
    # The members' scores, as selection sees them.
    seen: Scratch[Population]
    select: Routine
    # The next tournaments, if they are drawn ahead.
    contests: Array


@kernel
def _select(selector: _Selector, rng: Stream, group: Population, chosen: Array) -> None:
    seen = group
    if selector.parsimony:
        seen, selector.seen.size = selector.seen, group.size
        for member in range(group.size):
            copy_genes(group.genomes[member], seen.genomes[member])
            copy_score(group, member, seen, member)
            size = total_size(selector.grammar, group.genomes[member])
            seen.costs[member, 0] += selector.parsimony * size
    if len(selector.contests) == 0:
        selector.select(rng, seen, chosen)
    for place in range(len(selector.contests)):
        chosen[place] = selector.contests[place, 0]
        for rival in selector.contests[place]:
            chosen[place] = rival if is_better(seen, rival, seen, chosen[place]) else chosen[place]


class GPState(AlgorithmState):
    """A genetic algorithm's state, and which of its offspring are to be evaluated."""

    # Its batch is all the children, of which `batch` has those that are evaluated.
    breeder: GAState
    grammar: Grammar
    contests: Array
    wanted: Array
    tarpeian: float
    # If any evaluations are skipped or sampled, the elites join the children, to be scored afresh.
    elites: Scratch[Array]
    sample: Sample
    blocks: int
    log: SizeLog


@inline
def _mark_wanted(state: GPState, bred: bool) -> None:
    children, wanted, rng = state.breeder.batch, state.wanted, state.rng
    wanted.fill(len(state.contests) == 0 or not bred)
    for place in range(state.contests.size):
        contestant = state.contests.reshape(-1)[place] = below(rng, children.size)
        wanted[contestant] = True
    for child in range(children.size if bred and state.tarpeian else 0):
        if total_size(state.grammar, children.genomes[child]) > state.log.mean_size:
            wanted[child] &= uniform(rng) >= state.tarpeian
    wanted[: max(1, len(state.elites))].fill(True)


class GeneticProgramming(TreeMethod, GeneticAlgorithm):
    """Tree-based genetic programming, with optional control of bloat."""

    parsimony: NonNegative
    tarpeian: Probability
    sample_rows: Count | None
    lazy_tournaments: bool

    @property
    def _saves_evaluations(self) -> bool:
        return bool(self.tarpeian or self.sample_rows or self.lazy_tournaments)

    @model_validator(mode="after")
    def _require_generations(self) -> Self:
        if self._saves_evaluations and self.replacement != "generational":
            raise ValueError(
                "algorithm.tarpeian, sample_rows and lazy_tournaments need "
                "algorithm.replacement=generational"
            )
        return self

    def with_operators(self, operators: Any) -> Self:
        if self.lazy_tournaments and not isinstance(operators["selection"], Tournament):
            raise InputError("algorithm.lazy_tournaments needs operators/selection=tournament.")
        return self

    @property
    def max_threads(self) -> int:
        return self.population

    @property
    def traceable(self) -> bool:
        return False

    def _selection(self, task: Task) -> Routine:
        size = task.operators["selection"].size if self.lazy_tournaments else 0
        seen = task.population(self.population)
        selector = _Selector(
            grammar=trees_of(task.space).grammar,
            parsimony=self.parsimony,
            seen=seen,
            select=super()._selection(task).link(task.rng, seen, np.zeros(0, np.int64)),
            contests=np.zeros((self.population if size else 0, size), np.int64),
        )
        return Routine(_select, selector)

    def _replacement(self, task: Task) -> Routine:
        return (
            replacement.generational(0) if self._saves_evaluations else super()._replacement(task)
        )

    def init(self, task: Task) -> GPState:  # type: ignore[override]
        breeder = super().init(task)
        sample, counts = task.capability("sample") or (Sample(), np.ones(1))
        if self.sample_rows:
            sample.limit_to(self.sample_rows, counts)
        return GPState(
            rng=task.rng,
            batch=task.population(self.population),
            population=breeder.population,
            breeder=breeder,
            grammar=trees_of(task.space).grammar,
            contests=breeder.select.data.contests,
            wanted=np.zeros(self.population, bool),
            tarpeian=self.tarpeian,
            elites=np.zeros(self.elites if self._saves_evaluations else 0, np.int64),
            sample=sample,
            blocks=len(counts),
            log=SizeLog(),
        )

    @staticmethod
    @kernel
    def ask(state: GPState) -> None:  # type: ignore[override]
        breeder, batch, children = state.breeder, state.batch, state.breeder.batch
        bred = choose_parents(breeder)
        if bred:
            make_children(breeder)
            rank_members(state.population, state.elites, False)
            for place in range(len(state.elites)):
                copy_genes(state.population.genomes[state.elites[place]], children.genomes[place])
        if state.sample.blocks:
            state.sample.first_block = below(state.rng, state.blocks)
            state.sample.draw += 1
        _mark_wanted(state, bred)
        batch.size = 0
        for child in range(children.size):
            if state.wanted[child]:
                copy_genes(children.genomes[child], batch.genomes[batch.size])
                batch.size += 1

    @staticmethod
    @kernel
    def tell(state: GPState) -> int:  # type: ignore[override]
        children, scored = state.breeder.batch, 0
        for child in range(children.size):
            children.violations[child] = children.costs[child, 0] = np.inf
            if state.wanted[child]:
                copy_score(state.batch, scored, children, child)
                scored += 1
        if not admit_children(state.breeder):
            return MID_GENERATION
        log_sizes(state.log, state.grammar, state.population)
        return GENERATION_END

    def logged(self, state: GPState) -> Struct:
        return state.log

    def breeding(self, task: Task, state: GPState) -> Breeding:  # type: ignore[override]
        return super().breeding(task, state.breeder)
