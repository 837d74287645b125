"""The state of a run: the budget spent, the best ever seen, and when to stop."""

from typing import Annotated

import numpy as np
from pydantic import AfterValidator

from evorun.compiled import Array, State, Struct, inline
from evorun.engine.population import Population, outranks
from evorun.settings import MAX_COUNT, Count, NonNegative, Positive, Real, Settings

# A run whose first evaluations all fail has a broken objective, not a hard one.
FAILURES_BEFORE_GIVING_UP = 1000

STOP_REASONS = (
    None,
    "target",
    "evaluations",
    "generations",
    "stagnation",
    "converged",
    "no_valid_evaluation",
)
RUNNING, TARGET, EVALUATIONS, GENERATIONS, STAGNATION, SELF_STOPPED, NOTHING_VALID = range(7)


def _in_pairs(spans: list[int]) -> list[int]:
    if not spans or len(spans) % 2 or spans != sorted(spans):
        raise ValueError("should be one number, or pairs of numbers in rising order")
    return spans


class Termination(Settings):
    """The `termination` settings. The first limit to be reached stops the run."""

    evaluations: Count | None
    generations: Count | None
    seconds: Positive | None
    target: Real | None
    stagnation: Count | None
    tolerance: NonNegative
    # Where the clock stopped a recorded run. Its replay stops there, whatever the time.
    # Of a resumed noisy run, a list: where each set of its closing draws began and ended, in turn.
    replay_evaluations: Count | Annotated[list[Count], AfterValidator(_in_pairs)] | None = None

    @property
    def most_evaluations(self) -> int:
        replay = self.replay_evaluations
        last = replay[-1] if isinstance(replay, list) else replay
        return min(self.evaluations or MAX_COUNT, last or MAX_COUNT)

    @property
    def deadline(self) -> float:
        return np.inf if self.replay_evaluations or self.seconds is None else self.seconds

    def evaluations_within(self, generation_size: int) -> int | None:
        """The budget as a count of evaluations. None if only the clock limits the run."""
        budgets = (self.evaluations, (self.generations or 0) * generation_size)
        return min(filter(None, budgets), default=None)

    def limits(self, sign: float) -> "Limits":
        return Limits(
            evaluations=self.most_evaluations,
            generations=self.generations or MAX_COUNT,
            target_cost=-np.inf if self.target is None else sign * self.target,
            stagnation=self.stagnation or MAX_COUNT,
            tolerance=self.tolerance,
        )


class Limits(Struct):
    """The termination settings, as the compiled loop reads them."""

    evaluations: int
    generations: int
    target_cost: float
    stagnation: int
    tolerance: float
    next_change: int = MAX_COUNT
    # Whether a pause waits for the batch, so that all of it can be scored at once.
    whole_batches: bool = False


class RunState(State):
    """The engine's counters and the best so far, which are the same for every method."""

    best: Population
    # With several objectives: the best front so far. `best` then has only its hypervolume.
    front: Population
    # What bounds that, as costs. NaN until it is known.
    reference: Array
    evaluations: int = 0
    invalid: int = 0
    generations: int = 0
    evaluations_at_generation_end: int = 0
    # Whether a batch has been asked for and not yet told, and how much of it is scored.
    pending: bool = False
    scored: int = 0
    converged: bool = False
    # Of the problem, so far.
    changes: int = 0
    stagnant_generations: int = 0
    cost_at_last_gain: float = np.inf
    violation_at_last_gain: float = np.inf


@inline
def end_generation(run_state: RunState, tolerance: float) -> None:
    run_state.generations += 1
    run_state.evaluations_at_generation_end = run_state.evaluations
    violation, cost = run_state.best.violations[0], run_state.best.costs[0, 0]
    if outranks(
        violation, cost, run_state.violation_at_last_gain, run_state.cost_at_last_gain - tolerance
    ):
        run_state.violation_at_last_gain, run_state.cost_at_last_gain = violation, cost
        run_state.stagnant_generations = 0
    else:
        run_state.stagnant_generations += 1


@inline
def change_is_due(run_state: RunState, limits: Limits) -> bool:
    """Between two batches. A method that has converged does not wait for it."""
    return not run_state.pending and (
        run_state.evaluations >= limits.next_change or run_state.converged
    )


@inline
def stop_code(run_state: RunState, limits: Limits) -> int:
    """Only the evaluation budget ends a batch early, so pauses cannot change where a run stops."""
    spent = run_state.evaluations >= limits.evaluations
    if run_state.pending and not spent:
        return RUNNING
    if run_state.best.costs[0, 0] <= limits.target_cost and run_state.best.violations[0] == 0.0:
        return TARGET
    if run_state.invalid == run_state.evaluations >= FAILURES_BEFORE_GIVING_UP:
        return NOTHING_VALID
    if spent:
        return EVALUATIONS
    if run_state.generations >= limits.generations:
        return GENERATIONS
    if run_state.stagnant_generations >= limits.stagnation:
        return STAGNATION
    return SELF_STOPPED if run_state.converged and limits.next_change == MAX_COUNT else RUNNING
