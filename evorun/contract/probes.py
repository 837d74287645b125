"""Running an experiment in memory, on objectives that watch what the algorithm does."""

import csv
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import Field

from evorun.compiled import Array, Routine
from evorun.config.overrides import parse_overrides
from evorun.config.sweep import plan_sweep
from evorun.engine.interfaces import Problem, Space
from evorun.engine.protocols import Confirmation, confirmation_of
from evorun.engine.search import Experiment, Search
from evorun.engine.tables import Columns

Rows = list[dict[str, Any]]


class PythonProblem(Problem):
    """A plain function on some space, with a record of every call."""

    domain: Any
    function: Any
    upward: bool = False
    # The problem that it stands in for.
    original: Any = None
    confirms: bool = False
    calls: list[tuple[Array, float]] = Field(default_factory=list)

    model_config = Problem.model_config | {"arbitrary_types_allowed": True}

    @property
    def space(self) -> Space:
        space: Space = self.domain
        return space

    @property
    def maximize(self) -> bool:
        return self.upward

    def capability(self, name: str) -> Any:
        # With that one, most moves would be scored without a call.
        offered = self.original and name != "reversal_change"
        return self.original.capability(name) if offered else None

    def confirmation(self) -> Confirmation | None:
        return confirmation_of(self.original) if self.confirms else None

    def score(self) -> Routine:
        return Routine(PythonProblem._call, self)

    def _call(self, point: Array) -> float:
        seen = point.copy()
        value: float = self.function(point)
        self.calls.append((seen, value))
        return value


def planned(words: Sequence[str]) -> Experiment:
    (only,) = plan_sweep({}, parse_overrides(words, multirun=False)).combinations
    return only.plan.experiment


def in_python(
    experiment: Experiment, function: Callable[[Array], float] | None = None, confirms: bool = False
) -> tuple[Experiment, PythonProblem]:
    """The same experiment, with this function or else its own objective called from Python."""
    problem = experiment.problem
    objective, lone = problem.objective(), problem.space.population(1)

    def score(point: Array) -> float:
        lone.genomes[0] = point
        objective(lone, 0, 1)
        return float(lone.costs[0, 0])

    watched = PythonProblem(
        domain=problem.space,
        function=function or score,
        upward=problem.maximize,
        original=problem,
        confirms=confirms,
    )
    return replace(experiment, problem=watched), watched


def _rows_of(columns: Columns) -> Rows:
    columns.pop("seconds", None)
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def finish(search: Search, stride: int = 10**9) -> tuple[Rows, Rows]:
    """Run to the end, and return the rows of the generations and of the improvements."""
    generations: Rows = []
    improvements: Rows = []
    while not search.stop_reason:
        search.advance(stride)
        generations += _rows_of(search.drain_generations())
        improvements += _rows_of(search.drain_improvements())
        for observer in search.observers:
            observer.drain()
    return generations + _rows_of(search.closing_generation()), improvements


def searched(experiment: Experiment, seed: int = 0) -> Search:
    finish(search := Search(experiment, seed))
    return search


def results(folder: Path | str) -> tuple[dict[str, Rows], dict[str, Any], dict[str, Any]]:
    """The logs, the summary and the solution that a run wrote, timings aside."""
    logs = {}
    for path in Path(folder).glob("*.csv"):
        with path.open(newline="", encoding="utf-8") as file:
            logs[path.name] = [row | {"seconds": None} for row in csv.DictReader(file)]
    names = ("summary.json", "best/solution.json")
    summary, solution = (json.loads(Path(folder, name).read_bytes()) for name in names)
    return logs, summary | {"seconds": None, "fingerprint": None}, solution
