"""Final errors over 30 seeds with matched settings: is any of evorun's worse than pygmo's?"""

import numpy as np
import pygmo

from benchmarks.harness import print_table, study_of
from benchmarks.pygmo_peers import Size, peers, run_peer, words_for
from evorun.analysis.significance import holm, mann_whitney

SEEDS, SIZE, SOLVED = 30, Size(30, 100, 300_000), 1e-8


def main():
    rows, p_values = [], []
    for algorithm in peers(SIZE, 0):
        for function in ("rosenbrock", "rastrigin"):
            problem = getattr(pygmo, function)(SIZE.dimension)
            ours = study_of(*words_for(algorithm, function, SIZE), f"repeats={SEEDS}")[
                "best_fitness"
            ]
            theirs = [run_peer(algorithm, problem, SIZE, seed)[1] for seed in range(SEEDS)]
            ours, theirs = np.maximum(ours, SOLVED), np.maximum(theirs, SOLVED)
            p_values.append(mann_whitney(ours, theirs, "greater").p)
            rows.append(
                [f"`{algorithm}`", function, *(f"{np.median(e):.3g}" for e in (ours, theirs))]
            )
    rows = [[*row, f"{p:.2g}"] for row, p in zip(rows, holm(p_values), strict=True)]
    header = ["Algorithm", "Function", "evorun's median", "pygmo's", "Holm p that evorun is worse"]
    print_table("Final errors", header, rows)
