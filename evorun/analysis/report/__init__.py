"""report/index.html with its tables and figures, made from the run folders' files alone."""

from dataclasses import dataclass
from pathlib import Path

from evorun.analysis.report.page import Page
from evorun.analysis.report.run_page import describe_run
from evorun.analysis.report.style import house_style
from evorun.analysis.study import Study, gather
from evorun.records.study import is_run, members_under, report_page


@dataclass(frozen=True)
class Report:
    page: Path
    # None for a lone run.
    study: Study | None


def write_report(
    paths: list[Path], into: Path | None = None, target: float | None = None
) -> Report:
    """`into` is the first path unless it is given. `target` is the fitness that means success."""
    members = members_under(paths)
    study = None if len(members) == 1 and is_run(paths[0]) else gather(members)
    page = Page(report_page(into or paths[0]))
    with house_style():
        if study:
            from evorun.analysis.report.study_page import describe_study  # Imports scipy.stats.

            describe_study(page, study, target)
        else:
            describe_run(page, members[0].folder, members[0].summary())
    page.write()
    return Report(page.path, study)
