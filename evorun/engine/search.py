"""An experiment's parts, assembled into a search in memory."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evorun.compiled import Array, Routine
from evorun.compiled.callbacks import raising_python_errors
from evorun.engine.confirmation import Validator, no_validator
from evorun.engine.evaluation import (
    after_repair,
    objective_for,
    points_of,
    shared_out,
    through_decoder,
)
from evorun.engine.fronts import FrontArchive, no_front
from evorun.engine.improvement import Improver
from evorun.engine.interfaces import (
    Algorithm,
    AlgorithmState,
    CachesCosts,
    Encoding,
    Problem,
    Task,
    is_built_in,
)
from evorun.engine.logbook import (
    ALL_GENERATIONS_UNTIL,
    enter_generation,
    enter_improvement,
    open_logbook,
)
from evorun.engine.loop import Loop, advance
from evorun.engine.observers import all_of, no_inspector
from evorun.engine.population import Population, best_member, copy_member, is_better
from evorun.engine.protocols import (
    HasDetails,
    RecordsEvaluations,
    change_times_of,
    confirmation_of,
    make_changes,
)
from evorun.engine.random import seeded_stream
from evorun.engine.run_state import STOP_REASONS, RunState, Termination, change_is_due, stop_code
from evorun.engine.scoring import Score, first_score, fitness_sign, objective_sign, score_points
from evorun.engine.snapshot import restore, snapshot, states_in
from evorun.engine.tables import Columns, Observer, drain, is_logged
from evorun.engine.undeclared_noise import watch_for_noise
from evorun.settings import MAX_COUNT
from evorun.user_code import shielded

Watcher = Callable[[Algorithm, Task, AlgorithmState], Observer]
# The capabilities that hold whatever the encoding.
FORMLESS = ("examples", "sample", "responses")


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


class Search:
    """One run in memory: the loop, with the method's state and the objective linked into it."""

    def __init__(self, experiment: Experiment, seed: int, cores: int = 1) -> None:
        problem, algorithm = experiment.problem.for_one_run(seed), experiment.algorithm
        self.experiment, self.seed, self.cores = experiment, seed, cores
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
        self.thread_pool = task.thread_pool
        self.state = state = algorithm.init(task)
        self.observers = [watch(algorithm, task, state) for watch in experiment.watchers]
        front_size = max(algorithm.archive_size, len(state.population.genomes))
        front = task.population(front_size if problem.objectives > 1 else 0)
        reference = np.array(problem.reference_point or [np.nan] * problem.objectives, float)
        reference *= objective_sign(problem)
        self.run_state = RunState(best=task.population(1), front=front, reference=reference)
        self._stage_column = [vars(state)["stage_column"]] if algorithm.stage_names else []
        self._own_columns = [*self._stage_column, algorithm.logged(state)]
        self._changes_made, self._is_timed_out = 0, False
        points = state.batch
        if self.encoding.decoder(problem.space):
            points = points_of(state.batch, problem.space.row())
        objective = self._whole_objective(algorithm, task, points)
        self._validator = None
        if problem.objectives == 1 and (confirmation := confirmation_of(problem)):
            self._validator = Validator(
                problem, confirmation, state.batch, points, self.run_state.best
            )
            self._own_columns.append(self._validator.log)
        diversity = task.space.diversity().link(state.population.genomes, task.space.row())
        signs = objective_sign(problem), fitness_sign(problem)
        logbook = open_logbook(signs, diversity, self._own_columns, self._stage_column)
        logbook.provisional = self._validator is not None
        inspector = self._inspector()
        logbook.inspected = inspector is not None
        self._front_archive = None
        if problem.objectives > 1:
            self._front_archive = FrontArchive(self.run_state, logbook, algorithm, state)
        self.loop = Loop(
            run_state=self.run_state,
            batch=state.batch,
            population=state.population,
            ask=Routine(algorithm.ask, state).link(),
            tell=Routine(algorithm.tell, state).link(),
            objective=objective,
            confirm=self._validator.routine if self._validator else no_validator(),
            inspect=inspector or no_inspector(),
            update_front=self._front_archive.routine() if self._front_archive else no_front(),
            observe=all_of(self.observers).link(0),
            limits=experiment.termination.limits(fitness_sign(problem)),
            logbook=logbook,
        )
        self.catch_up()

    def _inspector(self) -> Routine | None:
        """(member): look at each score of the batch as it is counted."""
        self._recent_scores = watch_for_noise(self.problem, self.state.batch)
        return self._recent_scores.routine if self._recent_scores else None

    def _task(self, experiment: Experiment, seed: int) -> Task:
        problem, space = self.problem, experiment.encoding.genome_space(self.problem.space)
        direct = experiment.encoding.decoder(problem.space) is None
        return Task(
            space=space,
            rng=seeded_stream(seed),
            maximize=problem.maximize,
            objectives=problem.objectives,
            operators=experiment.operators,
            initial=experiment.initial,
            traits=problem.traits,
            cores=self.threads,
            capability=lambda name: (
                problem.capability(name) if direct or name in FORMLESS else None
            ),
        )

    def _whole_objective(self, algorithm: Algorithm, task: Task, points: Population) -> Routine:
        """Local search, decoding and the problem's objective, with a copy for each thread."""
        problem, batch, copies = self.problem, self.state.batch, []
        improver, parts = Improver(batch), (algorithm, *task.operators.values())
        repair = (lambda: None) if all(map(is_built_in, parts)) else task.space.repair
        for _ in range(self.threads):
            objective = problem.objective()
            if decode := self.encoding.decoder(problem.space):
                objective = through_decoder(objective, decode, batch, points)
            if self._local_search:
                objective = after_repair(objective, repair(), batch)
                objective = improver.before(
                    objective_for(batch, objective), self._local_search.routine(task)
                )
            copies.append(after_repair(objective, repair(), batch))
        objective = objective_for(
            batch, shared_out(copies, batch, task.thread_pool) if copies[1:] else copies[0]
        )
        if self._local_search:
            self._own_columns.append(improver.log)
            objective = improver.counted(objective)
        objective = algorithm.incremental(
            task, self.state, objective_for(batch, objective), self.run_state.best
        )
        return objective_for(batch, objective)

    def saved_state(self) -> dict[str, Any]:
        return snapshot(self.loop)

    def restore(self, saved: Mapping[str, Any]) -> None:
        restore(self.loop, saved)

    @property
    def is_whole(self) -> bool:
        """After an error: one in the objective leaves the state so, but one in tell may not."""
        return self.run_state.pending

    def catch_up(self) -> None:
        """Bring the problem to where the run's state has it, as after restoring a checkpoint."""
        if self._changes_made < self.run_state.changes:
            make_changes(self.problem, self._changes_made, self.run_state.changes)
        self._changes_made = self.run_state.changes
        self.loop.limits.next_change = (*change_times_of(self.problem), MAX_COUNT)[
            self.run_state.changes
        ]

    def _change_problem(self) -> None:
        """Scoring again what the method holds is not counted against its budget."""
        run_state = self.run_state
        run_state.changes, run_state.converged = run_state.changes + 1, False
        self.catch_up()
        states = [state for _, state in states_in(self.loop, "", set())]
        # The run's best comes first, and another may now be better than it.
        for group in (state for state in states if isinstance(state, Population)):
            # A record of one member has no size.
            rows = np.flatnonzero(group.violations[: group.size or 1] < np.inf)
            if len(rows):
                scores = score_points(self.problem, list(map(self._point, group.genomes[rows])))
                group.costs[rows], group.violations[rows] = scores.costs, scores.violations
                if is_better(group, row := int(rows[best_member(scores)]), run_state.best, 0):
                    copy_member(group, row, run_state.best, 0)
        for state in states:
            if isinstance(state, CachesCosts):
                state.costs_changed()
        run_state.violation_at_last_gain, run_state.stagnant_generations = np.inf, 0
        enter_improvement(self.loop.logbook, run_state)

    def advance(self, evaluations: int) -> None:
        """Spend at most this many evaluations. Drain the logs before the next call."""
        pause_at = self.run_state.evaluations + evaluations
        while not self.stop_reason and change_is_due(self.run_state, self.loop.limits):
            self._change_problem()
        with raising_python_errors(), shielded():
            advance(self.loop, pause_at)

    @property
    def compiled(self) -> bool:
        return not (self.loop.interpreted or self._plain_objective)

    @property
    def stop_reason(self) -> str | None:
        reason = STOP_REASONS[stop_code(self.run_state, self.loop.limits)]
        return reason or ("seconds" if self._is_timed_out else None)

    def seconds_needed(self, elapsed: float) -> float:
        """How long the run would last in all, if it were timed out now."""
        return elapsed

    def time_out(self) -> None:
        self._is_timed_out = True

    @property
    def replay_evaluations(self) -> int | list[int] | None:
        """What a replay needs as that setting. None if the other settings are enough."""
        return self.run_state.evaluations if self._is_timed_out else None

    @property
    def generations(self) -> int:
        """Counting one that has begun but not ended."""
        run_state = self.run_state
        return run_state.generations + (
            run_state.evaluations > run_state.evaluations_at_generation_end
        )

    @property
    def best(self) -> Score | None:
        return first_score(self.run_state.best, self.problem)

    def _point(self, genome: Array) -> Array:
        if (decode := self.encoding.decoder(self.problem.space)) is None:
            return genome.copy()
        point = self.problem.space.row()
        decode(genome.copy(), point)
        return point

    @property
    def best_genome(self) -> Array:
        return np.array(self.run_state.best.genomes[0])

    @property
    def best_point(self) -> Array:
        return self._validator.best_point if self._validator else self._point(self.best_genome)

    def details(self) -> dict[str, Any]:
        return self.problem.details(self.best_point) if isinstance(self.problem, HasDetails) else {}

    def uncertainty(self, of_each_point: bool = False) -> dict[str, Any]:
        """Keys that go with the best fitness in the summary, or in solution.json."""
        return {}

    @property
    def notes(self) -> list[str]:
        return self._recent_scores.notes(self.problem) if self._recent_scores else []

    def best_members(self, count: int) -> list[Array]:
        """The points of the population's best, without doubles and failures."""
        group = self.state.population
        ranked = np.lexsort((group.costs[: group.size, 0], group.violations[: group.size]))
        distinct = {group.costs[at, 0]: at for at in ranked[group.violations[ranked] < np.inf]}
        return [self._point(group.genomes[at]) for at in list(distinct.values())[:count]]

    @property
    def shortlist_artifacts(self) -> dict[str, str]:
        return self._validator.artifacts() if self._validator else {}

    @property
    def effort(self) -> dict[str, int]:
        counted = {"confirmations": self._validator.log.confirmations} if self._validator else {}
        own = self.problem.effort() if isinstance(self.problem, RecordsEvaluations) else {}
        return own | counted

    @property
    def front(self) -> tuple[list[Array], Array]:
        """Its points, and their objectives."""
        front = self.run_state.front
        points = list(map(self._point, front.genomes[: front.size]))
        return points, objective_sign(self.problem) * front.costs[: front.size]

    def _with_stage_names(self, rows: Columns) -> Columns:
        if names := self.experiment.algorithm.stage_names:
            rows["stage"] = np.array([name.encode() for name in names], object)[rows["stage"]]
        return rows

    def drain_generations(self) -> Columns:
        return self._with_stage_names(drain(self.loop.logbook.generations, *self._own_columns))

    def drain_improvements(self) -> Columns:
        return self._with_stage_names(drain(self.loop.logbook.improvements, *self._stage_column))

    def closing_improvements(self) -> Columns:
        return self.drain_improvements()

    @property
    def _has_unlogged_end(self) -> bool:
        logged = is_logged(self.generations, ALL_GENERATIONS_UNTIL)
        return self.generations > self.run_state.generations or not logged

    def closing_generation(self) -> Columns:
        """A row for the last generation, if the loop has not logged it."""
        run_state, group = self.run_state, self.loop.population
        if self._has_unlogged_end:
            if group.size == 0:
                batch = self.loop.batch
                group = Population(
                    genomes=batch.genomes,
                    costs=batch.costs,
                    violations=batch.violations,
                    size=run_state.scored,
                )
            if self._front_archive:
                self._front_archive.close()
            enter_generation(self.loop.logbook, run_state, group, self.generations)
        return self.drain_generations()
