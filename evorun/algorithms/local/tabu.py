"""Tabu search (Glover 1986): take the best of some neighbours, even a worse one, but never go back.

What a move changed is tabu for a while: a gene, or the two ends of a reversed segment together. A
tabu move is allowed if it beats the best so far.
"""

from typing import Self

import numpy as np

from evorun.algorithms.local.trajectory import (
    TrajectoryMethod,
    TrajectoryState,
    block_ends,
    set_current_score,
    settle_move,
    start_from_best,
)
from evorun.compiled import Array, Routine, State, inline, kernel
from evorun.engine.interfaces import GENERATION_END, MID_GENERATION, Space, Task
from evorun.engine.population import outranks
from evorun.engine.random import below
from evorun.operators.moves import Move, copy_move
from evorun.operators.neighbourhoods import neighbourhood_of
from evorun.settings import Count, Whole


class TabuLog(State):
    """The log row: the moves made, and those of them that the aspiration criterion allowed."""

    moves: int = 0
    aspirations: int = 0


class TabuState(TrajectoryState):
    """The current point, the tabu list, and the best neighbour seen in this iteration."""

    redo: Routine
    tenure: int
    candidates: int
    # For each gene or item, the first iteration at which it is free again.
    free_at: Array
    iteration: int = 0
    seen: int = 0
    # The best allowed neighbour of this iteration.
    chosen: Move
    has_choice: bool = False
    chosen_violation: float = np.inf
    chosen_cost: float = np.inf
    best_violation: float = np.inf
    best_cost: float = np.inf
    log: TabuLog

    def costs_changed(self) -> None:
        super().costs_changed()
        self.best_violation, self.best_cost = self.violation, self.cost
        self.seen, self.has_choice = 0, False


class TabuSearch(TrajectoryMethod):
    """Tabu search over a random sample of the neighbourhood."""

    tenure: Whole | None
    candidates: Count | None

    def fitted_to(self, space: Space) -> Self:
        length = space.length
        return self.with_defaults(tenure=min(10, length // 4), candidates=min(2 * length, 200))

    def init(self, task: Task) -> TabuState:
        moves = neighbourhood_of(task)
        return TabuState.extending(
            self.trajectory_state(task, moves),
            redo=moves.redo.link(task.space.row()),
            tenure=self.tenure or 0,
            candidates=self.candidates or 1,
            free_at=np.zeros(task.space.length, np.int64),
            chosen=Move(),
            log=TabuLog(),
        )

    @staticmethod
    @kernel
    def tell(state: TabuState) -> int:
        state.tried += state.batch.size
        if state.started:
            _consider_neighbour(state, state.batch.violations[0], state.batch.costs[0, 0])
            # From a failed point, any way out will do.
            if state.seen == state.candidates or state.violation == np.inf:
                _make_chosen_move(state)
        else:
            start_from_best(state)
            state.best_violation, state.best_cost = state.violation, state.cost
        return GENERATION_END if block_ends(state) else MID_GENERATION

    def logged(self, state: TabuState) -> TabuLog:
        return state.log


@inline
def _is_tabu(state: TabuState, move: Move) -> bool:
    return bool(min(state.free_at[move.one], state.free_at[move.other]) > state.iteration)


@inline
def _consider_neighbour(state: TabuState, violation: float, cost: float) -> None:
    state.seen += 1
    if not state.has_choice or outranks(violation, cost, state.chosen_violation, state.chosen_cost):
        aspires = outranks(violation, cost, state.best_violation, state.best_cost)
        if aspires or not _is_tabu(state, state.move):
            copy_move(state.move, state.chosen)
            state.has_choice, state.chosen_violation, state.chosen_cost = True, violation, cost
    settle_move(state, False, not outranks(state.violation, state.cost, violation, cost))


@kernel
def _make_chosen_move(state: TabuState) -> None:
    chosen = state.chosen
    if state.has_choice:
        state.log.moves += 1
        state.log.aspirations += _is_tabu(state, chosen)
        copy_move(chosen, state.move)
        state.redo(state.batch.genomes[0])
        set_current_score(state, state.chosen_violation, state.chosen_cost)
        if outranks(state.violation, state.cost, state.best_violation, state.best_cost):
            state.best_violation, state.best_cost = state.violation, state.cost
        # A tenure that varies breaks the cycles that a fixed one falls into (Taillard 1991).
        tenure = state.tenure + below(state.rng, state.tenure // 2 + 1)
        state.free_at[chosen.one] = state.free_at[chosen.other] = state.iteration + 1 + tenure
    state.iteration, state.seen, state.has_choice = state.iteration + 1, 0, False
