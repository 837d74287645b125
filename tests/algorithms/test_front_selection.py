"""SMS-EMOA's survival, and how the multi-objective methods and their archive fit the budget."""

from dataclasses import replace
from pathlib import Path

import moocore
import numpy as np
import pytest

from evorun.compiled import Routine
from evorun.engine.contributions import MARGIN, extents_of, thin
from evorun.engine.interfaces import Problem
from evorun.engine.search import Search
from tests.helpers import experiment, finish, searched, summary


class Watched(Problem):
    """Another problem in these units, with no reference point, and a record of its objectives."""

    inner: Problem
    units: list[float]
    seen: list

    @property
    def space(self):
        return self.inner.space

    @property
    def objectives(self):
        return self.inner.objectives

    def objective(self):
        inner = self.inner.objective()

        def score(_, batch, start, stop):
            inner(batch, start, stop)
            self.seen.extend(batch.costs[start:stop].copy())
            batch.costs[start:stop] *= self.units

        return Routine(score, self)


def watched(words, units):
    planned = experiment(words)
    problem = Watched(inner=planned.problem, units=units, seen=[])
    return searched(replace(planned, problem=problem)).front[1] / units, np.array(problem.seen)


def test_contributions_and_removals_by_hand():
    # From the reference (5, 10), the four points alone cover 1 x 2, 2 x 4, 1 x 2 and 1 x 2.
    costs = np.array([[0.0, 8], [1, 4], [3, 2], [4, 0]])
    assert 50 * thin(extents_of(costs), 4, 0, 0.3) == pytest.approx([2, 8, 2, 2], rel=0.02)
    # Two neighbours each add little, but once one has gone the other adds much.
    costs = np.array([[0.0, 8], [1, 4], [1.2, 3.8], [4, 0]])
    assert 50 * thin(extents_of(costs), 3, 0, 0.3) == pytest.approx([2, 12, -50, 4], rel=0.02)
    assert (thin(extents_of(costs[[2, 0, 1, 3]]), 3, 1, 0.3) < 0).tolist() == [0, 0, 1, 0]


@pytest.mark.parametrize("objectives", [2, 3, 5])
def test_what_is_left_has_the_contributions_that_moocore_finds(objectives):
    rng = np.random.default_rng(objectives)
    for _ in range(5):
        costs = abs(rng.normal(size=(40, objectives)))
        costs /= np.linalg.norm(costs, axis=1, keepdims=True)
        volumes = thin(extents_of(costs), 8, 0, rng.random())
        scaled = (costs - costs.min(axis=0)) / np.ptp(costs, axis=0) / (1 + MARGIN)
        exact = moocore.hv_contributions(scaled[volumes >= 0], ref=1)
        assert volumes[volumes >= 0] == pytest.approx(exact, abs=0.15 * exact.max())


def test_an_outlier_is_squeezed_into_the_margin():
    costs = np.array([*([x, 1 - x] for x in np.linspace(0, 1, 20)), [-1e-9, 8]])
    extents = extents_of(costs)
    assert (np.ptp(extents[1, :-1]) > 0.3, extents.min() > 0) == (True, True)


def test_sms_emoa_drops_a_dominated_point_and_then_the_least_contributor():
    state = Search(experiment("problem=zdt algorithm=sms_emoa algorithm.population=3"), 0).state
    state.population.costs, state.population.violations = [[0, 8], [1.2, 3.8], [5, 5]], 0
    state.batch.costs, state.batch.violations = [[1, 4], [4, 0], [6, 6]], 0
    state.population.size = 3
    state.replace(state.rng, state.batch, state.population)
    assert sorted(state.population.costs.tolist()) == [[0, 8], [1, 4], [4, 0]]


def test_a_redraw_changes_one_variable_of_a_share_of_the_offspring():
    state = Search(experiment("problem=dtlz algorithm.redraw=0.3"), 0).state
    points = np.full((2000, 12), 0.5)
    for point in points:
        state.mutate(state.rng, point, 0.0)
    changed = points != 0.5
    assert (changed.sum(axis=1).max(), changed.any(axis=0).all()) == (1, True)
    assert changed.sum() == pytest.approx(600, rel=0.1)
    assert np.quantile(points[changed], [0, 0.25, 1]) == pytest.approx([0, 0.25, 1], abs=0.05)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("zdt", ("NSGA2", 100, 100, 0)),
        ("zdt termination.evaluations=150", ("NSGA2", 12, 300, 20)),
        ("zdt termination.evaluations=1", ("NSGA2", 4, 300, 20)),
        ("zdt termination.generations=3", ("NSGA2", 100, 100, 0)),
        ("zdt termination.evaluations=150 encoding=gray", ("NSGA2", 12, 300, None)),
        ("zdt termination.evaluations=150 algorithm.population=30", ("NSGA2", 30, 300, 20)),
        ("zdt algorithm.population=30 algorithm.horizon=150", ("NSGA2", 30, None, None)),
        ("dtlz", ("SMSEMOA", 120, 300, 0)),
        ("dtlz problem.objective_count=2", ("NSGA2", 100, 100, 0)),
    ],
)
def test_defaults_follow_the_budget(words, expected):
    method = experiment(f"problem={words}").algorithm
    assert (type(method).__name__, method.population, method.archive, method.surrogate) == expected


def test_a_small_population_makes_room_for_the_starting_solutions(evorun):
    np.savetxt("start", np.random.default_rng(0).random((25, 30)))
    planned = experiment(f"problem=zdt termination.evaluations=150 initial={Path('start')}")
    assert planned.algorithm.population == 25


def test_settings_that_cannot_apply_are_refused(evorun):
    evorun("problem=onemax algorithm=nsga2 algorithm.surrogate=5").assert_refused("several obj")
    evorun("problem=zdt algorithm.archive=5").assert_refused("at least the population of 100")


@pytest.mark.parametrize("method", ["nsga2", "sms_emoa", "random"])
def test_no_point_that_was_paid_for_is_lost(method):
    front, seen = watched(f"problem=dtlz algorithm={method} termination.evaluations=157", [1, 1, 1])
    assert len(seen) == 157
    assert sorted(front.tolist()) == sorted(moocore.filter_dominated(seen).tolist())


def test_the_last_part_of_a_generation_counts_with_a_full_population_too():
    words = "problem=dtlz algorithm=nsga2 algorithm.population=100 algorithm.surrogate=0"
    whole, more = (searched(experiment(f"{words} termination.evaluations={n}")) for n in (900, 999))
    assert more.best.fitness > whole.best.fitness


def test_a_full_archive_is_thinned_and_still_gains():
    words = "problem=dtlz termination.evaluations=3000 algorithm.archive=70"
    generations, _ = finish(search := Search(experiment(words), 0))
    volumes = [row["best_so_far"] for row in generations]
    assert (len(search.front[0]), volumes == sorted(volumes), volumes[-1] > 0.72) == (70, 1, 1)


def test_neither_units_nor_a_reference_point_matter():
    words = "problem=dtlz problem.function=1 termination.evaluations=20000"
    front, _ = watched(words, [2.0**30, 2.0**-50, 1])
    assert np.array_equal(front, watched(words, [1, 1, 1])[0])
    assert moocore.hypervolume(front, ref=0.55) > 0.96 * (0.55**3 - 0.5**3 / 6)


def test_random_search_is_a_baseline_that_the_defaults_beat(evorun):
    words = "problem=dtlz termination.evaluations=150 report=false"
    evorun(f"{words} algorithm=random output=random")
    evorun(f"{words} output=default")
    assert 0 < 2 * summary("random")["best_fitness"] < summary("default")["best_fitness"]
    assert evorun("verify random").status == evorun("verify default").status == 0
