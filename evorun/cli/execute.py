"""Carrying out planned runs."""

import os
import shlex
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from evorun.cli.closing import print_outcome
from evorun.cli.layers import merged
from evorun.cli.plan import Plan
from evorun.cli.progress import Progress, say
from evorun.engine.run import run_in_folder
from evorun.records.folder import RunFolder, exclusive_use
from evorun.records.study import (
    exclusive_study,
    is_study,
    report_page,
    write_runs_table,
)


@dataclass(frozen=True)
class Job:
    plan: Plan
    seed: int
    folder: RunFolder


def _carry_out(job: Job, progress: Progress, cores: int) -> bool:
    """Whether the run went without a failure."""
    if progress.interrupted:
        return True
    folder, config = job.folder, job.plan.config_for(job.seed)
    with exclusive_use(folder.path):
        summary = run_in_folder(
            job.plan.experiment, job.seed, job.plan.provenance(job.seed), folder, cores, progress
        )
        if summary["stop_reason"] == "seconds":
            replay = {"termination": {"replay_evaluations": summary["evaluations"]}}
            folder.write_config(merged(config, replay))
    progress.finished(folder.path.name)
    if summary["status"] == "failed":
        cause = summary.get("error", "every evaluation gave NaN or infinity")
        say(f"{folder.path} failed: {cause}. See its run.log.")
    return bool(summary["status"] != "failed")


def _workers(jobs: list[Job]) -> int:
    if chosen := jobs[0].plan.options.workers:
        return chosen
    problems = {id(job.plan): job.plan.experiment.problem for job in jobs}
    # A user's Python function may not bear being called from two threads.
    if any(problem.objective().interpreted for problem in problems.values()):
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def execute(path: Path, jobs: list[Job], report: bool) -> int:
    """Run the jobs of the run or study at `path`, and return the exit status."""
    progress = Progress(len(jobs))
    with exclusive_study(path), progress.shown():
        workers = _workers(jobs) if jobs else 1
        if workers > 1 and len(jobs) > 1:
            # Threads are enough: the compiled loop holds no interpreter lock.
            with ThreadPoolExecutor(workers) as pool:
                outcomes = list(pool.map(lambda job: _carry_out(job, progress, 1), jobs))
        else:
            outcomes = [_carry_out(job, progress, workers) for job in jobs]
        for study in filter(is_study, (path, path.resolve().parent)):
            write_runs_table(study)
    print_outcome(path)
    if progress.signal:
        say(f"Interrupted. Continue with: evorun resume {shlex.quote(str(path))}")
        return 128 + progress.signal
    # A report from before a resume would now be wrong.
    wanted = report or (jobs and report_page(path).exists())
    if wanted and (is_study(path) or RunFolder(path).read_summary()):
        from evorun.analysis.report import write_report  # Imports matplotlib, which is slow.

        print(f"Report: {write_report(path)}")
    return 0 if all(outcomes) else 1
