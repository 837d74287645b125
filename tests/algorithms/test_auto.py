"""The default for real vectors, on the kinds of objective that users bring."""

import csv
import math
import zlib
from pathlib import Path

import numpy as np
import pytest
import yaml

from evorun import minimize
from tests.helpers import results, summary

pytestmark = pytest.mark.usefixtures("evorun")

OPTIMUM = np.array([0.3, -1.2, 2.1, 0.7])
AXES = np.linalg.qr(np.random.default_rng(0).normal(size=(4, 4)))[0]
BOX = [(-5, 5)] * 4
TIMES = np.logspace(-5, 4, 40)


def valley(x):
    z = AXES @ (x - OPTIMUM)
    return float([1, 10, 100, 1000] @ z**2 + (z**4).sum())


def decay_errors(rates):
    return (np.exp(-np.outer(TIMES, rates)) - np.exp(-np.outer(TIMES, [2e3, 0.7, 3e-3]))) @ [
        4,
        2,
        1,
    ]


def stages_with_gains(result):
    with (result.path / "improvements.csv").open() as file:
        return [row["stage"] for row in csv.DictReader(file)]


def saved_algorithm(result):
    return yaml.safe_load((result.path / "config.yaml").read_text())["algorithm"]


@pytest.mark.parametrize(("algorithm", "budget"), [("sqp", 200), ("rbf", 120), ("lq_cmaes", 600)])
def test_each_stage_converges_alone_and_is_credited(algorithm, budget):
    result = minimize(valley, BOX, algorithm=algorithm, evaluations=budget)
    assert result.fun < 1e-6
    assert stages_with_gains(result)[-1] == algorithm


@pytest.mark.parametrize(
    ("budget", "wanted", "unwanted"),
    [(20, {"rbf"}, {"cmaes"}), (200, {"lq_cmaes"}, {"rbf"}), (2000, {"cmaes"}, {"lq_cmaes"})],
)
def test_the_stages_follow_the_budget_and_are_saved(budget, wanted, unwanted):
    saved = saved_algorithm(minimize(valley, BOX, evaluations=budget, termination={"target": 1}))
    assert saved["name"] == "auto"
    assert wanted <= set(saved["stages"])
    assert not unwanted & set(saved["stages"])


@pytest.mark.parametrize(
    "spoil",
    [
        lambda x, cost: float(f"{cost:.6g}"),
        lambda x, cost: round(cost, 3),
        lambda x, cost: cost * (1 + 1e-7 * zlib.crc32(x.tobytes()) / 2**32),
        lambda x, cost: math.nan if zlib.crc32(x.tobytes()) % 10 == 0 else cost,
        lambda x, cost: 1e300 if x[0] + x[1] > 0.5 else cost,
    ],
    ids=["few digits", "few decimals", "solver error", "failures", "a huge penalty"],
)
def test_it_bears_what_simulators_do_to_their_results(spoil, recwarn):
    assert valley(minimize(lambda x: spoil(x, 10 + valley(x)), BOX, evaluations=400).x) < 0.01


@pytest.mark.parametrize("unit", [1e-200, 1e-20, 1e20, 1e200])
def test_the_objectives_unit_does_not_matter(unit):
    assert valley(minimize(lambda x: unit * valley(x), BOX, evaluations=1500).x) < 1e-6


def test_bounds_far_wider_than_the_valley():
    assert minimize(valley, [(-1e6, 1e6)] * 4, evaluations=1000).fun < 1e-6


def test_constraints_and_equalities_are_modelled_one_by_one():
    """Hock and Schittkowski's problem 71, with constraints of very different sizes."""

    def problem(x):
        limits = {"constraints": [1e6 * (25 - x.prod())], "equalities": [x @ x - 40]}
        return {"objective": x[0] * x[3] * x[:3].sum() + x[2], **limits}

    result = minimize(problem, [(1, 5)] * 4, evaluations=100)
    assert result.success
    assert result.fun == pytest.approx(17.014017, abs=1e-4)


def test_integers_and_categories():
    def bracket(width, thickness, bolts, material):
        price, strength = {"oak": (0.3, 12), "aluminium": (2.6, 190), "steel": (1, 250)}[material]
        limits = 960_000 / (width * thickness**2) - strength, 3.3 - bolts, 12 * bolts - width
        return {"objective": price * width * thickness / 100 + 0.4 * bolts, "constraints": limits}

    variables = {"width": (20, 120), "thickness": (1, 40)}
    variables["bolts"] = {"low": 2, "high": 12, "type": "int"}
    variables["material"] = {"choices": ["oak", "steel", "aluminium"]}
    best = {"width": 48, "thickness": math.sqrt(80), "bolts": 4, "material": "steel"}
    assert minimize(bracket, variables, evaluations=80).x == pytest.approx(best)


def test_residuals_bring_in_levenberg_marquardt():
    def rosenbrock(x):
        return {"residuals": [10 * (x[1:] - x[:-1] ** 2), 1 - x[:-1]]}

    result = minimize(rosenbrock, BOX, evaluations=150)
    assert result.fun < 1e-20
    assert stages_with_gains(result)[-1] == "levenberg_marquardt"


def test_levenberg_marquardt_says_when_it_has_no_residuals():
    result = minimize(valley, BOX, algorithm="levenberg_marquardt", evaluations=20)
    assert "returns no residuals" in " ".join(result.notes)


def test_every_decade_is_searched_and_the_run_says_so():
    result = minimize(lambda k: (decay_errors(k) ** 2).sum(), [(1e-6, 1e6)] * 3, evaluations=3000)
    assert result.x == pytest.approx([2e3, 0.7, 3e-3], rel=1e-6)
    assert "logarithmic scale" in " ".join(result.notes)


def test_a_bound_that_only_keeps_a_variable_from_zero_does_no_harm():
    result = minimize(lambda x: ((x - [5, 2, 8, 1]) ** 2).sum(), [(1e-9, 10)] * 4, evaluations=150)
    assert result.fun < 1e-6


@pytest.mark.parametrize("budget", [60, 400, 2400])
def test_it_proposes_a_batch_at_a_time(budget):
    sizes = []

    def together(rows):
        sizes.append(len(rows))
        return np.array(list(map(valley, rows)))

    minimize(together, BOX, batch=True, noisy=True, algorithm={"batch": 4}, evaluations=budget)
    searched = sizes[: budget // 6]
    assert searched == [4] * len(searched)


def test_noise_is_averaged_out():
    def noisy(x):
        return ((x - OPTIMUM) ** 2).sum() + np.random.randn()

    assert math.dist(minimize(noisy, BOX, noisy=True, evaluations=6000).x, OPTIMUM) < 0.3


SOURCE = """import random
def design(x, y, n):
    errors = [x * y - 2, x - n / 3, 0.1 * n]
    return {"residuals": errors, "constraints": [x + y - 3.1], "equalities": [x * x - y]}
def noisy(x):
    return x @ x + random.random()
"""


@pytest.mark.parametrize("costly", [False, True])
def test_a_run_that_stops_inside_its_batches_resumes_exactly_with_any_workers(evorun, costly):
    Path("model.py").write_text(SOURCE)
    Path("run.yaml").write_text(
        f"problem: {{name: python, function: 'model.py:design', costly: {costly}, variables: "
        "{x: {low: 0, high: 3}, y: {low: 0, high: 3}, n: {low: 0, high: 9, type: int}}}\n"
        "algorithm: {batch: 3, horizon: 70}\nreport: false"
    )
    evorun(f"run.yaml termination.evaluations=70 output=whole workers={1 + costly}")
    evorun("run.yaml termination.evaluations=4 output=parts")
    for budget in (23, 70) if costly else (*range(11, 70, 7), 70):
        evorun(f"resume parts termination.evaluations={budget}")
    (logs, _, best), (other_logs, _, other_best) = results("whole"), results("parts")
    assert (logs["improvements.csv"], best) == (other_logs["improvements.csv"], other_best)
    assert best["feasible"]


@pytest.mark.parametrize("costly", [False, True])
def test_noise_that_is_not_declared_is_noticed(evorun, costly):
    Path("model.py").write_text(SOURCE)
    evorun(
        "problem=python problem.function=model.py:noisy problem.dimension=2 problem.low=-1 "
        f"problem.high=1 problem.costly={costly} termination.evaluations=5 report=false output=r"
    )
    (note,) = summary("r")["notes"]
    assert "problem.noisy=true" in note


def test_the_settings_of_cma_es_still_apply_to_the_default(evorun):
    settings = "algorithm.population=12 algorithm.sigma=0.3 algorithm.restarts=none"
    evorun(f"problem=rastrigin problem.dimension=3 {settings} report=false output=r")
    assert summary("r")["stop_reason"] == "converged"
    assert results("r")[0]["generations.csv"][-1]["population"] == "12"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("algorithm.stages=[cmaes,lq_cmaes]", "not both"),
        ("algorithm.stages=[newton]", "algorithm.stages"),
        ("algorithm=sqp problem.dimension=5000", "at most 2,000 variables"),
    ],
)
def test_refusals(evorun, words, cause):
    evorun(f"problem=sphere {words}").assert_refused(cause)


def test_choices_alone():
    variables = {"first": {"choices": list("xyz")}, "second": {"choices": ["p", "q"]}}
    result = minimize(
        lambda first, second: "yxz".index(first) + (second == "p"), variables, evaluations=30
    )
    assert (result.success, result.x) == (True, {"first": "y", "second": "q"})
