"""1,000-bit OneMax with population 100: the peers, and the cost of schema tracking."""

import random
import statistics
import time

import pygmo
from deap import algorithms, base, creator, tools

from benchmarks.harness import print_table, summary_of

BITS, POPULATION, SEEDS = 1000, 100, 7
GENERATIONS = 1000
# The peers are slow, and their cost per generation does not change as a run goes on.
PEER_GENERATIONS = 50

creator.create("Fitness", base.Fitness, weights=(1.0,))
creator.create("Individual", list, fitness=creator.Fitness)


def deap_seconds(seed):
    random.seed(seed)
    toolbox = base.Toolbox()
    toolbox.register("evaluate", lambda bits: (sum(bits),))
    toolbox.register("select", tools.selTournament, tournsize=3)
    toolbox.register("mate", tools.cxOnePoint)
    toolbox.register("mutate", tools.mutFlipBit, indpb=1 / BITS)
    population = [creator.Individual(random.choices((0, 1), k=BITS)) for _ in range(POPULATION)]
    began = time.perf_counter()
    algorithms.eaSimple(population, toolbox, 0.9, 1.0, PEER_GENERATIONS - 1, verbose=False)
    return time.perf_counter() - began


class PygmoOneMax:
    def fitness(self, bits):
        return [-bits.sum()]

    def get_bounds(self):
        return [0] * BITS, [1] * BITS

    def get_nix(self):
        return BITS


def pygmo_seconds(seed):
    population = pygmo.population(PygmoOneMax(), POPULATION, seed=seed)
    operators = {"crossover": "single", "mutation": "uniform", "param_s": 3}
    sga = pygmo.sga(PEER_GENERATIONS, cr=0.9, m=1 / BITS, seed=seed, **operators)
    began = time.perf_counter()
    pygmo.algorithm(sga).evolve(population)
    return time.perf_counter() - began


def main():
    words = ["problem=onemax", f"problem.bits={BITS}", "operators/crossover=one_point"]
    words += [f"termination.generations={GENERATIONS}"]

    def ours(seed, *more):
        return summary_of(*words, f"seed={seed}", *more)["seconds"] / GENERATIONS

    timers = {
        "evorun `ga`": ours,
        "evorun `ga`, `schemata.enabled=false`": lambda seed: ours(seed, "schemata.enabled=false"),
        "pygmo `sga`": lambda seed: pygmo_seconds(seed) / PEER_GENERATIONS,
        "DEAP `eaSimple`": lambda seed: deap_seconds(seed) / PEER_GENERATIONS,
    }
    trials = [[timer(seed) for timer in timers.values()] for seed in range(SEEDS)]
    medians = list(map(statistics.median, zip(*trials, strict=True)))
    rows = [
        [name, f"{1e6 * seconds:,.0f}", f"{seconds / medians[0]:,.2f}"]
        for name, seconds in zip(timers, medians, strict=True)
    ]
    print_table("OneMax", ["Program", "µs a generation", "Time relative to evorun"], rows)
