"""Optuna's samplers on a design problem, each with its defaults and the constraints."""

import math
import warnings

import optuna

from benchmarks import design_problems

SAMPLERS = {"TPE": optuna.samplers.TPESampler, "GP": optuna.samplers.GPSampler}


def suggest(trial, name, variable):
    if "choices" in variable:
        return trial.suggest_categorical(name, variable["choices"])
    if variable.get("type") == "int":
        return trial.suggest_int(name, variable["low"], variable["high"])
    return trial.suggest_float(name, variable["low"], variable["high"], step=variable.get("step"))


def best_cost(problem, sampler, seed, calls):
    """Infinity if no design was feasible."""
    feasible = [math.inf]

    def objective(trial):
        variables = design_problems.VARIABLES[problem].items()
        found = getattr(design_problems, problem)(**{n: suggest(trial, n, v) for n, v in variables})
        trial.set_user_attr("constraints", found["constraints"])
        feasible.extend([found["objective"]] * (max(found["constraints"]) <= 0))
        return found["objective"]

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        made = SAMPLERS[sampler](seed=seed, constraints_func=lambda t: t.user_attrs["constraints"])
        optuna.create_study(sampler=made).optimize(objective, n_trials=calls)
    return min(feasible)
