"""NSGA-II on ZDT1 to 3, population 100 and 25,000 evaluations, each side with its defaults."""

import statistics
import time

import moocore
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.optimize import minimize
from pymoo.problems import get_problem

from benchmarks.harness import print_table, summary_of

SEEDS = 5


def trial(number, seed):
    ours = summary_of("problem=zdt", f"problem.function={number}", f"seed={seed}")
    began = time.perf_counter()
    front = minimize(get_problem(f"zdt{number}"), NSGA2(100), ("n_eval", 25_000), seed=seed).F
    seconds = time.perf_counter() - began
    return (
        ours["best_fitness"],
        moocore.hypervolume(front, ref=[1.1, 1.1]),
        ours["seconds"],
        seconds,
    )


def main():
    rows = []
    for number in (1, 2, 3):
        trials = [trial(number, seed) for seed in range(SEEDS)]
        volume, their_volume, ours, theirs = map(statistics.median, zip(*trials, strict=True))
        volumes = f"{volume:.4f}", f"{their_volume:.4f}", f"{volume / their_volume - 1:+.2%}"
        rows.append([f"ZDT{number}", *volumes, f"{1000 * ours:.0f}", f"{theirs / ours:.0f}"])
    header = ["Problem", "Hypervolume", "pymoo's", "Difference", "evorun (ms)", "Times faster"]
    print_table("Fronts", header, rows)
