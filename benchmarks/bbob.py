"""The 24 BBOB functions, instances 1 to 5, at several budgets and against pycma with restarts."""

import time

import cma
import ioh
import numpy as np
import pandas

from benchmarks.harness import print_table, study_of

TARGETS = np.geomspace(1e2, 1e-8, 51)
BUDGET = 20_000


def share_reached(errors):
    return f"{(np.array(errors)[:, np.newaxis] <= TARGETS).mean():.3f}"


def pycma(number, instance):
    """IPOP, which like evorun goes on to the end of the budget. Seconds, and the least error."""
    function, values = ioh.get_problem(number, instance, 10, ioh.ProblemClass.BBOB), []
    chance, population, began = np.random.default_rng(instance), 10, time.perf_counter()
    while len(values) < BUDGET:
        options = {"bounds": [-5, 5], "verbose": -9, "popsize": population, "seed": instance}
        search = cma.CMAEvolutionStrategy(chance.uniform(-4, 4, 10), 2, options)
        while len(values) < BUDGET and not search.stop():
            points = search.ask()
            values.extend(function(points))
            search.tell(points, values[-len(points) :])
        population *= 2
    return time.perf_counter() - began, min(values[:BUDGET]) - function.optimum.y


def ours(algorithm, dimension, budget):
    cases = "problem=bbob", "problem.function=range(1,25)"
    size = f"problem.dimension={dimension}", f"termination.evaluations={budget}"
    # With one seed for all, every run would start at the same point.
    runs = pandas.concat(
        study_of(*cases, f"problem.instance={n}", f"seed={n}", *size, algorithm, "workers=1")
        for n in range(1, 6)
    )
    share, seconds = share_reached(runs["best_fitness"]), runs["seconds"].sum()
    return [f"`{algorithm}`", dimension, budget, share, f"{seconds:.1f}"]


def main():
    sizes = (10, 100), (10, 500), (10, 1000), (10, BUDGET), (40, 80_000)
    rows = [ours("algorithm=auto", *size) for size in sizes]
    rows += [ours(f"algorithm={name}", 10, BUDGET) for name in ("portfolio", "cmaes", "lshade")]
    seconds, errors = zip(*(pycma(f, i) for f in range(1, 25) for i in range(1, 6)), strict=True)
    rows += [[f"pycma {cma.__version__}", 10, BUDGET, share_reached(errors), f"{sum(seconds):.1f}"]]
    header = ["Method", "Variables", "Evaluations", "Targets reached", "Seconds for all 120 runs"]
    print_table("BBOB", header, rows)
