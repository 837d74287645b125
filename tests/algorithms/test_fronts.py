import math
from pathlib import Path

import moocore
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from evorun.algorithms.genetic.pareto import measure_crowding, sort_into_fronts
from evorun.encodings.reals import Reals
from evorun.engine.fronts import hypervolume
from evorun.engine.scoring import score_points
from tests.helpers import experiment, record, results, searched, summary, table


def group_with(costs, violations=0):
    group = Reals.between(0, 1, 1).population(len(costs), len(costs[0]))
    group.costs, group.violations, group.size = costs, violations, len(costs)
    return group


def fronts_of(group):
    fronts = np.zeros(group.size)
    sort_into_fronts(group, fronts)
    return fronts


@given(arrays(float, st.tuples(st.integers(1, 25), st.integers(2, 4)), elements=st.integers(0, 4)))
def test_fronts_agree_with_moocore(costs):
    expected = moocore.pareto_rank(costs)
    assert fronts_of(group_with(costs)).tolist() == (expected - expected.min()).tolist()


def test_less_violation_dominates():
    assert fronts_of(group_with([[0, 0], [9, 9], [1, 1]], [2, 0, 1])).tolist() == [2, 0, 1]


def test_crowding_and_hypervolume_by_hand():
    costs, room = np.array([[0.0, 8], [1, 4], [3, 2], [4, 0]]), np.zeros(4)
    measure_crowding(group_with(costs), np.arange(4), room)
    assert room.tolist() == [math.inf, 3 / 4 + 6 / 8, 3 / 4 + 4 / 8, math.inf]
    assert hypervolume(costs, np.array([5.0, 10])) == 2 + 12 + 8 + 10
    assert hypervolume(np.zeros((1, 7)), np.ones(7)) == pytest.approx(1, rel=0.1)


@pytest.mark.parametrize(
    ("words", "x", "expected"),
    [
        ("zdt problem.function=1", [0.4, 1 / 3], [0.4, 4 - math.sqrt(1.6)]),
        ("zdt problem.function=2", [0.4, 1 / 3], [0.4, 3.96]),
        ("zdt problem.function=3", [0.25, 0], [0.25, 0.25]),
        ("zdt problem.function=4", [0.5, 1], [0.5, 1]),
        ("zdt problem.function=6", [0, 1], [1, 9.9]),
        ("dtlz problem.function=1", [0.2, 0.4, 0.6], [0.08, 0.12, 0.8]),
        ("dtlz problem.function=2", [1 / 3, 0, 1], [1.25 * math.sqrt(0.75), 0, 0.625]),
        ("dtlz problem.function=3", [1, 0, 0.6], [0, 0, 2]),
        ("dtlz problem.function=4", [0.5, 0.5, 0.5], [1, 0, 0]),
        ("dtlz problem.function=5", [0, 0.9, 0.5], [math.sqrt(0.5), math.sqrt(0.5), 0]),
        ("dtlz problem.function=6", [0, 0.5, 1], [math.sqrt(2), math.sqrt(2), 0]),
        ("dtlz problem.function=7", [0.5, 1, 0], [0.5, 1, 5]),
    ],
)
def test_problems_by_hand(words, x, expected):
    problem = experiment(f"problem={words} problem.dimension={len(x)}").problem
    assert score_points(problem, [x]).costs[0] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(("words", "most"), [("zdt", 0.21 + 2 / 3), ("dtlz", 1.331 - math.pi / 6)])
def test_the_default_nears_the_true_fronts_volume(words, most):
    assert 0.96 * most < searched(experiment(f"problem={words}")).best.fitness < most


def test_a_front_is_saved_drawn_verified_and_resumed(evorun):
    evorun("problem=zdt termination.evaluations=5000 output=whole")
    evorun(
        "problem=zdt termination.evaluations=37 algorithm.horizon=5000 report=false output=parts"
    )
    assert evorun("verify parts").status == 0
    for budget in (2345, 5000):
        evorun(f"resume parts termination.evaluations={budget}")
    assert results("parts") == results("whole")
    front = np.array(
        [[float(row["f1"]), float(row["f2"])] for row in table("whole/best/front.csv")]
    )
    assert moocore.is_nondominated(front).all()
    assert len(front) == len(record("whole/best/solution.json")["solution"])
    assert summary("whole")["best_fitness"] == pytest.approx(moocore.hypervolume(front, ref=1.1))
    assert Path("whole/best/front.png").exists()
    assert evorun("verify whole").status == 0
    Path("whole/best/front.csv").write_text("f1,f2\n0,0\n")
    assert evorun("verify whole").status == 1


def test_a_target_is_a_hypervolume_and_other_methods_are_refused(evorun):
    search = searched(experiment("problem=zdt termination.target=0.5"))
    assert (search.stop_reason, 0.5 <= search.best.fitness < 0.6) == ("target", True)
    evorun("problem=zdt algorithm=de").assert_refused("These do: nsga2, random, sms_emoa")
