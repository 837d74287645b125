"""Showing progress, and turning Ctrl-C and SIGTERM into a request to stop."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from typing import Any

from evorun.analysis.digest import number_text
from evorun.engine.run import Run

PLAIN_LINE_SECONDS = 2.0
# On a long run, plain lines come no more often than this share of the time so far.
PLAIN_LINE_SHARE = 0.05


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _share_done(run: Run) -> float:
    ledger, termination = run.search.ledger, run.experiment.termination
    limits = run.search.loop.limits
    shares = (
        ledger.evaluations / limits.evaluations,
        ledger.generations / limits.generations,
        run.seconds / termination.deadline,
    )
    return min(1.0, max(shares))


class Progress:
    """One display for all the runs of a command: a bar on a terminal, plain lines elsewhere."""

    def __init__(self, runs: int) -> None:
        self.signal: int | None = None
        self._runs = runs
        self._finished = 0
        # The share that each run under way had done when this command took it up, and has now.
        self._shares: dict[str, tuple[float, float]] = {}
        self._lock = threading.Lock()
        self._began: float | None = None
        self._next_line = PLAIN_LINE_SECONDS
        self._bar: Any = None

    @property
    def interrupted(self) -> bool:
        return self.signal is not None

    @contextmanager
    def shown(self) -> Iterator[None]:
        with ExitStack() as stack:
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

    def finished(self, name: str) -> None:
        with self._lock:
            self._shares.pop(name, None)
            self._finished += 1

    def progress(self, run: Run) -> None:
        with self._lock:
            name, share = run.folder.path.name, _share_done(run)
            self._shares[name] = self._shares.get(name, (share,))[0], share
            self._began = self._began or time.monotonic()
            elapsed = time.monotonic() - self._began
            if not self._bar and elapsed < self._next_line:
                return
            done = self._finished + sum(now for _, now in self._shares.values())
            inherited = sum(before for before, _ in self._shares.values())
            left = elapsed * (self._runs - done) / (done - inherited) if done > inherited else None
            status = self._status(run, elapsed, left)
            if self._bar:
                self._bar.update(0, completed=done / self._runs, description=status)
            else:
                say(f"{done / self._runs:4.0%}  {status}")
                self._next_line = elapsed + max(PLAIN_LINE_SECONDS, PLAIN_LINE_SHARE * elapsed)

    def _status(self, run: Run, elapsed: float, seconds_left: float | None) -> str:
        if self._runs > 1:
            standing = f"{self._finished} of {self._runs} runs"
            rate, unit = self._finished / max(elapsed, 1e-3), "runs"
        else:
            best = run.search.best
            standing = f"best {number_text(best.fitness if best else None)}"
            rate, unit = run.search.ledger.evaluations / run.seconds, "evaluations"
        known = seconds_left is not None and seconds_left < 1e9
        left = timedelta(seconds=round(seconds_left or 0)) if known else "?"
        return f"{standing}  {rate:,.{0 if rate >= 100 else 2}f} {unit}/s  {left} left"


def _rich_bar() -> Any:
    from rich import progress  # Only a terminal pays for this import.
    from rich.console import Console

    bar = progress.Progress(
        progress.BarColumn(bar_width=20),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
    )
    bar.add_task("starting", total=1.0)
    return bar
