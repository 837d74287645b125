"""What the trajectory methods, which move a single point, have in common.

The batch is that point: a move changes it in place, and a rejected move is taken back.
"""

import numpy as np

from evorun.compiled import Routine, inline, kernel
from evorun.engine.interfaces import Algorithm, AlgorithmState, Problem, Task
from evorun.engine.population import Population, best_member, copy_member
from evorun.operators.moves import Move, Neighbourhood
from evorun.operators.tours.reversal import with_move_scoring
from evorun.operators.tours.walks import NearReversals
from evorun.settings import Count

# The default budget where a move is scored in constant time.
CHEAP_MOVES_PER_ITEM = 20_000
MAX_CHEAP_MOVES = 300_000_000


class TrajectoryState(AlgorithmState):
    """The current point, and the routines of its neighbourhood."""

    move: Move
    begin: Routine
    propose: Routine
    settle: Routine
    # Evaluations in a logged generation, and how many this one has had.
    block: int
    tried: int = 0
    started: bool = False
    # Of the current point, while the batch holds a neighbour.
    cost: float = np.inf
    violation: float = np.inf

    def costs_changed(self) -> None:
        self.violation, self.cost = self.batch.violations[0], self.batch.costs[0, 0]


class TrajectoryMethod(Algorithm):
    """An algorithm that moves a single point from neighbour to neighbour."""

    steps: Count

    moves_one_point = True

    @property
    def generation_size(self) -> int:
        return self.steps

    @property
    def genomes_held(self) -> int:
        return 1

    def default_evaluations(self, problem: Problem, local_search: bool) -> int:
        if local_search or not problem.capability("reversal_change"):
            return super().default_evaluations(problem, local_search)
        return min(CHEAP_MOVES_PER_ITEM * problem.space.length, MAX_CHEAP_MOVES)

    def trajectory_state(self, task: Task, moves: Neighbourhood) -> TrajectoryState:
        point, row = task.starting_batch(max(1, len(task.initial))), task.space.row()
        return TrajectoryState(
            rng=task.rng,
            batch=point,
            population=point,
            move=moves.move,
            begin=moves.begin.link(row),
            propose=moves.propose.link(task.rng, row),
            settle=moves.settle.link(row, True, True),
            block=self.steps,
        )

    def incremental(
        self, task: Task, state: TrajectoryState, objective: Routine, best: Population
    ) -> Routine:
        moves = state.propose.data
        if not (isinstance(moves, NearReversals) and moves.reversal.deferred):
            return objective
        change, sign = task.capability("reversal_change"), -1.0 if task.maximize else 1.0
        return with_move_scoring(objective, change, moves.reversal, best, sign)

    @staticmethod
    @kernel
    def ask(state: TrajectoryState) -> None:
        if state.started:
            state.propose(state.rng, state.batch.genomes[0])


@kernel
def start_from_best(state: TrajectoryState) -> None:
    point = state.batch
    copy_member(point, best_member(point), point, 0)
    point.size, state.started = 1, True
    state.violation, state.cost = point.violations[0], point.costs[0, 0]
    state.begin(point.genomes[0])


@inline
def set_current_score(state: TrajectoryState, violation: float, cost: float) -> None:
    state.violation = state.batch.violations[0] = violation
    state.cost = state.batch.costs[0, 0] = cost


@inline
def settle_move(state: TrajectoryState, keep: bool, succeeded: bool) -> None:
    point = state.batch
    state.settle(point.genomes[0], keep, succeeded)
    # Indexing, since a branch here would be mispredicted half of the time.
    violation = (state.violation, point.violations[0])[int(keep)]
    set_current_score(state, violation, (state.cost, point.costs[0, 0])[int(keep)])


@inline
def block_ends(state: TrajectoryState) -> bool:
    ended = state.tried >= state.block
    state.tried *= not ended
    return ended
