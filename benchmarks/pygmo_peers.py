"""pygmo's algorithms, and evorun's settings that match them."""

import time
from typing import NamedTuple

import pygmo


class Size(NamedTuple):
    dimension: int
    population: int
    evaluations: int


def peers(size, seed):
    """By evorun's name: its settings, pygmo's algorithm, and the size of pygmo's population."""
    n, population, evaluations = size
    steps, exact = evaluations // population - 1, {"ftol": 0, "xtol": 0, "seed": seed}
    sized = f"algorithm.population={population}"
    operators = {"crossover": "sbx", "eta_c": 2, "mutation": "gaussian", "param_m": 0.1}
    tuning = (
        "memory_rate=0.85 pitch_rate=0.35 final_pitch_rate=0.99 bandwidth=1 final_bandwidth=1e-5"
    )
    return {
        "de": (sized, pygmo.de(steps, F=0.5, CR=0.9, variant=7, **exact), population),
        "pso": (f"{sized} encoding.repair=clip", pygmo.pso_gen(steps, seed=seed), population),
        "abc": (
            f"{sized} encoding.repair=clip",
            pygmo.bee_colony(steps // 2, limit=population * n, seed=seed),
            population,
        ),
        "ga": (
            f"{sized} algorithm.replacement=plus",
            pygmo.sga(steps, cr=0.9, m=1 / n, param_s=3, seed=seed, **operators),
            population,
        ),
        "harmony": (
            " ".join([sized, *(f"algorithm.{word}" for word in tuning.split())]),
            pygmo.ihs(evaluations - population, seed=seed),
            population,
        ),
        "sa": (
            "algorithm.start_temperature=10 algorithm.final_temperature=0.1",
            pygmo.simulated_annealing(
                n_T_adj=evaluations // (10 * n), n_range_adj=1, bin_size=10, seed=seed
            ),
            1,
        ),
        "cmaes": (
            f"{sized} algorithm.sigma=0.5 algorithm.active=false",
            pygmo.cmaes(steps, force_bounds=True, **exact),
            population,
        ),
    }


def words_for(algorithm, function, size):
    box = "[-5,10]" if function == "rosenbrock" else "[-5.12,5.12]"
    return (
        f"problem={function} problem.shift=false problem.bounds={box} "
        f"problem.dimension={size.dimension} termination.evaluations={size.evaluations} "
        f"algorithm={algorithm} {peers(size, 0)[algorithm][0]}"
    ).split()


def run_peer(algorithm, problem, size, seed):
    """Seconds, and the best fitness."""
    _, peer, members = peers(size, seed)[algorithm]
    began = time.perf_counter()
    population = pygmo.algorithm(peer).evolve(pygmo.population(problem, members, seed=seed))
    seconds = time.perf_counter() - began
    assert abs(population.problem.get_fevals() / size.evaluations - 1) < 0.01
    return seconds, population.champion_f[0]
