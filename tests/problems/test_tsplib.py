import contextlib
import statistics
from pathlib import Path

import numpy as np
import pytest
from evorun.problems.tsp.problem import TravellingSalesman
from evorun.problems.tsp.tsplib import read_instance
from hypothesis import given
from hypothesis import strategies as st

from evorun.engine.scoring import score_point
from evorun.errors import InputError
from tests.helpers import record, summary, table

SQUARE = """NAME: square
TYPE: TSP
DIMENSION: 4
EDGE_WEIGHT_TYPE: EUC_2D
NODE_COORD_SECTION
1 0 0
2 3 0
3 3 4
4 0 4
EOF
"""
LAYOUTS = {
    "FULL_MATRIX": "0 1 2 3 1 0 4 5 2 4 0 6 3 5 6 0",
    "UPPER_ROW": "1 2 3 4 5 6",
    "LOWER_ROW": "1 2 4 3 5 6",
    "UPPER_COL": "1 2 4 3 5 6",
    "LOWER_COL": "1 2 3 4 5 6",
    "UPPER_DIAG_ROW": "0 1 2 3 0 4 5 0 6 0",
    "LOWER_DIAG_ROW": "0 1 0 2 4 0 3 5 6 0",
    "UPPER_DIAG_COL": "0 1 0 2 4 0 3 5 6 0",
    "LOWER_DIAG_COL": "0 1 2 3 0 4 5 0 6 0",
}


def load(path):
    return TravellingSalesman(file=path, cities=1, instance=1, optimum=None, changes=[])


def length(problem, cities):
    return score_point(problem, problem.point(list(cities))).fitness


def explicit(weights, layout="FULL_MATRIX", cities=4, kind="TSP"):
    return (
        f"TYPE: {kind}\nDIMENSION: {cities}\nEDGE_WEIGHT_TYPE: EXPLICIT\n"
        f"EDGE_WEIGHT_FORMAT: {layout}\nEDGE_WEIGHT_SECTION\n{weights}"
    )


def test_every_instance_loads_and_each_published_tour_measures_its_optimum(data):
    tours = 0
    for row in table(data / "tsplib" / "optima.csv"):
        (path,) = (data / "tsplib").glob(f"{row['name']}.*tsp")
        problem = load(path)
        assert problem.space.length == int(row["cities"])
        assert length(problem, range(1, problem.space.length + 1)) >= int(row["optimum"])
        if (tour := path.with_suffix(".opt.tour")).exists():
            assert length(problem, problem.solution_in(tour)) == int(row["optimum"])
            tours += 1
    assert tours == 12


@pytest.mark.parametrize(
    ("name", "total"), [("pcb442", 221440), ("gr666", 423710), ("att532", 309636)]
)
def test_canonical_tours(data, name, total):
    problem = load(data / "tsplib" / f"{name}.tsp")
    assert length(problem, range(1, problem.space.length + 1)) == total


@pytest.mark.parametrize(
    ("name", "optimum"), [("gr17.tsp", 2085), ("burma14.tsp", 3323), ("br17.atsp", 39)]
)
def test_the_default_solves_small_instances(evorun, data, name, optimum):
    evorun("problem=tsp report=false output=run", f"problem.file={data / 'tsplib' / name}")
    assert summary("run")["best_fitness"] == optimum


def test_the_ga_comes_within_five_percent_on_berlin52(evorun, data):
    evorun(
        "problem=tsp algorithm=ga repeats=10 output=s", f"problem.file={data}/tsplib/berlin52.tsp"
    )
    assert (
        statistics.median(float(row["best_fitness"]) for row in table("s/runs.csv")) <= 1.05 * 7542
    )


@pytest.mark.parametrize("layout", LAYOUTS)
def test_matrix_layouts(layout):
    matrix = read_instance(Path("x"), explicit(LAYOUTS[layout], layout)).matrix
    assert matrix.tolist() == [[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]


@pytest.mark.parametrize(
    ("kind", "place", "distance"),
    [
        ("EUC_2D", "1.5 2", 3),
        ("EUC_3D", "2 3 6", 7),
        ("CEIL_2D", "1 1", 2),
        ("MAN_2D", "-1.2 2.4", 4),
        ("MAN_3D", "1 2 -3", 6),
        ("MAX_2D", "-7.4 2", 7),
        ("MAX_3D", "1 2 8.5", 9),
        ("ATT", "10 0", 4),
        ("GEO", "0 1.30", 167),
        ("GEO", "0 0.90", 167),
        ("XRAY1", "350 3 4", 1000),
        ("XRAY2", "350 3 4", 800),
        ("XRAY2", "0 3 2.3", 200),
    ],
)
def test_distance_types(tmp_path, kind, place, distance):
    origin = " ".join("0" for _ in place.split())
    text = f"DIMENSION: 2\nEDGE_WEIGHT_TYPE: {kind}\nNODE_COORD_SECTION\n1 {origin}\n2 {place}"
    (tmp_path / "x").write_text(text)
    assert length(load(tmp_path / "x"), [1, 2]) == 2 * distance


def test_an_asymmetric_tour_has_a_direction(tmp_path):
    (tmp_path / "x").write_text(explicit("9 1 10 10 9 1 1 10 9", cities=3, kind="ATSP"))
    assert [length(load(tmp_path / "x"), tour) for tour in ([1, 2, 3], [3, 2, 1])] == [3, 30]


def test_closed_roads_are_avoided_or_reported(evorun):
    Path("open").write_text(explicit("inf 5 7\n9 2\ninf", "UPPER_ROW"))
    Path("shut").write_text(explicit("inf inf 7\n9 2\n3", "UPPER_ROW"))
    evorun("problem=tsp problem.file=open output=a")
    assert (summary("a")["best_fitness"], summary("a")["feasible"]) == (23, True)
    assert "INFEASIBLE" in evorun("problem=tsp problem.file=shut output=b").out
    assert not summary("b")["feasible"]


@pytest.mark.parametrize(
    "text",
    [
        SQUARE.lower(),
        SQUARE.replace("\nEOF\n", ""),
        SQUARE.replace("\n", "\r\n\r\n"),
        SQUARE.replace(": ", " : ").replace(" ", "\t "),
        SQUARE.replace("TSP", "TSP (a note)\nCOMMENT: one\nCOMMENT: two"),
        SQUARE.replace("2 3 0\n3 3 4", "3 3.0e0 4\n2 3 0"),
        "\ufeffMy cities\n" + SQUARE,
    ],
)
def test_spellings_of_one_file(tmp_path, text):
    (tmp_path / "x").write_text(text, encoding="utf-8")
    assert load(tmp_path / "x").loaded.coordinates.tolist() == [[0, 0], [3, 0], [3, 4], [0, 4]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SQUARE.replace("EUC_2D", "GEOM"), "line 4: .*'GEOM' is not one of .*EUC_2D"),
        (SQUARE.replace("TYPE: TSP", "TYPE: CVRP"), "line 2: .*TSP, ATSP"),
        (SQUARE.replace("4 0 4\n", ""), "line 8: .*3 cities, but DIMENSION 4"),
        (SQUARE.replace("N: 4", "N: 3"), "line 9: .*4 cities, but DIMENSION 3"),
        (SQUARE.replace("N: 4", "N: 999999999999"), "line 3: DIMENSION must be"),
        (SQUARE.replace("4 0 4", "4 0"), "line 9: .*2 coordinates"),
        (SQUARE.replace("4 0 4", "4 0 nan"), "line 9"),
        (SQUARE.replace("4 0 4", "4 0 four"), "line 9: .*four"),
        (SQUARE.replace("4 0 4", "2 0 4"), "line 9: city 2 is repeated"),
        (SQUARE.replace("EOF", "FIXED_EDGES_SECTION\n1 3"), "line 10: .*not supported"),
        (SQUARE.replace("DIMENSION: 4\n", ""), "no DIMENSION"),
        (explicit("1 2 3"), "3 distances, but DIMENSION 4 calls for 16"),
        (explicit("1", cities=1_000_000), "calls for 1000000000000"),
        (explicit("1 2 nan 4 5 6", "UPPER_ROW"), "line 6: a distance must be a number"),
        (explicit("1 2 3 4 5 6", "UPPER_ROW", kind="ATSP"), "not one of FULL_MATRIX"),
    ],
)
def test_faults_are_refused_with_their_line(text, message):
    with pytest.raises(InputError, match=message):
        read_instance(Path("x"), text)


@given(
    st.sampled_from([SQUARE, explicit(LAYOUTS["UPPER_ROW"], "UPPER_ROW")]),
    st.integers(0, 110),
    st.integers(0, 12),
    st.text("0123456789 :\n-.eEOF_x", max_size=6),
)
def test_damage_is_refused_or_gives_a_whole_instance(text, at, cut, added):
    with contextlib.suppress(InputError):
        instance = read_instance(Path("x"), text[:at] + added + text[at + cut :])
        numbers = instance.coordinates if instance.matrix is None else instance.matrix
        assert len(numbers) == instance.cities
        assert not np.isnan(numbers).any()


def test_a_written_tour_loads_back_and_can_start_a_run(evorun):
    evorun("problem=tsp problem.cities=20 output=a")
    solution = record("a/best/solution.json")["solution"]
    assert (solution[0], sorted(solution)) == (1, list(range(1, 21)))
    assert Path("a/best/tour.png").read_bytes().startswith(b"\x89PNG")
    for start in ("tour.tour", "solution.json"):
        evorun(
            f"a/config.yaml initial=a/best/{start} termination.evaluations=1 output=from-{start}"
        )
        assert summary(f"from-{start}")["best_fitness"] == summary("a")["best_fitness"]
