"""XCS against the xcsf package on the multiplexers, and the rule systems on other tasks."""

import statistics
import time

import numpy as np
import xcsf

from benchmarks.harness import DATA, print_table, study_of
from evorun.compiled.timing import working_seconds
from evorun.config.overrides import parse_overrides
from evorun.config.sweep import plan_sweep
from evorun.engine.search import Search

# By bits: the classifiers, and about how many problems Wilson's XCS takes.
PUBLISHED = {6: (400, 2000), 11: (800, 10_000), 20: (2000, 50_000)}
CANCER = f"problem.file={DATA}/classification/breast-cancer-wisconsin.data problem.ignore=1"


def xcsf_seconds(bits, classifiers, problems, seed):
    """For as many problems, with the same population and the usual settings."""
    addresses = {6: 2, 11: 3, 20: 4}[bits]
    system = xcsf.XCS(
        x_dim=bits,
        y_dim=1,
        n_actions=2,
        omp_num_threads=1,
        random_state=seed,
        pop_init=False,
        pop_size=classifiers,
        e0=0.01,
        beta=0.2,
        alpha=0.1,
        nu=5,
        p_explore=1,
        ea={"theta_ea": 25, "subsumption": True, "select_type": "tournament", "select_size": 0.4},
        action={"type": "integer"},
        condition={"type": "ternary", "args": {"bits": 1, "p_dontcare": max(0.33, 1 - 7 / bits)}},
        prediction={"type": "constant"},
    )
    chance = np.random.default_rng(seed)
    cases, actions = chance.integers(0, 2, (problems, bits)), chance.integers(0, 2, problems)
    labels = cases[
        np.arange(problems), addresses + cases[:, :addresses] @ 2 ** np.arange(addresses)
    ]
    steps = list(
        zip(cases.astype(float), actions.tolist(), (actions == labels).tolist(), strict=True)
    )
    began = time.perf_counter()
    for case, action, right in steps:
        system.fit(case, action, float(right))
    return time.perf_counter() - began


def learning_seconds(bits, seed):
    """Until it is solved, with compaction and scoring but without a folder, as xcsf has none."""
    words = "problem=multiplexer", f"problem.bits={bits}", "algorithm=xcs"
    (only,) = plan_sweep({}, parse_overrides(words, multirun=False)).combinations
    search = Search(only.plan.experiment, seed)
    began = working_seconds()
    search.advance(600)
    return working_seconds() - began


def main():
    rows = []
    for bits, (classifiers, published) in PUBLISHED.items():
        runs = study_of(
            "problem=multiplexer",
            f"problem.bits={bits}",
            "algorithm=xcs",
            "repeats=10",
            "workers=1",
        )
        problems = runs["evaluations"] * (classifiers // 4 + 1)
        ours = statistics.median(learning_seconds(bits, seed) for seed in range(10))
        theirs = statistics.median(
            xcsf_seconds(bits, classifiers, int(problems.median()), s) for s in range(1, 4)
        )
        counts = f"{problems.median():,.0f}", f"{problems.max():,}", f"{published:,}"
        rows.append(
            [
                bits,
                (runs["best_fitness"] == 0).sum(),
                *counts,
                f"{runs['seconds'].median():.3f}",
                f"{ours:.4f}",
                f"{theirs:.4f}",
                f"{theirs / ours:.1f}",
            ]
        )
    header = [
        "Bits",
        "Solved of 10",
        "Problems",
        "At most",
        "Published",
        "Whole run (s)",
        "Learning (s)",
        "xcsf (s)",
        "Times faster",
    ]
    print_table("Multiplexers", header, rows)
    rows = []
    for method in ("xcs", "pittsburgh"):
        runs = study_of(
            "problem=classification",
            *CANCER.split(),
            "problem.instance=range(10)",
            f"algorithm={method}",
        )
        maze = study_of("problem=maze", f"algorithm={method}", "repeats=10")["best_fitness"]
        accuracy = 1 - runs["test_error_rate"]
        rows.append(
            [
                f"`{method}`",
                f"{accuracy.mean():.1%}",
                f"{accuracy.min():.1%}",
                runs["rules"].max(),
                f"{maze.mean():.2f}",
            ]
        )
    print_table(
        "Rules", ["Method", "Cancer: mean accuracy", "Least", "Most rules", "Maze: steps"], rows
    )
