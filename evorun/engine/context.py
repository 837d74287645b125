"""What a problem with costly or parallel evaluations learns of the run that it serves."""

from collections.abc import Callable
from dataclasses import dataclass

from evorun.engine.run_state import RunState
from evorun.records.folder import UNSCORED as UNSCORED
from evorun.records.folder import RunFolder


@dataclass(frozen=True)
class RunContext:
    """The run's folder, seed and workers, and ways to ask whether it must stop."""

    folder: RunFolder
    seed: int
    workers: int
    # Its `evaluations` are those before the rows that are being scored.
    run_state: RunState
    interrupted: Callable[[], bool]
    out_of_time: Callable[[], bool]
    note: Callable[[str], None]


class StoppedError(Exception):
    """An objective gave up its rows because the run must stop."""

    def __init__(self, ready: int) -> None:
        # This many of the first rows can be scored again at no cost.
        self.ready = ready


class ObjectiveError(Exception):
    """The user's code cannot go on. The message is for them, and can have many lines."""
