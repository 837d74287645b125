"""The compiled half of a search in stages: it hands out batches, and runs CMA-ES by itself."""

from evorun.algorithms.numeric.cmaes import CMAState
from evorun.algorithms.numeric.line_search import LineSearch, propose_point, record_point
from evorun.algorithms.staged.unit_cube import Scale, write_genes
from evorun.compiled import Array, Routine, State, inline, kernel
from evorun.compiled.callbacks import Callback, call_back
from evorun.engine.interfaces import CONVERGED, GENERATION_END, MID_GENERATION, AlgorithmState
from evorun.engine.logbook import StageColumn
from evorun.engine.population import Population, copy_genes, copy_member, copy_score

STAGE_NAMES = ("start", "rbf", "sqp", "levenberg_marquardt", "lq_cmaes", "cmaes", "line_search")
CMAES, LINE_SEARCH = STAGE_NAMES.index("cmaes"), STAGE_NAMES.index("line_search")


class Progress(State):
    """The counters that both halves read."""

    spent: int = 0
    # A compiled stage goes on until it ends, or until this many evaluations are spent.
    until: int = 0
    # The rows of the present stage's points, and how many of those have been scored.
    rows: int = 0
    scored: int = 0
    generation_start: int = 0


class StagedState(AlgorithmState):
    """Points are proposed in the unit cube, and `batch` has the genes of the next few."""

    progress: Progress
    stage_column: StageColumn
    scale: Scale
    # The user's starting solutions, which are evaluated exactly as they were given.
    initial: Array
    generation_size: int
    # It takes in the results of `queue`, and then fills that again or starts a compiled stage.
    schedule: Callback
    queue: Population
    cma: CMAState
    sample: Routine
    learn: Routine
    line_search: LineSearch


@inline
def _proposed(state: StagedState) -> Population:
    return state.cma.batch if state.stage_column.stage == CMAES else state.queue


@inline
def _propose(state: StagedState) -> None:
    column, progress, queue = state.stage_column, state.progress, state.queue
    has_ended = state.cma.ended if column.stage == CMAES else state.line_search.lines_left == 0
    if has_ended or progress.spent >= progress.until:
        call_back(state.schedule, 0, 0)
    if column.stage == CMAES:
        state.sample()
    elif column.stage == LINE_SEARCH:
        queue.size = 1
        propose_point(state.line_search, state.cma.best_of_run, queue.genomes[0])
    progress.rows, progress.scored = _proposed(state).size, 0


@kernel
def next_batch(state: StagedState) -> None:
    progress, batch = state.progress, state.batch
    if progress.scored == progress.rows:
        _propose(state)
    points = _proposed(state).genomes
    batch.size = min(progress.rows - progress.scored, len(batch.genomes))
    for row in range(batch.size):
        if progress.spent + row < len(state.initial):
            copy_genes(state.initial[progress.spent + row], batch.genomes[row])
        else:
            write_genes(state.scale, points[progress.scored + row], batch.genomes[row])


@kernel
def take_scores(state: StagedState) -> int:
    """A generation ends with the first whole step after which it has enough evaluations."""
    progress, batch, proposed = state.progress, state.batch, _proposed(state)
    for row in range(batch.size):
        copy_score(batch, row, proposed, progress.scored + row)
        # The log describes the generation's latest evaluations.
        count = progress.spent + row - progress.generation_start
        copy_member(batch, row, state.population, count % len(state.population.genomes))
        state.population.size = min(count + 1, len(state.population.genomes))
    progress.scored += batch.size
    progress.spent += batch.size
    if progress.scored < progress.rows:
        return MID_GENERATION
    if state.stage_column.stage == CMAES:
        state.learn()
    elif state.stage_column.stage == LINE_SEARCH:
        record_point(state.line_search, state.cma.best_of_run, proposed)
    is_over = state.cma.ended and not state.cma.restarts.enabled
    if progress.spent - progress.generation_start < state.generation_size and not is_over:
        return MID_GENERATION
    progress.generation_start = progress.spent
    return CONVERGED if is_over else GENERATION_END
