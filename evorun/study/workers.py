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
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, Protocol

from evorun.cli.text import say_once
from evorun.compiled.parallel import threads_launched
from evorun.compiled.timing import announcing_compilation
from evorun.engine.run import Run
from evorun.errors import InputError
from evorun.records.study import Member
from evorun.study.jobs import Plans, carry_out, failure_text

WORD_SECONDS = 0.2
STOP = None
# These reach a whole group of processes. The parent decides what they mean.
GROUP_SIGNALS = ("SIGINT", "SIGTERM", "SIGUSR2", "SIGCONT")


class StudyMonitor(Protocol):
    @property
    def interrupted(self) -> bool: ...

    def advanced(self, name: str, share: float) -> None: ...

    def finished(self, name: str) -> None: ...

    def note(self, message: str) -> None: ...


class _Line:
    """A worker's end of its pipe, and the monitor of its runs."""

    def __init__(self, connection: Connection) -> None:
        self.interrupted = False
        self.orders: queue.SimpleQueue[Member | None] = queue.SimpleQueue()
        self._connection = connection
        self._next_word = 0.0
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        with contextlib.suppress(EOFError, OSError):
            while True:
                order = self._connection.recv()
                self.interrupted |= order is STOP
                self.orders.put(order)
        # The parent was killed. The last checkpoint stands, and the locks must not.
        os._exit(1)

    def progress(self, run: Run) -> None:
        if time.monotonic() >= self._next_word:
            self._next_word = time.monotonic() + WORD_SECONDS
            self.send("share", run.share_done)

    def note(self, message: str) -> None:
        self.send("note", message)

    def send(self, kind: str, content: Any) -> None:
        # If the parent is gone, the listener is about to end this process.
        with contextlib.suppress(BrokenPipeError):
            self._connection.send((kind, content))


def _failure_of(member: Member, plans: Plans, cores: int, line: _Line) -> str | None:
    try:
        member.make_folder()
        with member.folder.log_file.open("a") as log, contextlib.ExitStack() as stack:
            faulthandler.enable(log, all_threads=False)
            stack.callback(faulthandler.disable)
            return failure_text(member, carry_out(member, plans, cores, line))
    except (InputError, OSError) as error:
        return f"{member.folder.path} could not be run: {error}"


def _serve(connection: Connection, inherited: list[Connection], plans: Plans, cores: int) -> None:
    for name in filter(lambda name: hasattr(signal, name), GROUP_SIGNALS):
        signal.signal(getattr(signal, name), lambda *_: None)
    for end in inherited:
        end.close()
    line = _Line(connection)
    with announcing_compilation(lambda message: line.send("common note", message)):
        for member in iter(line.orders.get, STOP):
            line.send("done", _failure_of(member, plans, cores, line))


def _can_fork() -> bool:
    """A fork starts with the imports and the plans in place, but is safe only with one thread."""
    threads = Path("/proc/self/task")
    return threads.is_dir() and len(list(threads.iterdir())) == 1 and not threads_launched()


@dataclass
class _Worker:
    process: Any
    member: Member | None = None


def _cause_of_death(process: Any) -> str:
    process.join()
    if process.exitcode < 0:
        return f"its process crashed: {signal.strsignal(-process.exitcode)}"
    return f"its process ended with status {process.exitcode}"


class WorkerPool:
    def __init__(self, plans: Plans, monitor: StudyMonitor, fail_fast: bool) -> None:
        self._plans, self._monitor, self._fail_fast = plans, monitor, fail_fast
        self._workers: dict[Any, _Worker] = {}
        self._failures = 0

    def run(self, members: list[Member], cores: int) -> bool:
        """Whether no run failed."""
        waiting, size = deque(members), min(cores, len(members))
        try:
            while not self._monitor.interrupted and not (self._fail_fast and self._failures):
                while waiting and len(self._workers) < size:
                    self._spawn(cores // size)
                for connection, worker in self._workers.items():
                    if waiting and worker.member is None:
                        worker.member = waiting.popleft()
                        self._send(connection, worker.member)
                if not any(worker.member for worker in self._workers.values()):
                    break
                self._listen()
        finally:
            for connection in self._workers:
                self._send(connection, STOP)
            while self._workers:
                self._listen()
        return self._failures == 0

    def _spawn(self, cores: int) -> None:
        ours, theirs = multiprocessing.Pipe()
        if _can_fork():
            context: Any = multiprocessing.get_context("fork")
            inheritance = [ours, *self._workers], self._plans
        else:
            # Unlike multiprocessing's spawn, this does not run the user's script again.
            from joblib.externals.loky.backend import get_context

            context, inheritance = get_context("loky"), ([], Plans())
        process = context.Process(target=_serve, args=(theirs, *inheritance, cores))
        process.start()
        theirs.close()
        self._workers[ours] = _Worker(process)

    @staticmethod
    def _send(connection: Connection, order: Member | None) -> None:
        # A worker that has died is found out by listening.
        with contextlib.suppress(OSError):
            connection.send(order)

    def _listen(self) -> None:
        connection: Any
        for connection in wait(list(self._workers), WORD_SECONDS):
            worker = self._workers[connection]
            try:
                kind, content = connection.recv()
            except (EOFError, OSError):
                self._reap(self._workers.pop(connection))
                connection.close()
                continue
            if kind == "note":
                self._monitor.note(content)
            elif kind == "common note":
                say_once(content)
            elif kind == "share" and worker.member:
                self._monitor.advanced(worker.member.folder.path.name, content)
            else:
                self._finish(worker, content)

    def _reap(self, worker: _Worker) -> None:
        cause = _cause_of_death(worker.process)
        if (member := worker.member) and not self._monitor.interrupted:
            member.make_folder()
            member.folder.log(f"Failed: {cause}.")
            self._finish(worker, failure_text(member, member.record_failure(cause)))

    def _finish(self, worker: _Worker, failure: str | None) -> None:
        if failure:
            self._failures += 1
            self._monitor.note(failure)
        if worker.member:
            self._monitor.finished(worker.member.folder.path.name)
        worker.member = None
