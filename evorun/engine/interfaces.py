"""What the engine knows of spaces, problems, encodings, operators and algorithms."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from evorun.compiled import Array, Routine, State, Struct
from evorun.compiled.parallel import Team
from evorun.engine.evaluation import point_by_point
from evorun.engine.moves import Reversal
from evorun.engine.population import Population, draw_members
from evorun.engine.random import Stream
from evorun.errors import InputError
from evorun.settings import Count, Settings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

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

    @abstractmethod
    def sampler(self) -> Routine:
        """(rng, row): fill the row uniformly at random."""

    @abstractmethod
    def diversity(self) -> Routine:
        """(genomes, best) -> the rows' mean distance from the best one, from 0 to 1."""

    @abstractmethod
    def from_values(self, values: Sequence[float]) -> Array:
        """The row that a user means by `length` numbers. ValueError if it is not in the space."""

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


class Problem(Settings):
    """A search space and an objective. Define `space`, and `score` or `objective`."""

    @property
    def space(self) -> Space:
        raise NotImplementedError

    @property
    def maximize(self) -> bool:
        return False

    @property
    def objectives(self) -> int:
        return 1

    @property
    def reference_point(self) -> Sequence[float]:
        """With several objectives: the worst values of interest, which bound the hypervolume."""
        raise InputError("A problem with several objectives must define reference_point.")

    @property
    def bears_workers(self) -> bool:
        """Whether several runs may evaluate it at once when `workers` is not given."""
        return not self.objective().interpreted

    @property
    def best_possible(self) -> float | None:
        """The optimal fitness, if it is known. Reports measure success against it."""
        return None

    @property
    def default_evaluations(self) -> int:
        return min(10_000 * self.space.length, 1_000_000)

    @property
    def preferred_algorithm(self) -> str | None:
        """Where the default depends on the instance, and not only on the problem's config file."""
        return None

    def capability(self, name: str) -> Any:
        """What the problem offers under this name, or None."""
        return None

    @property
    def change_times(self) -> Sequence[int]:
        """The evaluations after which the objective changes, in order."""
        return ()

    def for_one_run(self) -> Self:
        """A problem that changes must return a copy that shares nothing changeable."""
        return self

    def change(self, number: int) -> None:
        """Make that change, in the data of the routines and capabilities already handed out."""
        raise NotImplementedError

    def logged(self, best_so_far: Array) -> dict[str, Array]:
        """The problem's own columns in generations.csv."""
        return {}

    def score(self) -> Routine:
        """(point) -> the objective in the problem's own units. NaN and infinity mean failure."""
        raise NotImplementedError

    def objective(self) -> Routine:
        """(batch, start, stop): score those rows, in the problem's own units and sign.

        It fills `batch.costs`, and `batch.violations` where a point is infeasible.
        """
        return point_by_point(self.score(), self.space.row())

    def solution(self, point: Array) -> Any:
        """The point in the problem's own terms, as JSON values."""
        return self.space.to_values(point)

    def point(self, solution: Sequence[Any]) -> Array:
        """The inverse of `solution`. ValueError if it is not a point of the space."""
        if len(solution) != self.space.length:
            raise ValueError(f"it has {len(solution)} values, not {self.space.length}")
        return self.space.from_values(solution)

    def solution_in(self, path: Path) -> Sequence[Any] | None:
        """The solution in a file of the problem's own format. None for any other file."""
        return None

    def metrics(self, point: Array) -> dict[str, Any]:
        return {}

    def artifacts(self, point: Array) -> dict[str, str]:
        """The problem's own text files for `best/`, by name."""
        return {}

    @classmethod
    def pictures(cls, best: Path) -> dict[str, "Figure"]:
        """Figures by name, drawn from the files in `best/` alone."""
        return {}


class Encoding(Settings):
    """Maps genomes to a problem's points. This base is the direct encoding."""

    def genome_space(self, space: Space) -> Space:
        return space

    def decoder(self, space: Space) -> Routine | None:
        """(genome, point): fill in the point. None if the genome is the point."""
        return None

    def encode(self, space: Space, point: Array) -> Array:
        return point


class Part(Settings):
    """An algorithm or an operator."""

    def check_against(self, problem: Problem) -> None:
        """Raise MisfitError if this very instance does not suit."""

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
    team: Team = field(default_factory=Team)
    # The most threads that the team may ever have.
    cores: int = 1
    # The problem's, where genomes are its own points.
    capability: Callable[[str], Any] = field(default=lambda _: None)
    # Given to a method that moves one point, if the problem can score a reversal unmade.
    reversal: Reversal | None = None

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
    rng: Stream
    batch: Population
    population: Population


@dataclass(frozen=True)
class Breeding:
    """What schema statistics need to know of a method that selects parents."""

    # The last generation's parents, as indices into the one before. NO_PARENT fills unused places.
    parents: Array
    crossover_probability: float
    mutation_rate: float
    # Why the schema theorem's bound does not apply. Empty if it does.
    objections: list[str]


class Algorithm(Part):
    """`init`, `ask` and `tell` over a state. It never evaluates, logs or stops the run.

    `ask(state)` fills `state.batch`. The engine scores it, and `tell(state)` learns from it and
    returns MID_GENERATION, GENERATION_END or CONVERGED. The log describes `state.population`.
    When a problem changes, the engine scores every Population in the state again, and then calls
    `costs_changed()` on each State that has such a method.
    """

    horizon: Count | None = None

    # Whether it does work that evaluations do not count, so that reports rank by time too.
    inner_work: ClassVar[bool] = False
    # Whether it uses the local search itself. If not, the engine applies it to each batch.
    applies_local_search: ClassVar[bool] = False
    moves_one_point: ClassVar[bool] = False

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
    def max_objectives(self) -> int:
        return 1

    def default_evaluations(self, problem: Problem, local_search: bool) -> int:
        return max(1, problem.default_evaluations // (LOCAL_SEARCH_COST if local_search else 1))

    @property
    def max_threads(self) -> int:
        """Above 1, the method may use `task.team`, and the engine shares its batches out too."""
        return 1

    def init(self, task: Task) -> AlgorithmState:
        raise NotImplementedError

    @staticmethod
    def ask(state: Any) -> None:
        raise NotImplementedError

    @staticmethod
    def tell(state: Any) -> int:
        raise NotImplementedError

    def logged(self, state: Any) -> Struct:
        """A struct whose numbers are the method's own columns in generations.csv."""
        return Struct()

    def artifacts(self, state: Any) -> dict[str, str]:
        """The method's own text files for `best/`, by name."""
        return {}

    def breeding(self, task: Task, state: Any) -> Breeding | None:
        return None

    @property
    def traceable(self) -> bool:
        return False

    def explain(self, task: Task, state: Any) -> str:
        """How the next `ask` will make its batch, in words. The state is left as it was."""
        raise NotImplementedError
