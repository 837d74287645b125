"""Genetic programming in which every child has its constants fitted (Kommenda et al. 2020).

The population is divided into size classes, and a child competes only within its own, as in
MAP-Elites (Mouret and Clune 2015). So short formulas survive beside accurate ones, without bloat.
"""

from typing import Annotated, Self

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Routine, Scratch, Struct, inline, kernel
from evorun.compiled.parallel import ThreadPool, for_each
from evorun.engine.interfaces import (
    CONVERGED,
    GENERATION_END,
    AlgorithmState,
    Encoding,
    Problem,
    Space,
    Task,
)
from evorun.engine.population import (
    copy_member,
    draw_members,
    has_failed,
    is_better,
    rank_members,
)
from evorun.engine.random import next_word
from evorun.errors import IncompatibleError
from evorun.gp import primitives as op
from evorun.gp.algorithms.fitting import CORE
from evorun.gp.algorithms.size_classes import Breeder, breeder_for, make_piece, size_class_of
from evorun.gp.algorithms.sizes import SizeLog, TreeMethod, log_sizes
from evorun.gp.genomes.trees import trees_of
from evorun.settings import Count, PopulationSize, Whole

# Two costs this close belong to one formula, however it is written.
SAME_COST = 1e-4
FIRST_OPEN_CLASSES = 6
IMPROVEMENT_FACTOR = 0.99
SHRINKING_GENERATIONS = 25
# As a share of the targets' variance.
CLOSE = 3e-4
PATIENCE_WHEN_CLOSE, PATIENCE_GROWTH = 0.25, 1.05
DEFAULT_ROWS = 3 * 10**8


class _Log(SizeLog):
    restarts: int = 0


class MemeticState(AlgorithmState):
    """The population by size class, its squared errors, and the counters for restarts."""

    breeder: Breeder
    thread_pool: ThreadPool
    make_piece: Routine
    sample: Routine
    # Sums of squared errors. Infinite for a starting tree, which any child replaces.
    errors: Array
    child_errors: Array
    ranked: Scratch[Array]
    # Generations since the last start, and since its least error last fell by 1%.
    age: int = 0
    stagnant_generations: int = 0
    least_error: float = np.inf
    perfect_size: int = 0
    since_perfect: int = 0
    opening_every: int
    restart_after: int
    log: _Log


@inline
def _set_thresholds(state: MemeticState) -> None:
    breeder, least = state.breeder, np.inf
    for size_class in range(len(breeder.to_enter)):
        breeder.to_enter[size_class] = 0.0
        for member in range(breeder.starts[size_class], breeder.starts[size_class + 1]):
            breeder.to_enter[size_class] = max(breeder.to_enter[size_class], state.errors[member])
            least = min(least, state.errors[member])
        breeder.to_lead[size_class] = least * (1.0 - 2.0 * SAME_COST)
    state.stagnant_generations += 1
    if least < IMPROVEMENT_FACTOR * state.least_error:
        state.least_error, state.stagnant_generations = least, 0


@inline
def _has_stagnated(state: MemeticState) -> bool:
    """Where a law is nearly met, larger trees only patch the wrong one, and do so without end."""
    patience = PATIENCE_WHEN_CLOSE * state.restart_after * PATIENCE_GROWTH**state.log.restarts
    is_close = state.least_error < CLOSE * state.breeder.workspaces[0].total
    return state.restart_after > 0 and (
        state.stagnant_generations >= state.restart_after or (is_close and state.age >= patience)
    )


@inline
def _is_finished(state: MemeticState) -> bool:
    """Once no smaller perfect tree has been found for a while."""
    group, workspace = state.population, state.breeder.workspaces[0]
    state.since_perfect += state.perfect_size > 0
    for member in range(group.size):
        exact = state.errors[member] <= workspace.exact_floor and not workspace.fitter.hinged
        if exact and not 0 < state.perfect_size <= group.genomes[member, 0]:
            state.perfect_size, state.since_perfect = group.genomes[member, 0], 0
    return state.since_perfect >= SHRINKING_GENERATIONS


@kernel
def _insert(state: MemeticState, child: int) -> None:
    """The child replaces the worst of its size class, or a longer duplicate of itself."""
    breeder, batch, group, errors = state.breeder, state.batch, state.population, state.errors
    size_class, cost = size_class_of(breeder, batch.genomes[child]), batch.costs[child, 0]
    worst = breeder.starts[size_class]
    for member in range(breeder.starts[size_class + 1]):
        is_duplicate = abs(group.costs[member, 0] - cost) <= SAME_COST * cost
        if is_duplicate and errors[member] < np.inf:
            if (
                member < breeder.starts[size_class]
                or group.genomes[member, 0] <= batch.genomes[child, 0]
            ):
                return
            worst, cost = member, -np.inf
        elif member > worst and cost > -np.inf and errors[worst] < np.inf:
            worst = (
                member
                if errors[member] == np.inf or is_better(group, worst, group, member)
                else worst
            )
    if cost == -np.inf or errors[worst] == np.inf or is_better(batch, child, group, worst):
        copy_member(batch, child, group, worst)
        errors[worst] = breeder.errors[child]


class MemeticGP(TreeMethod):
    """Symbolic regression by tree GP with local optimisation of the constants."""

    population: PopulationSize
    iterations: Annotated[Whole, Field(le=1000)]
    fitting_rows: Annotated[Count, Field(le=100_000)]
    opening_every: Whole
    restart_after: Whole

    inner_work = True

    def shaped(self, encoding: Encoding) -> Encoding:
        return super().shaped(encoding).model_copy(update={"defined_functions": 0})

    def suited_to(self, problem: Problem) -> Self:
        if problem.capability("examples").columns.outputs > 1:
            raise IncompatibleError(
                "algorithm=memetic_gp takes at most two classes. Try algorithm=gp."
            )
        return self

    def fitted_to(self, space: Space) -> Self:
        trees = trees_of(space)
        if not {op.ADD, op.MUL} <= {s.word for s in trees.symbols} or trees.branches[0].kind:
            raise IncompatibleError(
                "algorithm=memetic_gp needs add and mul in problem.functions, and 'if' beside any "
                "comparison. Try algorithm=gp."
            )
        if trees.settings.max_size < CORE or trees.settings.max_depth < 2:
            raise IncompatibleError(
                f"algorithm=memetic_gp needs max_size {CORE} and max_depth 2, or more."
            )
        return self

    @property
    def generation_size(self) -> int:
        return self.population

    @property
    def max_threads(self) -> int:
        return self.population

    def default_evaluations(self, problem: Problem, local_search: bool) -> int:
        rows = min(len(problem.capability("examples").train), self.fitting_rows)
        return DEFAULT_ROWS // max(rows, 300)

    def default_target(self, problem: Problem) -> float | None:
        """After an exact formula it looks for a shorter one, and then stops by itself."""
        return problem.default_target if problem.capability("examples").columns.classes else None

    def init(self, task: Task) -> MemeticState:
        batch = task.starting_batch(self.population)
        breeder = breeder_for(task, batch, self.iterations, self.fitting_rows)
        return MemeticState(
            rng=task.rng,
            batch=batch,
            population=breeder.population,
            breeder=breeder,
            thread_pool=task.thread_pool,
            make_piece=Routine(make_piece, breeder).link(0),
            sample=task.sampler(),
            errors=np.full(self.population, np.inf),
            child_errors=breeder.errors,
            ranked=np.zeros(self.population, np.int64),
            opening_every=self.opening_every,
            restart_after=self.restart_after,
            log=_Log(),
        )

    @staticmethod
    @kernel
    def ask(state: MemeticState) -> None:
        breeder, size_classes = state.breeder, len(state.breeder.to_enter)
        _set_thresholds(state)
        if _has_stagnated(state) and not state.perfect_size:
            state.log.restarts += 1
            draw_members(state.sample, state.rng, state.batch, 0)
            state.errors.fill(np.inf)
            state.age, state.stagnant_generations, state.least_error = 0, 0, np.inf
        if state.age:
            gradual = state.opening_every and not state.perfect_size
            opened = state.age // state.opening_every if gradual else size_classes
            breeder.open_classes = min(size_classes, FIRST_OPEN_CLASSES + opened)
            breeder.perfect_size = state.perfect_size
            breeder.seed, breeder.pieces = next_word(state.rng), state.thread_pool.threads
            for_each(state.thread_pool, state.make_piece, breeder.pieces)

    @staticmethod
    @kernel
    def tell(state: MemeticState) -> int:
        batch, group, workspace = state.batch, state.population, state.breeder.workspaces[0]
        if state.age == 0:
            # The best come first, where the first parents are drawn.
            rank_members(batch, state.ranked, False)
            for place in range(batch.size):
                copy_member(batch, state.ranked[place], group, place)
            group.size = batch.size
        for child in range(batch.size if state.age else 0):
            if state.child_errors[child] < np.inf and not has_failed(batch, child):
                if not workspace.fitter.hinged:
                    # The same error, but with rows left out, and in float64 where that matters.
                    error = max(state.child_errors[child], workspace.exact_floor)
                    batch.costs[child, 0] = np.sqrt(error / workspace.total)
                _insert(state, child)
        state.age += 1
        log_sizes(state.log, workspace.editor.grammar, group)
        return CONVERGED if _is_finished(state) else GENERATION_END

    def logged(self, state: MemeticState) -> Struct:
        return state.log
