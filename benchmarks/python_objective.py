"""What each program adds to a plain Python function, for each evaluation."""

import statistics
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
from evorun.problems.functions.unimodal import Rosenbrock

from benchmarks.harness import print_table
from benchmarks.pygmo_peers import Size, peers, run_peer, words_for
from evorun.cli.main import run_command
from evorun.compiled import Routine
from evorun.records.folder import RunFolder

SEEDS, SIZE = 5, Size(30, 100, 100_000)


def sphere(_, x):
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
        sphere(None, point)
    return time.perf_counter() - began


def ours(algorithm, seed):
    plain = mock.patch.object(Rosenbrock, "score", partial(Routine, sphere, None))
    with tempfile.TemporaryDirectory() as folder, plain, mock.patch("builtins.print"):
        words = words_for(algorithm, "rosenbrock", SIZE)
        run_command([*words, f"seed={seed}", "report=false", f"output={folder}"])
        return RunFolder(Path(folder)).read_summary()["seconds"]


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
