"""One step of each method against hand arithmetic, and its convergence."""

import math
from collections import Counter

import numpy as np
import pytest

from evorun.algorithms.local.sa import metropolis
from evorun.algorithms.numeric.de import build_trial, pick_three_others
from evorun.engine.random import seeded_stream
from evorun.engine.search import Search
from tests.helpers import experiment, finish, searched


def de_state(rate):
    words = "problem=sphere problem.dimension=3 algorithm=de algorithm.population=4"
    state = Search(experiment(f"{words} algorithm.crossover_rate={rate}"), 0).state
    state.population.genomes = [[1, 1, 1], [10, 20, 90], [4, 8, 60], [2, 2, 0]]
    return state


@pytest.mark.parametrize(("rate", "trial"), [(1, [11, 23, 80]), (0, [1, 23, 1])])
def test_de_trial(rate, trial):
    # (10, 20, 90) + 0.5 (2, 6, 60) = (11, 23, 120), and 120 is mirrored in the bound 100.
    state = de_state(rate)
    build_trial(state, 0, (1, 2, 3), 1)
    assert state.batch.genomes[0].tolist() == trial


def test_de_picks_all_orders_of_three_others():
    rng = seeded_stream(0)
    picks = Counter(pick_three_others(rng, 4, 2) for _ in range(3000))
    assert {frozenset(pick) for pick in picks} == {frozenset((0, 1, 3))}
    assert len(picks) == 6
    assert min(picks.values()) > 400


def test_de_keeps_the_better_and_takes_ties():
    planned = experiment("problem=sphere problem.dimension=1 algorithm=de algorithm.population=4")
    state = Search(planned, 0).state
    for group, genes, costs in (
        (state.population, 0, [5, 5, 5, 5]),
        (state.batch, 1, [4, 5, 6, 7]),
    ):
        group.genomes, group.costs[:, 0], group.violations, group.size = genes, costs, 0, 4
    planned.algorithm.tell(state)
    assert state.population.genomes[:, 0].tolist() == [1, 1, 0, 0]


def test_ga_elites_replace_the_worst_children():
    planned = experiment("problem=sphere problem.dimension=1 algorithm=ga algorithm.population=4")
    state = Search(planned, 0).state
    for group, costs in ((state.population, [3, 1, 4, 2]), (state.batch, [9, 5, 6, 8])):
        group.genomes[:, 0] = group.costs[:, 0] = costs
        group.violations, group.size = 0, 4
    planned.algorithm.tell(state)
    assert state.population.genomes[:, 0].tolist() == [1, 5, 6, 2]


def test_ga_loses_its_best_without_elites_but_the_run_does_not():
    words = "problem=onemax algorithm.elites=0 operators.mutation.rate=0.5"
    generations, _ = finish(Search(experiment(words), 0))
    assert generations[-1]["best"] < generations[-1]["best_so_far"]
    assert generations[-1]["best_so_far"] == max(row["best"] for row in generations)


def test_ga_restarts_after_idle_generations():
    words = "problem=onemax problem.bits=8 algorithm.restart_after=5 termination.generations=30"
    generations, _ = finish(Search(experiment(words), 0))
    solved = next(at for at, row in enumerate(generations) if row["best"] == 8)
    assert generations[solved + 5]["mean"] > 6
    assert generations[solved + 6]["mean"] == pytest.approx(4, abs=0.6)


@pytest.mark.parametrize(
    ("rise", "share"), [(-1, 1), (0, 1), (2, math.exp(-0.5)), (12, math.exp(-3))]
)
def test_metropolis_rule_at_temperature_4(rise, share):
    rng = seeded_stream(0)
    accepted = np.mean([metropolis(rng, float(rise), 4.0) for _ in range(20_000)])
    assert accepted == pytest.approx(share, abs=0.01)


def test_sa_cools_geometrically_and_then_anneals_again():
    words = (
        "problem=sphere algorithm=sa algorithm.steps=1 algorithm.horizon=5"
        " termination.evaluations=7 algorithm.start_temperature=8 algorithm.final_temperature=1"
    )
    generations, _ = finish(Search(experiment(words), 0))
    temperatures = [row["temperature"] for row in generations[1:]]
    assert temperatures == pytest.approx([8, 4, 2, 1, 8, 8 / 8 ** (1 / 7)])


def test_sa_takes_its_start_temperature_from_the_problem():
    search = searched(experiment("problem=onemax algorithm=sa termination.evaluations=2000"))
    assert search.state.start_temperature == 1  # Every flip changes OneMax by 1.


@pytest.mark.parametrize(
    ("words", "reached"),
    [
        ("problem=sphere algorithm=de", 1e-20),
        ("problem=rosenbrock problem.dimension=5 algorithm=de termination.evaluations=2e5", 1e-6),
        ("problem=rastrigin algorithm=ga", 0.01),
        ("problem=rastrigin algorithm=sa", 1e-6),
        ("problem=schwefel algorithm=sa", 1e-3),
    ],
)
def test_converges(words, reached):
    assert 0 <= searched(experiment(words)).best.fitness < reached


@pytest.mark.parametrize(
    "words", ["algorithm=sa", "", "operators/selection=roulette problem.bits=20"]
)
def test_solves_onemax(words):
    search = searched(experiment(f"problem=onemax {words}"))
    assert search.best_point.all()
