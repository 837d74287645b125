"""A file of starting solutions, one a line."""

import json
import re
from pathlib import Path
from typing import Any

from evorun.errors import InputError
from evorun.inputs.numbers import is_number, read_numbers
from evorun.inputs.rows import Row, split_rows
from evorun.inputs.text import error_at, read_text

# Only round a whole line: round one number, brackets may be an accountant's minus.
_BRACKETED_LINE = re.compile(r"^[ \t]*(?:\[(.*)\]|\(([^()\n]*,[^()\n]*)\)),?[ \t]*$", re.MULTILINE)
_STARTS_LIKE_A_NUMBER = re.compile(r"[-+.]?\d")


def _is_heading(row: Row) -> bool:
    """A first solution with a slip in it must be refused, not skipped as a title."""
    mostly_text = 2 * sum(map(is_number, row.cells)) < len(row.cells)
    return mostly_text and not _STARTS_LIKE_A_NUMBER.match(row.cells[0])


def saved_solution(path: Path) -> list[tuple[int, Any]]:
    """The one in a run's best/solution.json."""
    try:
        return [(1, json.loads(read_text(path))["solution"])]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path} must be the best/solution.json of a run.") from error


def read_solutions(path: Path, length: int) -> list[tuple[int, list[Any]]]:
    """Each solution with its line. A run's best/solution.json counts as a file of one."""
    text = read_text(path)
    if text.lstrip().startswith("{"):
        try:
            return [(1, [float(value) for value in json.loads(text)["solution"]])]
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise InputError(f"{path} has no list of numbers under 'solution'.") from error
    rows = split_rows(path, _BRACKETED_LINE.sub(r"\1\2", text))
    rows = rows[next((at for at, row in enumerate(rows) if not _is_heading(row)), len(rows)) :]
    if not rows:
        raise InputError(f"{path} holds no solutions. Write one a line, as {length} numbers.")
    if length > 2 and len(rows) > 1 and rows[0].cells == list(map(str, range(length))):
        problem = "this may be a solution or a header of column numbers; name the columns in words"
        raise error_at(path, rows[0].line, problem)
    for row in rows:
        if re.fullmatch(f"[01]{{{length}}}", row.cells[0]) and len(row.cells) == 1:
            row.cells[:] = row.cells[0]
    return list(zip((row.line for row in rows), read_numbers(path, rows), strict=True))
