"""Run folders as pandas frames."""

from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from evorun.analysis.naming import label
from evorun.analysis.ranking import ranking_table, results_table
from evorun.analysis.runs_table import run_rows
from evorun.analysis.study import gather
from evorun.analysis.tables import Table
from evorun.errors import InputError
from evorun.records.files import read_record
from evorun.records.logs import whole_log
from evorun.records.study import runs_under


def _frame(table: Table | None) -> pd.DataFrame:
    return pd.DataFrame(table.values(), columns=table.header) if table else pd.DataFrame()


class Results:
    """The results of runs and studies as pandas frames, each read when it is first used."""

    def __init__(self, paths: list[Path]) -> None:
        self.path = paths[0]
        self._study = gather(runs_under(paths))
        names = [run.folder.path.name for run in self._study.runs]
        # Two studies can name their runs alike.
        alike = len(set(names)) < len(names)
        self._names = [str(run.folder.path) for run in self._study.runs] if alike else names

    @cached_property
    def runs(self) -> pd.DataFrame:
        """The rows of runs.csv, with the report's name for each method, and each run's folder."""
        return pd.DataFrame(run_rows(self._study)).assign(
            run=self._names,
            method=[label(run.setup.method_traits) for run in self._study.runs],
            folder=[str(run.folder.path) for run in self._study.runs],
        )

    @cached_property
    def generations(self) -> pd.DataFrame:
        return self._log("generations.csv")

    @cached_property
    def improvements(self) -> pd.DataFrame:
        return self._log("improvements.csv")

    @cached_property
    def results(self) -> pd.DataFrame:
        """A row for each method on each problem."""
        return _frame(results_table(self._study))

    @cached_property
    def ranking(self) -> pd.DataFrame:
        return _frame(ranking_table(self._study))

    def solution(self, run: str | None = None) -> Any:
        """The named run's best solution. With no name, the best of all, if there is one problem."""
        if run is None and len(self._study.problems) == 1:
            best = min(*self._study.problems.values(), key=lambda cell: cell.costs.min())
            folder = best.best_run.folder
        elif run in self._names or (run is None and len(self._names) == 1):
            folder = self._study.runs[self._names.index(run) if run else 0].folder
        else:
            raise InputError(f"Name a run from the `run` column, such as {self._names[0]!r}.")
        return read_record(folder.solution, "solution")["solution"]

    def _log(self, file: str) -> pd.DataFrame:
        logs = {}
        for name, run in zip(self._names, self._study.runs, strict=True):
            if (path := run.folder.path / file).exists() and path.stat().st_size:
                logs[name] = pd.read_csv(whole_log(path))
        if not logs:
            return pd.DataFrame(columns=["run"])
        joined = pd.concat(logs, names=["run"]).reset_index("run").reset_index(drop=True)
        return joined.astype({"run": "category"})

    def __repr__(self) -> str:
        return f"<{len(self._names):,} run(s) in {self.path}>\n{self.results}"


def load(path: str | PathLike[str], *more: str | PathLike[str]) -> Results:
    """Open runs, studies, or folders that hold either."""
    return Results([Path(each).expanduser() for each in (path, *more)])
