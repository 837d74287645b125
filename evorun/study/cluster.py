"""The runs of a study as jobs on Slurm, or on submitit's local stand-in for it."""

import contextlib
import signal
import threading
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import submitit
from hydra_plugins.hydra_submitit_launcher.config import BaseQueueConf

from evorun.cli.progress import Progress
from evorun.cli.text import say
from evorun.config.launchers import Launcher
from evorun.errors import InputError
from evorun.records.folder import RunFolder
from evorun.records.study import Member
from evorun.study.jobs import Plans, failure_text
from evorun.study.workers import WorkerPool

POLL_SECONDS = 0.5
SECONDS_TO_STOP = 10.0
# The longest job array that Slurm takes by default.
MAX_JOBS = 1000


@dataclass(frozen=True)
class Job:
    """Some runs, and their overseer on the node."""

    members: list[Member]
    cores: int
    # Slurm sends SIGTERM to pre-empt a job too, so the order to stop for good is a file.
    stop_order: Path

    def __call__(self) -> None:
        WorkerPool(Plans(), self, fail_fast=False).run(self.members, self.cores)

    def checkpoint(self) -> submitit.helpers.DelayedSubmission:
        """submitit queues this in place of a pre-empted job. Each run goes on from its folder."""
        return submitit.helpers.DelayedSubmission(self)

    @property
    def interrupted(self) -> bool:
        return self.stop_order.exists()

    def advanced(self, name: str, share: float) -> None:
        """The command that waits for the job reads the folders."""

    def finished(self, name: str) -> None:
        say(f"{name} has stopped.")

    def note(self, message: str) -> None:
        say(message)


@contextlib.contextmanager
def _children_deaf_to_ctrl_c() -> Iterator[None]:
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
        with _children_deaf_to_ctrl_c():
            return list(executor.submit_array(jobs))
    except RuntimeError as error:
        reason = " ".join(str(error).split())
        raise InputError(f"hydra/launcher could not submit the jobs: {reason}") from error


def _settle(member: Member, job: Any, progress: Progress, job_ended: bool) -> str | None:
    """The run's last status, if it has one by now."""
    summary = member.summary()
    if summary["status"] not in ("completed", "failed"):
        if not job_ended:
            return None
        progress.note(f"Job {job.job_id} ended before {member.folder.path}. See {job.paths.stderr}")
    elif failure := failure_text(member, summary):
        progress.note(failure)
    progress.finished(member.folder.path.name)
    return str(summary["status"])


def _follow(
    open_runs: dict[Any, list[Member]], cores: int, progress: Progress, fail_fast: bool
) -> bool:
    sound = True
    while any(open_runs.values()) and not progress.interrupted and (sound or not fail_fast):
        time.sleep(POLL_SECONDS)
        for job, members in open_runs.items():
            ended, under_way, at = job.done(), 0, 0
            # A job takes its runs in order, so those further on cannot have begun.
            while at < len(members) and under_way < cores:
                if status := _settle(members[at], job, progress, ended):
                    sound &= status == "completed"
                    del members[at]
                else:
                    at, under_way = at + 1, under_way + 1
    return sound


def _dismiss(submitted: list[Any], stop_order: Path, finished: bool) -> None:
    if not finished:
        stop_order.touch()
        for job in submitted:
            job.cancel(check=False)
    deadline = time.monotonic() + SECONDS_TO_STOP
    while time.monotonic() < deadline and not all(job.done() for job in submitted):
        time.sleep(POLL_SECONDS / 5)


def run_on_cluster(
    study: Path,
    members: list[Member],
    launcher: Launcher,
    local_cores: int,
    progress: Progress,
    fail_fast: bool,
) -> bool:
    """Whether every run was completed."""
    study = study.resolve()
    members = [replace(m, folder=RunFolder(m.folder.path.resolve())) for m in members]
    for member in members:
        # Or an old failure would pass for this attempt's.
        if (summary := member.summary())["status"] == "failed":
            member.folder.write_summary(summary | {"status": "interrupted"})
    cores = launcher.settings["cpus_per_task"] or 1
    at_once = launcher.settings.get("array_parallelism", local_cores // cores)
    count = max(1, min(at_once, MAX_JOBS, len(members) // cores))
    stop_order = study / f".stop-{uuid.uuid4().hex}"
    jobs = [Job(members[first::count], cores, stop_order) for first in range(count)]
    submitted = _submit(study, launcher, jobs)
    progress.note(f"Submitted {count} job(s), from {submitted[0].job_id} on.")
    open_runs = {handle: list(job.members) for handle, job in zip(submitted, jobs, strict=True)}
    try:
        return _follow(open_runs, cores, progress, fail_fast)
    finally:
        _dismiss(submitted, stop_order, finished=not any(open_runs.values()))
