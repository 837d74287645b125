import numpy as np
import pytest

from evorun.engine.search import score_point
from tests.helpers import experiment, record

TEXTBOOK = {
    "sphere": lambda x: x @ x,
    "rosenbrock": lambda x: np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (x[:-1] - 1) ** 2),
    "rastrigin": lambda x: np.sum(x**2 - 10 * np.cos(2 * np.pi * x) + 10),
    "ackley": lambda x: (
        -20 * np.exp(-0.2 * np.sqrt(np.mean(x**2)))
        - np.exp(np.cos(2 * np.pi * x).mean())
        + 20
        + np.e
    ),
    "griewank": lambda x: x @ x / 4000 - np.cos(x / np.sqrt(np.arange(1, len(x) + 1))).prod() + 1,
    "schwefel": lambda x: 418.9828872724338 * len(x) - x @ np.sin(np.sqrt(abs(x))),
}


def problem(name, words):
    return experiment(f"problem={name} {words}").problem


@pytest.mark.parametrize("name", TEXTBOOK)
@pytest.mark.parametrize("dimension", [2, 7, 30, 1000])
def test_unshifted_is_the_textbook_formula(name, dimension):
    function = problem(name, f"problem.shift=false problem.dimension={dimension}")
    box = function.space.box
    for x in np.random.default_rng(0).uniform(box.low, box.high, (20, dimension)):
        assert score_point(function, x).fitness == pytest.approx(TEXTBOOK[name](x), rel=1e-12)


@pytest.mark.parametrize("name", TEXTBOOK)
def test_the_optimum_is_zero_off_centre_and_inside(name):
    first, again, second = (problem(name, f"problem.instance={n}") for n in (1, 1, 2))
    assert score_point(first, first.optimum).fitness == pytest.approx(0, abs=1e-10)
    assert 0.5 < abs(first.optimum).max() / first.half_width <= 0.8
    assert np.array_equal(first.optimum, again.optimum)
    assert not np.array_equal(first.optimum, second.optimum)


@pytest.mark.parametrize("instance", range(12))
def test_a_shift_exposes_no_rival_to_schwefels_optimum(instance):
    function = problem("schwefel", f"problem.dimension=1 problem.instance={instance}")
    batch = function.space.population(20_001)
    batch.genomes[:, 0] = np.linspace(-500, 500, 20_001)
    function.objective()(batch, 0, 20_001)
    elsewhere = abs(batch.genomes[:, 0] - function.optimum[0]) > 3
    assert batch.costs.min() >= 0
    assert batch.costs[elsewhere].min() > 0.5


def test_a_search_does_not_start_from_the_shift_that_shares_its_number(evorun):
    evorun("problem=sphere seed=1 termination.evaluations=1 output=run report=false")
    start = record("run/best/solution.json")["solution"]
    assert abs(np.corrcoef(start, problem("sphere", "").optimum)[0, 1]) < 0.6
