"""Wall time and peak memory of each command, at a usual size and at ten times that."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.harness import EVORUN, measure, print_table

# Each takes its size in the place of {}.
CASES = {
    "Population": ("problem=rastrigin algorithm=de algorithm.population={}", 1000),
    "Dimension": ("problem=rastrigin algorithm=de problem.dimension={}", 300),
    "Bits": ("problem=onemax termination.evaluations=1e5 problem.bits={}", 3000),
    "Generations": ("problem=rastrigin algorithm=pso termination.generations={}", 100_000),
    "Cities": (
        "problem=tsp algorithm=chained termination.evaluations=20 problem.cities={}",
        20_000,
    ),
    "Rows": ("problem=regression termination.evaluations=2e4 problem.file={table}", 30_000),
    "Runs": ("problem=rastrigin algorithm=de termination.evaluations=3000 repeats={}", 300),
}


def write_table(path, rows):
    inputs = np.random.default_rng(0).uniform(1, 3, (rows, 8))
    target = inputs[:, 0] * np.sin(inputs[:, 1]) + np.random.default_rng(1).normal(0, 0.1, rows)
    np.savetxt(path, np.c_[inputs, target], "%.5f", ",")


def costs(words, size):
    with tempfile.TemporaryDirectory() as folder:
        table, run = Path(folder, "table.csv"), f"{folder}/run"
        commands = [
            [*words.format(size, table=table).split(), "report=false", f"output={run}"],
            *([name, run] for name in ("verify", "report", "resume")),
        ]
        if "{table}" in words:
            write_table(table, size)
            commands.append(["predict", run, table])
        return [measure([*EVORUN, *command]) for command in commands]


def main():
    rows = []
    for name, (words, size) in CASES.items():
        costs(words, size // 10)  # Fills the cache.
        pairs = zip(costs(words, size), costs(words, 10 * size), strict=True)
        cells = [f"{a[0]:.1f}, {b[0]:.1f} s; {a[1]:.0f}, {b[1]:.0f} MB" for a, b in pairs]
        rows.append([f"{name}: {size:,}, {10 * size:,}", *cells, ""][:6])
    print_table("Scaling", ["Size", "Run", "verify", "report", "resume", "predict"], rows)
