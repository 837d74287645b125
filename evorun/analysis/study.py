"""Runs arranged for comparison: a cell for each method on each problem."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from evorun.analysis.naming import Setup, label, name_setups
from evorun.inputs.text import read_text
from evorun.inputs.yaml_file import MAX_BYTES, parse_yaml
from evorun.records.folder import INCIDENTAL, RunFolder
from evorun.records.study import PlannedRun, Summary
from evorun.settings import leaves

# NumPy types the result of most arithmetic as Any.
Numbers = Any
# Stands in for infinity where a difference of two would be NaN.
HUGE = 1e307


def quantiles(costs: Numbers, shares: Any) -> Numbers:
    """Along the first axis. One that an infinite cost has a part in is infinite."""
    found = np.quantile(np.minimum(costs, HUGE), shares, axis=0)
    return np.where(found > HUGE / 8, np.inf, found)


@dataclass(frozen=True, eq=False)
class StudiedRun:
    """A run's summary, with the configuration that it belongs to."""

    folder: RunFolder
    summary: Summary
    setup: Setup

    @property
    def completed(self) -> bool:
        return bool(self.summary["status"] == "completed")

    @property
    def is_noisy(self) -> bool:
        """Release 0.1.0 left no sign of that in the summary."""
        return "fresh_draws" in self.summary or bool(self.setup.settings.get("problem.noisy"))


@dataclass(frozen=True, eq=False)
class Cell:
    """The runs that differ only in their seed. Its figures are of those that were completed."""

    problem: str
    method: str
    planned: list[StudiedRun]

    @property
    def setup(self) -> Setup:
        return self.planned[0].setup

    @cached_property
    def runs(self) -> list[StudiedRun]:
        return [run for run in self.planned if run.completed]

    @property
    def sign(self) -> float:
        """Turns a fitness into a cost, of which less is better, and back."""
        return -1.0 if self.planned[0].summary["direction"] == "maximize" else 1.0

    def column(self, key: str) -> Numbers:
        return np.array([run.summary[key] for run in self.runs], float)

    @cached_property
    def costs(self) -> Numbers:
        """A run that found nothing feasible has an infinite cost."""
        return np.where(self.column("feasible"), self.sign * self.column("best_fitness"), np.inf)

    @property
    def target_cost(self) -> float:
        """A run stops at its target, so how far it overshot means nothing."""
        target = self.setup.settings.get("termination.target")
        return -np.inf if target is None else self.sign * float(target)

    @cached_property
    def ranked_costs(self) -> Numbers:
        """The costs by which runs are ranked: all that passed the target tie."""
        return np.maximum(self.costs, self.target_cost)

    @cached_property
    def median_ranked_cost(self) -> float:
        return float(quantiles(self.ranked_costs, 0.5))

    @property
    def best_run(self) -> StudiedRun:
        return self.runs[int(self.costs.argmin())]


@dataclass(frozen=True)
class Study:
    """The runs of one or more folders, grouped into cells."""

    runs: list[StudiedRun]
    cells: list[Cell]
    # The keys that the sweeps varied.
    swept: list[str]
    # Runs that repeat another's settings and seed. They are in no cell.
    copies: list[StudiedRun]

    @cached_property
    def problems(self) -> dict[str, list[Cell]]:
        """The cells that have results, for each problem that has any."""
        found: dict[str, list[Cell]] = {}
        for cell in filter(lambda cell: cell.runs, self.cells):
            found.setdefault(cell.problem, []).append(cell)
        return found

    @cached_property
    def notes(self) -> list[str]:
        """Those that all the finished runs of a cell have, such as how their file was read."""
        found: list[str] = []
        for first, *others in (cell.runs for cell in self.cells if cell.runs):
            own = [run.summary["notes"] for run in others]
            found += [n for n in first.summary["notes"] if all(n in notes for notes in own)]
        return list(dict.fromkeys(found))

    @cached_property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(cell.method for cell in self.cells if cell.runs))

    @cached_property
    def common_problems(self) -> list[str]:
        """Those on which every method has results."""
        return [name for name, cells in self.problems.items() if len(cells) == len(self.methods)]


def _plain_key(key: str) -> str:
    return key.replace("/", ".").removesuffix(".name")


def _setting(value: Any) -> Any:
    if isinstance(value, str) and value[-1:].isdigit() and "." in value and "e" in value:
        with suppress(ValueError):
            return float(value)
    return value.replace("\\${", "${") if isinstance(value, str) else value


def _setup(planned: PlannedRun, summary: Summary) -> Setup:
    path = planned.folder.config
    text = read_text(path, MAX_BYTES) if path.exists() else planned.spec.config
    config = {_plain_key(key): _setting(value) for key, value in leaves(parse_yaml(path, text))}
    settings = {key: value for key, value in config.items() if key not in (*INCIDENTAL, "seed")}
    for key, value in planned.spec.swept.items():
        # A null stays the same choice on every problem, whatever number it then stood for.
        as_typed = value is None and not key.startswith("termination")
        if as_typed or key in summary["inputs"] or key == "experiment":
            settings[_plain_key(key)] = _setting(value)
    settings |= {key: summary[key] for key in ("problem", "algorithm", "fingerprint")}
    # The contents of a file of code count too, though no setting is just its path.
    settings |= {key: "file" for key in summary["inputs"] if key not in settings}
    return Setup(settings, summary["inputs"])


def gather(planned_runs: list[PlannedRun]) -> Study:
    setups: dict[str, Setup] = {}
    runs = []
    for planned in planned_runs:
        summary = planned.summary()
        if summary["fingerprint"] not in setups:
            setups[summary["fingerprint"]] = _setup(planned, summary)
        runs.append(StudiedRun(planned.folder, summary, setups[summary["fingerprint"]]))
    name_setups(list(setups.values()))

    by_seed: dict[Setup, dict[int, StudiedRun]] = {setup: {} for setup in setups.values()}
    copies = []
    for run in sorted(runs, key=lambda run: not run.completed):
        if by_seed[run.setup].setdefault(run.summary["seed"], run) is not run:
            copies.append(run)
    cells = [
        Cell(label(s.problem_traits), label(s.method_traits), [own[seed] for seed in sorted(own)])
        for s, own in by_seed.items()
    ]
    specs = dict.fromkeys(planned.spec for planned in planned_runs)
    swept = dict.fromkeys(_plain_key(key) for spec in specs for key in spec.swept)
    return Study(runs, cells, list(swept), copies)
