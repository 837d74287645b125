"""The model behind the multi-objective methods: equalities, and budgets of a few hundred calls."""

from pathlib import Path

import numpy as np
import pytest

from evorun.algorithms.genetic.history import FIRST_POINTS, MAX_POINTS, History
from evorun.algorithms.genetic.response_model import ResponseModel, projected
from tests.helpers import experiment, results, searched, summary, table

MODELS = """
import numpy as np

def tied(x):
    a, b, c = x
    costs = [(a - 1) ** 2 + b * b + c * c, a * a + (b - 1) ** 2 + c * c]
    return {"objective": costs, "equalities": [a - c]}

def curved(x):
    a, b, c = x
    if b > 1.5:
        raise ValueError("no mesh")
    ties = [np.exp(a) - 1 - c, b - np.sin(c) if b > -1.5 else 1e30]
    return {"objective": [1e6 * (a - 0.5) ** 2, 1e-6 * a * a], "equalities": ties}

def mixed(a, b, n):
    return {"objective": [a * a, b * b, n], "equalities": [a + b + n - 4]}
"""
BOX = "problem.dimension=3 problem.low=-2 problem.high=2 problem.objective_count=2"


@pytest.fixture
def solve(evorun):
    def front(name, words, output="r"):
        Path("models.py").write_text(MODELS)
        start = f"problem=python problem.function=models.py:{name} report=false workers=1"
        outcome = evorun(f"{start} {words} output={output}")
        assert (outcome.status, summary(output)["feasible"]) == (0, True), outcome
        return np.array([[*map(float, row.values())] for row in table(f"{output}/best/front.csv")])

    return front


@pytest.mark.parametrize("count", [3, 12, 40])
def test_a_model_passes_through_its_points_and_knows_its_slopes(count):
    rng = np.random.default_rng(count)
    points, values, others = rng.random((count, 3)), rng.normal(size=(count, 2)), rng.random((5, 3))
    model = ResponseModel(points, values)
    assert model.predict(points) == pytest.approx(values, abs=1e-5)
    steps = 1e-5 * np.eye(3)
    slopes = [(model.predict(others + s) - model.predict(others - s)) / 2e-5 for s in steps]
    assert model.jacobians(others) == pytest.approx(np.stack(slopes, axis=2), abs=1e-4)


def test_projection_by_hand():
    points = np.random.default_rng(0).random((30, 2))
    start, both = np.array([[0.3, 0.4], [0.06, 0.08]]), np.array([True, True])
    circle = ResponseModel(points, (points**2).sum(axis=1, keepdims=True) - 0.04)
    on_it, inside = (projected(circle, start, np.array([is_tie]), both) for is_tie in (True, False))
    assert on_it == pytest.approx(np.array([[0.12, 0.16], [0.12, 0.16]]), abs=1e-6)
    assert inside == pytest.approx(np.array([[0.12, 0.16], [0.06, 0.08]]), abs=1e-6)
    line, tie = ResponseModel(points, points @ [[1], [1]] - 1.3), np.array([True])
    at_bound = projected(line, np.array([[0.0, 0.9]]), tie, both)
    first_fixed = projected(line, np.array([[0.5, 0.5]]), tie, np.array([False, True]))
    assert [*at_bound[0], *first_fixed[0]] == pytest.approx([0.3, 1, 0.5, 0.8], abs=1e-6)


def test_a_history_keeps_its_first_points_and_its_latest():
    def batch(numbers, width):
        column, size = np.array(numbers, float)[:, None], len(numbers)
        return History(column, column, np.zeros(size), np.zeros((size, 0)), np.ones((size, width)))

    history = batch(range(10), 0).extended(batch(range(10, 1000), 2))
    kept = [*range(FIRST_POINTS), *range(1000 - MAX_POINTS + FIRST_POINTS, 1000)]
    assert history.points[:, 0].tolist() == kept
    assert history.usable.tolist() == [number >= 10 for number in kept]


@pytest.mark.parametrize("budget", [150, 3000])
def test_an_equality_does_not_collapse_the_front(solve, budget):
    front = solve("tied", f"{BOX} termination.evaluations={budget}")
    assert front[[0, -1], :2] == pytest.approx(np.array([[0.5, 1.5], [2, 0]]), abs=0.1)
    # On the true front, a = (1 - b) / 2.
    assert np.median(abs(2 * front[:, 2] + front[:, 3] - 1)) < 0.1
    assert np.diff(front[:, 0]).max() < 0.15


def test_nonlinear_equalities_with_failures_penalties_and_unlike_units(solve):
    a = solve("curved", f"{BOX} termination.evaluations=200")[:, 2]
    assert (len(a) > 30, a.min(), a.max()) == pytest.approx((True, 0, 0.5), abs=0.03)


def test_integers_stay_whole_while_the_reals_meet_an_equality(solve):
    variables = "{a:{low:0,high:4},b:{low:0,high:4},n:{low:0,high:3,type:int}}"
    words = f"problem.variables={variables} problem.objective_count=3 termination.evaluations=150"
    front = solve("mixed", words)
    assert (summary("r")["algorithm"], set(front[:, 2])) == ("sms_emoa", {0, 1, 2, 3})
    assert len(front) > 80


def test_a_run_on_a_model_resumes_and_replays_exactly(solve, evorun):
    solve("curved", f"{BOX} termination.evaluations=130", "whole")
    solve("curved", f"{BOX} termination.evaluations=87 algorithm.horizon=130", "parts")
    for budget in (100, 113, 130):
        evorun(f"resume parts termination.evaluations={budget}")
    evorun("whole/config.yaml output=again")
    assert results("parts") == results("whole") == results("again")
    assert evorun("verify parts").status == 0


def test_the_surrogate_nears_the_front_of_zdt1_in_300_evaluations():
    words = "problem=zdt termination.evaluations=300"
    plain, modelled = (searched(experiment(f"{words} algorithm.surrogate={n}")) for n in (0, 20))
    assert plain.best.fitness < 0.3 < 0.75 < modelled.best.fitness
