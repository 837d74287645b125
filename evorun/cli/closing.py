"""The closing summary: the answer, and where it is."""

import textwrap
from pathlib import Path

from evorun.analysis.digest import Summary, configurations, headline, run_facts, study_table
from evorun.analysis.schema_views import selection_table
from evorun.cli.text import aligned
from evorun.records.folder import RunFolder
from evorun.records.study import is_study, members_of

SOLUTION_WIDTH = 64
MAX_PRINTED_TRACE = 8000


def _print_lesson(path: Path, summary: Summary) -> None:
    if (trace := path / "trace.txt").exists():
        text = (
            trace.read_text(encoding="utf-8") or "The run ended before the generation to trace.\n"
        )
        print(text if len(text) < MAX_PRINTED_TRACE else f"The trace is in {trace}\n")
    if table := selection_table(path, summary["direction"] == "maximize"):
        print(f"Schemata in generation 1, and how often they were selected\n{aligned(table)}\n")
    for note in summary["notes"]:
        print(f"{textwrap.fill(note, 100)}\n")


def print_outcome(path: Path) -> None:
    if is_study(path):
        print(aligned(study_table(configurations(members_of(path)))))
        print(f"Saved in {path}, with a row for each run in runs.csv")
    elif summary := RunFolder(path).read_summary():
        facts = run_facts(RunFolder(path), summary, SOLUTION_WIDTH) | {"saved in": str(path)}
        _print_lesson(path, summary)
        print(headline(summary))
        print(aligned([["", name, text] for name, text in facts.items()]))
