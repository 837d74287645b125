"""runs.csv: a row for each run, with the settings that vary and the outcome."""

from pathlib import Path
from typing import Any

from evorun.analysis.study import Study
from evorun.engine.estimates import UNCERTAINTY_KEYS
from evorun.records.files import csv_text, write_whole
from evorun.records.folder import SUMMARY_KEYS


def run_rows(study: Study) -> list[dict[str, Any]]:
    setups = [cell.setup for cell in study.cells]
    naming = (key for setup in setups for key in setup.problem_traits | setup.method_traits)
    keys = list(dict.fromkeys([*study.swept, *naming]))
    rows = []
    for run in study.runs:
        row = {"run": run.folder.path.name} | {key: run.setup.settings.get(key) for key in keys}
        row |= {key: run.summary[key] for key in SUMMARY_KEYS}
        row |= {key: run.summary[key] for key in UNCERTAINTY_KEYS if key in run.summary}
        rows.append(row | {k: v for k, v in run.summary["metrics"].items() if k not in row})
    return rows


def write_runs_table(path: Path, study: Study) -> None:
    rows = run_rows(study)
    header = list(dict.fromkeys(key for row in rows for key in row))
    write_whole(path / "runs.csv", csv_text([header, *(list(map(r.get, header)) for r in rows)]))
