"""Showing progress, and turning Ctrl-C and SIGTERM into a request to stop."""

import math
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from typing import Any

from evorun.analysis.digest import number_text
from evorun.cli.text import say, say_once
from evorun.engine.run import Run
from evorun.study.execute import PendingRuns, execute

FRAME_SECONDS = 0.1
PLAIN_LINE_SECONDS = 2.0
# On a long run, plain lines come no more often than this share of the time so far.
PLAIN_LINE_SHARE = 0.05


class Progress:
    """One display for all the runs of a command: a bar on a terminal, plain lines elsewhere."""

    def __init__(self, runs: int) -> None:
        self.signal: int | None = None
        self._runs = runs
        self._finished = 0
        # The share that each run under way had done when this command took it up, and has now.
        self._shares: dict[str, tuple[float, float]] = {}
        self._began: float | None = None
        self._next_line = PLAIN_LINE_SECONDS
        self._next_frame = 0.0
        self._bar: Any = None

    @property
    def interrupted(self) -> bool:
        return self.signal is not None

    @contextmanager
    def shown(self) -> Iterator[None]:
        with ExitStack() as stack:
            if threading.current_thread() is threading.main_thread():
                for number in (signal.SIGINT, signal.SIGTERM):
                    stack.callback(signal.signal, number, signal.signal(number, self._on_signal))
            if sys.stderr.isatty():
                self._bar = stack.enter_context(_rich_bar())
            yield

    def _on_signal(self, number: int, _: Any) -> None:
        self.signal = number
        # A second Ctrl-C ends the process at once. The last checkpoint still stands.
        if number == signal.SIGINT:
            signal.signal(number, signal.SIG_DFL)

    def note(self, message: str) -> None:
        say(message)

    def note_once(self, message: str) -> None:
        say_once(message)

    def finished(self, name: str) -> None:
        self._shares.pop(name, None)
        self._finished += 1
        self._show(self._study_status)

    def advanced(self, name: str, share: float) -> None:
        """The progress of one run of a study."""
        self._note_share(name, share)
        self._show(self._study_status)

    def progress(self, run: Run) -> None:
        """The progress of a lone run."""
        self._note_share("", run.share_done)
        self._show(lambda _: _run_status(run))

    def _note_share(self, name: str, share: float) -> None:
        self._shares[name] = self._shares.get(name, (share,))[0], share

    def _study_status(self, elapsed: float) -> str:
        rate = _rate_text(self._finished / max(elapsed, 1e-3))
        return f"{self._finished} of {self._runs} runs  {rate} runs/s"

    def _show(self, describe: Callable[[float], str]) -> None:
        self._began = self._began or time.monotonic()
        elapsed = time.monotonic() - self._began
        if elapsed < (self._next_frame if self._bar else self._next_line):
            return
        done = self._finished + sum(now for _, now in self._shares.values())
        gained = done - sum(before for before, _ in self._shares.values())
        left = elapsed * (self._runs - done) / gained if gained > 0 and elapsed > 0.1 else math.inf
        status = (
            f"{describe(elapsed)}  {timedelta(seconds=round(left)) if left < 1e9 else '?'} left"
        )
        if self._bar:
            self._bar.update(0, completed=done / self._runs, description=status, refresh=True)
            self._next_frame = elapsed + FRAME_SECONDS
        else:
            say(f"{done / self._runs:4.0%}  {status}")
            self._next_line = elapsed + max(PLAIN_LINE_SECONDS, PLAIN_LINE_SHARE * elapsed)


def execute_with_progress(pending: PendingRuns) -> int:
    """The exit status."""
    progress = Progress(len(pending.runs))
    with progress.shown():
        none_failed = execute(pending, progress)
    return 128 + progress.signal if progress.signal else int(not none_failed)


def _rate_text(rate: float) -> str:
    return f"{rate:,.{0 if rate >= 100 else 2}f}"


def _run_status(run: Run) -> str:
    best, rate = run.search.best, run.search.run_state.evaluations / run.seconds
    name = "best" if run.search.problem.traits.repeatable else "best draw"
    return f"{name} {number_text(best.fitness if best else None)}  {_rate_text(rate)} evaluations/s"


def _rich_bar() -> Any:
    from rich import progress  # Only a terminal pays for this import.
    from rich.console import Console

    bar = progress.Progress(
        progress.BarColumn(bar_width=20),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
        # Its own thread would rule out forking the workers.
        auto_refresh=False,
    )
    bar.add_task("starting", total=1.0)
    return bar
