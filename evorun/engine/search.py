"""An experiment's parts, assembled into a search in memory."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from evorun.compiled import Array, Routine, State, Struct, kernel
from evorun.engine.evaluation import clear_violations, settle_score, shared_out, through_decoder
from evorun.engine.interfaces import Algorithm, AlgorithmState, Encoding, Part, Problem, Task
from evorun.engine.ledger import STOP_REASONS, Ledger, Termination, stop_code
from evorun.engine.logbook import ALL_GENERATIONS_UNTIL, enter_generation, open_logbook
from evorun.engine.loop import Loop, advance
from evorun.engine.population import Population, has_failed
from evorun.engine.random import seeded_stream
from evorun.engine.tables import Columns, Observer, drain, is_logged

Watcher = Callable[[Algorithm, Task, AlgorithmState], Observer]


@dataclass(frozen=True)
class Experiment:
    """All that decides a run, but for its seed."""

    problem: Problem
    encoding: Encoding
    algorithm: Algorithm
    operators: Mapping[str, Part]
    termination: Termination
    initial: Array
    watchers: tuple[Watcher, ...] = ()


@dataclass(frozen=True)
class Score:
    fitness: float
    violation: float


def _sign(problem: Problem) -> float:
    return -1.0 if problem.maximize else 1.0


def _first_score(group: Population, problem: Problem) -> Score | None:
    if has_failed(group, 0):
        return None
    return Score(_sign(problem) * float(group.costs[0, 0]), float(group.violations[0]))


def score_point(problem: Problem, point: Array) -> Score | None:
    """One evaluation outside any run. None if it fails."""
    batch = problem.space.population(1, problem.objectives)
    batch.genomes[0] = point
    clear_violations(batch, 0, 1)
    problem.objective()(batch, 0, 1)
    settle_score(batch, 0, _sign(problem))
    return _first_score(batch, problem)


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
        problem, algorithm = experiment.problem, experiment.algorithm
        self.problem, self._encoding = problem, experiment.encoding
        task = Task(
            space=experiment.encoding.genome_space(problem.space),
            rng=seeded_stream(seed),
            maximize=problem.maximize,
            objectives=problem.objectives,
            operators=experiment.operators,
            initial=experiment.initial,
        )
        self.state = state = algorithm.init(task)
        self.observers = [watch(algorithm, task, state) for watch in experiment.watchers]
        self.ledger = Ledger(best=task.population(1))
        self._own_columns = algorithm.logged(state)
        self.team, self.threads = task.team, min(cores, algorithm.max_threads)
        objective = self._objective()
        if self.threads > 1:
            copies = [objective, *(self._objective() for _ in range(self.threads - 1))]
            objective = shared_out(copies, state.batch, self.team)
        diversity = task.space.diversity().link(state.population.genomes, task.space.row())
        self.loop = Loop(
            ledger=self.ledger,
            batch=state.batch,
            population=state.population,
            ask=Routine(algorithm.ask, state).link(),
            tell=Routine(algorithm.tell, state).link(),
            objective=objective.link(state.batch, 0, 0),
            observe=_all_of(self.observers).link(0),
            limits=experiment.termination.limits(_sign(problem)),
            logbook=open_logbook(_sign(problem), diversity, self._own_columns),
        )

    def _objective(self) -> Routine:
        objective, space = self.problem.objective(), self.problem.space
        if decode := self._encoding.decoder(space):
            return through_decoder(objective, decode, self.state.batch, space.row())
        return objective

    def advance(self, evaluations: int) -> None:
        """Spend at most this many evaluations. Drain the logs before the next call."""
        advance(self.loop, self.ledger.evaluations + evaluations)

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
        return _first_score(self.ledger.best, self.problem)

    @property
    def best_point(self) -> Array:
        genome: Array = self.ledger.best.genomes[0].copy()
        if (decode := self._encoding.decoder(self.problem.space)) is None:
            return genome
        point = self.problem.space.row()
        decode(genome, point)
        return point

    def drain_generations(self) -> Columns:
        return drain(self.loop.logbook.generations, self._own_columns)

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
            enter_generation(self.loop.logbook, ledger, group, self.generations)
        return self.drain_generations()
