"""Several calls at once, each from a thread that only waits: for a child, a command or Dask."""

import threading
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from evorun.problems.own.calls import (
    POLL_SECONDS,
    Call,
    CancelledError,
    Design,
    Reply,
    call_on_worker,
)

from evorun.engine.context import ObjectiveError

CONNECTION_SECONDS = 10
# Dask queues what its workers cannot take yet, so more can be offered than there are now.
MAX_REMOTE_CALLS = 256


def _connect(address: str) -> Any:
    try:
        from distributed import Client

        return Client(address, timeout=CONNECTION_SECONDS, set_as_default=False)
    except ImportError as error:
        remedy = "In evorun's folder, run: pip install '.[cluster]'"
        raise ObjectiveError(f"problem.cluster needs the cluster extra. {remedy}") from error
    except (OSError, ValueError) as error:
        raise ObjectiveError(f"problem.cluster={address} cannot be reached: {error}") from error


class Dispatcher:
    """Runs calls side by side, on this machine or on a Dask cluster."""

    def __init__(self, call: Call, workers: int, cluster: str | None) -> None:
        self._call, self._run = call, uuid.uuid4().hex
        self._client = _connect(cluster) if cluster else None
        self._threads = ThreadPoolExecutor(MAX_REMOTE_CALLS if cluster else workers)
        self._callers: dict[int, Any] = {}
        self._cancel = threading.Event()

    def call(self, design: Design, seed: int, folder: Path) -> Reply:
        if self._cancel.is_set():
            raise CancelledError
        if self._client:
            return self._call_remotely(self._client, design, seed, folder)
        caller = self._callers.setdefault(threading.get_ident(), self._call.caller())
        reply: Reply = caller(design, seed, folder, self._cancel)
        return reply

    def _call_remotely(self, client: Any, design: Design, seed: int, folder: Path) -> Reply:
        from distributed import KilledWorker

        task = client.submit(
            call_on_worker, self._call, self._run, design, seed, folder, pure=False
        )
        # A time limit on result() would cut off a reply that is on its way.
        done = threading.Event()
        task.add_done_callback(lambda _: done.set())
        while not done.wait(POLL_SECONDS):
            if self._cancel.is_set():
                task.cancel()
                raise CancelledError
        try:
            return Reply(*task.result())
        except (KilledWorker, FileExistsError):
            # Dask runs a lost worker's task again, and then its folder is there already.
            return Reply(error="its Dask worker was lost")

    def run_all(self, jobs: Sequence[Callable[[], None]], should_stop: Callable[[], bool]) -> bool:
        """False if they were cut short. Either way, none is running afterwards."""
        futures = [self._threads.submit(job) for job in jobs]
        pending = set(futures)
        while pending and not should_stop():
            done, pending = wait(pending, POLL_SECONDS, FIRST_EXCEPTION)
            if any(future.exception() for future in done):
                break
        if pending:
            self._cancel.set()
            wait(pending)
            self._end_callers()
            self._cancel.clear()
        for error in (future.exception() for future in futures):
            if error and not isinstance(error, CancelledError):
                raise error
        return not pending

    def _end_callers(self) -> None:
        while self._callers:
            self._callers.popitem()[1].close()

    def close(self) -> None:
        self._cancel.set()
        self._threads.shutdown()
        self._end_callers()
        if self._client:
            self._client.close()
