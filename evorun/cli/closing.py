"""The closing summary: the answer, and where it is."""

import shlex
import textwrap
from collections.abc import Iterable
from pathlib import Path

from evorun.analysis.cautions import cautions
from evorun.analysis.digest import headline, run_facts
from evorun.analysis.ranking import ranking_table, results_table
from evorun.analysis.schema_views import selection_table
from evorun.analysis.study import Study
from evorun.cli.text import aligned, say
from evorun.records.folder import RunFolder
from evorun.records.study import Summary, is_study, report_page
from evorun.study.execute import PendingRuns, tabulate

MAX_ROWS = 30
SOLUTION_WIDTH = 64
MAX_PRINTED_TRACE = 8000


def print_notes(notes: Iterable[str]) -> None:
    lines = [textwrap.fill(n, 100, subsequent_indent="  ") for n in dict.fromkeys(notes)]
    if len(lines) > MAX_ROWS:
        lines[MAX_ROWS:] = [f"Each run's summary.json has its own notes, {len(lines):,} in all."]
    if lines:
        print(*lines, "", sep="\n")


def _print_breeding_and_notes(path: Path, summary: Summary) -> None:
    if (trace := path / "trace.txt").exists():
        text = (
            trace.read_text(encoding="utf-8") or "The run ended before the generation to trace.\n"
        )
        print(text if len(text) < MAX_PRINTED_TRACE else f"The trace is in {trace}\n")
    table = selection_table(path, summary["direction"] == "maximize")
    # Whitley's table is made for bits. Trees have theirs in the report.
    if table and "(" not in table[1][0]:
        print(f"Schemata in generation 1, and how often they were selected\n{aligned(table)}\n")
    print_notes(summary["notes"])


def print_run(folder: RunFolder) -> None:
    if summary := folder.read_summary():
        facts = run_facts(folder, summary, SOLUTION_WIDTH) | {"saved in": str(folder.path)}
        _print_breeding_and_notes(folder.path, summary)
        print(headline(summary))
        print(aligned([["", name, text] for name, text in facts.items()]))


def print_study(study: Study) -> None:
    print_notes(study.notes)
    ranking = ranking_table(study) if len(study.problems) > 1 < len(study.methods) else None
    tables = [results_table(study)] if len(study.cells) <= MAX_ROWS or not ranking else []
    for table in filter(None, [*tables, ranking]):
        header, *rows = table.texts()
        more = f"\nand {len(rows) - MAX_ROWS:,} more" if len(rows) > MAX_ROWS else ""
        print(f"{aligned([header, *rows[:MAX_ROWS]])}{more}\n")
    for caution in cautions(study):
        print(textwrap.fill(caution, 100))


def conclude(pending: PendingRuns, status: int, report: bool) -> None:
    """Print the answer, from tables and a report that are brought up to date."""
    path = pending.path
    if is_study(path):
        print_study(tabulate(path))
        print(f"Saved in {path}, with a row for each run in runs.csv")
    else:
        if is_study(parent := path.resolve().parent):
            tabulate(parent)
        print_run(RunFolder(path))
    if status > 128:
        say(f"Interrupted. Continue with: evorun resume {shlex.quote(str(path))}")
    # A report from before these runs would now be wrong.
    elif report or (pending.runs and report_page(path).exists()):
        from evorun.analysis.report import write_report  # Imports matplotlib, which is slow.

        written = write_report([path])
        print(f"Report: {written.page}")
        if written.font_note:
            say(written.font_note)
