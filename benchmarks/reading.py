"""Reading a million rows, beside pandas, which is told the separator and decides no types."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas

from benchmarks.harness import EVORUN, measure, print_table

ROWS = 1_000_000


def tables():
    """Each kind of table, with the way in which it is saved."""
    chance = np.random.default_rng(0)
    numbers = pandas.DataFrame(chance.uniform(1, 900, (ROWS, 11)).round(4)).add_prefix("x")
    few, times = numbers.iloc[:, :4], pandas.date_range("2020", periods=ROWS, freq="min")
    labels = pandas.Series(chance.choice(["north", "south", "east", "west"], ROWS), name="region")
    orders = pandas.DataFrame({"order": [f"A-{n:07}" for n in range(ROWS)], "placed": times})
    yield "11 columns of numbers", numbers, {}
    yield "A category and 4 numbers", pandas.concat([labels, few], axis=1), {}
    yield "4 numbers with decimal commas", few, {"sep": ";", "decimal": ","}
    yield "An identifier, a time and 4 numbers", pandas.concat([orders, few], axis=1), {}


def main():
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, table, form in tables():
            table.to_csv(path, index=False, **form)
            commands = (
                [*EVORUN, "problem=regression", f"problem.file={path}", "--dry-run"],
                [sys.executable, "-c", f"import pandas; pandas.read_csv({str(path)!r}, **{form})"],
            )
            (seconds, peak), (peer, _) = (min(measure(c) for _ in range(3)) for c in commands)
            rows.append([name, f"{seconds:.1f}", f"{peak:.0f}", f"{peer:.1f}"])
    print_table("Reading", ["Table", "evorun (s)", "Peak MB", "pandas.read_csv (s)"], rows)
