"""What the engine knows of spaces, problems, encodings, operators and algorithms."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Protocol, Self, runtime_checkable

import numpy as np

from evorun.compiled import Array, Routine, State, Struct
from evorun.compiled.parallel import ThreadPool
from evorun.engine.evaluation import point_by_point
from evorun.engine.population import Population, draw_members
from evorun.engine.random import Stream
from evorun.settings import MAX_COUNT, Count, Settings

# What `tell` returns.
MID_GENERATION = 0
GENERATION_END = 1
CONVERGED = 2

NO_PARENT = -1
# An evaluation with local search takes about this many times as long.
LOCAL_SEARCH_COST = 100


@dataclass(frozen=True, eq=False)
class Space(ABC):
    """A set of rows of one length and dtype: a problem's points, or an algorithm's genomes."""

    length: int
    dtype: ClassVar[Any]
    # As config files name it.
    kind: ClassVar[str] = ""

    @abstractmethod
    def sampler(self) -> Routine:
        """(rng, row): fill the row uniformly at random."""

    @abstractmethod
    def diversity(self) -> Routine:
        """(genomes, best) -> the rows' mean distance from the best one, from 0 to 1."""

    @abstractmethod
    def from_values(self, values: Sequence[float]) -> Array:
        """The row that a user means by `length` numbers. ValueError if it is not in the space."""

    def repair(self) -> Routine | None:
        """(genomes): bring each row into the space, or raise ValueError if that cannot be done."""
        return None

    def to_values(self, row: Array) -> list[Any]:
        return list(row.tolist())

    def row(self) -> Array:
        return np.zeros(self.length, self.dtype)

    def population(self, capacity: int, objectives: int = 1) -> Population:
        return Population(
            genomes=np.zeros((capacity, self.length), self.dtype),
            costs=np.full((capacity, objectives), np.inf),
            violations=np.full(capacity, np.inf),
        )


@dataclass(frozen=True, kw_only=True)
class Traits:
    """What a run must allow for in a problem, and the defaults that follow from its instance."""

    # Whether evaluations take so long that each one is recorded.
    costly: bool = False
    # Whether each run loads the user's code from the disk again, in a process of its own.
    reloads_code: bool = False
    # Whether a point always has the same score.
    repeatable: bool = True
    # Whether it spreads a batch over the run's workers itself.
    uses_workers: bool = False
    # Whether several runs may evaluate it at once by default. None: only if it is compiled.
    parallel_safe: bool | None = None
    # Evaluations between two looks at the clock, where quick ones can precede slow ones.
    longest_slice: int = MAX_COUNT
    # For a method that sizes its own population, where small ones are known to be trapped.
    least_population: int = 1
    # Where the default depends on the instance, and not only on the problem's config file.
    preferred_algorithm: str | None = None


class Problem(Settings):
    """A search space and an objective. Define `space`, and `score` or `objective`.

    What only some problems have is in `evorun.engine.protocols`.
    """

    @property
    def space(self) -> Space:
        raise NotImplementedError

    def score(self) -> Routine:
        """(point) -> the objective in the problem's own units. NaN and infinity mean failure."""
        raise NotImplementedError

    def objective(self) -> Routine:
        """(batch, start, stop): score those rows, in the problem's own units and sign.

        It fills `batch.costs`, and `batch.violations` where a point is infeasible.
        """
        return point_by_point(self.score(), self.space.row())

    @property
    def maximize(self) -> bool:
        return False

    @property
    def objectives(self) -> int:
        return 1

    @property
    def reference_point(self) -> Sequence[float] | None:
        """What bounds the hypervolume of several objectives. None takes it from generation 1."""
        return None

    @property
    def best_possible(self) -> float | None:
        """The optimal fitness, if it is known. Reports measure success against it."""
        return None

    @property
    def default_evaluations(self) -> int:
        return min(10_000 * self.space.length, 1_000_000)

    @property
    def default_target(self) -> float | None:
        """A fitness at which searching on would be pointless."""
        return None

    @property
    def traits(self) -> Traits:
        return Traits()

    def capability(self, name: str) -> Any:
        """What the problem offers to algorithms under this name, or None."""
        return None

    def prepare(self) -> None:
        """Read the input, so that its faults show before any run."""
        self.objective()

    def input_files(self) -> dict[str, Path]:
        """By key, the files whose contents decide its scores."""
        return {key: value for key, value in self if isinstance(value, Path)}

    def notes(self) -> list[str]:
        """What the user should know of how the input was read."""
        return []

    def for_one_run(self, seed: int) -> Self:
        """A problem that changes, or that follows the seed, must return a copy of its own."""
        return self

    def solution(self, point: Array) -> Any:
        """The point in the problem's own terms, as JSON values."""
        return self.space.to_values(point)

    def point(self, solution: Any) -> Array:
        """The inverse of `solution`. ValueError if it is not a point of the space."""
        if len(solution) != self.space.length:
            raise ValueError(f"it has {len(solution)} values, not {self.space.length}")
        return self.space.from_values(solution)

    def metrics(self, point: Array) -> dict[str, Any]:
        return {}

    def artifacts(self, point: Array) -> dict[str, str]:
        """The problem's own text files for `best/`, by name."""
        return {}


class Encoding(Settings):
    """Maps genomes to a problem's points. This base is the direct encoding."""

    def suited_to(self, problem: Problem) -> Self:
        """Fill in the settings that depend on the problem."""
        return self

    def model_problem(self, problem: Problem) -> Problem:
        """A learning task has points only once the encoding says what kind of model they are."""
        return problem

    def genome_space(self, space: Space) -> Space:
        return space

    def decoder(self, space: Space) -> Routine | None:
        """(genome, point): fill in the point. None if the genome is the point."""
        return None

    def encode(self, space: Space, point: Array) -> Array:
        return point

    def artifacts(self, space: Space, genome: Array) -> dict[str, str]:
        """Text files for `best/` that show the genome itself, by name."""
        return {}


def is_built_in(part: Settings) -> bool:
    """The contract suite holds such parts to the bounds, so the engine need not check them."""
    inner = (value for _, value in part if isinstance(value, Settings))
    return type(part).__module__.startswith("evorun.") and all(map(is_built_in, inner))


class Part(Settings):
    """An algorithm or an operator."""

    def suited_to(self, problem: Problem) -> Self:
        """Fill in the settings that depend on this very instance, or raise IncompatibleError."""
        return self

    def with_operators(self, operators: Mapping[str, Any]) -> Self:
        """Fill in the settings that depend on which operators are in use."""
        return self

    def fitted_to(self, space: Space) -> Self:
        """Fill in the settings that depend on the genome, or raise InputError."""
        return self


@dataclass(frozen=True)
class Task:
    """All that an algorithm learns of its run."""

    space: Space
    rng: Stream
    maximize: bool
    objectives: int
    operators: Mapping[str, Any]
    initial: Array
    thread_pool: ThreadPool = field(default_factory=ThreadPool)
    traits: Traits = field(default_factory=Traits)
    # The most threads that the pool may ever have.
    cores: int = 1
    # The problem's. Those about its points are given only where genomes are those points.
    capability: Callable[[str], Any] = field(default=lambda _: None)

    def population(self, capacity: int) -> Population:
        return self.space.population(capacity, self.objectives)

    def sampler(self) -> Routine:
        return self.space.sampler().link(self.rng, self.space.row())

    def starting_batch(self, size: int, capacity: int = 0) -> Population:
        """The user's starting solutions, then random ones."""
        batch = self.population(max(size, capacity))
        batch.size = size
        batch.genomes[: len(self.initial)] = self.initial
        draw_members(self.sampler(), self.rng, batch, len(self.initial))
        return batch


class AlgorithmState(State):
    """All that changes while a method runs. Checkpoints save it."""

    rng: Stream
    batch: Population
    population: Population


@runtime_checkable
class CachesCosts(Protocol):
    """A state with costs outside any Population, which it renews when the problem changes."""

    def costs_changed(self) -> None: ...


@dataclass(frozen=True)
class Breeding:
    """What schema statistics need to know of a method that selects parents."""

    # The last generation's parents, as indices into the one before. NO_PARENT fills unused places.
    parents: Array
    crossover_probability: float
    mutation_rate: float
    # Why the schema theorem's bound does not apply. Empty if it does.
    objections: list[str]


@dataclass(frozen=True)
class Scope:
    """What a method may size itself from."""

    problem: Problem
    # That of the genomes.
    space: Space
    # None if the budget is given in generations.
    evaluations: int | None
    # How many starting solutions the user has given.
    starts: int


class Algorithm(Part):
    """`init`, `ask` and `tell` over a state. It never evaluates, logs or stops the run.

    `ask(state)` fills `state.batch`. The engine scores it, and `tell(state)` learns from it and
    returns MID_GENERATION, GENERATION_END or CONVERGED. The log describes `state.population`.
    When a problem changes, the engine scores every Population in the state again.
    """

    horizon: Count | None = None

    # Whether it does work that evaluations do not count, so that reports rank by time too.
    inner_work: ClassVar[bool] = False
    # Whether it uses the local search itself. If not, the engine applies it to each batch.
    applies_local_search: ClassVar[bool] = False
    moves_one_point: ClassVar[bool] = False
    # Of a method in stages. Its state has a `StageColumn`, as `stage_column`.
    stage_names: ClassVar[tuple[str, ...]] = ()

    def sized_for(self, scope: Scope) -> Self:
        """Fill in the settings that depend on the budget. `horizon` is not yet filled in."""
        return self

    @property
    def generation_size(self) -> int:
        """Evaluations in a generation."""
        raise NotImplementedError

    @property
    def starting_size(self) -> int:
        """How many starting solutions it has room for."""
        return self.generation_size

    @property
    def members(self) -> int:
        """The size of `state.population`."""
        return self.starting_size

    @property
    def genomes_held(self) -> int:
        return self.generation_size

    @property
    def proposes_few(self) -> bool:
        """Whether it leaves workers idle, though its setting `batch` could keep them busy."""
        return False

    @property
    def max_objectives(self) -> int:
        return 1

    @property
    def archive_size(self) -> int:
        """The room for the reported front. With 0, that is always one generation's population."""
        return 0

    @property
    def archive_start(self) -> int:
        """The evaluation from which every batch is merged into the reported front."""
        return 0 if self.archive_size else MAX_COUNT

    def default_evaluations(self, problem: Problem, local_search: bool) -> int:
        return max(1, problem.default_evaluations // (LOCAL_SEARCH_COST if local_search else 1))

    def default_target(self, problem: Problem) -> float | None:
        return problem.default_target

    @property
    def max_threads(self) -> int:
        """Above 1, the method may use `task.thread_pool`, and batches are scored in parallel."""
        return 1

    def shaped(self, encoding: Encoding) -> Encoding:
        """The encoding, with those of its settings that the method decides."""
        return encoding

    def init(self, task: Task) -> AlgorithmState:
        raise NotImplementedError

    @staticmethod
    def ask(state: Any) -> None:
        raise NotImplementedError

    @staticmethod
    def tell(state: Any) -> int:
        raise NotImplementedError

    def incremental(self, task: Task, state: Any, objective: Routine, best: Population) -> Routine:
        """The objective of `state.batch`, for a method that can score a change to a known point."""
        return objective

    def logged(self, state: Any) -> Struct:
        """A struct whose numbers are the method's own columns in generations.csv."""
        return Struct()

    def artifacts(self, state: Any) -> dict[str, str]:
        """The method's own text files for `best/`, by name."""
        return {}

    def notes(self, state: Any) -> list[str]:
        """What the user should know of the choices that the method has made."""
        return []

    def finalists(self, state: Any) -> list[Array]:
        """Genomes that it believes to be good under noise, such as the mean of a distribution."""
        return []

    def breeding(self, task: Task, state: Any) -> Breeding | None:
        return None

    @property
    def traceable(self) -> bool:
        return False

    def explain(self, task: Task, state: Any) -> str:
        """How the next `ask` will make its batch, in words. The state is left as it was."""
        raise NotImplementedError
