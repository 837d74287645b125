"""The one ask/tell loop. It is compiled if all its routines are, and interpreted otherwise."""

from evorun.compiled import Routine, State, kernel
from evorun.engine.evaluation import clear_violations
from evorun.engine.interfaces import CONVERGED, MID_GENERATION
from evorun.engine.logbook import ALL_GENERATIONS_UNTIL, Logbook, enter_generation, enter_scores
from evorun.engine.population import Population
from evorun.engine.run_state import (
    RUNNING,
    Limits,
    RunState,
    change_is_due,
    end_generation,
    stop_code,
)
from evorun.engine.tables import is_logged, room


class Loop(State):
    """All that `advance` needs: the run's state, and a routine for each of its steps."""

    run_state: RunState
    batch: Population
    population: Population
    ask: Routine
    tell: Routine
    objective: Routine
    confirm: Routine
    inspect: Routine
    update_front: Routine
    observe: Routine
    limits: Limits
    logbook: Logbook


@kernel
def advance(loop: Loop, pause_at: int) -> None:
    """Run until the search stops, a log buffer fills, a change is due or `pause_at` is reached.

    All that is needed to go on is in the state, so results do not depend on where pauses fall.
    """
    run_state, batch, logbook, limits = loop.run_state, loop.batch, loop.logbook, loop.limits
    pause_at = min(pause_at, limits.evaluations)
    while stop_code(run_state, limits) == RUNNING:
        allowance = min(pause_at - run_state.evaluations, room(logbook.improvements))
        if allowance <= 0 or change_is_due(run_state, limits):
            return
        if not run_state.pending:
            loop.ask()
            if not 0 < batch.size <= len(batch.genomes):
                raise ValueError("ask must set batch.size between 1 and the batch's capacity")
            run_state.pending, run_state.scored = True, 0
        if limits.whole_batches:
            allowance = min(limits.evaluations - run_state.evaluations, room(logbook.improvements))
        stop = min(batch.size, run_state.scored + allowance)
        clear_violations(batch, run_state.scored, stop)
        loop.objective(batch, run_state.scored, stop)
        enter_scores(logbook, run_state, batch, stop, loop.confirm, loop.inspect)
        if stop < batch.size:
            continue
        run_state.pending = False
        outcome = loop.tell()
        if outcome == MID_GENERATION:
            continue
        run_state.converged = outcome == CONVERGED
        loop.update_front()
        end_generation(run_state, limits.tolerance)
        if is_logged(run_state.generations, ALL_GENERATIONS_UNTIL):
            enter_generation(logbook, run_state, loop.population, run_state.generations)
        if loop.observe(run_state.generations) or room(logbook.generations) == 0:
            return
