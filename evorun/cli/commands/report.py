"""evorun report DIR ... [target=FITNESS] [output=DIR]"""

from contextlib import suppress
from pathlib import Path

from evorun.analysis.report import write_report
from evorun.analysis.runs_table import write_runs_table
from evorun.cli.closing import print_study
from evorun.cli.text import say
from evorun.errors import InputError
from evorun.records.folder import BusyError, exclusive_use
from evorun.records.study import is_study
from evorun.settings import Real, Settings, validate


class ReportOptions(Settings):
    """The KEY=VALUE words that `evorun report` takes."""

    target: Real | None = None
    output: Path | None = None


def report(words: list[str]) -> int:
    paths = [Path(word) for word in words if "=" not in word or Path(word).is_dir()]
    given = dict(word.split("=", 1) for word in words if Path(word) not in paths)
    options = validate(ReportOptions, given)
    if not paths:
        raise InputError("Give one folder or more: evorun report DIR.")
    into = options.output.expanduser() if options.output else None
    written = write_report(paths, into, options.target)
    # Cluster jobs can outlive the command that would have written runs.csv.
    if written.study and not into and len(paths) == 1 and is_study(paths[0]):
        with suppress(BusyError), exclusive_use(paths[0]):
            write_runs_table(paths[0], written.study)
    if written.study:
        print_study(written.study)
    print(f"Report: {written.page}")
    if written.font_note:
        say(written.font_note)
    return 0
