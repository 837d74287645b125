"""Stochastic hill climbing (Mitchell, Holland and Forrest 1994), with random restarts.

A random neighbour is taken unless it is worse.
"""

from typing import Self

from evorun.algorithms.local.trajectory import (
    TrajectoryMethod,
    TrajectoryState,
    block_ends,
    settle_move,
    start_from_best,
)
from evorun.compiled import Routine, State, kernel
from evorun.encodings.permutations import Permutations
from evorun.engine.interfaces import GENERATION_END, MID_GENERATION, Space, Task
from evorun.engine.population import outranks
from evorun.operators.neighbourhoods import neighbourhood_of
from evorun.settings import Whole


class ClimbLog(State):
    """The log row: the restarts so far."""

    restarts: int = 0


class ClimbState(TrajectoryState):
    """The current point, and how long it has gone without improving."""

    sample: Routine
    patience: int
    stagnant_moves: int = 0
    log: ClimbLog


class HillClimbing(TrajectoryMethod):
    """A hill climber that accepts any neighbour that is no worse."""

    restart_after: Whole | None

    def fitted_to(self, space: Space) -> Self:
        tries_per_gene = max(100, space.length) if isinstance(space, Permutations) else 100
        return self.with_defaults(restart_after=tries_per_gene * space.length)

    def init(self, task: Task) -> ClimbState:
        return ClimbState.extending(
            self.trajectory_state(task, neighbourhood_of(task)),
            sample=task.sampler(),
            patience=self.restart_after or 0,
            log=ClimbLog(),
        )

    @staticmethod
    @kernel
    def ask(state: ClimbState) -> None:  # type: ignore[override]
        point = state.batch.genomes[0]
        if 0 < state.patience <= state.stagnant_moves:
            state.sample(state.rng, point)
            state.started, state.stagnant_moves = False, 0
            state.log.restarts += 1
        elif state.started:
            state.propose(state.rng, point)

    @staticmethod
    @kernel
    def tell(state: ClimbState) -> int:
        violation, cost = state.batch.violations[0], state.batch.costs[0, 0]
        state.tried += state.batch.size
        if state.started:
            better = outranks(violation, cost, state.violation, state.cost)
            state.stagnant_moves = 0 if better else state.stagnant_moves + 1
            keep = not outranks(state.violation, state.cost, violation, cost)
            settle_move(state, keep, keep)
        else:
            start_from_best(state)
        return GENERATION_END if block_ends(state) else MID_GENERATION

    def logged(self, state: ClimbState) -> ClimbLog:
        return state.log
