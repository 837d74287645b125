"""Making one call: in this process, in a child that can crash or hang, or as a command.

Children and Dask's workers import this module, so it imports little.
"""

import contextlib
import json
import os
import random
import re
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil

from evorun.user_code import load_portable

POLL_SECONDS = 0.05
ERROR_TAIL_BYTES = 1000
# Room for JSON with millions of residuals.
RESULT_TAIL_BYTES = 2**26
INPUT_NAME = "input.json"
# A function that raises one of these is wrong, not merely given a bad design.
PROGRAMMING_ERRORS = (TypeError, NameError, AttributeError, ImportError)

Design = dict[str, Any] | np.ndarray[Any, Any]


class Reply(NamedTuple):
    """What a call returned, or how it failed."""

    result: Any = None
    error: str = ""
    is_programming_error: bool = False


class CancelledError(Exception):
    """The run has stopped while a call was under way."""


def failed_reply(error: BaseException) -> Reply:
    own_frames = error.__traceback__.tb_next if error.__traceback__ else None
    text = "".join(traceback.format_exception(type(error), error, own_frames)).rstrip()
    return Reply(error=text, is_programming_error=isinstance(error, PROGRAMMING_ERRORS))


def call_here(function: Any, design: Design, seed: int | None) -> Reply:
    if seed is not None:
        random.seed(seed)
        np.random.seed(seed)
    try:
        return Reply(function(**design) if isinstance(design, dict) else function(design.copy()))
    except (Exception, SystemExit) as error:
        return failed_reply(error)


def end_tree(process: "subprocess.Popen[bytes]") -> None:
    """The process led a session of its own. Its descendants end too, even if they left that."""
    descendants = []
    with contextlib.suppress(psutil.Error):
        descendants = psutil.Process(process.pid).children(True) if process.poll() is None else []
    with contextlib.suppress(OSError):
        os.killpg(process.pid, signal.SIGKILL)
    for descendant in descendants:
        with contextlib.suppress(psutil.Error):
            descendant.kill()
    process.wait()


def _in_time(done: Callable[[float], bool], timeout: float | None, cancel: threading.Event) -> bool:
    deadline = time.monotonic() + (timeout or float("inf"))
    while not done(POLL_SECONDS):
        if cancel.is_set():
            raise CancelledError
        if time.monotonic() > deadline:
            return False
    return True


def _ending(status: int) -> str:
    return f"crashed: {signal.strsignal(-status)}" if status < 0 else f"ended with status {status}"


@dataclass(frozen=True)
class FunctionCall:
    """How to call the user's function in another process."""

    # As `user_code.portable` gives it.
    function: str | bytes
    timeout: float | None
    search_path: tuple[str, ...]

    def caller(self) -> "ChildCaller":
        return ChildCaller(self)


class ChildCaller:
    """A child process that calls the function. It is started again after a crash or a timeout."""

    def __init__(self, call: FunctionCall) -> None:
        self._call = call
        self._process: subprocess.Popen[bytes] | None = None

    def _start(self, cancel: threading.Event) -> "subprocess.Popen[bytes]":
        self._pipe, theirs = Pipe()
        program = f"from {__name__} import serve; serve({theirs.fileno()}, {os.getpid()})"
        process = self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", program],
            pass_fds=[theirs.fileno()],
            start_new_session=True,
        )
        theirs.close()
        self._pipe.send(self._call)
        # Its imports do not count against the timeout.
        _in_time(self._pipe.poll, None, cancel)
        return process

    def __call__(self, design: Design, seed: int, _: Path, cancel: threading.Event) -> Reply:
        process = self._process
        try:
            if process is None:
                process = self._start(cancel)
                self._pipe.recv()
            self._pipe.send((design, seed))
            if _in_time(self._pipe.poll, self._call.timeout, cancel):
                return Reply(*self._pipe.recv())
            failure = f"it took longer than {self._call.timeout:g} s"
        except (EOFError, OSError):
            if process is None:
                raise
            failure = f"its process {_ending(process.wait())}"
        self.close()
        return Reply(error=failure)

    def close(self) -> None:
        if self._process:
            end_tree(self._process)
            self._pipe.close()
            self._process = None


def _die_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(4 * POLL_SECONDS)
    os.killpg(0, signal.SIGKILL)


def serve(descriptor: int, parent: int) -> None:
    """The main loop of a child process."""
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()
    pipe = Connection(descriptor)
    call = pipe.recv()
    sys.path += [entry for entry in call.search_path if entry not in sys.path]
    function = load_portable(call.function)
    pipe.send(None)
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            reply = call_here(function, *pipe.recv())
            sys.stdout.flush()
            pipe.send(tuple(reply))


def _tail(path: Path, size: int) -> str:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - size))
        return file.read().decode("utf-8-sig", "replace").strip()


def read_result(path: Path) -> Reply:
    """All of the file or else its last line: a number, or JSON."""
    text = _tail(path, RESULT_TAIL_BYTES) if path.is_file() else ""
    last = text.rpartition("\n")[2]
    for parse, part in ((json.loads, text), (json.loads, last), (float, last)):
        with contextlib.suppress(ValueError, RecursionError):
            return Reply(parse(part))
    return Reply(error=f"{path.name} does not end with a number or JSON: {last[-200:]!r}")


@dataclass(frozen=True)
class CommandCall:
    """How to run the user's program for one design."""

    arguments: tuple[str, ...]
    # The name and the text of the file to fill in.
    template: tuple[str, str] | None
    result_name: str
    timeout: float | None
    read: Callable[[Path], Reply]

    def caller(self) -> "CommandCall":
        return self

    def _prepare(self, design: Design, seed: int, folder: Path) -> list[str]:
        values = design if isinstance(design, dict) else {"x": design.tolist()}
        texts = {
            n: " ".join(map(str, v)) if isinstance(v, list) else str(v) for n, v in values.items()
        }
        texts = {"seed": str(seed), "input": INPUT_NAME} | texts

        def filled(text: str) -> str:
            return re.sub(r"\{(\w+)\}", lambda found: texts.get(found[1], found[0]), text)

        folder.mkdir(parents=True)
        (folder / INPUT_NAME).write_text(json.dumps(values), encoding="utf-8")
        if self.template:
            (folder / self.template[0]).write_text(filled(self.template[1]), encoding="utf-8")
        return list(map(filled, self.arguments))

    def __call__(self, design: Design, seed: int, folder: Path, cancel: threading.Event) -> Reply:
        arguments = self._prepare(design, seed, folder)
        with (
            (folder / INPUT_NAME).open("rb") as given,
            (folder / "stdout.txt").open("wb") as out,
            (folder / "stderr.txt").open("wb") as err,
        ):
            try:
                process = subprocess.Popen(
                    arguments,
                    stdin=given,
                    stdout=out,
                    stderr=err,
                    cwd=folder,
                    start_new_session=True,
                )
            except OSError as error:
                return Reply(
                    error=f"{arguments[0]} cannot be run: {error.strerror}",
                    is_programming_error=True,
                )
        # A wait with a timeout would notice the end up to 50 ms late.
        ended = threading.Event()
        threading.Thread(target=lambda: [process.wait(), ended.set()], daemon=True).start()  # type: ignore[func-returns-value]
        try:
            in_time = _in_time(ended.wait, self.timeout, cancel)
        finally:
            end_tree(process)
        if in_time and process.returncode == 0:
            return self.read(folder / self.result_name)
        failure = _ending(process.returncode) if in_time else f"took longer than {self.timeout:g} s"
        return Reply(
            error=f"{_tail(folder / 'stderr.txt', ERROR_TAIL_BYTES)}\nit {failure}".strip()
        )

    def close(self) -> None:
        """Nothing outlives a call."""


Call = FunctionCall | CommandCall


class _LastServed(threading.local):
    run: str | None = None
    caller: ChildCaller | CommandCall | None = None


_last = _LastServed()


def call_on_worker(
    call: Call, run: str, design: Design, seed: int, folder: Path
) -> tuple[Any, ...]:
    """The task that Dask runs. Each of its threads keeps the caller of the last run it served."""
    if _last.caller is None or _last.run != run:
        if _last.caller:
            _last.caller.close()
        _last.run, _last.caller = run, call.caller()
    return tuple(_last.caller(design, seed, folder, threading.Event()))
