import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from evorun.analysis.runtimes import runtimes_on
from evorun.analysis.study import gather
from evorun.engine.closing_draws import ClosingDraws
from evorun.engine.context import RunContext
from evorun.engine.estimates import add_details, estimate_from, typical_details
from evorun.engine.finalists import ranking
from evorun.engine.noisy_search import NoisySearch, search_for
from evorun.engine.reserve import reserve, search_share, total_for
from evorun.engine.run import Run
from evorun.records.folder import RunFolder
from evorun.records.study import runs_of
from evorun.study.noisy_verification import chance_of_gap
from tests.helpers import experiment, finish, record, results, summary, table

MODELS = """
import numpy as np
noise = np.random.randn

def valley(x):
    with open("calls.txt", "a") as file:
        file.write(".")
    return 100 * (x[1] - x[0] ** 2) ** 2 + (1 - x[0]) ** 2 + noise()

def bowl(x):
    return (x**2).sum() + noise()

def bowls(x):
    return (x**2).sum(axis=1) + noise(len(x))

def hill(x):
    return -bowl(x)

def fenced(x):
    return {"objective": bowl(x), "constraints": {"wall": 1 - x[0] + noise() / 5}, "heat": noise()}

def two(x):
    return [bowl(x), bowl(x - 2)]

def flaky(x):
    return np.nan if noise() > 0.7 else bowl(x)

def coarse(x):
    return (x**2).sum() + 1e-14 * noise()
"""
BOX = "problem=python problem.dimension=2 problem.low=-5 problem.high=5 report=false"


def words(function, evaluations=100, more=""):
    chosen = f"problem.function=models.py:{function} termination.evaluations={evaluations}"
    return f"{BOX} {chosen} {more}" + " problem.noisy=true" * ("problem.noisy" not in more)


@pytest.fixture
def solve(evorun):
    Path("models.py").write_text(MODELS)

    def call(function, evaluations=100, more="", output="r"):
        more += " algorithm=cmaes" * ("algorithm=" not in more)
        return evorun(f"{words(function, evaluations, more)} output={output}")

    return call


def best_of(folder):
    return record(Path(folder, "best/solution.json"))


def edit(path, **values):
    Path(path).write_text(json.dumps(record(path) | values))


def in_memory(planned, seed):
    search = search_for(planned, seed)
    context = RunContext(RunFolder(Path()), seed, 1, search.run_state, bool, bool, print)
    with search.problem.serving(context):
        finish(search)
    return search


def test_the_reserve_at_some_budgets():
    totals = (1, 2, 4, 10, 100, 1001, 20_000)
    assert list(map(reserve, totals)) == [0, 1, 2, 3, 20, 150, 1105]


@given(st.integers(1, 10**4) | st.integers(1, 10**12))
def test_every_share_of_the_search_has_its_budget(searched):
    total = total_for(searched)
    assert search_share(total) == searched > search_share(total - 1)


def test_an_estimate_by_hand():
    costs, violations = np.array([[1.0], [np.inf], [2], [6]]), np.array([0, np.inf, 9, 0])
    found = estimate_from(costs, violations)
    assert (found.costs[0], found.violation, found.draws) == (3, 0, 3)
    assert found.errors[0] == pytest.approx(math.sqrt(7 / 3))
    totals = {}
    for margin, heat in ((-5, [1, 2]), (1, [3, 6]), (2, [5, 1])):
        add_details(totals, {"margins": {"m": margin}, "recorded": {"heat": heat, "kind": "a"}})
    assert typical_details(totals) == {
        "margins": {"m": 1},
        "recorded": {"heat": [3, 3], "kind": "a"},
    }


def test_successive_halving_by_hand():
    draws = ClosingDraws.among(np.arange(9.0)[:, np.newaxis], 20, 1)
    # The last wins the second round alone, but the second wins both together.
    rounds = [([0, 1, 2, 3], [5, 0, 4, 3]), ([1, 3, 1, 3], [2, 1, 2, 1]), ([1] * 12, [7, 9] * 6)]
    for drawn, costs in rounds:
        assert draws.upcoming(99).tolist() == drawn
        draws.record(np.array(costs, float)[:, None], np.zeros(len(costs)), [{}] * len(costs))
    (winner,) = draws.estimates(draws.first_fresh)
    assert (winner.costs[0], winner.draws) == (8, 12)


@given(st.integers(1, 300), st.integers(1, 400), st.integers(1, 3))
def test_closing_draws_use_up_their_budget_and_leave_fresh_ones(candidates, size, objectives):
    draws = ClosingDraws.among(np.zeros((candidates, 1)), size, objectives)
    chance = np.random.default_rng(size)
    while count := len(draws.upcoming(50)):
        draws.record(chance.normal(size=(count, objectives)), np.zeros(count), [{}] * count)
    assert draws.done == size <= 2 * draws.fresh
    assert min(each.draws for each in draws.estimates(draws.first_fresh)) >= min(size, 3)


def test_a_front_is_ranked_from_its_ends_inwards():
    costs = np.array([[1, 8], [9, 9], [5, 5], [10, 0], [0, 10], [0, 0.0]])
    assert ranking(costs, np.array([0, 0, 0, 0, 0, 1.0])).tolist() == [4, 3, 2, 0, 1, 5]


def test_the_noisy_valley(solve, evorun):
    outcome, found = solve("valley", 3000), summary("r")
    x, y = best_of("r")["solution"]
    mean = 100 * (y - x**2) ** 2 + (1 - x) ** 2
    assert len(Path("calls.txt").read_text()) == found["evaluations"] == 3000
    assert abs(found["best_fitness"] - mean) < 3 * found["standard_error"] < 0.3
    assert f"the mean of {found['fresh_draws']} fresh draws" in outcome.out and "±" in outcome.out
    improvements, last = table("r/improvements.csv"), table("r/generations.csv")[-1]
    assert float(improvements[-2]["best_fitness"]) < -1
    ends = improvements[-1]["best_fitness"], last["best_so_far"], best_of("r")["best_fitness"]
    assert set(map(float, ends)) == {found["best_fitness"]}
    assert "verified against new draws" in evorun("verify r").out


def test_the_mean_is_unbiased_and_its_error_covers_the_truth(solve):
    planned = experiment(words("bowls", 200, "algorithm=cmaes problem.batch=true"))
    searches = [in_memory(planned, seed) for seed in range(80)]
    gaps = np.array([each.best.fitness - (each.best_point**2).sum() for each in searches])
    errors = np.array([each.uncertainty()["standard_error"] for each in searches])
    assert abs(gaps.mean()) < 3 * gaps.std() / math.sqrt(len(gaps))
    assert (abs(gaps) < 2 * errors).mean() > 0.86


@pytest.mark.parametrize("evaluations", [1, 2, 3, 7])
def test_a_tiny_budget_is_spent_exactly(solve, evaluations):
    assert solve("valley", evaluations).status == 0
    assert len(Path("calls.txt").read_text()) == summary("r")["evaluations"] == evaluations
    assert summary("r")["fresh_draws"] == reserve(evaluations)


def test_the_algorithms_finalist_can_win(solve, monkeypatch):
    planned = experiment(words("bowl", 100, "algorithm=random problem.low=0 problem.high=900"))
    monkeypatch.setattr(type(planned.algorithm), "finalists", lambda *_: [np.zeros(2)])
    assert in_memory(planned, 0).best_point.tolist() == [0, 0]


def test_closing_draws_leave_the_algorithms_responses_alone(solve, monkeypatch):
    stored, draw = [], NoisySearch._draw

    def watched(search, count):
        responses = search.problem.capability("responses")
        draw(search, count)
        stored.extend(responses.rows)
        stored.append("drew")

    monkeypatch.setattr(NoisySearch, "_draw", watched)
    in_memory(experiment(words("fenced", 50, "algorithm=cmaes")), 0)
    assert set(stored) == {"drew"}


def interrupt_at(monkeypatch, evaluations):
    """The run's next slice ends there or with its batch, and the run with it."""
    advance = Run._advance

    def until_then(run, allowance):
        advance(run, min(allowance, evaluations - run.search.run_state.evaluations))

    def progress(monitor, run):
        monitor.signal = 2 if run.search.run_state.evaluations >= evaluations else None

    monkeypatch.setattr(Run, "_advance", until_then)
    monkeypatch.setattr("evorun.cli.progress.Progress.progress", progress)


@pytest.mark.parametrize(
    ("function", "more", "stops"),
    [
        ("fenced", "", (50, 80, 83, 88, 95)),
        ("two", "problem.objective_count=2 algorithm=nsga2 algorithm.population=12", (84, 97)),
        ("bowl", "problem.costly=true workers=2", (83,)),
    ],
)
def test_an_interruption_changes_nothing(solve, evorun, monkeypatch, function, more, stops):
    solve(function, 100, more, "whole")
    for place, stop in enumerate(stops):
        with monkeypatch.context() as patch:
            interrupt_at(patch, stop)
            outcome = evorun("resume r") if place else solve(function, 100, more)
        assert outcome.status == 130 and "luckiest single draw" in outcome.out
    assert "single draw" in evorun("verify r").out
    evorun(f"resume r termination.evaluations={summary('r')['evaluations']}").assert_refused("100")
    assert evorun("resume r workers=1").status == 0
    resumed, whole = results("r"), results("whole")
    calls = [each[0].pop("evaluations.csv", None) for each in (resumed, whole)]
    assert resumed == whole
    if calls[0]:
        rows = sorted(calls[0], key=lambda row: float(row["evaluation"]))
        fresh = [float(row["objective"]) for row in rows[-summary("r")["fresh_draws"] :]]
        assert (len(rows), summary("r")["best_fitness"]) == (100, pytest.approx(np.mean(fresh)))


def test_a_larger_budget_searches_on_and_counts_every_call(solve, evorun):
    solve("valley")
    first = best_of("r")
    evorun("resume r termination.evaluations=105")
    assert best_of("r")["solution"] == first["solution"]
    assert best_of("r")["fresh_draws"] == first["fresh_draws"] + 5
    evorun("resume r termination.evaluations=400")
    assert best_of("r")["solution"] != first["solution"]
    assert len(Path("calls.txt").read_text()) == summary("r")["evaluations"] == 400
    evorun("r/config.yaml output=again")
    assert results("again") == results("r")


@pytest.mark.parametrize("limit", ["seconds=0.2", "generations=9", "stagnation=3"])
def test_any_stop_is_followed_by_fresh_draws_and_replays(solve, evorun, limit):
    solve("bowl", "null", f"termination.{limit}")
    assert summary("r")["stop_reason"] == limit.partition("=")[0]
    assert summary("r")["fresh_draws"] > 1
    evorun("r/config.yaml output=again")
    assert results("again") == results("r")


def test_only_a_fresh_mean_reaches_the_target(solve):
    solve("hill", 1000, "problem.direction=maximize termination.target=1", "lucky")
    assert float(table("lucky/improvements.csv")[-2]["best_fitness"]) > 1
    assert (summary("lucky")["stop_reason"], summary("lucky")["evaluations"]) == (
        "evaluations",
        1000,
    )
    solve("hill", 1000, "problem.direction=maximize termination.target=-2")
    found = summary("r")
    assert found["stop_reason"] == "target" and found["evaluations"] < 600
    assert found["best_fitness"] > -2 and found["fresh_draws"] > 10


def test_margins_and_recorded_values_are_of_the_fresh_draws(solve):
    solve("fenced", 1500)
    found, (x, _) = summary("r"), best_of("r")["solution"]
    assert found["feasible"] and x > 1
    assert found["metrics"]["margin_wall"] == pytest.approx(x - 1, abs=0.07)
    assert abs(found["metrics"]["heat"]) < 0.3


def test_failed_draws_are_left_out_and_named(solve, evorun):
    assert "fresh draws failed" in solve("flaky", 400).out
    assert summary("r")["fresh_draws"] > 25 and evorun("verify r").status == 0


def test_a_fronts_values_are_fresh_means(solve, evorun):
    solve("two", 2000, "problem.objective_count=2 algorithm=nsga2 algorithm.population=40")
    rows, errors = np.loadtxt("r/best/front.csv", delimiter=",", skiprows=1), best_of("r")
    gaps = rows[:, :2] - np.transpose([((rows[:, 2:] - at) ** 2).sum(axis=1) for at in (0, 2)])
    assert len(rows) > 10 and abs(gaps.mean()) < 0.2
    assert np.shape(errors["standard_error"]) == gaps.shape
    assert evorun("verify r").status == 0
    rows[0, 0] -= 5
    np.savetxt("r/best/front.csv", rows, delimiter=",", header="f1,f2,x1,x2")
    assert "new draws give" in evorun("verify r").out


def test_the_test_of_two_means():
    def estimate(*draws):
        return estimate_from(np.array(draws, float)[:, np.newaxis], np.zeros(len(draws)))

    expected = stats.ttest_ind([1, 2, 3], [4, 5, 6]).pvalue
    assert chance_of_gap(estimate(1, 2, 3), estimate(4, 5, 6), 0) == pytest.approx(expected)
    assert chance_of_gap(estimate(0.1, 0.1), estimate(0.1, 0.1, 0.1), 0) == 1
    assert chance_of_gap(estimate(0.1, 0.1), estimate(0.2, 0.2, 0.2), 0) == 0
    # A rare event that the run's few draws have missed.
    assert chance_of_gap(estimate(*[0] * 12), estimate(*[0] * 180, *[1] * 20), 0) > 0.1


@pytest.mark.parametrize(
    ("values", "finding"),
    [
        ({"best_fitness": 0.0}, "new draws give"),
        ({"standard_error": None}, "cannot be read"),
        ({"feasible": False, "violation": 1.0}, "wrong about feasibility"),
    ],
)
def test_verify_catches_an_edited_result(solve, evorun, values, finding):
    solve("fenced", 1000)
    for name in ("summary.json", "best/solution.json"):
        edit(Path("r", name), **values)
    outcome = evorun("verify r")
    assert outcome.status == 1 and finding in outcome.out


def test_a_study_counts_no_lucky_draw(solve):
    solve("bowl", 300, "repeats=3")
    rows = table("r/runs.csv")
    assert all(0 < float(row["standard_error"]) < 1 < int(row["fresh_draws"]) for row in rows)
    (cell,) = gather(runs_of(Path("r"))).cells
    assert all(
        float(table(r.folder.path / "improvements.csv")[-2]["best_fitness"]) < -1 for r in cell.runs
    )
    assert runtimes_on([cell], -1.0, False)[cell].hits.tolist() == [np.inf] * 3
    assert runtimes_on([cell], 3.0, False)[cell].hits.tolist() == [300] * 3


@pytest.mark.parametrize(
    ("function", "more", "is_noted"),
    [
        ("bowl", "algorithm=ga", True),
        ("two", "algorithm=nsga2 problem.objective_count=2", True),
        ("coarse", "algorithm=ga", False),
    ],
)
def test_noise_that_is_not_declared_is_noted(solve, evorun, function, more, is_noted):
    Path("twice.txt").write_text("1 2\n1 2\n")
    outcome = solve(function, 2, f"{more} problem.noisy=false initial=twice.txt")
    assert ("problem.noisy=true" in outcome.out) == is_noted
    notes = summary("r")["notes"]
    evorun("resume r termination.evaluations=300 accept_changes=true")
    assert summary("r")["notes"] == notes
