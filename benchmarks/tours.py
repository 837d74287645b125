"""Tour quality with default settings, against TSPLIB's proven optima."""

import csv
import statistics

from benchmarks.harness import DATA, print_table, summary_of

INSTANCES = ("berlin52", "kroA100")
SEEDS = 10


def main():
    if not (DATA / "tsplib").is_dir():
        print(f"\nTours are skipped: EVORUN_DATA ({DATA}) has no tsplib folder.")
        return
    with (DATA / "tsplib" / "optima.csv").open() as file:
        optima = {row["name"]: int(row["optimum"]) for row in csv.DictReader(file)}
    rows = []
    for name in INSTANCES:
        for algorithm in ("ga", "sa"):
            words = [
                "problem=tsp",
                f"problem.file={DATA}/tsplib/{name}.tsp",
                f"algorithm={algorithm}",
            ]
            runs = [summary_of(*words, f"seed={seed}") for seed in range(SEEDS)]
            gaps = [run["best_fitness"] / optima[name] - 1 for run in runs]
            seconds = statistics.median(run["seconds"] for run in runs)
            figures = [f"{statistics.median(gaps):.1%}", f"{max(gaps):.1%}", f"{seconds:.2f}"]
            rows.append([name, f"`{algorithm}`", *figures])
    print_table("Tours", ["Instance", "Algorithm", "Median gap", "Worst gap", "Seconds"], rows)
