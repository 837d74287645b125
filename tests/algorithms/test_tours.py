"""EAX, the colonies and chained search: steps by hand, and what they reach."""

import itertools
import math
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evorun.algorithms.tours import ants, colony
from evorun.algorithms.tours.ab_cycles import ab_cycles_for, decompose_into_ab_cycles
from evorun.algorithms.tours.chained import double_bridge
from evorun.algorithms.tours.edge_frequencies import (
    count_edges_at,
    edge_frequencies_for,
    entropy_change,
)
from evorun.algorithms.tours.offspring import selection_score
from evorun.engine.random import seeded_stream
from evorun.engine.scoring import score_point
from evorun.engine.search import Search
from evorun.operators.tours.building import build_tour
from evorun.operators.tours.tour import load, store
from tests.helpers import experiment, finish, results, searched, set_scores, summary, table, tours


def links_of(order):
    links = np.zeros((len(order), 2), np.uint32)
    links[order] = np.column_stack([np.roll(order, 1), np.roll(order, -1)])
    return links


def edges_of(order, directed):
    pairs = zip(order, np.roll(order, -1), strict=True)
    return {pair if directed else frozenset(pair) for pair in pairs}


@given(st.integers(3, 25), st.integers(0, 999), st.booleans())
def test_ab_cycles_use_each_unshared_edge_once_and_by_turns(cities, seed, directed):
    a, b = (np.random.default_rng([seed, parent]).permutation(cities) for parent in range(2))
    cycles = ab_cycles_for(cities, directed)
    decompose_into_ab_cycles(cycles, seeded_stream(seed), links_of(a), links_of(b), cities)
    of_a, of_b, edge = Counter(), Counter(), tuple if directed else frozenset
    for first, stop in itertools.pairwise(cycles.starts[: cycles.count + 1]):
        path = cycles.cities[first:stop].tolist()
        of_a.update(map(edge, zip(path[::2], path[1::2], strict=True)))
        of_b.update(map(edge, zip([*path[2::2], path[0]], path[1::2], strict=True)))
    assert of_a == Counter(edges_of(a, directed) - edges_of(b, directed))
    assert of_b == Counter(edges_of(b, directed) - edges_of(a, directed))


def test_entropy_and_selection_score_by_hand():
    common, rare = links_of([0, 1, 2, 3]), links_of([0, 2, 1, 3])
    frequencies = edge_frequencies_for(4, 2, False)
    for links in (common, rare):
        for city in range(4):
            count_edges_at(frequencies, city, *links[city], 1)
    # Four edges that one of the two had, each with -½ log ½, go to both or to neither.
    change = entropy_change(frequencies, rare, common, np.arange(4))
    assert change == pytest.approx(-2 * math.log(2))
    assert selection_score(6.0, -2.0) == 3 < selection_score(1.0, 0.5)


@pytest.mark.parametrize("kind", ["plane", "one_way", "closed", "clusters"])
def test_eax_keeps_lengths_and_frequencies_right_through_both_stages(tmp_path, kind):
    words = f"{tours(tmp_path, kind, 150)} algorithm.population=20 algorithm.children=300"
    search = Search(experiment(words), 0)
    rows, _ = finish(search)
    population = search.state.tours
    assert (search.stop_reason, rows[-1]["stage"]) == ("converged", 2)
    assert (np.sort(population.members.genomes) == np.arange(150)).all()
    assert population.lengths == pytest.approx(population.members.costs[:, 0])
    assert population.frequencies.counts.sum() == 20 * 150


@pytest.mark.parametrize("algorithm", ["eax", "chained", "mmas"])
@pytest.mark.parametrize("kind", ["plane", "one_way", "closed"])
@pytest.mark.parametrize("cities", [3, 4, 5, 8])
def test_small_instances_are_solved(tmp_path, algorithm, kind, cities):
    planned = experiment(f"{tours(tmp_path, kind, cities)} algorithm={algorithm}")
    orders = np.array([(0, *rest) for rest in itertools.permutations(range(1, cities))])
    lengths = planned.problem.roads.matrix[orders, np.roll(orders, -1, axis=1)].sum(axis=1)
    best = searched(planned).best
    assert (best.fitness if best.violation == 0 else np.inf) == pytest.approx(lengths.min())


@pytest.mark.parametrize(
    "words", ["algorithm.population=60", "algorithm=ga operators/local_search=or_opt"]
)
def test_the_cores_change_nothing(evorun, words):
    words = f"problem=tsp problem.cities=400 {words} termination.evaluations=3000 report=false"
    for workers in (1, 2):
        evorun(f"{words} workers={workers} output={workers}")
    assert results("1") == results("2")


def test_a_double_bridge():
    search = Search(experiment("problem=tsp problem.cities=9 algorithm=chained"), 0)
    descent, order = search.state.descent, np.arange(9, dtype=np.int32)
    before = score_point(search.problem, order).fitness
    load(descent.tour, order)
    gain = double_bridge(descent, 0, 2, 4, 7)
    store(descent.tour, order)
    assert search.problem.solution(order) == [1, 6, 7, 8, 4, 5, 2, 3, 9]
    assert gain == before - score_point(search.problem, order).fitness


def colony_on_a_rectangle(tmp_path, words):
    """Its sides are 3 and 4, so the nearest-neighbour tour has the length 14."""
    (tmp_path / "stops").write_text("0 0\n3 0\n3 4\n0 4")
    planned = experiment(
        f"problem=tsp problem.file={tmp_path}/stops algorithm.population=2 {words}"
    )
    state = Search(planned, 0).state
    colony.update_weights(state)
    set_scores(state.batch, [14, 16], genes=[[0, 1, 2, 3], [0, 1, 3, 2]])
    return planned.algorithm, state


def test_an_ant_chooses_by_pheromone_and_distance(tmp_path):
    words = "algorithm=aco algorithm.pheromone_weight=2 algorithm.distance_weight=1"
    _, state = colony_on_a_rectangle(tmp_path, words)
    state.pheromone[:] = [1, 1, 3]
    colony.update_weights(state)
    tour, seconds = np.zeros(4, np.int32), Counter()
    for _ in range(20_000):
        build_tour(state.builder, state.rng, state.weights, 0.0, tour)
        seconds[tour[1]] += tour[0] == 0
    weights = np.array([1 / 3, 9 / 5, 1 / 4])
    shares = [seconds[city] / seconds.total() for city in (1, 2, 3)]
    assert shares == pytest.approx(weights / weights.sum(), abs=0.02)


@pytest.mark.parametrize(
    ("words", "first", "expected"),
    [
        ("algorithm=aco", 2, [1 + (1 + 14 / 16) / 2, 1 + 1 / 2, 1 + 7 / 16]),
        ("algorithm=acs", 0.25, [0.325, 0.325, 0.25]),
        ("algorithm=mmas algorithm.evaporation=0.5 algorithm.best_chance=0.9", 2, [2, 2, 1]),
    ],
)
def test_pheromone_on_the_roads_from_the_first_city(tmp_path, words, first, expected):
    method, state = colony_on_a_rectangle(tmp_path, words)
    assert state.pheromone[0].tolist() == [first] * 3
    method.tell(state)
    assert state.pheromone[0] == pytest.approx(expected)


def test_mmas_limits(tmp_path):
    method, state = colony_on_a_rectangle(tmp_path, "algorithm=mmas algorithm.best_chance=0.4096")
    method.tell(state)
    # Each of the four steps must succeed with the chance 0.8, against 1.5 other roads.
    assert ants.trail_limits(state) == pytest.approx((50 * 0.2 / (0.8 * 1.5), 50))


def test_huge_coordinates_and_exponents_give_valid_tours(evorun):
    places = np.random.default_rng(0).uniform(0, 1e9, (30, 2))
    np.savetxt("stops", np.vstack([places, places[:5]]))
    words = "algorithm=aco algorithm.distance_weight=50 termination.evaluations=999 output=r"
    evorun(f"problem=tsp problem.file=stops {words}")
    assert evorun("verify r").status == 0
    assert Path("r/best/pheromone.png").exists()


@pytest.mark.parametrize(
    ("file", "words", "optimum", "percent"),
    [
        ("pcb442.tsp", "", 50778, 0),
        ("gr120.tsp", "", 6942, 0),
        ("kro124p.atsp", "", 36230, 0),
        ("ftv33.atsp", "algorithm=chained", 1286, 0),
        ("pr2392.tsp", "algorithm=chained termination.evaluations=30", 378032, 1.5),
        ("eil51.tsp", "algorithm=mmas", 426, 1),
        ("eil51.tsp", "algorithm=acs", 426, 2),
        ("eil51.tsp", "algorithm=aco", 426, 6),
        ("eil51.tsp", "algorithm=tabu", 426, 5),
        ("a280.tsp", "algorithm=sa", 2579, 4),
        (
            "kroA100.tsp",
            "algorithm=sa operators/local_search=or_opt termination.evaluations=2e3",
            21282,
            1,
        ),
    ],
)
def test_known_optima(evorun, data, file, words, optimum, percent):
    (path,) = data.glob(f"*/{file}")
    evorun(
        f"problem=tsp {words} problem.optimum={optimum} report=false output=r",
        f"problem.file={path}",
    )
    gap = summary("r")["metrics"]["gap_percent"]
    assert gap == pytest.approx(100 * (summary("r")["best_fitness"] / optimum - 1))
    assert 0 <= gap == float(table("r/generations.csv")[-1]["gap_percent"]) <= percent
