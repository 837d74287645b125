"""The speed of plain tree GP against Operon, and its growth with the rows."""

import statistics
import tempfile
from pathlib import Path

import numpy as np
import pandas

from benchmarks.harness import EVORUN, measure, print_table, summary_of
from benchmarks.operon_peers import plain_search

SEEDS = range(5)
FUNCTIONS = "add,sub,mul,div", "add,sub,mul,div,sin,cos,exp,log"
PLAIN = (
    "algorithm=gp algorithm.population=1000 algorithm.max_size=50 termination.generations=50 "
    "operators.selection.size=5 workers=1"
)


def friedman_table(path, rows):
    """Friedman's (1991) first function, with noise and five idle inputs."""
    chance = np.random.default_rng(rows)
    x = chance.uniform(size=(rows, 10))
    y = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3]
    y += 5 * x[:, 4] + chance.standard_normal(rows)
    pandas.DataFrame(np.c_[x, y]).add_prefix("c").to_csv(path, index=False, float_format="%.6f")
    return x, y


def our_search(table, functions, seed):
    with tempfile.TemporaryDirectory() as folder:
        words = f"problem=regression problem.file={table} problem.split=[1] {PLAIN} seed={seed}"
        summary = summary_of(*words.split(), f"problem.functions=[{functions}]", into=folder)
        sizes = pandas.read_csv(Path(folder, "generations.csv"))["mean_size"]
    return summary["seconds"] / summary["evaluations"], sizes.iloc[-1]


def main():
    with tempfile.TemporaryDirectory() as folder:
        table, rows = Path(folder, "table.csv"), []
        for count in (1000, 10_000):
            inputs, targets = friedman_table(table, count)
            for functions in FUNCTIONS:
                trials = [
                    (
                        *our_search(table, functions, seed),
                        *plain_search(inputs, targets, functions, seed),
                    )
                    for seed in SEEDS
                ]
                ours, our_size, theirs, their_size = map(
                    statistics.median, zip(*trials, strict=True)
                )
                times = f"{1e6 * ours:.1f}", f"{1e6 * theirs:.1f}", f"{theirs / ours:.1f}"
                rows.append([f"{count:,}", functions, *times, f"{our_size:.0f}, {their_size:.0f}"])
        header = ["Rows", "Functions", "evorun (µs)", "Operon (µs)", "Times faster", "Mean sizes"]
        print_table("Trees", header, rows)
        rows = []
        for count in (100_000, 1_000_000):
            friedman_table(table, count)
            for method in (PLAIN, "algorithm=memetic_gp workers=1"):
                words = f"problem=regression problem.file={table} {method}".split()
                seconds, megabytes = measure([*EVORUN, *words])
                rows.append([f"{count:,}", method.split()[0], f"{seconds:.1f}", f"{megabytes:.0f}"])
        print_table("Large tables", ["Rows", "Method", "Whole command (s)", "Peak MB"], rows)
