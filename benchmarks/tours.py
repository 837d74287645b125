"""The default on TSPLIB's instances against LKH's one run, and the other methods' gaps."""

import csv
import statistics
import time

from elkai import _elkai

from benchmarks.harness import DATA, EVORUN, measure, print_table, summary_of

SEEDS = 5
AGAINST_LKH = ("att532", "rat783", "pr1002", "pr2392", "pcb3038")
OTHERS = {
    "": "brazil58 gr120 si175 d198 gr666 dsj1000 br17 ftv33 kro124p",
    "algorithm=mmas": "eil51 kroA100",
    "algorithm=mmas operators/local_search=three_opt": "rat783",
    "algorithm=acs": "kroA100",
    "algorithm=aco": "kroA100",
    "algorithm=sa": "berlin52 pr1002",
    "algorithm=ga": "berlin52",
}


def file_of(name):
    return next(DATA.glob(f"*/{name}.*tsp"))


def gaps_and_seconds(name, words, seeds):
    with file_of(name).with_name("optima.csv").open() as file:
        optimum = next(row["optimum"] for row in csv.DictReader(file) if row["name"] == name)
    problem = "problem=tsp", f"problem.file={file_of(name)}", f"problem.optimum={optimum}"
    runs = [summary_of(*problem, *words.split(), f"seed={seed}") for seed in seeds]
    gaps = [run["metrics"]["gap_percent"] for run in runs]
    return gaps, statistics.median(run["seconds"] for run in runs)


def lkh_seconds(name):
    # elkai's public classes take neither ATT distances nor a file.
    began = time.perf_counter()
    _elkai.solve_problem("RUNS = 1\nPROBLEM_FILE = :stdin:\n", file_of(name).read_text())
    return time.perf_counter() - began


def against_lkh():
    rows, ratios = [], []
    for name in AGAINST_LKH:
        first, one = gaps_and_seconds(name, "workers=1", range(SEEDS))
        second, two = gaps_and_seconds(name, "workers=2", range(SEEDS, 2 * SEEDS))
        gaps, theirs = first + second, lkh_seconds(name)
        ratios.append((theirs / one, theirs / two))
        times = (f"{seconds:.1f}" for seconds in (one, two, theirs))
        rows.append([name, f"{gaps.count(0)} of {len(gaps)}", f"{max(gaps):.3f}%", *times])
    one, two = map(statistics.geometric_mean, zip(*ratios, strict=True))
    header = ["Instance", "Optimal", "Worst gap", "One core (s)", "Two (s)", "LKH (s)"]
    print_table(f"{one:.1f} times faster than LKH on one core, {two:.1f} on two", header, rows)


def main():
    against_lkh()
    rows = []
    cases = [(name, words, SEEDS) for words, names in OTHERS.items() for name in names.split()]
    for name, words, seeds in (*cases, ("fnl4461", "", 1), ("pla7397", "", 1), ("d18512", "", 1)):
        gaps, seconds = gaps_and_seconds(name, words, range(seeds))
        figures = f"{statistics.mean(gaps):.3f}%", f"{max(gaps):.3f}%", f"{seconds:.1f}"
        rows.append([name, f"`{words}`" if words else "default", seeds, *figures])
    print_table("Gaps", ["Instance", "Method", "Runs", "Mean gap", "Worst", "Seconds"], rows)
    large = {
        "d18512": f"problem.file={file_of('d18512')}",
        "100,000 at random": "problem.cities=1e5",
    }
    rows = [
        [name, *map(round, measure([*EVORUN, "problem=tsp", key]))] for name, key in large.items()
    ]
    print_table("The whole command", ["Cities", "Seconds", "Peak MB"], rows)
