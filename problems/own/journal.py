"""evaluations.csv: a row for every call, written as it ends and never changed."""

import json
import os
import re
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from evorun.problems.own.outcome import Outcome

from evorun.inputs.numbers import read_numbers
from evorun.inputs.rows import Row, split_rows
from evorun.inputs.text import error_at, read_text
from evorun.records.files import csv_text

JOURNAL_FILE = "evaluations.csv"
BEFORE = ("evaluation", "attempt", "status", "seconds")
AFTER = ("violation", "details", "error", "folder")
DIGIT = re.compile(r"\d")


def objective_columns(count: int) -> list[str]:
    return ["objective"] if count == 1 else [f"objective_{number + 1}" for number in range(count)]


class Entry(NamedTuple):
    line: int
    evaluation: int
    attempt: int
    values: list[Any]
    outcome: Outcome


def _outcome(cells: dict[str, str], numbers: dict[str, float], objectives: list[str]) -> Outcome:
    if cells.get("status", "ok").lower() == "failed":
        return Outcome(error=cells.get("error") or "it failed")
    details = json.loads(cells.get("details") or "{}")
    margins = details.get("margins") or {"violation": -numbers.get("violation", 0.0)}
    found = tuple(numbers.get(name, float("nan")) for name in objectives)
    margins = {name: float(m) for name, m in margins.items() if m or details.get("margins")}
    return Outcome(found, margins, dict(details.get("recorded", {})))


def read_journal(path: Path, labels: dict[str, bool], objective_count: int) -> Iterator[Entry]:
    """`labels` says of each variable whether it is text. Only they and the objective are needed."""
    rows, objectives = split_rows(path, read_text(path)), objective_columns(objective_count)
    wanted = {name.lower() for name in (*labels, *objectives)}
    start = next((at for at, r in enumerate(rows) if wanted <= set(map(str.lower, r.cells))), None)
    if start is None:
        raise error_at(path, 1, f"no header names all of {', '.join([*labels, *objectives][:20])}")
    header, body = [cell.lower() for cell in rows[start].cells], rows[start + 1 :]
    table = [{name: row.cell(at) for at, name in enumerate(header)} for row in body]
    required = [name.lower() for name, is_text in labels.items() if not is_text]
    optional = (*objectives, "violation", "evaluation", "attempt")
    # A cell with a digit in it is meant as a number, and is refused if it is none.
    names = [
        [*required, *(n for n in optional if DIGIT.search(cells.get(n, "")))] for cells in table
    ]
    numeric = [Row(r.line, [c[n] for n in ns]) for r, c, ns in zip(body, table, names, strict=True)]
    for row, cells, own, values in zip(
        body, table, names, read_numbers(path, numeric), strict=True
    ):
        numbers = dict(zip(own, values, strict=True))
        try:
            outcome = _outcome(cells, numbers, objectives)
        except (ValueError, TypeError, AttributeError) as error:
            raise error_at(path, row.line, f"its details cannot be read: {error}") from error
        design = [
            numbers.get(name, cells[name].removeprefix("'")) for name in map(str.lower, labels)
        ]
        evaluation, attempt = (int(numbers.get(name, 0)) for name in ("evaluation", "attempt"))
        yield Entry(row.line, evaluation, attempt, design, outcome)


class Journal:
    def __init__(self, path: Path, variables: list[str], objective_count: int) -> None:
        self._count, self._lock = objective_count, threading.Lock()
        self._file = path.open("ab")
        # A kill can leave half a row.
        written = path.read_bytes()
        self._file.truncate(written.rfind(b"\n") + 1)
        self.rows = written.count(b"\n") - 1
        if self.rows < 0:
            self._write([*BEFORE, *variables, *objective_columns(objective_count), *AFTER])
        self.close: Callable[[], None] = self._file.close

    def _write(self, cells: list[Any]) -> None:
        with self._lock:
            self._file.write(csv_text([cells], quote_text=True).encode(errors="replace"))
            self._file.flush()
            self.rows += 1
            os.fsync(self._file.fileno())

    def append(self, entry: Entry, seconds: float, folder: str) -> None:
        outcome = entry.outcome
        details = {"margins": outcome.margins, "recorded": outcome.recorded}
        self._write(
            [
                *(entry.evaluation, entry.attempt, "failed" if outcome.error else "ok"),
                *(round(seconds, 4), *entry.values, *(outcome.objectives or [""] * self._count)),
                "" if outcome.error else outcome.violation,
                json.dumps(details) if outcome.margins or outcome.recorded else "",
                " / ".join(outcome.error.replace("\0", "").splitlines()),
                folder,
            ]
        )
