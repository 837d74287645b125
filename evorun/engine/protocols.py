"""What a problem may offer beyond its core. It does so just by having the methods."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from evorun.compiled import Array, Routine, State
from evorun.engine.context import RunContext
from evorun.engine.interfaces import Problem
from evorun.engine.population import Population
from evorun.engine.recheck import Figures
from evorun.inputs.solutions import read_solutions
from evorun.records.folder import RunFolder

if TYPE_CHECKING:
    from matplotlib.figure import Figure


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
    # (point) -> its size class, from 0. The best of each is confirmed, and the lower wins a tie.
    size_class: Routine | None = None
    size_classes: int = 1
    sample: Sample = field(default_factory=Sample)
    # Files for `best/` about the last point confirmed in each size class.
    artifacts: Callable[[list[Array]], dict[str, str]] = lambda _: {}


@runtime_checkable
class Provisional(Protocol):
    """Its `objective` only guides the search, and another score decides the reported best."""

    def confirmation(self) -> Confirmation | None: ...


@runtime_checkable
class Dynamic(Protocol):
    """Its objective changes during a run, so its `for_one_run` must return a copy."""

    @property
    def change_times(self) -> Sequence[int]:
        """The evaluations after which the objective changes, in order."""

    def change(self, number: int) -> None:
        """Make that change, in the data of the routines and capabilities already handed out."""


@runtime_checkable
class NeedsRunContext(Protocol):
    """It holds processes, threads or files for as long as a run goes on."""

    def serving(self, context: RunContext) -> AbstractContextManager[None]: ...


@runtime_checkable
class RecordsEvaluations(Protocol):
    """It keeps more of each evaluation than the engine does, and can reuse an earlier record."""

    def starting_points(self, room: int) -> list[Array]:
        """The best of an earlier record."""

    def effort(self) -> dict[str, int]:
        """Counts beside the evaluations, for the summary."""

    def recorded_evaluation(self, folder: RunFolder) -> tuple[Array, Figures] | None:
        """The best point in its own record of that run, if it has one."""

    def evaluate_afresh(self, point: Array, seed: int) -> Figures:
        """With nothing taken from a record, and nothing added to one."""


@runtime_checkable
class Preset(Protocol):
    """It only stands for another problem with fixed settings."""

    def as_planned(self) -> Problem: ...


@runtime_checkable
class ReadsAsRecorded(Protocol):
    """It can read its input as the run in a folder did, where today's default is another."""

    def as_recorded(self, folder: RunFolder) -> Problem: ...


@runtime_checkable
class ReadsStarts(Protocol):
    """Its starting solutions are not rows of numbers."""

    def starting_solutions(self, path: Path) -> list[tuple[int, Any]]:
        """Each solution in a user's file, with its line."""


@runtime_checkable
class HasSolutionFormat(Protocol):
    """It has a file format of its own for a solution."""

    def solution_in(self, path: Path) -> Sequence[Any] | None:
        """None for a file of any other format."""


@runtime_checkable
class HasDetails(Protocol):
    """It has more to say of the best point, in solution.json."""

    def details(self, point: Array) -> dict[str, Any]: ...


@runtime_checkable
class DescribesDraws(Protocol):
    """Its scores are noisy, and so are its details: `margins` and `recorded`, each by name."""

    def describe_draws(self, batch: Population) -> list[dict[str, Any]]:
        """Score the batch, which is not the algorithm's, and return the details of each row."""

    def remember_details(self, point: Array, details: dict[str, Any]) -> None:
        """These are the point's details from now on."""


@runtime_checkable
class LogsColumns(Protocol):
    """It has columns of its own in generations.csv."""

    def logged(self, best_so_far: Array) -> dict[str, Array]: ...


@runtime_checkable
class CombinesMembers(Protocol):
    """It makes something of the final population, such as an ensemble."""

    @property
    def members_wanted(self) -> int: ...

    def population_results(self, points: list[Array]) -> tuple[dict[str, str], dict[str, Any]]:
        """Further files and metrics, from the best members in order."""


@runtime_checkable
class HasPictures(Protocol):
    """It can be drawn in the report."""

    @classmethod
    def pictures(cls, best: Path) -> dict[str, "Figure"]:
        """Figures by name, drawn from the files in `best/` alone."""


def confirmation_of(problem: Problem) -> Confirmation | None:
    return problem.confirmation() if isinstance(problem, Provisional) else None


def change_times_of(problem: Problem) -> Sequence[int]:
    return problem.change_times if isinstance(problem, Dynamic) else ()


def make_changes(problem: Problem, first: int, stop: int) -> None:
    """Those of a dynamic problem that have these numbers."""
    if isinstance(problem, Dynamic):
        for number in range(first, min(stop, len(problem.change_times))):
            problem.change(number)


def problem_to_run(settings: Problem, folder: RunFolder | None) -> Problem:
    """`folder` is that of the run, if these settings were saved there."""
    problem = settings.as_planned() if isinstance(settings, Preset) else settings
    if folder and isinstance(problem, ReadsAsRecorded):
        return problem.as_recorded(folder)
    return problem


def starting_solutions(problem: Problem, path: Path) -> list[tuple[int, Any]]:
    if isinstance(problem, HasSolutionFormat) and (own := problem.solution_in(path)):
        return [(1, own)]
    if isinstance(problem, ReadsStarts):
        return problem.starting_solutions(path)
    return read_solutions(path, problem.space.length)
