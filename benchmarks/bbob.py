"""The 24 BBOB functions in 10-D, instances 1 to 5, against pycma with restarts."""

import time

import cma
import ioh
import numpy as np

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


def ours(algorithm, budget):
    cases = "problem=bbob", "problem.function=range(1,25)", "problem.instance=range(1,6)"
    return study_of(
        *cases, f"algorithm={algorithm}", f"termination.evaluations={budget}", "workers=1"
    )


def main():
    rows = []
    for algorithm in ("portfolio", "cmaes", "lshade"):
        runs, longer = ours(algorithm, BUDGET), ours(algorithm, 10 * BUDGET)
        shares = [share_reached(each["best_fitness"]) for each in (runs, longer)]
        rows.append([f"`{algorithm}`", shares[0], f"{runs['seconds'].sum():.1f}", shares[1]])
    seconds, errors = zip(*(pycma(f, i) for f in range(1, 25) for i in range(1, 6)), strict=True)
    rows.append([f"pycma {cma.__version__}", share_reached(errors), f"{sum(seconds):.1f}", ""])
    header = ["Method", "Targets reached", "Seconds for all 120 runs", "With ten times the budget"]
    print_table("BBOB", header, rows)
