"""evaluations.csv: a row for every call, written as it ends and never changed."""

import json
import math
import os
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
from evorun.problems.own.outcome import Outcome

from evorun.engine.recheck import Figures
from evorun.inputs.cells import text_of
from evorun.inputs.column import ColumnType
from evorun.inputs.headings import match_names
from evorun.inputs.solutions import designs_in
from evorun.inputs.table import Table, listed, naming, read_sheet, table_in
from evorun.inputs.text import MAX_DATA_BYTES, error_at
from evorun.records.files import csv_text

JOURNAL_FILE = "evaluations.csv"
BEFORE = ("evaluation", "attempt", "status", "seconds")
AFTER = ("violation", "details", "error", "folder")
ROUNDED_BY_HAND = 0.02
DIGIT = re.compile(r"\d")


def objective_columns(count: int) -> list[str]:
    return ["objective"] if count == 1 else [f"objective_{number + 1}" for number in range(count)]


class Entry(NamedTuple):
    """One row of evaluations.csv."""

    line: int
    evaluation: int
    attempt: int
    values: list[Any]
    outcome: Outcome


def _outcome(cells: dict[str, Any], objectives: list[str]) -> Outcome:
    if text_of(cells.get("status", "ok")).lower() == "failed":
        return Outcome(error=text_of(cells.get("error")) or "it failed")
    details = json.loads(cells.get("details") or "{}")
    violation = cells.get("violation", 0.0)
    margins = details.get("margins") or {"violation": 0.0 if violation != violation else -violation}
    margins = {name: float(m) for name, m in margins.items() if m or details.get("margins")}
    found = tuple(cells[name] for name in objectives)
    return Outcome(
        found,
        margins,
        dict(details.get("recorded", {})),
        equalities={name: float(value) for name, value in details.get("equalities", {}).items()},
        residuals=np.array(details.get("residuals", ()), float),
    )


def _results(table: Table, name: str) -> list[float]:
    """A word such as "failed" or "inf" is no result, but a cell with a digit must be a number."""
    has_digit = [bool(DIGIT.search(text)) for text in table.texts(name)]
    table.cells[name] = np.where(has_digit, table.cells[name], "")
    return list(table.column(name, ColumnType(kind="number")).values.tolist())


def read_journal(
    path: Path, variables: dict[str, bool], objective_count: int, is_own: bool = False
) -> Iterator[Entry]:
    """`variables` says of each whether it is a label. Only they and the objective are needed.

    A run's own journal may grow past the limit for data files.
    """
    objectives = objective_columns(objective_count)
    wanted = [*variables, *objectives]
    sheet = read_sheet(path, max_bytes=math.inf if is_own else MAX_DATA_BYTES)
    table = table_in(sheet, is_header=naming(wanted), ragged=True)
    names = match_names((*BEFORE, *wanted, *AFTER), table.cells)
    if not (table.has_header and all(map(names.get, wanted))):
        raise error_at(path, 1, f"no header names all of {listed(wanted)}")
    table.assumes_points = all(map(names.get, BEFORE + AFTER))
    numeric = (*objectives, "violation", "evaluation", "attempt")
    columns = {
        name: _results(table, own) if name in numeric else table.cells[own]
        for name, own in names.items()
        if own
    }
    for row, design in enumerate(designs_in(table, variables)):
        cells, line = {name: column[row] for name, column in columns.items()}, table.lines[row]
        try:
            outcome = _outcome(cells, objectives)
        except (ValueError, TypeError, AttributeError) as error:
            raise error_at(path, line, f"its details cannot be read: {error}") from error
        evaluation, attempt = (int(np.nan_to_num(cells.get(name, 0))) for name in BEFORE[:2])
        yield Entry(line, evaluation, attempt, design, outcome)


def comparable(outcome: Outcome, record: Iterable[Outcome]) -> tuple[Figures, dict[str, float]]:
    """The figures of a row that a fresh call must give again, and by how much they may differ.

    A figure of few digits was probably rounded, and its design with it.
    """
    figures = outcome.figures
    # A table that was made by hand need not say anything of the constraints.
    figures.pop("margin of violation", None)
    if not outcome.margins:
        del figures["violation"]
    rows, tolerance = [each.figures for each in record], {}
    for name, value in figures.items():
        if float(f"{value:.8g}") == value:
            spread = np.median([abs(row[name] - value) for row in rows if name in row])
            tolerance[name] = ROUNDED_BY_HAND * max(abs(value), spread)
    return figures, tolerance


def _details_text(outcome: Outcome) -> str:
    details = {"margins": outcome.margins, "recorded": outcome.recorded}
    details |= {"equalities": outcome.equalities} if outcome.equalities else {}
    if len(outcome.residuals) == 0:
        return json.dumps(details) if any(details.values()) else ""
    # orjson is far quicker on many numbers, but would write a margin of NaN as null.
    residuals = orjson.dumps(outcome.residuals, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    return f'{json.dumps(details)[:-1]}, "residuals": {residuals}}}'


class Journal:
    """Appends to evaluations.csv, from any thread."""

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
        self._write(
            [
                *(entry.evaluation, entry.attempt, "failed" if outcome.error else "ok"),
                *(round(seconds, 4), *entry.values, *(outcome.objectives or [""] * self._count)),
                "" if outcome.error else outcome.violation,
                _details_text(outcome),
                " / ".join(outcome.error.replace("\0", "").splitlines()),
                folder,
            ]
        )
