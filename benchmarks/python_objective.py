"""What each program adds to a plain Python function, for each evaluation."""

import inspect
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.harness import print_table, summary_of
from benchmarks.pygmo_peers import Size, peers, run_peer, words_for

SEEDS, SIZE = 5, Size(30, 100, 100_000)


def sphere(x):
    return x.dot(x)


class PeerProblem:
    def fitness(self, x):
        return [x.dot(x)]

    def get_bounds(self):
        return [-5] * SIZE.dimension, [10] * SIZE.dimension


def function_alone():
    points = list(np.ones((SIZE.evaluations, SIZE.dimension)))
    began = time.perf_counter()
    for point in points:
        sphere(point)
    return time.perf_counter() - began


def ours(algorithm, seed):
    settings = [w for w in words_for(algorithm, "rosenbrock", SIZE) if not w.startswith("problem")]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model.py").write_text(inspect.getsource(sphere))
        box = f"problem.dimension={SIZE.dimension}", "problem.low=-5", "problem.high=10"
        problem = "problem=python", f"problem.function={folder}/model.py:sphere", *box
        return summary_of(*problem, *settings, f"seed={seed}")["seconds"]


def main():
    rows = []
    for algorithm in peers(SIZE, 0):
        trials = [
            (
                function_alone(),
                ours(algorithm, seed),
                run_peer(algorithm, PeerProblem(), SIZE, seed)[0],
            )
            for seed in range(SEEDS)
        ]
        alone, *totals = map(statistics.median, zip(*trials, strict=True))
        rows.append(
            [f"`{algorithm}`", *(f"{1e6 * (t - alone) / SIZE.evaluations:.2f}" for t in totals)]
        )
    print_table("A Python objective", ["Algorithm", "evorun (µs)", "pygmo (µs)"], rows)
