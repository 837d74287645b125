"""The default for regression against Operon with constant fitting, on five public tables."""

import tempfile
from pathlib import Path

import numpy as np
import sympy

from benchmarks.harness import DATA, print_table, summary_of
from benchmarks.operon_peers import ALL_FUNCTIONS, fitted_search
from evorun.config.overrides import parse_overrides
from evorun.config.sweep import plan_sweep

SPLITS = range(9)
TABLES = {
    "airfoil": "airfoil_self_noise.dat",
    "concrete": "concrete.csv",
    "energy": "ENB2012_data.csv problem.target=Y1 problem.ignore=Y2",
    "wine": "winequality-red.csv",
    "yacht": "yacht_hydrodynamics.data",
}


def nodes_in(formula):
    return sum(1 for _ in sympy.preorder_traversal(sympy.sympify(formula.replace("^", "**"))))


def ours(words, seconds):
    with tempfile.TemporaryDirectory() as folder:
        summary = summary_of(*words, f"termination.seconds={seconds}", "workers=1", into=folder)
        formula = Path(folder, "best", "formula.txt").read_text()
    return summary["metrics"]["test_r2"], nodes_in(formula)


def theirs(words, seed):
    (only,) = plan_sweep({}, parse_overrides(words, multirun=False)).combinations
    data = only.plan.experiment.problem.task.data
    model = fitted_search(data.train.inputs, data.train.targets, ALL_FUNCTIONS, 10, seed)
    misses = model.predict(data.test.inputs) - data.test.targets
    r2 = 1 - np.mean(misses**2) / data.test.targets.var()
    return r2, nodes_in(model.get_model_string(model.model_, 8))


def main():
    rows = []
    for name, file in TABLES.items():
        trials = []
        for split in SPLITS:
            words = f"problem=regression problem.file={DATA}/regression/{file}".split()
            words += [f"problem.instance={split}", f"seed={split}"]
            trials.append([*ours(words, 10), *ours(words, 5), *theirs(words, split)])
        # A formula that is undefined on a test row comes last.
        medians = np.median(np.nan_to_num(np.array(trials, float), nan=-np.inf), axis=0)
        rows.append([name, *(f"{r2:.4f} ({nodes:.0f})" for r2, nodes in medians.reshape(3, 2))])
        print(*rows[-1], flush=True)
    print_table("Tables", ["Table", "evorun, 10 s", "evorun, 5 s", "Operon, 10 s"], rows)
