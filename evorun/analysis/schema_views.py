"""Reading schemata.csv back: the table of one generation, and the schemata worth plotting."""

from collections.abc import Iterator
from itertools import takewhile
from math import inf
from pathlib import Path

MAX_TABLE_SCHEMATA = 28
SHOWN_BITS = 12

Row = dict[str, str]


def schema_rows(run: Path) -> Iterator[Row]:
    path = run / "schemata.csv"
    if path.exists():
        with path.open(newline="") as file:
            # A long schema is one long cell, and a killed run can leave half a row.
            names = next(file, "").strip().split(",")
            for line in file:
                if line.endswith("\n"):
                    yield dict(zip(names, line.strip().replace('"', "").split(","), strict=True))


def short_label(schema: str) -> str:
    if len(schema) <= SHOWN_BITS or "(" in schema:
        return schema
    fixed = schema.rstrip("*").ljust(3, "*")
    if len(fixed) <= SHOWN_BITS:
        return f"{fixed}*...*"
    skipped = len(fixed) - len(fixed.lstrip("*"))
    rest = fixed[skipped:]
    return (
        f"{rest if len(rest) <= 2 * SHOWN_BITS else rest[:SHOWN_BITS] + '...'} at bit {skipped + 1}"
    )


def first_generation(run: Path, maximize: bool) -> list[Row]:
    """Its rows, the fittest schema first and the empty ones last."""
    rows = takewhile(lambda row: row["generation"] == "1", schema_rows(run))
    sign = -1 if maximize else 1
    return sorted(rows, key=lambda r: sign * float(r["mean_fitness"]) if r["mean_fitness"] else inf)


def _rounded(cell: str, form: str) -> str:
    return format(float(cell), form) if cell else "-"


def selection_table(run: Path, maximize: bool) -> list[list[str]]:
    """Generation 1 in two halves side by side, as Whitley (1994) prints it. Empty if no parents."""
    rows = [row for row in first_generation(run, maximize) if row["selected"]]
    cells = [
        [
            short_label(row["schema"]),
            _rounded(row["mean_fitness"], ".5g"),
            row["count"],
            _rounded(row["expected"], ".1f"),
            row["selected"],
        ]
        for row in rows[:MAX_TABLE_SCHEMATA]
    ]
    if not cells:
        return []
    header, half = ["Schema", "Mean", "Count", "Expect", "Obs"], (len(cells) + 1) // 2
    if len(cells) <= MAX_TABLE_SCHEMATA // 2:
        return [header, *cells]
    right = [header, *cells[half:], [""] * len(header)]
    return [[*left, "", *more] for left, more in zip([header, *cells[:half]], right, strict=False)]
