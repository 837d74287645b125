"""Carrying out planned runs, and closing the command that asked for them."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from evorun.analysis.runs_table import write_runs_table
from evorun.analysis.study import Study, gather
from evorun.cli.closing import print_run, print_study
from evorun.cli.progress import Progress
from evorun.cli.text import say
from evorun.config.launchers import Launcher, usable_cores
from evorun.config.plan import Plan
from evorun.engine.interfaces import Problem
from evorun.records.folder import RunFolder
from evorun.records.study import Member, is_study, members_of, report_page
from evorun.study.jobs import Plans, carry_out, failure_text
from evorun.study.workers import WorkerPool


@dataclass(frozen=True)
class Work:
    """Runs that are left to do in the run or study at `path`."""

    path: Path
    members: list[Member]
    plans: list[Plan]
    launcher: Launcher


@dataclass(frozen=True)
class Outcome:
    path: Path
    # The command's exit status.
    status: int


def _is_parallel_safe(problem: Problem) -> bool:
    stated = problem.traits.parallel_safe
    return not problem.objective().interpreted if stated is None else stated


def _cores(work: Work) -> int:
    if chosen := work.launcher.workers or work.plans[0].options.workers:
        return chosen
    problems = {id(plan.experiment.problem): plan.experiment.problem for plan in work.plans}
    # A user's own code may not bear being run twice at once.
    if not all(_is_parallel_safe(problem) for problem in problems.values()):
        return 1
    return usable_cores()


def _carry_out_all(work: Work, progress: Progress) -> bool:
    cores, fail_fast = _cores(work), work.plans[0].options.fail_fast
    if work.launcher.cluster:
        from evorun.study.cluster import run_on_cluster  # Needs the cluster extra.

        return run_on_cluster(work.path, work.members, work.launcher, cores, progress, fail_fast)
    if is_study(work.path):
        return WorkerPool(Plans(work.plans), progress, fail_fast).run(work.members, cores)
    (member,) = work.members
    if failure := failure_text(member, carry_out(member, Plans(work.plans), cores, progress)):
        say(failure)
    return failure is None


def execute(work: Work) -> int:
    """The exit status. The caller holds the study's lock."""
    progress = Progress(len(work.members))
    with progress.shown():
        sound = _carry_out_all(work, progress) if work.members else True
    return 128 + progress.signal if progress.signal else int(not sound)


def tabulate(path: Path) -> Study:
    study = gather(members_of(path))
    write_runs_table(path, study)
    return study


def conclude(work: Work, status: int, report: bool) -> Outcome:
    """Bring the tables and the report up to date, and print the answer."""
    path = work.path
    if is_study(path):
        print_study(tabulate(path))
        print(f"Saved in {path}, with a row for each run in runs.csv")
    else:
        if is_study(parent := path.resolve().parent):
            tabulate(parent)
        print_run(RunFolder(path))
    if status > 128:
        say(f"Interrupted. Continue with: evorun resume {shlex.quote(str(path))}")
    # A report from before these runs would now be wrong.
    elif report or (work.members and report_page(path).exists()):
        from evorun.analysis.report import write_report  # Imports matplotlib, which is slow.

        written = write_report([path])
        print(f"Report: {written.page}")
        if written.font_note:
            say(written.font_note)
    return Outcome(path, status)
