import contextlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from evorun.problems.tsp.problem import TravellingSalesman
from hypothesis import given
from hypothesis import strategies as st

from evorun.engine.scoring import score_point
from evorun.errors import InputError
from tests.helpers import stops_in, summary, table

PLACES = [[0.5, -2], [1200.25, 4], [7, 8.5]]
NAMES = ["Ash", "Elm Park", "北京"]
CLEAN = "name,x,y\nAsh,0.5,-2\nElm Park,1200.25,4\n北京,7,8.5\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " | "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("\n", ",,\n,,,,\n"),
        CLEAN.replace("1200.25", '"1,200.25"').replace("-2", "\u22122"),
        CLEAN.replace("name,x,y", "Stop Name,X (km),Y (km)"),
        CLEAN.replace("name,x,y", "城市,横,纵"),
        CLEAN.partition("\n")[2],
        "sep=,\nDeliveries, week 12\nPrinted,2026,11\n\n# a note\n" + CLEAN,
        "Y,demand,X,city\n-2,5,0.5,Ash\n4,5,1200.25,Elm Park\n8.5,6,7,北京",
        ",name,x,y\n0,Ash,0.5,-2\n1,Elm Park,1200.25,4\n2,北京,7,8.5",
        'Ash  0.5 -2\n"Elm Park"  1200.25  4\n  北京 7 8.5',
    ],
)
def test_spellings_of_one_table(text):
    instance = stops_in(text)
    assert (instance.coordinates.tolist(), instance.city_names) == (PLACES, NAMES)


@pytest.mark.parametrize(
    "text",
    [
        "0.5 -2\n1200.25 4\n7 8.5",
        "3\n1 0.5 -2\n2 1200.25 4\n3 7 8.5",
        "0,5 -2,0\n1200,25 4,0\n7,0 8,5",
    ],
)
def test_bare_numbers(text):
    instance = stops_in(text)
    assert (instance.coordinates.tolist(), instance.city_names) == (PLACES, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "neither a TSPLIB file nor a table"),
        (CLEAN.replace("0.5", "0.5x"), "line 2: '0.5x' in column 'x'"),
        (CLEAN.replace("0.5", "0.5x").partition("\n")[2], "line 1: '0.5x'"),
        (CLEAN.replace("0.5,-2", "?,?"), "line 2: a number is missing"),
        (CLEAN.replace("8.5", ""), "line 4: a number is missing"),
        (CLEAN.replace("8.5", "1e999"), "line 4"),
        (CLEAN.replace(".", ","), "line 2: it has 4 cells, but the table has 3"),
        (CLEAN + "Total,1207.75,10.5", "line 5: remove this row of 'Total'"),
        ("x;y\n1,234;5\n2;7", "line 2: '1,234' .* decimals or thousands"),
        ("x;y\n1,5;5\n2.5;7", "another decimal mark"),
        ("5 1 2\n7 3 4\n2 5 6", "3 columns hold numbers; give the table a header"),
        ('x,y,name\n1,2,"Ash\n3,4,Elm', "is a quote left open"),
        ("lat,lon\n10,20\n95,20", "line 3: 'lat' holds no latitude"),
    ],
)
def test_doubt_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        stops_in(text)


@given(
    st.lists(st.tuples(*[st.floats(-1e9, 1e9)] * 2), min_size=1, max_size=20),
    st.sampled_from([",", ";", "\t", " ", ", "]),
    st.booleans(),
)
def test_any_coordinates_read_back_exactly(places, separator, header):
    rows = [("x", "y")] * header + places
    text = "\n".join(separator.join(map(str, row)) for row in rows)
    assert stops_in(text, coordinates="xy").coordinates.tolist() == list(map(list, places))


@given(st.text('xy01.,;-"\t \n#e', max_size=40))
def test_noise_is_refused_or_read_as_finite_numbers(text):
    with contextlib.suppress(InputError):
        assert np.isfinite(stops_in(text).coordinates).all()


def test_latitude_and_longitude_are_measured_on_the_globe(evorun):
    Path("globe.csv").write_text("lon,lat\n0,0\n90,0\n17,90")
    evorun("problem=tsp problem.file=globe.csv output=run report=false")
    # Each of the three legs is a quarter of a great circle.
    assert summary("run")["best_fitness"] == pytest.approx(1.5 * np.pi * 6371.0088)


def test_a_tour_has_one_length_wherever_it_starts(tmp_path):
    np.savetxt(tmp_path / "x", np.random.default_rng(0).random((200, 2)))
    problem = TravellingSalesman(
        file=tmp_path / "x", cities=1, instance=1, optimum=None, changes=[]
    )
    tour = np.arange(200, dtype=np.int32)
    turns = [np.roll(way, shift) for way in (tour, tour[::-1]) for shift in range(200)]
    assert len({score_point(problem, turn).fitness for turn in turns}) == 1


def test_names_stay_text(evorun):
    Path("stops.csv").write_text("name,x,y\n=1+1,0,0\n$\\bad{$,3,0\n<b>,3,4")
    assert evorun("problem=tsp problem.file=stops.csv output=run").status == 0
    assert {row["name"] for row in table("run/best/tour.csv")} == {"'=1+1", "$\\bad{$", "<b>"}
    assert summary("run")["best_fitness"] == 12


CITIES = "城市,经度,纬度\n北京,116.4,39.9\n上海,121.47,31.23\n广州,113.26,23.13\n"


@pytest.mark.parametrize("text", [CITIES, CITIES.partition("\n")[2]])
def test_a_key_says_whether_unknown_columns_are_degrees(text):
    with pytest.raises(InputError, match=r"may be degrees.*problem\.coordinates=lat_lon"):
        stops_in(text)
    with pytest.raises(InputError, match="no latitude"):
        stops_in(text, coordinates="lat_lon")
    globe, plane = (stops_in(text, coordinates=each) for each in ("lon_lat", "xy"))
    assert (globe.metric, globe.coordinates[0].tolist()) == ("great_circle", [39.9, 116.4])
    assert (plane.metric, plane.coordinates[0].tolist()) == ("straight", [116.4, 39.9])


def test_a_stop_may_start_with_a_hash():
    names = stops_in(CLEAN.replace("Elm Park", "# 1 Main St")).city_names
    assert names == ["Ash", "# 1 Main St", "北京"]


def test_stops_and_distances_in_workbooks(evorun):
    stops = pd.DataFrame({"name": list("ABC"), "x": [0, 3.125, 3.125], "y": [0, 0, 4]})
    stops.to_excel("stops.xlsx", startrow=2, startcol=1, index=False)
    matrix = np.array([[0, 3.125, 5], [3.125, 0, 4], [5, 4, 0]])
    pd.DataFrame(matrix, list("ABC"), list("ABC")).to_excel("matrix.xlsx")
    for name, length in (("stops", 7.125 + np.hypot(3.125, 4)), ("matrix", 12.125)):
        evorun(f"problem=tsp problem.file={name}.xlsx output={name} report=false")
        assert summary(name)["best_fitness"] == pytest.approx(length)


@given(st.integers(3, 12), st.integers(0, 999), st.sampled_from(["once", "both ways", "all"]))
def test_a_row_for_each_pair_of_stops(count, seed, rows):
    chance = np.random.default_rng(seed)
    matrix = chance.integers(10, 9999, (count, count)) * (1 - np.eye(count, dtype=int))
    matrix = np.triu(matrix) + np.triu(matrix).T if rows == "once" else matrix
    listed = {"once": np.triu(matrix) > 0, "both ways": matrix > 0, "all": matrix >= 0}[rows]
    pairs, prefix = chance.permutation(np.argwhere(listed)), ["Stop ", ""][seed % 2]
    lines = [f"{prefix}{b}\t{prefix}{a}\t{seed}\t{matrix[a, b]}" for a, b in pairs]
    instance = stops_in("\n".join(["destination\torigin\tseconds\tmetres", *lines]))
    order = [int(name.removeprefix(prefix)) for name in instance.city_names]
    assert instance.matrix.tolist() == matrix[np.ix_(order, order)].tolist()


LEGS = "von;nach;Zeit\nA;B;1,5\nA;C;2\nA;D;inf\nB;C;4\nB;D;5\nC;D;6\n"


def test_legs_need_no_known_header():
    for text in (LEGS, LEGS.partition("\n")[2]):
        assert stops_in(text).matrix[0].tolist() == [0, 1.5, 2, np.inf]
    numbered = "1 2 1.5\n1 3 2\n1 4 9\n2 3 4\n2 4 5\n3 4 6\n"
    assert stops_in(numbered).matrix[0].tolist() == [0, 1.5, 2, 9]
    two = LEGS.replace("\n", ";7\n").replace("Zeit;7", "Zeit;Maut")
    assert stops_in(two, distance="maut").matrix[0].tolist() == [0, 7, 7, 7]
    with pytest.raises(InputError, match=r"problem\.distance.* Zeit, Maut"):
        stops_in(two)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LEGS.replace("B;D;5\n", ""), "no distance from 'B' to 'D'"),
        (LEGS + "A;C;3\n", "line 3: .* given again"),
        (LEGS.replace("C;4", "C;-4"), "line 5: .* negative"),
        (LEGS.replace("C;4", "C;"), "line 5: a number is missing"),
    ],
)
def test_faulty_legs_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        stops_in(text)
