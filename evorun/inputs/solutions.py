"""A file of starting solutions: a row for each, matched to the variables by its header."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from evorun.errors import InputError
from evorun.inputs.delimited import DelimitedText
from evorun.inputs.headings import match_name, match_names
from evorun.inputs.sheet import MAX_COLUMNS, Row, Sheet, are_values
from evorun.inputs.table import Table, is_workbook, listed, naming, numbers_in, read_sheet, table_in
from evorun.inputs.text import error_at, read_text

# Only round a whole line: round one number, brackets may be an accountant's minus.
_BRACKETED_LINE = re.compile(r"^[ \t]*(?:\[(.*)\]|\(([^()\n]*,[^()\n]*)\)),?[ \t]*$", re.MULTILINE)
_STARTS_LIKE_A_NUMBER = re.compile(r"[-+.]?\d")
Solutions = list[tuple[int, Any]]


def saved_solution(path: Path) -> Solutions:
    """The one in a run's best/solution.json."""
    try:
        return [(1, json.loads(read_text(path))["solution"])]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path} must be the best/solution.json of a run.") from error


def _sheet(path: Path, length: int) -> Sheet:
    if is_workbook(path):
        return read_sheet(path)
    return DelimitedText(path, _BRACKETED_LINE.sub(r"\1\2", read_text(path)), length == 1)


def designs_in(table: Table, variables: Mapping[str, bool]) -> list[list[Any]]:
    """Each row's values. `variables` says of each whether it is a label, which stays as typed."""
    columns = []
    for name, own in match_names(variables, table.cells).items():
        if own is None:
            there = listed(list(table.cells))
            raise InputError(f"{table.path} has no column '{name}'. It has {there}.")
        values = table.cells[own] if variables[name] else table.numbers(own).values
        columns.append(values.tolist())
    return [list(values) for values in zip(*columns, strict=True)]


def _by_name(table: Table, variables: Mapping[str, bool]) -> Solutions:
    return list(zip(table.lines.tolist(), designs_in(table, variables), strict=True))


def _listed_design(sheet: Sheet, variables: Mapping[str, bool]) -> Solutions | None:
    """One design, written as a name and its value on each line."""
    names, found = list(variables), {}
    for row in sheet.head:
        cells = [cell for cell, text in zip(row.cells, row.texts, strict=True) if text]
        if len(cells) > 1 and (name := match_name(str(cells[0]), names)):
            if name in found or match_name(str(cells[1]), names):
                return None
            found[name] = Row(row.line, cells[1:2])
    if len(found) < max(2, len(names)):
        return None
    numeric = [name for name in names if not variables[name]]
    values = {name: row.cells[0] for name, row in found.items()}
    values |= zip(numeric, numbers_in(sheet, [found[n] for n in numeric]).tolist(), strict=True)
    return [(min(row.line for row in found.values()), [values[name] for name in names])]


def _is_heading(row: Row) -> bool:
    """A first solution with a slip in it must be refused, not skipped as a title."""
    mostly_text = 2 * are_values(row.cells).sum() < row.filled
    return bool(mostly_text and not _STARTS_LIKE_A_NUMBER.match(row.text(0)))


def _by_position(sheet: Sheet, length: int) -> Solutions:
    rows = sheet.trimmed_rows()
    rows = rows[next((at for at, row in enumerate(rows) if not _is_heading(row)), len(rows)) :]
    if not rows:
        raise InputError(f"{sheet.path} holds no solutions. Write one a line, as {length} numbers.")
    if length > 2 and len(rows) > 1 and rows[0].texts == list(map(str, range(length))):
        problem = "this may be a solution or a header of column numbers; name the columns in words"
        raise error_at(sheet.path, rows[0].line, problem)
    for row in rows:
        if len(row.cells) == 1 and re.fullmatch(f"[01]{{{length}}}", bits := row.text(0)):
            row.cells[:] = bits
    ends = np.cumsum([len(row.cells) for row in rows])[:-1]
    values = np.split(numbers_in(sheet, rows), ends)
    return [(row.line, own.tolist()) for row, own in zip(rows, values, strict=True)]


def read_solutions(path: Path, length: int) -> Solutions:
    """Each vector with its line. A run's best/solution.json counts as a file of one."""
    if not is_workbook(path) and (text := read_text(path)).lstrip().startswith("{"):
        try:
            return [(1, [float(value) for value in json.loads(text)["solution"]])]
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise InputError(f"{path} has no list of numbers under 'solution'.") from error
    sheet = _sheet(path, length)
    names = [f"x{number + 1}" for number in range(min(length, MAX_COLUMNS + 1))]
    if any({*names} <= {*map(str.lower, row.texts)} for row in sheet.head[:-1]):
        return _by_name(table_in(sheet, is_header=naming(names)), dict.fromkeys(names, False))
    return _by_position(sheet, length)


def read_designs(path: Path, variables: Mapping[str, bool]) -> Solutions:
    """Each design with its line. `variables` says of each whether it is a label."""
    sheet, names = _sheet(path, len(variables)), list(variables)
    if found := _listed_design(sheet, variables):
        return found
    table = table_in(sheet, is_header=naming(names))
    if not (table.has_header or table.rename(names)):
        problem = f"it has {len(table.cells)} values and no header. Name {listed(names)}"
        raise error_at(path, table.lines[0], problem)
    return _by_name(table, variables)
