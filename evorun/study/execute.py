"""Executing planned runs: in this process, in a worker pool, or on a cluster."""

from dataclasses import dataclass
from pathlib import Path

from evorun.analysis.runs_table import write_runs_table
from evorun.analysis.study import Study, gather
from evorun.config.launchers import Launcher, usable_cores
from evorun.config.plan import Plan
from evorun.engine.interfaces import Problem
from evorun.records.study import PlannedRun, is_study, runs_of
from evorun.study.jobs import PlanCache, execute_run, failure_text
from evorun.study.monitor import CommandMonitor
from evorun.study.workers import WorkerPool


@dataclass(frozen=True)
class PendingRuns:
    """The runs that are left to execute in the run or study at `path`, with their plans."""

    path: Path
    runs: list[PlannedRun]
    plans: list[Plan]
    launcher: Launcher


def _is_parallel_safe(problem: Problem) -> bool:
    stated = problem.traits.parallel_safe
    return not problem.objective().interpreted if stated is None else stated


def _cores(pending: PendingRuns) -> int:
    if chosen := pending.launcher.workers or pending.plans[0].options.workers:
        return chosen
    problems = {id(plan.experiment.problem): plan.experiment.problem for plan in pending.plans}
    # A user's own code may not bear being run twice at once.
    if not all(_is_parallel_safe(problem) for problem in problems.values()):
        return 1
    return usable_cores()


def execute(pending: PendingRuns, monitor: CommandMonitor) -> bool:
    """Whether no run failed. The caller holds the study's lock."""
    if not (runs := pending.runs):
        return True
    plans, cores = PlanCache(pending.plans), _cores(pending)
    fail_fast = pending.plans[0].options.fail_fast
    if (launcher := pending.launcher).cluster:
        from evorun.study.cluster import run_on_cluster  # Needs the cluster extra.

        return run_on_cluster(pending.path, runs, plans, launcher, cores, monitor, fail_fast)
    if is_study(pending.path):
        return WorkerPool(plans, monitor, fail_fast).run(runs, cores)
    (run,) = runs
    if failure := failure_text(run, execute_run(run, plans, cores, monitor)):
        monitor.note(failure)
    return failure is None


def tabulate(path: Path) -> Study:
    """Bring the study's runs.csv up to date."""
    study = gather(runs_of(path))
    write_runs_table(path, study)
    return study
