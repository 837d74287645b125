"""The default multi-objective methods against the best of pymoo's NSGA-II, NSGA-III and SMS-EMOA.

A volume is a share of the box between the origin and the reference point. pymoo's fronts are kept
under outputs/, since its SMS-EMOA takes minutes with five objectives.
"""

import statistics
import time
from pathlib import Path

import moocore
import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.moo.nsga3 import NSGA3
from pymoo.algorithms.moo.sms import SMSEMOA
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from pymoo.util.ref_dirs import get_reference_directions

from benchmarks.harness import print_table
from evorun.contract.probes import planned, searched

SEEDS = range(5)
CACHE = Path(__file__).parents[1] / "outputs" / "pymoo"
SMALL_BUDGET = 300
# By population and number of objectives: the divisions that give about as many directions.
DIVISIONS = {100: {2: 99, 3: 12, 5: 5}, 20: {2: 19, 3: 5, 5: 2}}
PEERS = {
    "NSGA-II": lambda size, _: NSGA2(size),
    "NSGA-III": lambda size, objectives: NSGA3(
        get_reference_directions("das-dennis", objectives, n_partitions=DIVISIONS[size][objectives])
    ),
    "SMS-EMOA": lambda size, _: SMSEMOA(size),
}


def timed(search):
    began = time.process_time()
    return search(), time.process_time() - began


def peer_trial(name, problem, peer, size, budget, seed):
    path = CACHE / f"{name}_{problem.objectives}_{peer}_{size}_{budget}_{seed}.npz"
    if not path.exists():
        shape = {"n_var": problem.space.length}
        shape |= {"n_obj": problem.objectives} if name.startswith("dtlz") else {}
        method = PEERS[peer](size, problem.objectives)
        front, seconds = timed(
            lambda: minimize(get_problem(name, **shape), method, ("n_eval", budget), seed=seed).F
        )
        CACHE.mkdir(parents=True, exist_ok=True)
        np.savez(path, front=front, seconds=seconds)
    saved = np.load(path)
    return saved["front"], float(saved["seconds"])


def medians(trials, reference):
    volumes = (moocore.hypervolume(front, ref=reference) / reference.prod() for front, _ in trials)
    return statistics.median(volumes), statistics.median(seconds for _, seconds in trials)


def row(suite, number, objectives, budget):
    words = [f"problem={suite}", f"problem.function={number}", f"termination.evaluations={budget}"]
    experiment = planned(words + [f"problem.objective_count={objectives}"] * (suite == "dtlz"))
    name, problem = f"{suite}{number}", experiment.problem
    ours = [timed(lambda seed=seed: searched(experiment, seed).front[1]) for seed in SEEDS]
    theirs = {}
    for peer in PEERS:
        seeds = SEEDS[:1] if (peer, objectives) == ("SMS-EMOA", 5) and budget > 1000 else SEEDS
        for size in DIVISIONS if budget == SMALL_BUDGET else (100,):
            trials = [peer_trial(name, problem, peer, size, budget, seed) for seed in seeds]
            theirs[f"{peer}, {size}"] = trials
    # Where most of pymoo's runs have no volume at all, a wider box shows who is nearer.
    reference, scale = np.array(problem.reference_point), 1
    while not any(medians(trials, scale * reference)[0] > 0.01 for trials in theirs.values()):
        scale *= 2
    scores = {peer: medians(trials, scale * reference) for peer, trials in theirs.items()}
    best = max(scores, key=scores.get)
    volume, seconds = medians(ours, scale * reference)
    their_volume, their_seconds = scores[best]
    figures = f"{volume:.4f}", f"{their_volume:.4f}", best, f"{seconds:.2f}", f"{their_seconds:.2f}"
    return [name.upper(), objectives, budget, scale, *figures]


def main():
    cases = [("zdt", number, 2, SMALL_BUDGET) for number in (1, 2, 3, 4, 6)]
    cases += [("zdt", number, 2, 25_000) for number in (1, 2, 3)]
    for objectives in (3, 5):
        for budget in (SMALL_BUDGET, 12_500 * objectives):
            cases += [("dtlz", number, objectives, budget) for number in range(1, 8)]
    header = ["Problem", "Objectives", "Evaluations", "Reference times", "evorun", "pymoo"]
    header += ["pymoo's best, population", "evorun (s)", "pymoo (s)"]
    print_table("Fronts", header, [row(*case) for case in cases])
