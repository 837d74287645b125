"""An experiment's parts, assembled into a search in memory."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from evorun.compiled import Array, Routine, State, Struct, kernel
from evorun.compiled.callbacks import raising_python_errors
from evorun.engine.evaluation import (
    clear_violations,
    objective_for,
    settle_score,
    shared_out,
    through_decoder,
)
from evorun.engine.fronts import FrontJudge, no_front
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


def objective_sign(problem: Problem) -> float:
    return -1.0 if problem.maximize else 1.0


def fitness_sign(problem: Problem) -> float:
    """The fitness of a front is its hypervolume, of which more is better."""
    return -1.0 if problem.objectives > 1 else objective_sign(problem)


def _first_score(group: Population, problem: Problem) -> Score | None:
    if has_failed(group, 0):
        return None
    return Score(fitness_sign(problem) * float(group.costs[0, 0]), float(group.violations[0]))


def score_points(problem: Problem, points: Sequence[Array]) -> Population:
    """Evaluations outside any run."""
    batch = problem.space.population(len(points), problem.objectives)
    batch.genomes[:], batch.size = points, len(points)
    clear_violations(batch, 0, batch.size)
    problem.objective()(batch, 0, batch.size)
    for member in range(batch.size):
        settle_score(batch, member, objective_sign(problem))
    return batch


def score_point(problem: Problem, point: Array) -> Score | None:
    """None if it fails."""
    return _first_score(score_points(problem, [point]), problem)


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
        front = task.population(len(state.population.genomes) if problem.objectives > 1 else 0)
        self.ledger = Ledger(best=task.population(1), front=front)
        self._own_columns = algorithm.logged(state)
        self._plain_objective = problem.objective().interpreted
        self.team = task.team
        self.threads = 1 if self._plain_objective else min(cores, algorithm.max_threads)
        objective = self._objective()
        if self.threads > 1:
            copies = [objective, *(self._objective() for _ in range(self.threads - 1))]
            objective = shared_out(copies, state.batch, self.team)
        diversity = task.space.diversity().link(state.population.genomes, task.space.row())
        signs = objective_sign(problem), fitness_sign(problem)
        logbook = open_logbook(signs, diversity, self._own_columns)
        self._judge = None
        if problem.objectives > 1:
            self._judge = FrontJudge(self.ledger, logbook, problem.reference_point)
        self.loop = Loop(
            ledger=self.ledger,
            batch=state.batch,
            population=state.population,
            ask=Routine(algorithm.ask, state).link(),
            tell=Routine(algorithm.tell, state).link(),
            objective=objective_for(state.batch, objective),
            judge_front=self._judge.routine(state.population) if self._judge else no_front(),
            observe=_all_of(self.observers).link(0),
            limits=experiment.termination.limits(fitness_sign(problem)),
            logbook=logbook,
        )

    def _objective(self) -> Routine:
        objective, space = self.problem.objective(), self.problem.space
        if decode := self._encoding.decoder(space):
            return through_decoder(objective, decode, self.state.batch, space.row())
        return objective

    def advance(self, evaluations: int) -> None:
        """Spend at most this many evaluations. Drain the logs before the next call."""
        with raising_python_errors():
            advance(self.loop, self.ledger.evaluations + evaluations)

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
        return _first_score(self.ledger.best, self.problem)

    def _point(self, genome: Array) -> Array:
        if (decode := self._encoding.decoder(self.problem.space)) is None:
            return genome.copy()
        point = self.problem.space.row()
        decode(genome, point)
        return point

    @property
    def best_point(self) -> Array:
        return self._point(self.ledger.best.genomes[0])

    @property
    def front(self) -> tuple[list[Array], Array]:
        """Its points, and their objectives."""
        front = self.ledger.front
        points = list(map(self._point, front.genomes[: front.size]))
        return points, objective_sign(self.problem) * front.costs[: front.size]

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
                if self._judge:
                    self._judge.consider(group)
            enter_generation(self.loop.logbook, ledger, group, self.generations)
        return self.drain_generations()
