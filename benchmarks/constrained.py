"""The default on CEC 2006, and on mixed design problems against Optuna."""

import math
import statistics
import tempfile

import pygmo

import evorun
from benchmarks import design_problems
from benchmarks.harness import print_table

SEEDS = range(1, 6)
DESIGN_CALLS, DESIGN_SEEDS = 150, range(1, 4)
# The best known costs with equalities met to 1e-4 (Liang et al. 2006). g20 and g22 are left out.
BEST_KNOWN = {
    **{1: -15, 2: -0.80361910, 3: -1.00050010, 4: -30665.539, 5: 5126.4967, 6: -6961.8139},
    **{7: 24.306209, 8: -0.09582504, 9: 680.63006, 10: 7049.2480, 11: 0.7499, 12: -1},
    **{13: 0.05394151, 14: -47.764888, 15: 961.71502, 16: -1.9051553, 17: 8853.5397},
    **{18: -0.86602540, 19: 32.655593, 21: 193.72451, 23: -400.0551, 24: -5.5080133},
}


def best_cost(function, bounds, evaluations, seed, target=None):
    with tempfile.TemporaryDirectory() as folder:
        settings = {"seed": seed, "output": folder, "termination": {"target": target}}
        found = evorun.minimize(function, bounds, evaluations=evaluations, **settings)
    return found.fun if found.success else math.inf


def solves(number, evaluations, seed):
    problem = pygmo.problem(pygmo.cec2006(number))
    split = 1 + problem.get_nec()

    def function(x):
        values = problem.fitness(x)
        return {
            "objective": values[0],
            "equalities": values[1:split],
            "constraints": values[split:],
        }

    target = BEST_KNOWN[number] + 1e-4 * abs(BEST_KNOWN[number])
    bounds = list(zip(*problem.get_bounds(), strict=True))
    return best_cost(function, bounds, evaluations, seed, target) <= target


def cec_2006():
    rows = []
    for budget in (1000, 50_000):
        solved = {n: [solves(n, budget, seed) for seed in SEEDS] for n in BEST_KNOWN}
        by_seed = ", ".join(str(sum(column)) for column in zip(*solved.values(), strict=True))
        missed = ", ".join(f"g{n:02} ({sum(runs)})" for n, runs in solved.items() if not all(runs))
        rows.append([budget, by_seed, missed])
    print_table("CEC 2006", ["Evaluations", "Solved of 22, by seed", "Not always solved"], rows)


def our_design_cost(name):
    function, variables = getattr(design_problems, name), design_problems.VARIABLES[name]
    return statistics.median(best_cost(function, variables, DESIGN_CALLS, s) for s in DESIGN_SEEDS)


def designs():
    from benchmarks import optuna_peer

    rows = []
    for name in design_problems.VARIABLES:
        theirs = (
            statistics.median(
                optuna_peer.best_cost(name, each, s, DESIGN_CALLS) for s in DESIGN_SEEDS
            )
            for each in optuna_peer.SAMPLERS
        )
        rows.append([name, *(f"{cost:.9g}" for cost in (our_design_cost(name), *theirs))])
    print_table("Mixed designs", ["Problem", "evorun", *optuna_peer.SAMPLERS], rows)


def main():
    cec_2006()
    designs()
