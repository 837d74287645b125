import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evorun import registry
from evorun.encodings.bits import Bits
from evorun.operators.selection.proportional import selection_probabilities
from tests.helpers import scored, task_for

SELECTIONS = list(registry.config_files("operators/selection"))
INF = np.inf


def selector(name, population, maximize=False, **settings):
    plugin = registry.find("operators/selection", name)
    task = task_for(Bits(1), maximize)
    return task.rng, plugin.load()(**plugin.defaults | settings).routine(task, population)


def copies(name, costs, violations=0.0, maximize=False, rounds=4000, **settings):
    """How often each member is chosen, a row for each round."""
    group, chosen = scored(Bits(1), costs, violations), np.zeros(len(costs), np.int64)
    rng, select = selector(name, len(costs), maximize, **settings)
    counts = []
    for _ in range(rounds):
        select(rng, group, chosen)
        counts.append(np.bincount(chosen, minlength=len(costs)))
    return np.array(counts)


def shares(costs, violations=0.0, maximize=False, **settings):
    _, select = selector("roulette", len(costs), maximize, **settings)
    return selection_probabilities(select.data, scored(Bits(1), costs, violations)).tolist()


def test_maximised_fitness_is_used_raw():
    assert shares([-1, -1, -1.01], maximize=True) == pytest.approx([0.332, 0.332, 0.336], abs=5e-4)


def test_costs_are_measured_from_the_worst():
    # 9, 8 and 0 below the worst, each with a third of the spread added.
    assert shares([1, 2, 10]) == pytest.approx(np.array([12, 11, 3]) / 26)
    assert shares([101, 102, 110], maximize=True) == pytest.approx(np.array([12, 11, 3]) / 26)


@pytest.mark.parametrize("maximize", [False, True])
@pytest.mark.parametrize(("costs", "violations"), [([0] * 4, 0), ([7] * 4, 0), ([INF] * 4, INF)])
def test_equals_share_equally(costs, violations, maximize):
    assert shares(costs, violations, maximize) == [0.25] * 4


def test_infeasible_members_share_only_when_none_is_feasible():
    assert shares([5, 1, INF], [0, 2, INF]) == [1, 0, 0]
    first, second, failed = shares([5, 1, INF], [1, 2, INF])
    assert first > second > failed == 0


@pytest.mark.parametrize("name", SELECTIONS)
def test_frequency_falls_as_cost_rises(name):
    best, middle, worst = copies(name, [1, 5, 5, 10]).mean(axis=0)[[0, 1, 3]]
    assert best > middle > worst


@pytest.mark.parametrize("name", SELECTIONS)
@given(
    costs=st.lists(st.floats(allow_nan=False, min_value=-1.7e308), min_size=1, max_size=12),
    maximize=st.booleans(),
)
def test_any_scores_fill_every_place(name, costs, maximize):
    violations = np.where(np.isinf(costs), INF, 0)
    counts = copies(name, costs, violations, maximize, rounds=3)
    assert counts.shape == (3, len(costs))
    assert (counts.sum(axis=1) == len(costs)).all()


def test_roulette_draws_in_proportion():
    mean = copies("roulette", [-169, -576, -64, -361], maximize=True).mean(axis=0)
    assert mean == pytest.approx([0.578, 1.969, 0.219, 1.234], abs=0.05)


def test_remainder_gives_one_or_two_copies_for_one_and_a_half():
    counts = copies("remainder", [-1.5, -0.5, -2, 0], maximize=True)
    assert set(map(tuple, counts)) == {(1, 1, 2, 0), (2, 0, 2, 0)}
    assert counts[:, 0].mean() == pytest.approx(1.5, abs=0.03)


def test_tournament_of_two():
    # The best of three wins 5 of the 9 pairs, the middle one 3 and the worst 1.
    mean = copies("tournament", [2, 1, 3], size=2).mean(axis=0)
    assert mean == pytest.approx([3 / 3, 5 / 3, 1 / 3], abs=0.05)


@pytest.mark.parametrize(
    ("scaling", "fitness", "weights"),
    [
        ("window", [10, 11, 15], [0, 1, 5]),
        # The mean is 11 and the deviation 1, so fitness is measured from 9.
        ("sigma", [10, 12], [1, 3]),
        # The mean 12 keeps one copy, and the best gets two.
        ("linear", [10, 11, 15], [1, 2, 6]),
        # Two copies for the best would leave the worst fewer than none.
        ("linear", [1, 9, 10], [0, 8, 9]),
    ],
)
def test_scalings_by_hand(scaling, fitness, weights):
    found = shares(-np.array(fitness), maximize=True, scaling=scaling)
    assert found == pytest.approx(np.array(weights) / sum(weights))
    assert shares([3, 3], scaling=scaling) == [0.5, 0.5]


def test_sus_is_unbiased_and_never_a_whole_copy_off():
    expected = np.array([169, 576, 64, 361]) / 292.5
    counts = copies("sus", -expected, maximize=True)
    assert (abs(counts - expected) < 1).all()
    assert counts.mean(axis=0) == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize(
    ("name", "settings", "costs", "expected"),
    [
        ("rank", {"pressure": 1.5}, [1e9, 1, 2], [0.5, 1.5, 1]),
        ("rank", {}, [1, 1, 2], [1.5, 1.5, 0]),
        ("truncation", {}, [4, 1, 3, 2], [0, 2, 0, 2]),
        ("truncation", {}, [1, 2, 2, 3], [2, 1, 1, 0]),
    ],
)
def test_ranks_by_hand(name, settings, costs, expected):
    assert copies(name, costs, **settings).mean(axis=0) == pytest.approx(expected, abs=0.03)
