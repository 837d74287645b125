"""One step of each method against hand arithmetic, and its convergence."""

import math
from collections import Counter

import numpy as np
import pytest

from evorun.algorithms.local.sa import metropolis
from evorun.algorithms.numeric.de_steps import (
    binomial_crossover,
    exponential_crossover,
    pick_distinct,
)
from evorun.engine.random import BernoulliMask, seeded_stream
from evorun.engine.search import Search
from tests.helpers import experiment, finish, searched, set_scores


@pytest.mark.parametrize(("repair", "last"), [("reflect", 80), ("clip", 100), ("midpoint", 50.5)])
def test_de_trial_and_its_repair(repair, last):
    planned = experiment(
        "problem=sphere problem.dimension=3 algorithm=de algorithm.population=3"
        f" algorithm.strategy=best/1 algorithm.crossover_rate=1 encoding.repair={repair}"
    )
    state, trials = Search(planned, 0).state, set()
    set_scores(state.population, [5, 1, 5], genes=[[1, 1, 1], [10, 20, 90], [8, 14, 30]])
    for _ in range(30):
        planned.algorithm.ask(state)
        trials.add(tuple(state.batch.genomes[0]))
    # (10, 20, 90) ± 0.5 (2, 6, 60). The sum passes the bound 100, where the target has 1.
    assert trials == {(11, 23, last), (9, 17, 60)}


@pytest.mark.parametrize("length", [5, 150])
@pytest.mark.parametrize("binomial", [True, False])
def test_de_crossover_takes_the_expected_genes(length, binomial):
    rng, mask, rate, taken = seeded_stream(0), BernoulliMask(), 0.8, np.zeros((4000, length))
    for trial in taken:
        if binomial:
            binomial_crossover(rng, mask, rate, np.zeros(length), np.ones(length), trial)
        else:
            exponential_crossover(rng, rate, np.zeros(length), np.ones(length), trial)
    expected = 1 + rate * (length - 1) if binomial else (1 - rate**length) / (1 - rate)
    assert taken.sum(axis=1).min() >= 1
    assert taken.sum(axis=1).mean() == pytest.approx(expected, rel=0.04)
    assert binomial or (taken != np.roll(taken, 1, axis=1)).sum(axis=1).max() == 2


def test_de_picks_all_orders_of_three_others():
    rng, others, picked, picks = seeded_stream(0), np.arange(3), np.zeros(3, int), Counter()
    for _ in range(3000):
        pick_distinct(rng, others, 2, picked)
        picks[tuple(picked)] += 1
    assert {frozenset(pick) for pick in picks} == {frozenset((0, 1, 3))}
    assert len(picks) == 6
    assert min(picks.values()) > 400


@pytest.mark.parametrize(
    ("strategy", "formula"),
    [
        ("rand/1", lambda x, best, a, b, c, d, e: a + (b - c) / 2),
        ("rand/2", lambda x, best, a, b, c, d, e: a + (b - c + d - e) / 2),
        ("best/1", lambda x, best, a, b, c, d, e: best + (a - b) / 2),
        ("best/2", lambda x, best, a, b, c, d, e: best + (a - b + c - d) / 2),
        ("current-to-best/1", lambda x, best, a, b, c, d, e: x + (best - x + a - b) / 2),
        ("rand-to-best/1", lambda x, best, a, b, c, d, e: a + (best - a + b - c) / 2),
    ],
)
def test_de_strategies(strategy, formula):
    words = f"problem=sphere algorithm=de algorithm.strategy={strategy} algorithm.crossover_rate=1"
    planned = experiment(words)
    state = Search(planned, 0).state
    group = state.population
    group.genomes, group.violations, group.size = state.batch.genomes / 10, 0, 100
    group.costs[:, 0] = abs(np.arange(100) - 7)
    planned.algorithm.ask(state)
    others = np.resize(state.mutation.donors.astype(int), 5)
    assert state.batch.genomes[99] == pytest.approx(formula(*group.genomes[[99, 7, *others]]))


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


def test_ga_restarts_after_stagnant_generations():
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


@pytest.mark.parametrize(
    ("cooling", "middle"),
    [("linear", 4.5), ("inverse", 16 / 9), ("logarithmic", 8 / (1 + 7 * math.log(2, 3)))],
)
def test_sa_schedules_run_from_start_to_final(cooling, middle):
    words = (
        f"problem=sphere algorithm=sa algorithm.steps=1 algorithm.cooling={cooling}"
        " termination.evaluations=4 algorithm.start_temperature=8 algorithm.final_temperature=1"
    )
    generations, _ = finish(Search(experiment(words), 0))
    assert [row["temperature"] for row in generations[1:]] == pytest.approx([8, middle, 1])


def test_ga_plus_keeps_the_best_of_both():
    words = "problem=sphere problem.dimension=1 algorithm=ga algorithm.replacement=plus"
    planned = experiment(f"{words} algorithm.population=4")
    state = Search(planned, 0).state
    for group, costs in ((state.population, [3, 1, 7, 5]), (state.batch, [9, 6, 2, 4])):
        group.genomes[:, 0] = group.costs[:, 0] = costs
        group.violations, group.size = 0, 4
    planned.algorithm.tell(state)
    assert sorted(state.population.genomes[:, 0]) == [1, 2, 3, 4]


def test_sa_takes_its_start_temperature_from_the_problem():
    search = searched(experiment("problem=onemax algorithm=sa termination.evaluations=2000"))
    assert search.state.schedule.start == 1  # Every flip changes OneMax by 1.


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
