"""Carrying out planned runs, and the closing summary."""

import os
import shlex
import textwrap
import traceback
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from evorun.analysis.digest import Summary, configurations, headline, run_facts, study_table
from evorun.analysis.schema_views import selection_table
from evorun.cli.layers import merged
from evorun.cli.plan import Plan
from evorun.cli.progress import Progress, say
from evorun.cli.text import aligned
from evorun.engine.run import Run
from evorun.errors import InputError
from evorun.records.folder import RunFolder, exclusive_use
from evorun.records.study import (
    exclusive_study,
    is_study,
    members_of,
    report_page,
    write_runs_table,
)

SOLUTION_WIDTH = 64
MAX_PRINTED_TRACE = 8000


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
    try:
        with exclusive_use(folder.path):
            run = Run(job.plan.experiment, job.seed, job.plan.provenance(job.seed), folder, cores)
            summary = run.execute(progress)
            if summary["stop_reason"] == "seconds":
                replay = {"termination": {"replay_evaluations": summary["evaluations"]}}
                folder.write_config(merged(config, replay))
    except (InputError, OSError):
        raise
    except Exception as error:
        # A plug-in that cannot even start must not take the other runs down with it.
        folder.log(traceback.format_exc())
        summary = {"status": "failed", "error": f"{type(error).__name__}: {error}".splitlines()[0]}
    finally:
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


def _print_lesson(path: Path, summary: Summary) -> None:
    if (trace := path / "trace.txt").exists():
        text = trace.read_text() or "The run ended before the generation to trace.\n"
        print(text if len(text) < MAX_PRINTED_TRACE else f"The trace is in {trace}\n")
    if table := selection_table(path, summary["direction"] == "maximize"):
        print(f"Schemata in generation 1, and how often they were selected\n{aligned(table)}\n")
    for note in summary["notes"]:
        print(f"{textwrap.fill(note, 100)}\n")


def _print_outcome(path: Path) -> None:
    if is_study(path):
        print(aligned(study_table(configurations(members_of(path)))))
        print(f"Saved in {path}, with a row for each run in runs.csv")
    elif summary := RunFolder(path).read_summary():
        facts = run_facts(RunFolder(path), summary, SOLUTION_WIDTH) | {"saved in": str(path)}
        _print_lesson(path, summary)
        print(headline(summary))
        print(aligned([["", name, text] for name, text in facts.items()]))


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
    _print_outcome(path)
    if progress.signal:
        say(f"Interrupted. Continue with: evorun resume {shlex.quote(str(path))}")
        return 128 + progress.signal
    # A report from before a resume would now be wrong.
    wanted = report or (jobs and report_page(path).exists())
    if wanted and (is_study(path) or RunFolder(path).read_summary()):
        from evorun.analysis.report import write_report  # Imports matplotlib, which is slow.

        print(f"Report: {write_report(path)}")
    return 0 if all(outcomes) else 1
