"""When a noisy run leaves its search for closing draws, and for how many."""

import json
from dataclasses import asdict, dataclass, field

from evorun.engine.reserve import search_share, total_for
from evorun.engine.run_state import Termination
from evorun.settings import MAX_COUNT

# Whether the target is reached is tested after this many evaluations, and whenever they double.
FIRST_TEST = 100
# Reasons for closing draws after which the search goes on: a test of the target, and the replay of
# those that a resumed run has left behind.
TEST, REPLAY = "test", "replay"


@dataclass
class ClosingHistory:
    """The closing draws of a run so far."""

    # The evaluations at which each set of them begins and ends, in turn.
    spans: list[int] = field(default_factory=list)
    # Why the search was last left, and the evaluation up to which that holds.
    reason: str | None = None
    until: int = -1
    # The termination settings, and whether they have ever changed.
    settings: str = ""
    has_changed: bool = False

    def text(self) -> str:
        return json.dumps(asdict(self))


class ClosingSchedule:
    """It depends on the settings alone, so that a replay follows it."""

    def __init__(self, termination: Termination) -> None:
        self.settings = termination.model_dump_json(exclude={"replay_evaluations"})
        given, replay = termination.evaluations or MAX_COUNT, termination.replay_evaluations
        spans = replay if isinstance(replay, list) else []
        self._replayed = dict(zip(spans[::2], spans[1::2], strict=True))
        self.total = given if spans else termination.most_evaluations
        self.search_share = search_share(self.total)
        doubled = (FIRST_TEST << step for step in range(MAX_COUNT.bit_length()))
        is_tested = termination.target is not None and not spans
        self._tests = [at for at in doubled if is_tested and at + at // 4 <= search_share(given)]

    def next_pause(self, spent: int) -> int:
        later = (at for at in (*self._tests, *self._replayed) if at > spent)
        return min([self.search_share, *later])

    def due(self, spent: int, reason: str | None, may_be_on_target: bool) -> tuple[str, int] | None:
        """Why draws are due now, and their last evaluation. `reason` is why the search stopped."""
        if end := self._replayed.get(spent):
            return (REPLAY if spent < max(self._replayed) else reason or "seconds"), end
        if reason == "evaluations":
            return reason, max(spent, self.total)
        if reason or (may_be_on_target and spent in self._tests):
            return reason or TEST, max(spent, min(self.total, total_for(spent)))
        return None
