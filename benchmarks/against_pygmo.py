"""30-D unshifted functions, population 100, 300,000 evaluations, turn and turn about."""

import statistics
import sys
import time

import pygmo

from benchmarks.harness import print_table, summary_of

DIMENSION, POPULATION, EVALUATIONS, SEEDS = 30, 100, 300_000, 7
GENERATIONS = EVALUATIONS // POPULATION - 1
FUNCTIONS = {"rosenbrock": pygmo.rosenbrock, "rastrigin": pygmo.rastrigin}


def matched_de(seed):
    return pygmo.de(GENERATIONS, F=0.5, CR=0.9, variant=7, ftol=0, xtol=0, seed=seed)


def matched_ga(seed):
    operators = {"crossover": "sbx", "eta_c": 2, "mutation": "gaussian", "param_m": 0.1}
    return pygmo.sga(GENERATIONS, cr=0.9, m=1 / DIMENSION, param_s=3, seed=seed, **operators)


def default_de(seed):
    return pygmo.de(GENERATIONS, ftol=0, xtol=0, seed=seed)


def default_ga(seed):
    return pygmo.sga(GENERATIONS, seed=seed)


def annealing(seed):
    return pygmo.simulated_annealing(n_T_adj=100, n_range_adj=10, bin_size=10, seed=seed)


# Each algorithm's peer with the same operators, its peer with pygmo's defaults, and their size.
PEERS = {
    "de": (matched_de, default_de, POPULATION),
    "ga": (matched_ga, default_ga, POPULATION),
    "sa": (annealing, annealing, 1),
}


def time_peer(make_algorithm, size, function, seed):
    began = time.perf_counter()
    population = pygmo.population(FUNCTIONS[function](DIMENSION), size, seed=seed)
    population = pygmo.algorithm(make_algorithm(seed)).evolve(population)
    seconds = time.perf_counter() - began
    assert abs(population.problem.get_fevals() - EVALUATIONS) <= 1
    return seconds


def compare(algorithm, function):
    matched, default, size = PEERS[algorithm]
    words = [f"problem={function}", "problem.shift=false", f"problem.dimension={DIMENSION}"]
    words += [f"algorithm={algorithm}", f"termination.evaluations={EVALUATIONS}"]
    libm = [sys.executable, "-m", "benchmarks.libm_rastrigin"]
    trials = [
        (
            summary_of(*words, f"seed={seed}")["seconds"],
            time_peer(matched, size, function, seed),
            time_peer(default, size, function, seed),
            summary_of(*words, f"seed={seed}", program=libm)["seconds"]
            if function == "rastrigin"
            else 0,
        )
        for seed in range(SEEDS)
    ]
    ours, theirs, their_default, with_libm = map(statistics.median, zip(*trials, strict=True))
    times = [f"{1000 * seconds:.0f}" for seconds in (ours, theirs)]
    ratios = [f"**{theirs / ours:.2f}**", f"{their_default / ours:.2f}"]
    return [
        f"`{algorithm}`",
        function,
        *times,
        *ratios,
        f"{theirs / with_libm:.2f}" if with_libm else "",
    ]


def main():
    header = ["Algorithm", "Function", "evorun (ms)", "pygmo (ms)", "Times faster"]
    header += ["Against pygmo's default operators", "With libm's cosine"]
    rows = (compare(algorithm, function) for algorithm in PEERS for function in FUNCTIONS)
    print_table(f"Against pygmo {pygmo.__version__}", header, list(rows))
