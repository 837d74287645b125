"""Worker processes for the runs of a study.

Each has a pipe of its own and one run at a time, so a crash is known to be that run's and costs no
other. The pools of the standard library and of joblib give up all their work when a worker dies.
"""

import contextlib
import faulthandler
import multiprocessing
import os
import queue
import signal
import threading
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from evorun.compiled.parallel import threads_launched
from evorun.compiled.timing import announcing_compilation
from evorun.engine.run import Run
from evorun.errors import InputError
from evorun.records.study import PlannedRun
from evorun.study.jobs import PlanCache, execute_run, failure_text
from evorun.study.monitor import StudyMonitor

REPORT_SECONDS = 0.2
STOP = None
# These reach a whole group of processes. The parent decides what they mean.
GROUP_SIGNALS = [s for s in signal.Signals if s.name in ("SIGINT", "SIGTERM", "SIGUSR2", "SIGCONT")]


class _ParentPipe:
    """A worker's end of its pipe, and the monitor of its runs."""

    def __init__(self, connection: Connection) -> None:
        self.interrupted = False
        self.assigned_runs: queue.SimpleQueue[PlannedRun | None] = queue.SimpleQueue()
        self._connection = connection
        self._next_report = 0.0
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        with contextlib.suppress(EOFError, OSError):
            while True:
                message = self._connection.recv()
                self.interrupted |= message is STOP
                self.assigned_runs.put(message)
        # The parent was killed. The last checkpoint stands, and the locks must not.
        os._exit(1)

    def progress(self, run: Run) -> None:
        if time.monotonic() >= self._next_report:
            self._next_report = time.monotonic() + REPORT_SECONDS
            self.send("share", run.share_done)

    def note(self, message: str) -> None:
        self.send("note", message)

    def send(self, kind: str, content: Any) -> None:
        # If the parent is gone, the listener is about to end this process.
        with contextlib.suppress(BrokenPipeError):
            self._connection.send((kind, content))


def _failure_of(run: PlannedRun, plans: PlanCache, cores: int, parent: _ParentPipe) -> str | None:
    try:
        run.make_folder()
        with run.folder.log_file.open("a") as log, contextlib.ExitStack() as stack:
            faulthandler.enable(log, all_threads=False)
            stack.callback(faulthandler.disable)
            return failure_text(run, execute_run(run, plans, cores, parent))
    except (InputError, OSError) as error:
        return f"{run.folder.path} could not be run: {error}"


def _serve(
    connection: Connection, inherited: list[Connection], plans: PlanCache, cores: int
) -> None:
    for number in GROUP_SIGNALS:
        signal.signal(number, lambda *_: None)
    for end in inherited:
        end.close()
    parent = _ParentPipe(connection)
    with announcing_compilation(lambda message: parent.send("note once", message)):
        for run in iter(parent.assigned_runs.get, STOP):
            parent.send("done", _failure_of(run, plans, cores, parent))


def _can_fork() -> bool:
    """A fork starts with the imports and the plans in place, but is safe only with one thread."""
    threads = Path("/proc/self/task")
    return threads.is_dir() and len(list(threads.iterdir())) == 1 and not threads_launched()


@dataclass
class _Worker:
    process: Any
    run: PlannedRun | None = None


def _cause_of_exit(process: Any) -> str:
    process.join()
    if process.exitcode < 0:
        return f"its process crashed: {signal.strsignal(-process.exitcode)}"
    return f"its process ended with status {process.exitcode}"


class WorkerPool:
    """Hands runs to worker processes one at a time, and replaces a worker that dies."""

    def __init__(self, plans: PlanCache, monitor: StudyMonitor, fail_fast: bool) -> None:
        self._plans, self._monitor, self._fail_fast = plans, monitor, fail_fast
        self._workers: dict[Any, _Worker] = {}
        self._failures = 0

    def run(self, runs: list[PlannedRun], cores: int) -> bool:
        """Whether no run failed."""
        waiting, size = deque(runs), min(cores, len(runs))
        try:
            while not self._monitor.interrupted and not (self._fail_fast and self._failures):
                while waiting and len(self._workers) < size:
                    self._spawn(cores // size, waiting)
                for connection, worker in self._workers.items():
                    if waiting and worker.run is None:
                        worker.run = waiting.popleft()
                        self._send(connection, worker.run)
                if not any(worker.run for worker in self._workers.values()):
                    break
                self._listen()
        finally:
            for connection in self._workers:
                self._send(connection, STOP)
            while self._workers:
                self._listen()
        return self._failures == 0

    def _spawn(self, cores: int, waiting: Iterable[PlannedRun]) -> None:
        ours, theirs = multiprocessing.Pipe()
        if _can_fork():
            context: Any = multiprocessing.get_context("fork")
            inheritance = [ours, *self._workers], self._plans
        else:
            # Unlike multiprocessing's spawn, this does not run the user's script again.
            from joblib.externals.loky.backend import get_context

            context = get_context("loky")
            inheritance = [], self._plans.for_another_process(waiting)
        process = context.Process(target=_serve, args=(theirs, *inheritance, cores))
        process.start()
        theirs.close()
        self._workers[ours] = _Worker(process)

    @staticmethod
    def _send(connection: Connection, message: PlannedRun | None) -> None:
        # A worker that has died is found out by listening.
        with contextlib.suppress(OSError):
            connection.send(message)

    def _listen(self) -> None:
        connection: Any
        for connection in wait(list(self._workers), REPORT_SECONDS):
            worker = self._workers[connection]
            try:
                kind, content = connection.recv()
            except (EOFError, OSError):
                self._reap(self._workers.pop(connection))
                connection.close()
                continue
            if kind == "note":
                self._monitor.note(content)
            elif kind == "note once":
                self._monitor.note_once(content)
            elif kind == "share" and worker.run:
                self._monitor.advanced(worker.run.folder.path.name, content)
            else:
                self._finish(worker, content)

    def _reap(self, worker: _Worker) -> None:
        cause = _cause_of_exit(worker.process)
        if (run := worker.run) and not self._monitor.interrupted:
            run.make_folder()
            run.folder.log(f"Failed: {cause}.")
            self._finish(worker, failure_text(run, run.record_failure(cause)))

    def _finish(self, worker: _Worker, failure: str | None) -> None:
        if failure:
            self._failures += 1
            self._monitor.note(failure)
        if worker.run:
            self._monitor.finished(worker.run.folder.path.name)
        worker.run = None
