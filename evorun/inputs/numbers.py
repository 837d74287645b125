"""Numbers as spreadsheets write them, with either decimal mark and with digits in groups."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

from evorun.inputs.rows import Row
from evorun.inputs.text import error_at

_TYPOGRAPHY = str.maketrans({"\u2212": "-", "\u00a0": " ", "\u202f": " ", "\u2019": " ", "'": " "})


def _spelling(decimal_mark: str, group_mark: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{group_mark} ]\d{{3}})+|\d+)"
    mark = re.escape(decimal_mark)
    return re.compile(rf"[-+]?(?:{whole}(?:{mark}\d*)?|{mark}\d+)(?:[eE][-+]?\d+)?")


_WITH_POINT = _spelling(".", ",")
_WITH_COMMA = _spelling(",", ".")


def _readings(cell: str) -> tuple[float | None, float | None]:
    """The cell's value if the decimal mark is a point, and if it is a comma."""
    cell = cell.translate(_TYPOGRAPHY)
    bare = cell.replace(" ", "")
    return (
        float(bare.replace(",", "")) if _WITH_POINT.fullmatch(cell) else None,
        float(bare.replace(".", "").replace(",", ".")) if _WITH_COMMA.fullmatch(cell) else None,
    )


def is_number(cell: str) -> bool:
    return _readings(cell) != (None, None)


def read_numbers(path: Path, rows: Sequence[Row]) -> list[list[float]]:
    """Every cell as a finite number. One decimal mark must explain them all."""
    readings = [list(map(_readings, row.cells)) for row in rows]
    needs_point = needs_comma = doubtful = None
    for row, pairs in zip(rows, readings, strict=True):
        for cell, (with_point, with_comma) in zip(row.cells, pairs, strict=True):
            if not any(v is not None and math.isfinite(v) for v in (with_point, with_comma)):
                problem = f"'{cell}' is not a finite number" if cell else "a number is missing"
                raise error_at(path, row.line, problem)
            if with_comma is None:
                needs_point = cell
            elif with_point is None:
                needs_comma = cell
            elif "," in cell:
                doubtful = doubtful or (row.line, cell)
            if needs_point and needs_comma:
                problem = f"'{needs_point}' and '{needs_comma}' use different decimal marks"
                raise error_at(path, row.line, problem)
    if doubtful and not (needs_point or needs_comma):
        line, cell = doubtful
        problem = f"the comma in '{cell}' may mark decimals or thousands; use a decimal point"
        raise error_at(path, line, problem)
    return [[pair[needs_comma is not None] or 0.0 for pair in pairs] for pairs in readings]
