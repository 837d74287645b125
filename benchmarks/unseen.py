"""The default beside pycma's lq-CMA-ES on CEC 2013, which played no part in tuning it."""

import contextlib
import io
import tempfile

import cma
import numpy as np
import pygmo

import evorun
from benchmarks.harness import print_table

DIMENSION, SEEDS = 10, (1, 2)
TARGETS = np.geomspace(1e4, 1e-8, 61)


class BudgetSpentError(Exception):
    pass


def error_of(number):
    problem = pygmo.problem(pygmo.cec2013(number, DIMENSION))
    least = 100 * (number - (15 if number < 15 else 14))
    return lambda x: problem.fitness(x)[0] - least


def ours(error, budget, seed):
    with tempfile.TemporaryDirectory() as folder:
        box = [(-100, 100)] * DIMENSION
        return evorun.minimize(error, box, evaluations=budget, seed=seed, output=folder).fun


def theirs(error, budget, seed):
    values, rng = [], np.random.default_rng(seed)

    def counted(x):
        if len(values) == budget:
            raise BudgetSpentError
        values.append(error(x))
        return values[-1]

    options = {"bounds": [-100, 100], "verbose": -9, "seed": seed}
    with contextlib.suppress(BudgetSpentError), contextlib.redirect_stdout(io.StringIO()):
        cma.fmin_lq_surr2(counted, lambda: rng.uniform(-20, 20, DIMENSION), 40, options, restarts=9)
    return min(values)


def main():
    rows = []
    for budget in (100, 300, 1000):
        errors = [
            np.array([[run(error_of(n), budget, seed) for seed in SEEDS] for n in range(1, 29)])
            for run in (ours, theirs)
        ]
        shares = [f"{(each[..., None] <= TARGETS).mean():.3f}" for each in errors]
        own, other = (np.log(each.clip(1e-8)).mean(axis=1) for each in errors)
        rows.append([budget, *shares, (own < other).sum(), (other < own).sum()])
    header = ["Evaluations", "evorun", "pycma", "Functions won", "Functions lost"]
    print_table("CEC 2013, share of targets reached", header, rows)
