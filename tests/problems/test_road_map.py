"""Tables of distances, neighbour lists and traffic jams."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evorun.errors import InputError
from evorun.operators.tours.roads import leg
from tests.helpers import experiment, results, stops_in, summary, table

SQUARE = [[0, 3, 5.5], [3, 0, 4], [5.5, 4, 0]]
JAM = "problem.changes=[{at:3000,factor:5,share:0.4}]"


def read(text):
    return stops_in(text.replace("/", "\n"))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (",A,B,C/A,0,3,5.5/B,3,0,4/C,5.5,4,0", "ABC"),
        ("Distances in km//from;A;B;C/a;0;3;5,5/b;3;0;4/c;5,5;4;0", "ABC"),
        ("A B C/A - 3 5.5/B 3 - 4/C 5.5 4 -", "ABC"),
        (",A,B,C/C,5.5,4,/A,,3,5.5/B,3,,4", "ABC"),
        ("A,from,B,C,notes/0,A,3,5.5,hill/3,B,0,4/5.5,C,4,0,toll", "ABC"),
        (",A,B,C/A/B,3/C,5.5,4", "ABC"),
        (",A,B,C/A,0,3,5.5/B,,0,4/C,,,0", "ABC"),
        (",X,Y,Z/X,0,3,5.5/Y,3,0,4/Z,5.5,4,0", "XYZ"),
        (",0,1,2/0,0,3,5.5/1,3,0,4/2,5.5,4,0", "012"),
        ("A,B,C/0,3,5.5/3,0,4/5.5,4,0", "ABC"),
        ("0,1,2/0,3,5.5/3,0,4/5.5,4,0", "012"),
        ("A,0,3,5.5/B,3,0,4/C,5.5,4,0", "ABC"),
        ("0 3 5.5/3 0 4/5.5 4 0", ""),
        ("3/0/3 0/5.5 4 0", ""),
    ],
)
def test_tables_of_distances(text, names):
    instance = read(text)
    assert (instance.matrix.tolist(), "".join(instance.city_names or "")) == (SQUARE, names)


@pytest.mark.parametrize(
    "text", ["x,y,z/0,3,5/3,0,4/5,4,0", "0,1/1,0/0,0/1,1", "1,1,2/2,5,1/3,0,0", "A,0,5/B,3,0/C,1,1"]
)
def test_coordinates_are_not_taken_for_distances(text):
    assert read(text).matrix is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (",A,B,C/A,0,3,5/B,3,0,4", "line 3: the table ends without a row for 'C'"),
        (",A,B,C/A,0,3,5/B,3,0,4/D,5,4,0", "line 4: 'D' is repeated, or is not in the header"),
        (",A,B,C/A,0,,5/B,3,0,4/C,5,4,0", "line 2: a number is missing"),
        (",A,B,C/A,0,3,5/B,-3,0,4/C,5,4,0", "line 3: a distance is negative"),
        ("0 3 5 6/3 0 4 6/5 4 0 6", "must be square"),
        ("0 0 0/1 0 5/2 3 0", "distances or numbered stops"),
    ],
)
def test_bad_tables_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@given(st.integers(3, 9), st.integers(0, 999), st.sampled_from(",;\t "))
def test_a_written_matrix_reads_back(count, seed, separator):
    matrix = np.random.default_rng(seed).choice([0, 1, 2, 3, 7.25, np.inf], (count, count))
    np.fill_diagonal(matrix, 0)
    names = [f"s{number}" for number in range(count)]
    rows = [["stop", *names], *([name, *row] for name, row in zip(names, matrix, strict=True))]
    text = "\n".join(separator.join(map(str, row)) for row in rows)
    assert np.array_equal(read(text).matrix, matrix)


@pytest.mark.parametrize("header", ["x,y", "lat,lon"])
@pytest.mark.parametrize("shape", ["spread", "line", "one place"])
def test_large_instances_find_neighbours_without_a_matrix(tmp_path, header, shape):
    places = np.random.default_rng(0).uniform(-80, 80, (1600, 2))
    places *= {"spread": [1, 2], "line": [1, 0], "one place": [0, 0]}[shape]
    np.savetxt(tmp_path / "stops", places, delimiter=",", header=header, comments="")
    road_map = experiment(f"problem=tsp problem.file={tmp_path}/stops").problem.road_map
    near = road_map.neighbours(8)
    assert road_map.roads.matrix.size == 0
    for city in range(0, 1600, 200):
        lengths = sorted(leg(road_map.roads, city, other) for other in range(1600) if other != city)
        assert near.lengths[city, :4].tolist() == lengths[:4]
        assert len({city, *near.cities[city]}) == 9


def test_the_default_follows_the_instance(evorun):
    for words, default in (("cities=10000", "eax"), ("cities=10001", "chained"), (JAM[8:], "mmas")):
        assert f"algorithm:\n  name: {default}" in evorun(f"problem=tsp problem.{words} --cfg").out


@pytest.mark.parametrize(
    "algorithm", ["mmas", "acs", "ga", "islands", "sa", "tabu", "eax", "chained", "de"]
)
def test_a_jam_raises_the_best_and_the_search_recovers(evorun, algorithm):
    words = f"problem=tsp {JAM} algorithm={algorithm} algorithm.horizon=9000 report=false"
    evorun(f"{words} termination.evaluations=9000 output=whole")
    assert evorun("verify whole").status == 0
    costs = np.array([float(row["best_fitness"]) for row in table("whole/improvements.csv")])
    (jump,) = np.flatnonzero(np.diff(costs) > 0)
    assert costs[jump] < costs[jump + 1] > 1.1 * summary("whole")["best_fitness"]
    assert all(float(r["best"]) >= float(r["best_so_far"]) for r in table("whole/generations.csv"))
    evorun(f"{words} termination.evaluations=2999 output=parts")
    for budget in (3000, 3333, 9000):
        evorun(f"resume parts termination.evaluations={budget}")
    assert results("parts") == results("whole")


def test_a_jam_changes_only_its_roads_and_only_its_own_run():
    changes = "[{at:9,factor:1,roads:[[2,1]]},{at:5,factor:3,roads:[[1,4]],cities:[1,2,3]}]"
    shared = experiment(f"problem=tsp problem.cities=4 problem.changes={changes}").problem
    own = shared.for_one_run(0)
    for number in range(2):
        own.change(number)
    factors = own.roads.matrix[np.triu_indices(4, 1)] / shared.roads.matrix[np.triu_indices(4, 1)]
    assert factors.tolist() == [1, 3, 3, 3, 1, 1]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("{at:5,factor:2}", "changes.0.*needs roads"),
        ("{at:5,factor:2,cities:[51]}", "names city 51"),
        ("{at:5,share:1}", "changes.0.factor is required"),
    ],
)
def test_bad_jams_are_refused(evorun, change, cause):
    evorun(f"problem=tsp problem.changes=[{change}]").assert_refused(cause)
