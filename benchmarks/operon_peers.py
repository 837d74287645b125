"""Operon, through pyoperon, on one core."""

import time

import numpy as np
from pyoperon.sklearn import SymbolicRegressor

ALL_FUNCTIONS = "add,sub,mul,div,square,sqrt,pow,exp,log,sin,cos"


def plain_search(inputs, targets, functions, seed):
    """Seconds for each evaluated tree, and the trees' mean size at the end."""
    model = SymbolicRegressor(
        allowed_symbols=f"{functions},constant,variable",
        population_size=1000,
        pool_size=1000,
        generations=50,
        max_length=50,
        optimizer_iterations=0,
        max_evaluations=10**9,
        n_threads=1,
        random_state=seed,
    )
    began = time.perf_counter()
    model.fit(inputs, targets)
    seconds = time.perf_counter() - began
    sizes = [individual.Genotype.Length for individual in model.individuals_[:1000]]
    return seconds / model.stats_["evaluation_count"], np.mean(sizes)


def fitted_search(inputs, targets, functions, seconds, seed, objectives=("r2",)):
    """With constant fitting. Given "length" too, it picks from its front by description length."""
    model = SymbolicRegressor(
        allowed_symbols=f"{functions},constant,variable",
        objectives=list(objectives),
        max_length=50,
        optimizer_iterations=5,
        generations=10**6,
        max_evaluations=10**12,
        max_time=seconds,
        n_threads=1,
        random_state=seed,
    )
    return model.fit(inputs, targets)
