import ioh
import numpy as np
import pytest

from evorun.engine.scoring import score_point, score_points
from tests.helpers import experiment, record, summary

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
    "schwefel_2_22": lambda x: abs(x).sum() + 10 ** min(300, np.log10(abs(x)).sum()),
    "schwefel_1_2": lambda x: np.sum(np.cumsum(x) ** 2),
    "schwefel_2_21": lambda x: abs(x).max(),
    "step": lambda x: np.sum(np.floor(x + 0.5) ** 2),
    "penalized_1": lambda x: penalized_1(1 + (x + 1) / 4) + wall(x, 10),
    "penalized_2": lambda x: penalized_2(x) + wall(x, 5),
}


def wall(x, edge):
    return 100 * np.sum((abs(x) - edge).clip(0) ** 4)


def penalized_1(y):
    ripples = 10 * np.sin(np.pi * y) ** 2
    return np.pi / len(y) * (ripples[0] + (y[:-1] - 1) ** 2 @ (1 + ripples[1:]) + (y[-1] - 1) ** 2)


def penalized_2(x):
    ripples, last = np.sin(3 * np.pi * x) ** 2, np.sin(2 * np.pi * x[-1]) ** 2
    return 0.1 * (
        ripples[0] + (x[:-1] - 1) ** 2 @ (1 + ripples[1:]) + (x[-1] - 1) ** 2 * (1 + last)
    )


def problem(name, words):
    return experiment(f"problem={name} {words}").problem


@pytest.mark.parametrize("name", TEXTBOOK)
@pytest.mark.parametrize("dimension", [2, 7, 30, 1000])
def test_unshifted_is_the_textbook_formula(name, dimension):
    dimension = min(dimension, 200) if name == "schwefel_2_22" else dimension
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


def test_the_quartics_noise_is_uniform_and_repeatable():
    function = problem("quartic", "problem.shift=false problem.dimension=3")
    points = np.random.default_rng(0).uniform(-1, 1, (2000, 3))
    noise = score_points(function, points).costs[:, 0] - points**4 @ [1, 2, 3]
    assert np.sort(noise) == pytest.approx(np.linspace(0, 1, 2000), abs=0.04)
    assert score_point(function, points[0]) == score_point(function, points[0])


@pytest.mark.parametrize("name", TEXTBOOK)
def test_a_rotation_turns_the_function_about_its_optimum(name):
    plain, turned = (
        problem(name, f"problem.dimension=5 problem.rotate={r}") for r in (False, True)
    )
    step = np.arange(5) / 10
    assert turned.rotation @ turned.rotation.T == pytest.approx(np.eye(5), abs=1e-12)
    expected = score_point(plain, plain.optimum + turned.rotation @ step).fitness
    assert score_point(turned, plain.optimum + step).fitness == pytest.approx(expected)


def test_bbob_gives_the_distance_from_the_optimal_value(evorun):
    function = problem("bbob", "problem.function=7 problem.instance=3 problem.dimension=4")
    reference = ioh.get_problem(7, 3, 4)
    assert score_point(function, reference.optimum.x).fitness == 0
    assert score_point(function, np.ones(4)).fitness == reference([1.0] * 4) - reference.optimum.y
    assert evorun("problem=bbob problem.function=10 termination.target=1e-8 output=r").status == 0
    assert (summary("r")["stop_reason"], evorun("verify r").status) == ("target", 0)
