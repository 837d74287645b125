import itertools

import numpy as np
import pytest

from evorun.engine.scoring import score_point
from tests.helpers import experiment, searched


def score(words, digits):
    problem = experiment(f"problem={words}").problem
    return score_point(problem, problem.point(list(map(int, digits))))


@pytest.mark.parametrize(
    ("words", "digits", "fitness"),
    [
        ("x_squared", "01101", 169),
        ("royal_road problem.blocks=2 problem.block_size=3", "111110", 3),
        ("royal_road problem.blocks=2 problem.block_size=3 problem.linkage=loose", "101010", 3),
        ("trap problem.blocks=3 problem.lure=0.75", "111100000100", 4 + 3 + 2),
        ("trap problem.blocks=2 problem.block_size=2", "1010", 0),
        ("trap problem.blocks=2 problem.block_size=2 problem.linkage=loose", "1010", 2 + 1.8),
        ("colouring problem.nodes=4 problem.edges=7", "2222", 7),
    ],
)
def test_values_by_hand(words, digits, fitness):
    assert score(words, digits).fitness == pytest.approx(fitness)


@pytest.mark.parametrize(
    ("name", "digits", "expected"),
    [
        ("knapsack", "110", (11, 0)),
        ("knapsack", "011", (8, 0.3)),
        ("bounded_knapsack", "300", (18, 0)),
    ],
)
def test_knapsack_by_hand(name, digits, expected):
    item_table = "problem.values=[6,5,3] problem.weights=[0.1,0.2,0.4] problem.capacity=0.3"
    found = score(f"{name} {item_table}", digits)
    assert (found.fitness, found.violation) == pytest.approx(expected, rel=1e-12, abs=0)


def test_the_ga_matches_dynamic_programming_on_a_knapsack():
    planned = experiment("problem=knapsack problem.items=30")
    item_table = planned.problem.item_table
    best = np.zeros(int(item_table.capacity) + 1)
    for value, weight in zip(item_table.values, item_table.weights.astype(int), strict=True):
        best[weight:] = np.maximum(best[weight:], best[:-weight] + value)
    assert searched(planned).best.fitness == best[-1]


@pytest.mark.parametrize("neighbours", ["adjacent", "random"])
def test_nk_grows_rugged_with_k(neighbours):
    def local_optima(k):
        words = f"problem=nk problem.bits=8 problem.k={k} problem.neighbours={neighbours}"
        problem = experiment(words).problem
        assert all(len(set(row)) == k + 1 for row in problem.landscape.inputs)
        points = itertools.product((0, 1), repeat=8)
        fitness = [score_point(problem, problem.point(point)).fitness for point in points]
        return sum(all(fitness[at] > fitness[at ^ 1 << b] for b in range(8)) for at in range(256))

    assert 1 == local_optima(0) < local_optima(2) < local_optima(7)


def test_one_point_crossover_needs_tight_linkage():
    def mean_solved(linkage):
        planned = experiment(
            f"problem=trap problem.linkage={linkage} operators/crossover=one_point"
            " algorithm.population=400 termination.evaluations=40000"
        )
        points = (searched(planned, seed).best_point for seed in range(5))
        return np.mean([planned.problem.metrics(point)["blocks_solved"] for point in points])

    assert mean_solved("tight") > 2 * mean_solved("loose")


def test_a_perfect_colouring_is_found():
    assert (
        searched(experiment("problem=colouring problem.nodes=20 problem.edges=35")).best.fitness
        == 0
    )
