"""How the code that executes runs reports to its caller, and learns that it must stop."""

from collections.abc import Callable
from typing import Protocol

from evorun.engine.run import Monitor

# Passes a remark on to the user.
Say = Callable[[str], None]


class StudyMonitor(Protocol):
    """Follows the runs of a study, each of which is named by its folder."""

    @property
    def interrupted(self) -> bool: ...

    def advanced(self, name: str, share: float) -> None: ...

    def finished(self, name: str) -> None: ...

    def note(self, message: str) -> None: ...

    def note_once(self, message: str) -> None:
        """For a message that every worker may send."""


class CommandMonitor(Monitor, StudyMonitor, Protocol):
    """Follows whatever a command executes: a lone run or a study."""
