import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evorun.encodings.bits import Bits
from evorun.encodings.permutations import Permutations
from evorun.encodings.reals import Reals
from evorun.engine.population import rank_members
from evorun.engine.search import Search
from evorun.engine.tables import is_logged
from evorun.errors import InputError
from tests.helpers import PythonProblem, experiment, finish, scored, searched


def scripted(values, words, population=1, upward=False):
    """Random search whose evaluations return these values, and then the last for ever."""
    script = itertools.chain(values, itertools.repeat(values[-1]))
    problem = PythonProblem(domain=Bits(8), function=lambda _: next(script), upward=upward)
    words = (
        f"problem=onemax problem.bits=8 algorithm=random algorithm.population={population} {words}"
    )
    return experiment(words, problem=problem)


@pytest.mark.parametrize(
    ("words", "reason", "evaluations"),
    [
        ("termination.generations=4", "generations", 4),
        ("termination.generations=4 termination.evaluations=3", "evaluations", 3),
        ("termination.target=7", "target", 6),
        ("termination.stagnation=3", "stagnation", 5),
        ("termination.stagnation=4", "stagnation", 12),
        ("termination.stagnation=4 termination.tolerance=0.5", "stagnation", 10),
        ("termination.stagnation=4 termination.tolerance=1", "stagnation", 10),
    ],
)
def test_the_first_criterion_to_fire_stops_the_run(words, reason, evaluations):
    search = searched(scripted([10, 8.5, 8.5, 9, 9, 7, 6.9, 6.8], words))
    assert (search.stop_reason, search.run_state.evaluations) == (reason, evaluations)


def test_small_gains_add_up_against_stagnation():
    words = "termination.stagnation=3 termination.tolerance=1 termination.evaluations=20"
    assert searched(scripted(list(np.arange(20) * -0.4), words)).stop_reason == "evaluations"


def test_the_target_follows_the_direction_and_keeps_its_point():
    planned = scripted([1, 2, 5, 3], "termination.target=4", upward=True)
    search = searched(planned)
    assert search.best.fitness == 5
    assert np.array_equal(search.best_point, planned.problem.calls[2][0])


def test_a_generation_row_by_hand():
    planned = scripted([2, math.nan, 9, 4], "termination.generations=1", population=4, upward=True)
    (row,), improvements = finish(Search(planned, 0))
    assert [row[key] for key in ("best", "mean", "worst", "invalid")] == [9, 5, 2, 1]
    assert row["std"] == pytest.approx(math.sqrt(26 / 3))
    assert [(i["evaluations"], i["best_fitness"]) for i in improvements] == [(1, 2), (3, 9)]


def test_a_batch_with_more_improvements_than_the_buffer_holds():
    planned = scripted(range(0, -9000, -1), "termination.generations=1", population=9000)
    _, improvements = finish(Search(planned, 0))
    assert [row["evaluations"] for row in improvements] == list(range(1, 9001))


def test_long_logs_are_thinned_by_decades():
    logged = [generation for generation in range(1, 3001) if is_logged(generation, 20)]
    assert logged == [*range(1, 21), *range(30, 201, 10), *range(300, 2001, 100), 3000]


@pytest.mark.parametrize(
    ("space", "genomes", "diversity"),
    [
        (Bits(4), [[0, 0, 1, 1], [0, 1, 0, 0]], 3 / 8),
        (Reals.between([0, 0], [10, 2], 2), [[0, 0], [5, 2]], (0.5 + 1) / 4),
        (Permutations(4), [[0, 1, 2, 3], [2, 1, 0, 3]], 0),
        (Permutations(4), [[0, 1, 2, 3], [0, 2, 1, 3]], 2 / 8),
    ],
)
def test_diversity_by_hand(space, genomes, diversity):
    genomes = np.array(genomes, space.dtype)
    assert space.diversity()(genomes, genomes[0]) == pytest.approx(diversity)


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 4)), min_size=1), st.data())
def test_ranking_is_by_violation_then_cost_then_place(scores, data):
    violations, costs = zip(*scores, strict=True)
    order = sorted(range(len(scores)), key=scores.__getitem__)
    ranked = np.zeros(data.draw(st.integers(0, len(scores))), np.int64)
    for worst_first, expected in ((False, order), (True, order[::-1])):
        rank_members(scored(Bits(1), costs, violations), ranked, worst_first)
        assert ranked.tolist() == expected[: len(ranked)]


@pytest.mark.parametrize(("low", "high"), [(0, math.inf), (5, 1), (math.nan, 1)])
def test_unusable_bounds_name_the_variable(low, high):
    with pytest.raises(InputError, match="Variable 2"):
        Reals.between([0, low], [1, high], 2)
