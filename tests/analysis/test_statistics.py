import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from evorun.analysis import significance
from evorun.analysis.naming import Setup, label, name_setups
from evorun.analysis.ranking import ranks
from evorun.analysis.report.latex import latex_table
from evorun.analysis.runtimes import Trajectory, expected_running_time
from evorun.analysis.study import quantiles
from evorun.analysis.tables import Entry, Table
from evorun.records.logs import sampled_log


def test_expected_running_time():
    spent = np.full(3, 1000.0)
    assert expected_running_time(np.array([100, 300, np.inf]), spent) == 700
    assert expected_running_time(np.full(3, np.inf), spent) == np.inf


def test_a_trajectory_knows_its_exact_hits():
    trajectory = Trajectory(np.array([2.0, 5, 9]), np.array([10.0, 4, 1]))
    assert trajectory.first_hits(np.array([11, 4, 3.9, 0])).tolist() == [2, 5, 9, np.inf]
    assert trajectory.costs_at(np.array([1, 2, 8, 50])).tolist() == [np.inf, 10, 4, 1]


def test_holm():
    assert significance.holm([0.04, 0.01, 0.02]) == pytest.approx([0.04, 0.03, 0.04])


def test_five_pairs_are_too_few_and_six_are_not():
    def compared(count):
        scores = np.column_stack([np.zeros(count), np.arange(1.0, count + 1)])
        return significance.compare_over_problems(scores, [0, 1])[0]

    assert (compared(5).p, compared(5).too_small, compared(5).effect) == (0.0625, True, 1)
    assert (compared(6).significant, compared(6).too_small) == (True, False)


def test_mann_whitney_by_hand():
    # The first wins 8 of the 9 pairings; 2 of the 20 orders are as extreme on each side.
    found = significance.mann_whitney(np.array([1, 2, 4.0]), np.array([3, 5, np.inf]))
    assert (found.p, found.effect, found.least_p) == pytest.approx((0.2, 8 / 9, 0.1))
    assert significance.mann_whitney(np.zeros(3), np.ones(3)).p == 0.1
    assert significance.mann_whitney(np.ones(9), np.ones(9)).p == 1


def test_friedman_and_the_critical_difference():
    # Rank sums of 4, 8 and 12 give 12 / (4 * 3 * 4) * 224 - 48.
    assert significance.friedman(np.tile([1.0, 5, 9], (4, 1)))[0] == pytest.approx(8)
    assert significance.friedman(np.ones((4, 3))) == (0, 1)
    # Demšar's example: four methods on fourteen data sets.
    assert significance.critical_difference(4, 14) == pytest.approx(1.25, abs=0.005)


def test_bars_never_join_methods_that_differ():
    assert significance.alike_spans([7, 8, 9, 6], {(7, 9), (7, 6)}) == [(0, 1), (1, 3)]
    assert significance.alike_spans([0, 1], {(0, 1)}) == []


@given(st.lists(st.sampled_from([0.0, 1.0, 2.5, np.inf]), min_size=1, max_size=9))
def test_ranks_and_quantiles_bear_ties_and_infinity(costs):
    assert ranks(np.array(costs)).tolist() == stats.rankdata(costs).tolist()
    assert quantiles(np.array(costs), 0.5) == np.median(costs)


def test_only_settings_that_tell_rivals_apart_make_names():
    rows = [
        {"problem": "p", "problem.n": n, "algorithm": a, "algorithm.size": size, "rate": 1 / n}
        for n in (2, 4)
        for a, size in (("de", 10), ("de", 20), ("es", 3 * n))
    ]
    setups = [Setup(row, {}) for row in rows]
    name_setups(setups)
    assert [label(s.method_traits) for s in setups] == ["de size=10", "de size=20", "es"] * 2
    assert {label(s.problem_traits) for s in setups} == {"p n=2", "p n=4"}


def test_latex_keeps_text_as_text():
    table = Table(["a_b", "x"], [[r"[\input{y}] 5%", Entry(1.5e-7, strong=True)]])
    assert latex_table(table).splitlines()[2:5:2] == [
        r"a\_b & x \\",
        r"{[}\textbackslash{}input\{y\}{]} 5\% & $\mathbf{1.5 \times 10^{-7}}$ \\",
    ]


@pytest.mark.parametrize("count", [1, 50, 100_000])
def test_a_sampled_log_has_its_ends_and_no_half_row(tmp_path, count):
    (tmp_path / "log").write_text("n\n" + "".join(f"{n}\n" for n in range(count)) + "12")
    header, *rows = sampled_log(tmp_path / "log", 100).read().split()
    numbers = list(map(int, rows))
    assert (header, numbers[0], numbers[-1]) == (b"n", 0, count - 1)
    assert numbers == sorted(set(numbers))
    assert len(numbers) < 1000
