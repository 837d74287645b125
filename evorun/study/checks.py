"""The runs of a check file: making them afresh, judging them, and recording their baselines."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from evorun.analysis.gate import CheckResult, RuleResult, Sample
from evorun.analysis.study import Cell, gather
from evorun.config import check_file
from evorun.config.check_file import PlannedCheck
from evorun.config.launchers import choose_launcher
from evorun.records.folder import exclusive_use
from evorun.records.study import PlannedRun, write_study
from evorun.study.execute import PendingRuns, tabulate
from evorun.study.placement import make_folder, place_in_study, require_unused, writing_output


def _judge(planned: PlannedCheck, cell: Cell, baseline: Any, alpha: float) -> list[RuleResult]:
    if broken := [run for run in cell.planned if not run.completed]:
        finding = f"{len(broken)} of {len(cell.planned)} did not; see {broken[0].folder.log_file}"
        return [RuleResult("every run completes", "error", finding)]
    sample = Sample(planned.check, cell)
    results = [] if planned.threshold is None else [sample.against_threshold(planned.threshold)]
    if baseline:
        results.append(sample.against_baseline(baseline, alpha))
    elif mode := planned.check.baseline:
        # Against itself, a sample can only be found too small.
        own = sample.against_baseline(sample.as_baseline(), alpha)
        recorded = RuleResult(f"{mode} baseline", "recorded", f"{len(cell.runs)} run(s)")
        results.append(recorded if own.outcome == "passed" else own)
    return results


class CheckSuite:
    """The checks of one file. With `update`, their baselines are recorded instead of read."""

    def __init__(self, file: Path, overrides: dict[str, list[Any]], update: bool) -> None:
        self._file = file
        self._checks, self._alpha = check_file.plan_checks(file, overrides)
        self.with_baseline = [each.name for each in self._checks if each.check.baseline]
        self._baselines = {} if update else check_file.read_baselines(file, self.with_baseline)
        self._runs_by_check: list[list[PlannedRun]] = []

    @contextmanager
    def starting(self) -> Iterator[PendingRuns]:
        """In a new study, since earlier runs would say nothing of the code as it is now."""
        combinations = [each.combination for each in self._checks]
        options = combinations[0].plan.options
        launcher = choose_launcher(options.hydra)
        with writing_output():
            path = make_folder(options.output, "check")
            require_unused(path)
        with exclusive_use(path):
            runs, self._runs_by_check = place_in_study(path, combinations)
            write_study(path, runs)
            yield PendingRuns(path, runs, [each.plan for each in combinations], launcher)
            tabulate(path)

    def results(self) -> list[CheckResult]:
        """Once the runs have been executed."""
        results = []
        for planned, runs in zip(self._checks, self._runs_by_check, strict=True):
            cell = gather(runs).cells[0]
            with check_file.about_check(self._file, planned.name):
                rules = _judge(planned, cell, self._baselines.get(planned.name), self._alpha)
            results.append(CheckResult(planned.name, cell, rules))
        return results

    def record_baselines(self, results: list[CheckResult]) -> Path:
        baselines = {
            planned.name: Sample(planned.check, result.cell).as_baseline()
            for planned, result in zip(self._checks, results, strict=True)
            if planned.check.baseline
        }
        check_file.write_baselines(self._file, baselines)
        return check_file.baseline_file(self._file)
