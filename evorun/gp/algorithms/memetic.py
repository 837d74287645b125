"""Genetic programming in which every child has its constants fitted (Kommenda et al. 2020).

The population is in tiers of size, and a child competes only within its own, as in MAP-Elites
(Mouret and Clune 2015). So short formulas live on beside accurate ones, and there is no bloat.
"""

from typing import Annotated, Self

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Routine, Struct, inline, kernel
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
from evorun.gp.algorithms.size_classes import Brood, brood_for, make_piece, size_class_of
from evorun.gp.algorithms.sizes import SizeLog, TreeMethod, log_sizes
from evorun.gp.genomes.trees import trees_of
from evorun.settings import Count, PopulationSize, Whole

# Two costs this close belong to one formula, however it is written.
SAME_COST = 1e-4
FIRST_OPEN_CLASSES = 6
FAIR_GAIN = 0.99
SHRINKING_GENERATIONS = 25
# As a share of the targets' variance.
CLOSE = 3e-4
PATIENCE_WHEN_CLOSE, PATIENCE_GROWTH = 0.25, 1.05
DEFAULT_ROWS = 3 * 10**8


class _Log(SizeLog):
    restarts: int = 0


class MemeticState(AlgorithmState):
    brood: Brood
    thread_pool: ThreadPool
    make_piece: Routine
    sample: Routine
    # Infinite for a starting tree, which any child replaces.
    misfits: Array
    child_misfits: Array
    ranked: Array
    # Generations since the last start, and since its least error last fell by a fair share.
    age: int = 0
    idle: int = 0
    record: float = np.inf
    perfect_size: int = 0
    since_perfect: int = 0
    opening_every: int
    restart_after: int
    log: _Log


@inline
def _set_bars(state: MemeticState) -> None:
    brood, least = state.brood, np.inf
    for size_class in range(len(brood.to_enter)):
        brood.to_enter[size_class] = 0.0
        for member in range(brood.starts[size_class], brood.starts[size_class + 1]):
            brood.to_enter[size_class] = max(brood.to_enter[size_class], state.misfits[member])
            least = min(least, state.misfits[member])
        brood.to_lead[size_class] = least * (1.0 - 2.0 * SAME_COST)
    state.idle += 1
    if least < FAIR_GAIN * state.record:
        state.record, state.idle = least, 0


@inline
def _is_stuck(state: MemeticState) -> bool:
    """Where a law is nearly met, larger trees only patch the wrong one, and do so without end."""
    patience = PATIENCE_WHEN_CLOSE * state.restart_after * PATIENCE_GROWTH**state.log.restarts
    is_close = state.record < CLOSE * state.brood.shops[0].total
    return state.restart_after > 0 and (
        state.idle >= state.restart_after or (is_close and state.age >= patience)
    )


@inline
def _is_finished(state: MemeticState) -> bool:
    """Once no smaller perfect tree has been found for a while."""
    group, shop = state.population, state.brood.shops[0]
    state.since_perfect += state.perfect_size > 0
    for member in range(group.size):
        exact = state.misfits[member] <= shop.exact_floor and not shop.fitter.hinged
        if exact and not 0 < state.perfect_size <= group.genomes[member, 0]:
            state.perfect_size, state.since_perfect = group.genomes[member, 0], 0
    return state.since_perfect >= SHRINKING_GENERATIONS


@kernel
def _admit(state: MemeticState, child: int) -> None:
    """In place of its tier's worst, or of its own double if that is longer."""
    brood, batch, group, misfits = state.brood, state.batch, state.population, state.misfits
    size_class, cost = size_class_of(brood, batch.genomes[child]), batch.costs[child, 0]
    worst = brood.starts[size_class]
    for member in range(brood.starts[size_class + 1]):
        is_double = abs(group.costs[member, 0] - cost) <= SAME_COST * cost
        if is_double and misfits[member] < np.inf:
            if (
                member < brood.starts[size_class]
                or group.genomes[member, 0] <= batch.genomes[child, 0]
            ):
                return
            worst, cost = member, -np.inf
        elif member > worst and cost > -np.inf and misfits[worst] < np.inf:
            worst = (
                member
                if misfits[member] == np.inf or is_better(group, worst, group, member)
                else worst
            )
    if cost == -np.inf or misfits[worst] == np.inf or is_better(batch, child, group, worst):
        copy_member(batch, child, group, worst)
        misfits[worst] = brood.misfits[child]


class MemeticGP(TreeMethod):
    population: PopulationSize
    iterations: Annotated[Whole, Field(le=1000)]
    fitting_rows: Annotated[Count, Field(le=100_000)]
    opening_every: Whole
    restart_after: Whole

    inner_work = True

    def shaped(self, encoding: Encoding) -> Encoding:
        return super().shaped(encoding).model_copy(update={"defined_functions": 0})

    def suited_to(self, problem: Problem) -> Self:
        if problem.capability("examples").schema.outputs > 1:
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
        return problem.default_target if problem.capability("examples").schema.classes else None

    def init(self, task: Task) -> MemeticState:
        batch = task.starting_batch(self.population)
        brood = brood_for(task, batch, self.iterations, self.fitting_rows)
        return MemeticState(
            rng=task.rng,
            batch=batch,
            population=brood.population,
            brood=brood,
            thread_pool=task.thread_pool,
            make_piece=Routine(make_piece, brood).link(0),
            sample=task.sampler(),
            misfits=np.full(self.population, np.inf),
            child_misfits=brood.misfits,
            ranked=np.zeros(self.population, np.int64),
            opening_every=self.opening_every,
            restart_after=self.restart_after,
            log=_Log(),
        )

    @staticmethod
    @kernel
    def ask(state: MemeticState) -> None:
        brood, size_classes = state.brood, len(state.brood.to_enter)
        _set_bars(state)
        if _is_stuck(state) and not state.perfect_size:
            state.log.restarts += 1
            draw_members(state.sample, state.rng, state.batch, 0)
            state.misfits.fill(np.inf)
            state.age, state.idle, state.record = 0, 0, np.inf
        if state.age:
            gradual = state.opening_every and not state.perfect_size
            opened = state.age // state.opening_every if gradual else size_classes
            brood.open_tiers = min(size_classes, FIRST_OPEN_CLASSES + opened)
            brood.perfect_size = state.perfect_size
            brood.seed, brood.pieces = next_word(state.rng), state.thread_pool.threads
            for_each(state.thread_pool, state.make_piece, brood.pieces)

    @staticmethod
    @kernel
    def tell(state: MemeticState) -> int:
        batch, group, shop = state.batch, state.population, state.brood.shops[0]
        if state.age == 0:
            # The best come first, where the first parents are drawn.
            rank_members(batch, state.ranked, False)
            for place in range(batch.size):
                copy_member(batch, state.ranked[place], group, place)
            group.size = batch.size
        for child in range(batch.size if state.age else 0):
            if state.child_misfits[child] < np.inf and not has_failed(batch, child):
                if not shop.fitter.hinged:
                    # The same error, but with rows left out, and in float64 where that matters.
                    misfit = max(state.child_misfits[child], shop.exact_floor)
                    batch.costs[child, 0] = np.sqrt(misfit / shop.total)
                _admit(state, child)
        state.age += 1
        log_sizes(state.log, shop.surgery.grammar, group)
        return CONVERGED if _is_finished(state) else GENERATION_END

    def logged(self, state: MemeticState) -> Struct:
        return state.log
