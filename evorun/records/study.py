"""A folder of runs, as a sweep or `repeats` makes it."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evorun.errors import InputError
from evorun.records.files import csv_text, read_record, write_record, write_whole
from evorun.records.folder import SUMMARY_KEYS, RunFolder, exclusive_use


@dataclass(frozen=True)
class Member:
    folder: RunFolder
    # The values that the sweep gave this run.
    swept: dict[str, Any]


def report_page(path: Path) -> Path:
    return path / "report" / "index.html"


def is_study(path: Path) -> bool:
    return (path / "study.json").is_file()


def exclusive_study(path: Path) -> AbstractContextManager[None]:
    """A lone run has only its own lock, which is taken while it runs."""
    return exclusive_use(path) if is_study(path) else nullcontext()


def write_study(path: Path, members: list[Member]) -> None:
    write_record(path / "study.json", {"runs": {m.folder.path.name: m.swept for m in members}})


def members_of(path: Path) -> list[Member]:
    """The runs of a study, or the one run that the folder is."""
    if is_study(path):
        runs = read_record(path / "study.json", "runs")["runs"]
        if strays := [name for name in runs if Path(name).name != name or name in ("", "..")]:
            raise InputError(f"{path / 'study.json'} lists {strays[0]}, which is not a subfolder.")
        return [Member(RunFolder(path / name), swept) for name, swept in runs.items()]
    if not RunFolder(path).config.is_file():
        raise InputError(f"{path} is not a run folder: it has no config.yaml or study.json.")
    return [Member(RunFolder(path), {})]


def write_runs_table(path: Path) -> None:
    rows = []
    for member in members_of(path):
        summary = member.folder.read_summary() or {"status": "waiting", "metrics": {}}
        outcome = {key: summary.get(key) for key in SUMMARY_KEYS}
        rows.append({"run": member.folder.path.name} | member.swept | outcome | summary["metrics"])
    header = list(dict.fromkeys(key for row in rows for key in row))
    write_whole(path / "runs.csv", csv_text([header, *(list(map(r.get, header)) for r in rows)]))
