"""What the engine knows of spaces and problems."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from evorun.compiled import Array, Routine, State
from evorun.engine.evaluation import point_by_point
from evorun.engine.population import Population
from evorun.engine.venue import Venue
from evorun.inputs.solutions import read_solutions
from evorun.records.folder import RunFolder
from evorun.settings import MAX_COUNT, Settings

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Space(ABC):
    """A set of rows of one length and dtype: a problem's points, or an algorithm's genomes."""

    length: int
    dtype: ClassVar[Any]
    # As config files name it.
    kind: ClassVar[str] = ""
    usual_tournament: ClassVar[int] = 3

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


class Sample(State):
    """The training rows that the search's scores use. Each new draw changes them."""

    draw: int = 0
    first_block: int = 0
    # 0 means all.
    blocks: int = 0

    def limit_to(self, rows: int, counts: Array) -> None:
        """Use the fewest blocks that hold this many rows. `counts` has the rows of each block."""
        if rows < counts.sum():
            self.blocks = int(-(-rows // counts[0]))


@dataclass(frozen=True)
class Confirmation:
    """The final score, where the search's own is provisional."""

    # As `Problem.objective`.
    objective: Routine
    # (point) -> its tier, from 0. The best of each is confirmed, and the lower wins a tie.
    tier: Routine | None = None
    tiers: int = 1
    sample: Sample = field(default_factory=Sample)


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
    def reference_point(self) -> Sequence[float] | None:
        """What bounds the hypervolume of several objectives. None takes it from generation 1."""
        return None

    @property
    def is_costly(self) -> bool:
        return False

    @property
    def longest_slice(self) -> int:
        """Evaluations between two looks at the clock, where quick ones can precede slow ones."""
        return MAX_COUNT

    @property
    def is_repeatable(self) -> bool:
        """Whether a point always has the same score."""
        return True

    @property
    def uses_workers(self) -> bool:
        """Whether it spreads a batch over the venue's workers itself."""
        return False

    def as_planned(self) -> "Problem":
        """The problem that is run, where this one only holds its settings."""
        return self

    def as_recorded(self, folder: RunFolder) -> "Problem":
        """The problem that reads its input as the run in this folder did."""
        return self

    def prepare(self) -> None:
        """Read the input, so that its faults show before any run."""
        self.objective()

    def input_files(self) -> dict[str, Path]:
        """By key, the files whose contents decide its scores."""
        return {key: value for key, value in self if isinstance(value, Path)}

    def starting_points(self, room: int) -> list[Array]:
        return []

    def serving(self, venue: Venue) -> AbstractContextManager[None]:
        """Entered, on the result of `for_one_run`, for as long as a run goes on."""
        return nullcontext()

    def details(self, point: Array) -> dict[str, Any]:
        """More on the best point, for solution.json."""
        return {}

    def notes(self) -> list[str]:
        """What the user should know of how the input was read."""
        return []

    def effort(self) -> dict[str, int]:
        """Counts beside the evaluations, for the summary."""
        return {}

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
    def least_population(self) -> int:
        """For a method that sizes its own, where small ones are known to be trapped."""
        return 1

    @property
    def default_target(self) -> float | None:
        """A fitness at which searching on would be pointless."""
        return None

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

    def for_one_run(self, seed: int) -> Self:
        """A problem that changes, or that follows the seed, must return a copy of its own."""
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

    def confirmation(self) -> Confirmation | None:
        """If there is one, it decides the reported best, and `objective` only guides the search."""
        return None

    def shortlist_artifacts(self, points: list[Array]) -> dict[str, str]:
        """Files for `best/` about the last point confirmed in each tier."""
        return {}

    @property
    def members_wanted(self) -> int:
        """How many of the final population `population_results` should get."""
        return 0

    def population_results(self, points: list[Array]) -> tuple[dict[str, str], dict[str, Any]]:
        """Further files and metrics, from the best members in order."""
        return {}, {}

    def solution(self, point: Array) -> Any:
        """The point in the problem's own terms, as JSON values."""
        return self.space.to_values(point)

    def point(self, solution: Any) -> Array:
        """The inverse of `solution`. ValueError if it is not a point of the space."""
        if len(solution) != self.space.length:
            raise ValueError(f"it has {len(solution)} values, not {self.space.length}")
        return self.space.from_values(solution)

    def starting_solutions(self, path: Path) -> list[tuple[int, Any]]:
        """Each solution in a user's file, with its line."""
        own = self.solution_in(path)
        return [(1, own)] if own else read_solutions(path, self.space.length)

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
