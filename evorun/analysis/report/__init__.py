"""report/index.html with its tables and figures, made from the run folders' files alone."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from evorun.analysis.report.page import NO_FONT, Page
from evorun.analysis.report.run_page import describe_run
from evorun.analysis.report.style import house_style
from evorun.analysis.study import Study, gather
from evorun.records.folder import BusyError, exclusive_use
from evorun.records.study import PlannedRun, is_run, report_page, runs_under


@dataclass(frozen=True)
class Report:
    """A report that has been written."""

    page: Path
    # None for a lone run.
    study: Study | None
    # Of letters that its pictures could not draw.
    font_note: str | None


def _describe_alone(page: Page, run: PlannedRun) -> None:
    """Only drawing shows whether a font is lacking, so the summary gets that note from here."""
    summary = run.summary()
    notes = [note for note in summary["notes"] if not note.startswith(NO_FONT)]
    describe_run(page, run.folder, summary | {"notes": notes})
    notes += filter(None, [page.font_note])
    if notes != list(summary["notes"]):
        with suppress(BusyError), exclusive_use(run.folder.path):
            run.folder.write_summary(run.summary() | {"notes": notes})


def write_report(
    paths: list[Path], into: Path | None = None, target: float | None = None
) -> Report:
    """`into` is the first path unless it is given. `target` is the fitness that means success."""
    runs = runs_under(paths)
    study = None if len(runs) == 1 and is_run(paths[0]) else gather(runs)
    page = Page(report_page(into or paths[0]))
    with house_style():
        if study:
            from evorun.analysis.report.study_page import describe_study  # Imports scipy.stats.

            describe_study(page, study, target)
        else:
            _describe_alone(page, runs[0])
    if note := page.font_note:
        page.add("caution", note)
    page.write()
    return Report(page.path, study, note)
