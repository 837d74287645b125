"""evorun resume DIR [KEY=VALUE ...]"""

from pathlib import Path

from evorun.cli.closing import conclude
from evorun.cli.progress import execute_with_progress
from evorun.cli.text import say
from evorun.config.saved import changes_for_resume
from evorun.study.resuming import resuming

NOTHING_LEFT = "Nothing is left to run. To go on, add a budget, as in termination.evaluations=1e7."


def resume(path: Path, words: list[str]) -> int:
    changes = changes_for_resume(words)
    with resuming(path, changes, say) as pending:
        if not pending.runs:
            say(NOTHING_LEFT)
        report = pending.plans[0].options.report if pending.runs else changes.get("report") is True
        status = execute_with_progress(pending)
        conclude(pending, status, report)
    return status
