"""Time on unshifted functions with matched settings, turn and turn about."""

import statistics
import sys

import pygmo

from benchmarks.harness import EVORUN, print_table, summary_of
from benchmarks.pygmo_peers import Size, peers, run_peer, words_for

SEEDS = 5
SIZES = (Size(30, 100, 300_000), Size(5, 20, 300_000), Size(1000, 100, 100_000))
LIBM = [sys.executable, "-m", "benchmarks.libm_rastrigin"]
CASES = {
    "Rosenbrock": ("rosenbrock", EVORUN),
    "Rastrigin": ("rastrigin", EVORUN),
    "Rastrigin with libm's cosine": ("rastrigin", LIBM),
}


def timings(algorithm, function, program, size):
    words, problem = words_for(algorithm, function, size), getattr(pygmo, function)(size.dimension)
    trials = [
        (
            summary_of(*words, f"seed={seed}", program=program)["seconds"],
            run_peer(algorithm, problem, size, seed)[0],
        )
        for seed in range(SEEDS)
    ]
    return [statistics.median(side) for side in zip(*trials, strict=True)]


def main():
    for size in SIZES:
        cases = list(CASES.items())[: None if size == SIZES[0] else 2]
        rows, ratios = [], []
        for algorithm in peers(size, 0):
            if algorithm == "cmaes" and size.dimension > 100:
                continue
            times = [timings(algorithm, *case, size) for _, case in cases]
            ratios += [theirs / ours for ours, theirs in times[:2]]
            cells = (f"{b / a:.1f} ({1000 * a:.0f} against {1000 * b:.0f} ms)" for a, b in times)
            rows.append([f"`{algorithm}`", *cells])
        mean = statistics.geometric_mean(ratios)
        title = f"{size}, pygmo {pygmo.__version__}: geometric mean {mean:.1f} times faster"
        print_table(title, ["Algorithm", *(name for name, _ in cases)], rows)
