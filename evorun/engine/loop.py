"""The one ask/tell loop. It is compiled if all its routines are, and interpreted otherwise."""

from evorun.compiled import Routine, State, kernel
from evorun.engine.evaluation import clear_violations
from evorun.engine.interfaces import CONVERGED, MID_GENERATION
from evorun.engine.ledger import RUNNING, Ledger, Limits, change_is_due, end_generation, stop_code
from evorun.engine.logbook import ALL_GENERATIONS_UNTIL, Logbook, enter_generation, enter_scores
from evorun.engine.population import Population
from evorun.engine.tables import is_logged, room


class Loop(State):
    ledger: Ledger
    batch: Population
    population: Population
    ask: Routine
    tell: Routine
    objective: Routine
    confirm: Routine
    judge_front: Routine
    observe: Routine
    limits: Limits
    logbook: Logbook


@kernel
def advance(loop: Loop, pause_at: int) -> None:
    """Run until the search stops, a log buffer fills, a change is due or `pause_at` is reached.

    All that is needed to go on is in the state, so results do not depend on where pauses fall.
    """
    ledger, batch, logbook, limits = loop.ledger, loop.batch, loop.logbook, loop.limits
    pause_at = min(pause_at, limits.evaluations)
    while stop_code(ledger, limits) == RUNNING:
        allowance = min(pause_at - ledger.evaluations, room(logbook.improvements))
        if allowance <= 0 or change_is_due(ledger, limits):
            return
        if not ledger.pending:
            loop.ask()
            if not 0 < batch.size <= len(batch.genomes):
                raise ValueError("ask must set batch.size between 1 and the batch's capacity")
            ledger.pending, ledger.scored = True, 0
        if limits.whole_batches:
            allowance = min(limits.evaluations - ledger.evaluations, room(logbook.improvements))
        stop = min(batch.size, ledger.scored + allowance)
        clear_violations(batch, ledger.scored, stop)
        loop.objective(batch, ledger.scored, stop)
        enter_scores(logbook, ledger, batch, stop, loop.confirm)
        if stop < batch.size:
            continue
        ledger.pending = False
        outcome = loop.tell()
        if outcome == MID_GENERATION:
            continue
        ledger.converged = outcome == CONVERGED
        loop.judge_front()
        end_generation(ledger, limits.tolerance)
        if is_logged(ledger.generations, ALL_GENERATIONS_UNTIL):
            enter_generation(logbook, ledger, loop.population, ledger.generations)
        if loop.observe(ledger.generations) or room(logbook.generations) == 0:
            return
