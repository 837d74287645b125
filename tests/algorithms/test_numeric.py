"""Evolution strategies, evolutionary programming, L-SHADE and CMA-ES, step by step."""

import math

import numpy as np
import pytest
from scipy import stats

from evorun.algorithms.numeric.cma_distribution import gaussian_for
from evorun.algorithms.numeric.cma_update import initialise, sample_steps
from evorun.algorithms.numeric.cmaes import update_distribution
from evorun.algorithms.numeric.ep import hold_tournament
from evorun.algorithms.numeric.es import recombine
from evorun.algorithms.numeric.line_search import next_position
from evorun.engine.random import fill_cauchy, fill_normal, seeded_stream
from evorun.engine.search import Search
from tests.helpers import experiment, finish, scored, searched, set_scores, state_of


@pytest.mark.parametrize(("fill", "law"), [(fill_normal, "norm"), (fill_cauchy, "cauchy")])
def test_steps_have_their_distribution(fill, law):
    draws = np.zeros(20_001)
    fill(seeded_stream(0), draws)
    assert stats.kstest(draws, law).pvalue > 0.01


@pytest.mark.parametrize(("cost", "exponent"), [(4, 0.8 / 2), (6, -0.2 / 2)])
def test_one_fifth_rule(cost, exponent):
    method, state = state_of("es", "population=1 initial_step=1 step_unit=absolute", dimension=3)
    set_scores(state.batch, [5])
    method.tell(state)
    method.ask(state)
    set_scores(state.batch, [cost])
    method.tell(state)
    assert state.steps[0] == pytest.approx(math.exp(exponent))
    assert state.population.costs[0, 0] == min(cost, 5)


@pytest.mark.parametrize(("selection", "kept"), [("comma", [3, 5]), ("plus", [1, 3])])
def test_comma_forgets_the_parents_and_plus_does_not(selection, kept):
    method, state = state_of("es", f"population=3 parents=2 selection={selection}")
    set_scores(state.population, [1, 4])
    set_scores(state.batch, [5, 9, 3])
    state.child_steps[:, 0], state.steps[:, 0] = [5, 9, 3], [1, 4]
    method.tell(state)
    assert state.population.costs[:, 0].tolist() == state.steps[:, 0].tolist() == kept


def test_recombination():
    _, state = state_of("es", "population=3 parents=2")
    state.population.genomes, state.steps = [[0, 2], [4, 8]], [[1, 1], [3, 5]]
    point, steps, children = np.zeros(2), np.zeros(2), set()
    recombine(state, point, steps)
    assert (point.tolist(), steps.tolist()) == ([2, 5], [2, 3])
    state.intermediate = False
    for _ in range(60):
        recombine(state, point, steps)
        children.add(tuple(point))
    assert children == {(0, 2), (0, 8), (4, 2), (4, 8)}


@pytest.mark.parametrize(("name", "law"), [("ep", "norm"), ("fep", "cauchy")])
def test_ep_moves_by_the_parents_steps_and_then_varies_them(name, law):
    method, state = state_of(name, "population=2000 least_step=0", dimension=4)
    set_scores(state.population, np.zeros(2000))
    state.steps = 1e-4
    method.ask(state)
    assert stats.kstest(state.batch.genomes.ravel() / 1e-4, law).pvalue > 0.001
    # τ'² + τ² = 1/8 + 1/4, of which the genes of one child share the first.
    covariance = np.cov(np.log(state.child_steps / 1e-4).T)
    assert covariance[0, :2] == pytest.approx([3 / 8, 1 / 8], abs=0.03)


def test_ep_tournament_losses_follow_rank():
    _, state = state_of("ep", "")
    pool, losses = (
        scored(experiment("problem=sphere").problem.space, [3, 1, 2, 4]),
        np.zeros(4, int),
    )
    hold_tournament(state.rng, pool, 4000, losses)
    assert losses == pytest.approx([2000, 0, 1000, 3000], abs=120)


def test_lshade_learns_lehmer_means_and_archives_replaced_parents():
    method, state = state_of("lshade", "population=4")
    set_scores(state.population, [5, 5, 5, 5], genes=[[1], [2], [3], [4]])
    set_scores(state.batch, [4, 2, 5, 9])
    state.weights, state.rates = [0.2, 0.6, 1, 1], [0.5, 1, 0, 0]
    method.tell(state)
    # The gains are 1 and 3.
    assert state.weight_memory[:2] == pytest.approx([(0.04 + 3 * 0.36) / (0.2 + 3 * 0.6), 0.5])
    assert state.rate_memory[0] == pytest.approx((0.25 + 3) / (0.5 + 3))
    assert (state.log.archive, state.population.genomes[4:6, 0].tolist()) == (2, [1, 2])


def test_lshade_shrinks_linearly_to_four():
    words = "problem=rastrigin algorithm=lshade algorithm.population=104"
    rows, _ = finish(Search(experiment(f"{words} termination.evaluations=10000"), 0))
    for row in rows:
        assert row["population"] == pytest.approx(104 - row["evaluations"] / 100, abs=0.6)
        assert row["archive"] <= round(2.6 * row["population"])
        assert row["best"] == row["best_so_far"] or row is rows[-1]


def test_cma_update_follows_the_tutorial():
    n, size, g = 10, 10, gaussian_for(10, 10, False)
    initialise(g, size, 0.5, True)
    w = g.weights.copy()
    assert w[:5] == pytest.approx([0.4563, 0.2708, 0.1622, 0.0852, 0.0255], abs=1e-4)
    assert (g.mu_eff, g.c_1) == pytest.approx((3.1673, 0.015284), rel=1e-4)
    assert w[5:].sum() == pytest.approx(-1 - g.c_1 / g.c_mu)
    sample_steps(g, seeded_stream(0))
    order = np.roll(np.arange(size), 3)
    y = g.y_values.reshape(n, size).T[order]
    update_distribution(g, order, np.ones(n))
    step = w[:5] @ y[:5]
    path = math.sqrt(g.c_c * (2 - g.c_c) * g.mu_eff) * step
    scaled = np.where(w < 0, w * n / (y**2).sum(axis=1), w)
    expected = (1 - g.c_1 - g.c_mu * w.sum()) * np.eye(n) + g.c_1 * np.outer(path, path)
    expected += g.c_mu * (scaled * y.T) @ y
    length = math.sqrt(g.c_sigma * (2 - g.c_sigma) * g.mu_eff) * np.linalg.norm(step)
    assert g.mean == pytest.approx(0.5 * step)
    assert g.factor @ g.factor.T == pytest.approx(expected)
    change = g.c_sigma / (1 + g.c_sigma) * (length / 3.0847 - 1)
    assert g.sigma == pytest.approx(0.5 * math.exp(change), rel=1e-4)


def test_cma_restarts_with_twice_the_population_or_stops():
    words = "problem=rastrigin problem.dimension=10 algorithm=cmaes termination.evaluations=2e4"
    rows, _ = finish(Search(experiment(words), 0))
    assert {(row["restarts"], row["population"]) for row in rows} >= {(0, 10), (1, 20), (2, 40)}
    assert searched(experiment(f"{words} algorithm.restarts=none")).stop_reason == "converged"


@pytest.mark.parametrize("repair", ["reflect", "clip", "midpoint"])
def test_cma_reaches_a_corner(repair):
    words = "problem=sphere problem.shift=false problem.bounds=[2,3] problem.dimension=10"
    search = searched(experiment(f"{words} termination.evaluations=2e4 encoding.repair={repair}"))
    assert search.best.fitness == pytest.approx(40, abs=1e-8)


def test_a_line_search_takes_a_parabolas_vertex_or_halves_the_easiest_interval():
    assert next_position(np.array([0.0, 1, 4, 5]), np.array([4.0, 1, 4, 9])) == 2
    # (√4 + √0) / 1 is harder than (√0 + √4) / 3.
    assert next_position(np.array([0.0, 1, 4]), np.array([5.0, 1, 5])) == 2.5
