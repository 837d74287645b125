import itertools

import numpy as np
import pytest

from evorun.engine.scoring import score_point
from evorun.engine.search import Search
from evorun.operators.tours.local_search import descend_everywhere
from evorun.operators.tours.tour import load, store
from tests.helpers import experiment, finish, tours


def rewired(order, moves, directed):
    """Every tour that one such move leads to."""
    for i, j, k in itertools.combinations(range(len(order) + 1), 3):
        b, c, a = order[i:j], order[j:k], [*order[k:], *order[:i]]
        if not directed:
            yield [*a, *b[::-1], *c]
        if a and (moves == "three_opt" or (moves == "or_opt" and min(map(len, (a, b, c))) <= 3)):
            yield [*a, *c, *b]
            if not directed:
                yield from ([*a, *c[::-1], *b], [*a, *c, *b[::-1]], [*a, *b[::-1], *c[::-1]])


@pytest.mark.parametrize("moves", ["two_opt", "or_opt", "three_opt"])
@pytest.mark.parametrize("kind", ["plane", "one_way"])
@pytest.mark.parametrize("cities", [4, 7, 16])
def test_it_gains_what_it_says_and_leaves_no_move(evorun, tmp_path, moves, kind, cities):
    words = f"{tours(tmp_path, kind, cities)} algorithm=chained operators/local_search={moves}"
    if (moves, kind) == ("two_opt", "one_way"):
        return evorun(words).assert_refused("reverses roads")
    search = Search(experiment(f"{words} operators.local_search.neighbours=20"), 0)
    descent, matrix = search.state.descent, search.problem.roads.matrix

    def length(orders):
        return matrix[orders, np.roll(orders, -1, axis=-1)].sum(axis=-1)

    for seed in range(25):
        order = np.random.default_rng(seed).permutation(cities).astype(np.int32)
        expected = length(order)
        load(descent.tour, order)
        while gain := descend_everywhere(descent):
            expected -= gain
        store(descent.tour, order)
        assert sorted(order) == list(range(cities))
        assert length(order) == pytest.approx(expected)
        others = np.array(list(rewired(order.tolist(), moves, kind == "one_way")))
        assert length(others).min() >= expected - 1e-9


def test_a_method_gets_the_improved_tours_and_the_moves_are_logged():
    words = "problem=tsp algorithm=islands operators/local_search=two_opt termination.generations=3"
    search = Search(experiment(words), 0)
    rows, _ = finish(search)
    group = search.state.population
    assert group.costs[:, 0].tolist() == [
        score_point(search.problem, g).fitness for g in group.genomes
    ]
    assert rows[0]["worst"] < 1.3 * rows[0]["best"]
    assert 400 < rows[0]["local_moves"] < rows[-1]["local_moves"]


@pytest.mark.parametrize("algorithm", ["sa", "tabu", "hill_climbing"])
def test_scores_by_change_do_not_drift(tmp_path, algorithm):
    words = f"{tours(tmp_path, 'plane', 60)} algorithm={algorithm} termination.evaluations=2e5"
    search = Search(experiment(words), 0)
    finish(search)
    point = search.state.batch
    assert search.state.propose.data.reversal.deferred
    assert point.costs[0, 0] == pytest.approx(score_point(search.problem, point.genomes[0]).fitness)
    assert search.best == score_point(search.problem, search.best_point)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("problem=sphere operators/local_search=or_opt", "does not fit a genome of kind 'reals'"),
        ("problem=tsp operators/local_search=none", "eax cannot do without"),
        ("problem=tsp algorithm=ga operators.local_search.neighbours=5", "Choose operators/local"),
    ],
)
def test_incompatible_choices(evorun, words, cause):
    evorun(words).assert_refused(cause)
