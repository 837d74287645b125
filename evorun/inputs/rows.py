"""Splitting a table into cells, whatever separates them."""

import csv
import re
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from evorun.inputs.text import error_at

# A comma comes after the others because it is also a decimal mark.
SEPARATORS = "\t;|,"
SAMPLED_LINES = 200
QUOTED = re.compile(r'"[^"]*"')
SPACED_DECIMAL_COMMAS = re.compile(r"\d,\d+ +[-+]?\d+,\d")
EXCEL_HINT = re.compile(r'"?sep=."?', re.IGNORECASE)


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def separator_of(lines: list[str]) -> str:
    # The last lines, since titles stand at the top.
    last = islice(filter(str.strip, reversed(lines)), SAMPLED_LINES)
    sample = [QUOTED.sub("", line).strip() for line in last][::-1]
    for separator in SEPARATORS:
        using = [line for line in sample if separator in line]
        if separator == ",":
            using = [line for line in using if not SPACED_DECIMAL_COMMAS.search(line)]
        if 2 * len(using) > len(sample) or (using and using == sample[-len(using) :]):
            return separator
    return " "


def lines_of(text: str) -> list[str]:
    """Comments are left as empty lines, so that the others keep their numbers."""
    return [
        "" if line.lstrip().startswith("# ") or EXCEL_HINT.fullmatch(line.strip()) else line
        for line in text.split("\n")
    ]


def split_rows(path: Path, text: str) -> list[Row]:
    """The rows that hold anything, without comments, padding and empty columns at either side."""
    lines = lines_of(text)
    separator = separator_of(lines)
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    reader = csv.reader(
        (f"{line.rstrip()}\n" for line in lines),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
    )
    rows = []
    try:
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows.append(Row(reader.line_num, cells))
    except csv.Error as error:
        raise error_at(path, reader.line_num, f"{error}; is a quote left open?") from error
    margin = min((next(i for i, cell in enumerate(row.cells) if cell) for row in rows), default=0)
    return [Row(row.line, row.cells[margin:]) for row in rows]
