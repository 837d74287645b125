"""The runs of a study as jobs on Slurm, or on submitit's local stand-in for it."""

import contextlib
import signal
import sys
import threading
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import submitit
from hydra_plugins.hydra_submitit_launcher.config import BaseQueueConf

from evorun.config.launchers import Launcher
from evorun.errors import InputError
from evorun.records.folder import RunFolder
from evorun.records.study import PlannedRun
from evorun.study.jobs import PlanCache, failure_text
from evorun.study.monitor import StudyMonitor
from evorun.study.workers import WorkerPool

POLL_SECONDS = 0.5
SECONDS_TO_STOP = 10.0
# The longest job array that Slurm takes by default.
MAX_JOBS = 1000


class _JobMonitor:
    """On the node: writes to the job's log, and looks for the file that tells it to stop."""

    def __init__(self, stop_file: Path) -> None:
        self._stop_file = stop_file
        self._noted: set[str] = set()

    @property
    def interrupted(self) -> bool:
        return self._stop_file.exists()

    def advanced(self, name: str, share: float) -> None:
        """The command that waits for the job reads the folders."""

    def finished(self, name: str) -> None:
        self.note(f"{name} has stopped.")

    def note(self, message: str) -> None:
        print(message, file=sys.stderr, flush=True)

    def note_once(self, message: str) -> None:
        if message not in self._noted:
            self._noted.add(message)
            self.note(message)


@dataclass(frozen=True)
class Job:
    """The runs that one cluster job executes, in a worker pool on its node."""

    runs: list[PlannedRun]
    plans: PlanCache
    cores: int
    # Slurm sends SIGTERM to pre-empt a job too, so only this file says to stop for good.
    stop_file: Path

    def __call__(self) -> None:
        pool = WorkerPool(self.plans, _JobMonitor(self.stop_file), fail_fast=False)
        pool.run(self.runs, self.cores)

    def checkpoint(self) -> submitit.helpers.DelayedSubmission:
        """submitit queues this in place of a pre-empted job. Each run goes on from its folder."""
        return submitit.helpers.DelayedSubmission(self)


@contextlib.contextmanager
def _children_ignoring_ctrl_c() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
            stack.callback(signal.signal, signal.SIGINT, handler)
        yield


def _submit(study: Path, launcher: Launcher, jobs: list[Job]) -> list[Any]:
    common = {field.name for field in fields(BaseQueueConf)}
    settings = {
        key if key in common else f"{launcher.cluster}_{key}": value
        for key, value in launcher.settings.items()
    }
    logs = settings.pop("submitit_folder") or study / ".submitit" / "%j"
    retries = {key: settings.pop(key) for key in settings.keys() & {"slurm_max_num_timeout"}}
    try:
        executor = submitit.AutoExecutor(logs, cluster=launcher.cluster, **retries)
        executor.update_parameters(**settings)
        with _children_ignoring_ctrl_c():
            return list(executor.submit_array(jobs))
    except RuntimeError as error:
        reason = " ".join(str(error).split())
        raise InputError(f"hydra/launcher could not submit the jobs: {reason}") from error


def _final_status(run: PlannedRun, job: Any, monitor: StudyMonitor, job_ended: bool) -> str | None:
    """The run's last status, if it has one by now."""
    summary = run.summary()
    if summary["status"] not in ("completed", "failed"):
        if not job_ended:
            return None
        monitor.note(f"Job {job.job_id} ended before {run.folder.path}. See {job.paths.stderr}")
    elif failure := failure_text(run, summary):
        monitor.note(failure)
    monitor.finished(run.folder.path.name)
    return str(summary["status"])


def _follow(
    open_runs: dict[Any, list[PlannedRun]], cores: int, monitor: StudyMonitor, fail_fast: bool
) -> bool:
    all_completed = True
    while any(open_runs.values()) and not monitor.interrupted and (all_completed or not fail_fast):
        time.sleep(POLL_SECONDS)
        for job, runs in open_runs.items():
            ended, under_way, at = job.done(), 0, 0
            # A job takes its runs in order, so those further on cannot have begun.
            while at < len(runs) and under_way < cores:
                if status := _final_status(runs[at], job, monitor, ended):
                    all_completed &= status == "completed"
                    del runs[at]
                else:
                    at, under_way = at + 1, under_way + 1
    return all_completed


def _end_jobs(submitted: list[Any], stop_file: Path, finished: bool) -> None:
    if not finished:
        stop_file.touch()
        for job in submitted:
            job.cancel(check=False)
    deadline = time.monotonic() + SECONDS_TO_STOP
    while time.monotonic() < deadline and not all(job.done() for job in submitted):
        time.sleep(POLL_SECONDS / 5)


def run_on_cluster(
    study: Path,
    runs: list[PlannedRun],
    plans: PlanCache,
    launcher: Launcher,
    local_cores: int,
    monitor: StudyMonitor,
    fail_fast: bool,
) -> bool:
    """Whether every run was completed."""
    study = study.resolve()
    runs = [replace(run, folder=RunFolder(run.folder.path.resolve())) for run in runs]
    for run in runs:
        # Or an old failure would pass for this attempt's.
        if (summary := run.summary())["status"] == "failed":
            run.folder.write_summary(summary | {"status": "interrupted"})
    cores = launcher.settings["cpus_per_task"] or 1
    at_once = launcher.settings.get("array_parallelism", local_cores // cores)
    count = max(1, min(at_once, MAX_JOBS, len(runs) // cores))
    stop_file = study / f".stop-{uuid.uuid4().hex}"
    shares = (runs[first::count] for first in range(count))
    jobs = [Job(share, plans.for_another_process(share), cores, stop_file) for share in shares]
    submitted = _submit(study, launcher, jobs)
    monitor.note(f"Submitted {count} job(s), from {submitted[0].job_id} on.")
    open_runs = {handle: list(job.runs) for handle, job in zip(submitted, jobs, strict=True)}
    try:
        return _follow(open_runs, cores, monitor, fail_fast)
    finally:
        _end_jobs(submitted, stop_file, finished=not any(open_runs.values()))
