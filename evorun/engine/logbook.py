"""The rows of generations.csv and improvements.csv, made inside the loop."""

import math
from collections.abc import Sequence

import numpy as np

from evorun.compiled import Routine, State, Struct, inline, kernel
from evorun.engine.evaluation import settle_score
from evorun.engine.population import (
    Population,
    best_member,
    copy_member,
    has_failed,
    is_better,
    outranks,
)
from evorun.engine.run_state import RunState
from evorun.engine.tables import Table, append, table_of

# With more, their text outgrows what the allocator keeps at hand, and each write faults in pages.
BUFFERED_ROWS = 700
ALL_GENERATIONS_UNTIL = 1_000_000


class GenerationRow(Struct):
    """The engine's own columns of generations.csv."""

    generation: int = 0
    evaluations: int = 0
    seconds: float = np.nan
    best_so_far: float = np.nan
    best: float = np.nan
    mean: float = np.nan
    std: float = np.nan
    worst: float = np.nan
    diversity: float = np.nan
    invalid: int = 0


class ImprovementRow(Struct):
    """The columns of improvements.csv."""

    evaluations: int = 0
    best_fitness: float = np.nan
    violation: float = np.nan


class StageColumn(State):
    """The further column of both logs for a method in stages: the number of the present one."""

    stage: int = 0


class Logbook(Struct):
    """The rows of both logs that are not yet written."""

    # These turn an objective, and the run's fitness, into a cost. They differ only for a front.
    objective_sign: float
    sign: float
    diversity: Routine
    generations: Table
    improvements: Table
    # Whether a score must be confirmed before it counts as the best.
    provisional: bool = False
    # Whether each score is shown to the loop's `inspect`.
    inspected: bool = False


def open_logbook(
    signs: tuple[float, float],
    diversity: Routine,
    own_columns: Sequence[Struct],
    stage_column: Sequence[Struct],
) -> Logbook:
    return Logbook(
        objective_sign=signs[0],
        sign=signs[1],
        diversity=diversity,
        generations=table_of(GenerationRow(), BUFFERED_ROWS, *own_columns),
        improvements=table_of(ImprovementRow(), BUFFERED_ROWS, *stage_column),
    )


@inline
def enter_improvement(logbook: Logbook, run_state: RunState) -> None:
    row = logbook.improvements.row
    row.evaluations = run_state.evaluations
    row.best_fitness = logbook.sign * run_state.best.costs[0, 0]
    row.violation = run_state.best.violations[0]
    append(logbook.improvements)


@inline
def enter_scores(
    logbook: Logbook,
    run_state: RunState,
    batch: Population,
    stop: int,
    confirm: Routine,
    inspect: Routine,
) -> None:
    """Count the newly scored members of the batch, and keep any that is the best so far."""
    for member in range(run_state.scored, stop):
        settle_score(batch, member, logbook.objective_sign)
        run_state.evaluations += 1
        if logbook.provisional:
            if confirm(member):
                enter_improvement(logbook, run_state)
        elif is_better(batch, member, run_state.best, 0) and batch.costs.shape[1] == 1:
            copy_member(batch, member, run_state.best, 0)
            enter_improvement(logbook, run_state)
        if logbook.inspected:
            inspect(member)
        run_state.invalid += has_failed(batch, member)
    run_state.scored = stop


@kernel
def enter_generation(
    logbook: Logbook, run_state: RunState, group: Population, generation: int
) -> None:
    """Describe the valid members. What has no finite value is written as an empty cell."""
    best = best_member(group)
    # Sums are taken about the best cost, so that a tight population loses no digits.
    origin = group.costs[best, 0]
    worst = group.violations[best], origin
    valid, total, squares = 0, 0.0, 0.0
    for member in range(group.size):
        if not has_failed(group, member):
            excess = group.costs[member, 0] - origin
            valid += 1
            total += excess
            squares += excess * excess
            score = group.violations[member], group.costs[member, 0]
            worst = score if outranks(*worst, *score) else worst
    mean = total / valid
    row = logbook.generations.row
    row.generation = generation
    row.evaluations = run_state.evaluations
    row.invalid = run_state.invalid
    row.best_so_far = logbook.sign * run_state.best.costs[0, 0]
    row.best = logbook.sign * origin
    row.mean = logbook.sign * (origin + mean)
    row.std = math.sqrt(abs(squares / valid - mean * mean))
    row.worst = logbook.sign * worst[1]
    if group.costs.shape[1] > 1:
        row.best = row.mean = row.std = row.worst = np.nan
    row.diversity = logbook.diversity(group.genomes[: group.size], group.genomes[best])
    append(logbook.generations)
