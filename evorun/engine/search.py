"""An experiment's parts, assembled into a search in memory."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evorun.compiled import Array, Routine, State, Struct, kernel
from evorun.compiled.callbacks import raising_python_errors
from evorun.engine.confirmation import Referee, no_referee
from evorun.engine.evaluation import (
    objective_for,
    points_of,
    shared_out,
    through_decoder,
)
from evorun.engine.fronts import FrontJudge, no_front
from evorun.engine.improvement import Improver
from evorun.engine.interfaces import Algorithm, AlgorithmState, Encoding, Problem, Task
from evorun.engine.ledger import STOP_REASONS, Ledger, Termination, change_is_due, stop_code
from evorun.engine.logbook import (
    ALL_GENERATIONS_UNTIL,
    enter_generation,
    enter_improvement,
    open_logbook,
)
from evorun.engine.loop import Loop, advance
from evorun.engine.moves import Reversal, with_move_scoring
from evorun.engine.population import Population, best_member, copy_member, is_better
from evorun.engine.random import seeded_stream
from evorun.engine.scoring import Score, first_score, fitness_sign, objective_sign, score_points
from evorun.engine.snapshot import states_in
from evorun.engine.tables import Columns, Observer, drain, is_logged
from evorun.settings import MAX_COUNT
from evorun.user_code import shielded

Watcher = Callable[[Algorithm, Task, AlgorithmState], Observer]
# The capabilities that hold whatever the encoding.
FORMLESS = ("examples", "sample")


@dataclass(frozen=True)
class Experiment:
    """All that decides a run, but for its seed."""

    problem: Problem
    encoding: Encoding
    algorithm: Algorithm
    operators: Mapping[str, Any]
    termination: Termination
    initial: Array
    watchers: tuple[Watcher, ...] = ()
    # How the file of starting solutions was read.
    notes: Sequence[str] = ()


class _Pair(State):
    first: Routine
    second: Routine


@kernel
def _observe_nothing(_: Struct, generation: int) -> bool:
    return False


@kernel
def _observe_both(pair: _Pair, generation: int) -> bool:
    return bool(pair.first(generation) | pair.second(generation))


def _all_of(observers: list[Observer]) -> Routine:
    routines = [observer.after_generation for observer in observers]
    joined = routines.pop() if routines else Routine(_observe_nothing, Struct())
    for routine in routines:
        joined = Routine(_observe_both, _Pair(first=routine.link(0), second=joined.link(0)))
    return joined


class Search:
    def __init__(self, experiment: Experiment, seed: int, cores: int = 1) -> None:
        problem, algorithm = experiment.problem.for_one_run(seed), experiment.algorithm
        self.problem, self.encoding = problem, experiment.encoding
        self._local_search = experiment.operators.get("local_search")
        if algorithm.applies_local_search:
            self._local_search = None
        self._plain_objective = problem.objective().interpreted
        # Improving a batch is always worth sharing out.
        useful = (
            cores if self._local_search and not algorithm.moves_one_point else algorithm.max_threads
        )
        self.threads = 1 if self._plain_objective else min(cores, useful)
        task = self._task(experiment, seed)
        self.team = task.team
        self.state = state = algorithm.init(task)
        self.observers = [watch(algorithm, task, state) for watch in experiment.watchers]
        front = task.population(len(state.population.genomes) if problem.objectives > 1 else 0)
        reference = np.array(problem.reference_point or [np.nan] * problem.objectives, float)
        reference *= objective_sign(problem)
        self.ledger = Ledger(best=task.population(1), front=front, reference=reference)
        self._own_columns = [algorithm.logged(state)]
        self._changes_made = 0
        points = state.batch
        if self.encoding.decoder(problem.space):
            points = points_of(state.batch, problem.space.row())
        objective = self._whole_objective(task, points)
        self._referee = None
        if problem.objectives == 1 and (confirmation := problem.confirmation()):
            self._referee = Referee(problem, confirmation, state.batch, points, self.ledger.best)
            self._own_columns.append(self._referee.log)
        diversity = task.space.diversity().link(state.population.genomes, task.space.row())
        signs = objective_sign(problem), fitness_sign(problem)
        logbook = open_logbook(signs, diversity, *self._own_columns)
        logbook.provisional = self._referee is not None
        self._judge = None
        if problem.objectives > 1:
            self._judge = FrontJudge(self.ledger, logbook)
        self.loop = Loop(
            ledger=self.ledger,
            batch=state.batch,
            population=state.population,
            ask=Routine(algorithm.ask, state).link(),
            tell=Routine(algorithm.tell, state).link(),
            objective=objective,
            confirm=self._referee.routine if self._referee else no_referee(),
            judge_front=self._judge.routine(state.population) if self._judge else no_front(),
            observe=_all_of(self.observers).link(0),
            limits=experiment.termination.limits(fitness_sign(problem)),
            logbook=logbook,
        )
        self.catch_up()

    def _task(self, experiment: Experiment, seed: int) -> Task:
        problem, space = self.problem, experiment.encoding.genome_space(self.problem.space)
        direct = experiment.encoding.decoder(problem.space) is None
        walking = direct and experiment.algorithm.moves_one_point and not self._local_search
        reversal = None
        if walking and problem.capability("reversal_change"):
            reversal = Reversal(position=np.zeros(space.length, np.uint32), deferred=True)
        return Task(
            space=space,
            rng=seeded_stream(seed),
            maximize=problem.maximize,
            objectives=problem.objectives,
            operators=experiment.operators,
            initial=experiment.initial,
            cores=self.threads,
            capability=lambda name: (
                problem.capability(name) if direct or name in FORMLESS else None
            ),
            reversal=reversal,
        )

    def _whole_objective(self, task: Task, points: Population) -> Routine:
        """Local search, decoding and the problem's objective, with a copy for each thread."""
        problem, batch, copies = self.problem, self.state.batch, []
        improver = Improver(batch)
        for _ in range(self.threads):
            objective = problem.objective()
            if decode := self.encoding.decoder(problem.space):
                objective = through_decoder(objective, decode, batch, points)
            if self._local_search:
                objective = improver.before(
                    objective_for(batch, objective), self._local_search.routine(task)
                )
            copies.append(objective)
        objective = objective_for(
            batch, shared_out(copies, batch, task.team) if copies[1:] else copies[0]
        )
        if self._local_search:
            self._own_columns.append(improver.log)
            objective = improver.counted(objective)
        elif task.reversal:
            change, sign = problem.capability("reversal_change"), objective_sign(problem)
            objective = with_move_scoring(objective, change, task.reversal, self.ledger.best, sign)
        return objective_for(batch, objective)

    def catch_up(self) -> None:
        """Bring the problem to where the ledger has it, as after restoring a checkpoint."""
        for number in range(self._changes_made, self.ledger.changes):
            self.problem.change(number)
        self._changes_made = self.ledger.changes
        self.loop.limits.next_change = (*self.problem.change_times, MAX_COUNT)[self.ledger.changes]

    def _change_problem(self) -> None:
        """Scoring again what the method holds is not counted against its budget."""
        ledger = self.ledger
        ledger.changes, ledger.converged = ledger.changes + 1, False
        self.catch_up()
        states = [state for _, state in states_in(self.loop, "", set())]
        # The ledger's best comes first, and another may now be better than it.
        for group in (state for state in states if isinstance(state, Population)):
            # A record of one member has no size.
            rows = np.flatnonzero(group.violations[: group.size or 1] < np.inf)
            if len(rows):
                scores = score_points(self.problem, list(map(self._point, group.genomes[rows])))
                group.costs[rows], group.violations[rows] = scores.costs, scores.violations
                if is_better(group, row := int(rows[best_member(scores)]), ledger.best, 0):
                    copy_member(group, row, ledger.best, 0)
        for state in states:
            getattr(state, "costs_changed", lambda: None)()
        ledger.violation_at_last_gain, ledger.stagnant_generations = np.inf, 0
        enter_improvement(self.loop.logbook, ledger)

    def advance(self, evaluations: int) -> None:
        """Spend at most this many evaluations. Drain the logs before the next call."""
        pause_at = self.ledger.evaluations + evaluations
        while not self.stop_reason and change_is_due(self.ledger, self.loop.limits):
            self._change_problem()
        with raising_python_errors(), shielded():
            advance(self.loop, pause_at)

    @property
    def compiled(self) -> bool:
        return not (self.loop.interpreted or self._plain_objective)

    @property
    def stop_reason(self) -> str | None:
        return STOP_REASONS[stop_code(self.ledger, self.loop.limits)]

    @property
    def generations(self) -> int:
        """Counting one that has begun but not ended."""
        ledger = self.ledger
        return ledger.generations + (ledger.evaluations > ledger.evaluations_at_generation_end)

    @property
    def best(self) -> Score | None:
        return first_score(self.ledger.best, self.problem)

    def _point(self, genome: Array) -> Array:
        if (decode := self.encoding.decoder(self.problem.space)) is None:
            return genome.copy()
        point = self.problem.space.row()
        decode(genome.copy(), point)
        return point

    @property
    def best_point(self) -> Array:
        return (
            self._referee.best_point if self._referee else self._point(self.ledger.best.genomes[0])
        )

    def best_members(self, count: int) -> list[Array]:
        """The points of the population's best, without doubles and failures."""
        group = self.state.population
        ranked = np.lexsort((group.costs[: group.size, 0], group.violations[: group.size]))
        distinct = {group.costs[at, 0]: at for at in ranked[group.violations[ranked] < np.inf]}
        return [self._point(group.genomes[at]) for at in list(distinct.values())[:count]]

    @property
    def shortlist(self) -> list[Array]:
        return self._referee.shortlist if self._referee else []

    @property
    def effort(self) -> dict[str, int]:
        counted = {"confirmations": self._referee.log.confirmations} if self._referee else {}
        return self.problem.effort() | counted

    @property
    def front(self) -> tuple[list[Array], Array]:
        """Its points, and their objectives."""
        front = self.ledger.front
        points = list(map(self._point, front.genomes[: front.size]))
        return points, objective_sign(self.problem) * front.costs[: front.size]

    def drain_generations(self) -> Columns:
        return drain(self.loop.logbook.generations, *self._own_columns)

    def drain_improvements(self) -> Columns:
        return drain(self.loop.logbook.improvements)

    def closing_generation(self) -> Columns:
        """A row for the last generation, if the loop has not logged it."""
        ledger, group = self.ledger, self.loop.population
        logged = is_logged(self.generations, ALL_GENERATIONS_UNTIL)
        if self.generations > ledger.generations or not logged:
            if group.size == 0:
                batch = self.loop.batch
                group = Population(
                    genomes=batch.genomes,
                    costs=batch.costs,
                    violations=batch.violations,
                    size=ledger.scored,
                )
                if self._judge:
                    self._judge.consider(group)
            enter_generation(self.loop.logbook, ledger, group, self.generations)
        return self.drain_generations()
