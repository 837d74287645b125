"""Chained, or iterated, local search (Martin, Otto and Felten 1991).

Each step kicks the tour, takes it to a local optimum, and keeps the result unless it is longer.
A kick is a double bridge between cities a short random walk apart (Applegate, Cook and Rohe 2003).
Only the tour at the end of a generation is evaluated.
"""

from typing import Annotated, Self

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Scratch, State, inline, kernel
from evorun.engine.interfaces import GENERATION_END, Algorithm, AlgorithmState, Problem, Space, Task
from evorun.engine.population import best_member, copy_member
from evorun.engine.random import Stream, below, shuffle
from evorun.operators.tours.building import build_tour, builder_for, heuristic_weights
from evorun.operators.tours.local_search import Descent, activate, descend, descend_everywhere
from evorun.operators.tours.roads import distances_of, leg
from evorun.operators.tours.tour import (
    UNDO_LOG_SIZE,
    Tour,
    load,
    next_city,
    reverse_path,
    steps_between,
    store,
    undo_reversals,
)
from evorun.settings import Count

KICKS_PER_CITY = 100
# The default budget stops short of that on large instances, where a kick costs about √n.
MAX_DEFAULT_WORK = 8e7
MOVE_REVERSALS = 3


class ChainedLog(State):
    """The columns that chained local search adds to the log."""

    kicks: int = 0
    kept_kicks: int = 0
    local_moves: int = 0


class ChainedState(AlgorithmState):
    """The one tour of chained local search."""

    descent: Descent
    kicks: int
    walk: int
    cuts: Scratch[Array]
    started: bool = False
    descended: bool = False
    log: ChainedLog

    def costs_changed(self) -> None:
        self.descended = False


class ChainedSearch(Algorithm):
    """Iterated local search with double-bridge kicks."""

    kicks: Annotated[Count, Field(le=10_000_000)] | None
    walk: Annotated[Count, Field(le=10_000)]

    inner_work = True
    applies_local_search = True

    def fitted_to(self, space: Space) -> Self:
        return self.with_defaults(kicks=min(max(10, space.length // 2), 10_000))

    @property
    def generation_size(self) -> int:
        return 1

    @property
    def starting_size(self) -> int:
        return 1000

    @property
    def genomes_held(self) -> int:
        return 50

    def default_evaluations(self, problem: Problem, local_search: bool) -> int:
        cities = problem.space.length
        kicks = min(max(KICKS_PER_CITY * cities, 50_000), MAX_DEFAULT_WORK / cities**0.5)
        return 2 + int(kicks / (self.kicks or 1))

    def init(self, task: Task) -> ChainedState:
        descent = task.operators["local_search"].descent(task)
        batch = task.starting_batch(max(1, len(task.initial)))
        if len(task.initial) == 0:
            builder = builder_for(distances_of(task), descent.near.cities)
            build_tour(
                builder, task.rng, heuristic_weights(descent.near, 1.0), 1.0, batch.genomes[0]
            )
        return ChainedState(
            rng=task.rng,
            batch=batch,
            population=batch,
            descent=descent,
            kicks=self.kicks or 1,
            walk=self.walk,
            cuts=np.zeros(4, np.int64),
            log=ChainedLog(),
        )

    @staticmethod
    @kernel
    def ask(state: ChainedState) -> None:
        if not state.started:
            return
        descent, genome = state.descent, state.batch.genomes[0]
        descent.moves = 0
        if len(genome) < 8:
            # Too few for a double bridge to reach every tour.
            shuffle(state.rng, genome)
        load(descent.tour, genome)
        # The first local optimum is reported at once.
        for _ in range(state.kicks if len(genome) >= 8 and state.descended else 0):
            _try_kick(state)
        _descend_fully(descent)
        store(descent.tour, genome)
        state.descended = True
        state.log.local_moves += descent.moves

    @staticmethod
    @kernel
    def tell(state: ChainedState) -> int:
        copy_member(state.batch, best_member(state.batch), state.batch, 0)
        state.batch.size, state.started = 1, True
        return GENERATION_END

    def logged(self, state: ChainedState) -> ChainedLog:
        return state.log


@inline
def _descend_fully(descent: Descent) -> None:
    """A move elsewhere can open one at a city whose don't-look bit is set."""
    while descend_everywhere(descent):
        pass


@inline
def _pick_cuts(state: ChainedState, rng: Stream, tour: Tour) -> None:
    """Four different cities, in the order of the tour."""
    cuts, near = state.cuts, state.descent.near.cities
    cuts[0], found = below(rng, len(near)), 1
    while found < 4:
        city = cuts[0]
        for _ in range(state.walk):
            city = near[city, below(rng, near.shape[1])]
        while (cuts[:found] == city).any():
            city = next_city(tour, city, 1)
        at, steps = found, steps_between(tour, cuts[0], city, 1)
        while steps_between(tour, cuts[0], cuts[at - 1], 1) > steps:
            cuts[at], at = cuts[at - 1], at - 1
        cuts[at], found = city, found + 1


@kernel
def double_bridge(descent: Descent, a: int, b: int, c: int, d: int) -> float:
    """Cut after each city, put the three segments between in reverse order, and return the gain."""
    tour, roads = descent.tour, descent.roads
    a2, b2, c2, d2 = (
        next_city(tour, a, 1),
        next_city(tour, b, 1),
        next_city(tour, c, 1),
        next_city(tour, d, 1),
    )
    reverse_path(tour, a2, d, 1)
    reverse_path(tour, d, c2, 1)
    reverse_path(tour, c, b2, 1)
    reverse_path(tour, b, a2, 1)
    for city in (a, a2, b, b2, c, c2, d, d2):
        activate(descent, city)
    removed = leg(roads, a, a2) + leg(roads, b, b2) + leg(roads, c, c2) + leg(roads, d, d2)
    return removed - leg(roads, a, c2) - leg(roads, d, b2) - leg(roads, c, a2) - leg(roads, b, d2)


@inline
def _try_kick(state: ChainedState) -> None:
    descent, tour, cuts = state.descent, state.descent.tour, state.cuts
    forward, tour.reversals = tour.forward, 0
    _pick_cuts(state, state.rng, tour)
    gain = double_bridge(descent, cuts[0], cuts[1], cuts[2], cuts[3])
    gain += descend(descent, UNDO_LOG_SIZE - MOVE_REVERSALS)
    state.log.kicks += 1
    state.log.kept_kicks += gain > descent.tolerance
    if gain < 0.0:
        undo_reversals(tour, forward)
