"""DE/rand/1/bin as a NumPy plug-in, against pymoo's DE, on Rastrigin in 30 dimensions."""

import statistics
import time

import numpy as np

from evorun.api import Algorithm

SEEDS, EVALUATIONS = 5, 50_000


class PlainDE(Algorithm):
    population: int = 100
    f: float = 0.5
    cr: float = 0.9

    def init(self, state, space, rng):
        state.space, state.parents = space, None

    def ask(self, state, rng):
        if state.parents is None:
            return state.space.sample(rng, self.population)
        x, own = state.parents.genomes, np.arange(self.population)
        offsets = 1 + rng.random((self.population, self.population - 1)).argpartition(3)[:, :3]
        a, b, c = x[(own + offsets.T) % self.population]
        crossed = rng.random(x.shape) < self.cr
        crossed[own, rng.integers(x.shape[1], size=len(x))] = True
        return np.where(crossed, a + self.f * (b - c), x)

    def tell(self, state, batch, rng):
        if state.parents is None:
            state.parents = batch
        kept = ~state.parents.beats(batch)
        state.parents[kept] = batch[kept]


def main():
    # Here, since evorun loads this file as the plug-in.
    from pymoo.algorithms.soo.nonconvex.de import DE
    from pymoo.optimize import minimize
    from pymoo.problems import get_problem

    from benchmarks.harness import print_table, summary_of

    words = f"problem=rastrigin problem.dimension=30 termination.evaluations={EVALUATIONS}".split()
    trials = []
    for seed in range(SEEDS):
        ours = summary_of(*words, f"algorithm={__file__}", f"seed={seed}")["seconds"]
        peer, began = DE(100, variant="DE/rand/1/bin", F=0.5, CR=0.9), time.perf_counter()
        minimize(get_problem("rastrigin", n_var=30), peer, ("n_eval", EVALUATIONS), seed=seed)
        trials.append((ours, time.perf_counter() - began))
    ours, theirs = map(statistics.median, zip(*trials, strict=True))
    row = [f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.0f}"]
    print_table("A NumPy plug-in", ["evorun (s)", "pymoo (s)", "Times faster"], [row])
