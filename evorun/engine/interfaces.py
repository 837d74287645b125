"""What the engine knows of encodings, operators and algorithms."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

from evorun.compiled import Array, Routine, State, Struct
from evorun.compiled.parallel import Team
from evorun.engine.moves import Reversal
from evorun.engine.population import Population, draw_members
from evorun.engine.problem import Problem as Problem
from evorun.engine.problem import Space as Space
from evorun.engine.random import Stream
from evorun.settings import Count, Settings

# What `tell` returns.
MID_GENERATION = 0
GENERATION_END = 1
CONVERGED = 2

NO_PARENT = -1
# An evaluation with local search takes about this many times as long.
LOCAL_SEARCH_COST = 100


class Encoding(Settings):
    """Maps genomes to a problem's points. This base is the direct encoding."""

    def suited_to(self, problem: Problem) -> Self:
        """Fill in the settings that depend on the problem."""
        return self

    def pose(self, problem: Problem) -> Problem:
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


class Part(Settings):
    """An algorithm or an operator."""

    def suited_to(self, problem: Problem) -> Self:
        """Fill in the settings that depend on this very instance, or raise MisfitError."""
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
    team: Team = field(default_factory=Team)
    # The most threads that the team may ever have.
    cores: int = 1
    # The problem's. Those about its points are given only where genomes are those points.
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

    def default_target(self, problem: Problem) -> float | None:
        return problem.default_target

    @property
    def max_threads(self) -> int:
        """Above 1, the method may use `task.team`, and the engine shares its batches out too."""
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
