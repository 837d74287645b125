import contextlib
from pathlib import Path

import numpy as np
import pytest
from evorun.problems.tsp.problem import TravellingSalesman
from evorun.problems.tsp.stops import read_stops
from hypothesis import given
from hypothesis import strategies as st

from evorun.engine.scoring import score_point
from evorun.errors import InputError
from tests.helpers import summary, table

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
    instance = read_stops(Path("x"), text)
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
    instance = read_stops(Path("x"), text)
    assert (instance.coordinates.tolist(), instance.city_names) == (PLACES, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "neither a TSPLIB file nor a table"),
        (CLEAN.replace("0.5", "0.5x"), "line 2: '0.5x' is not a finite number"),
        (CLEAN.replace("0.5", "0.5x").partition("\n")[2], "line 1: '0.5x'"),
        (CLEAN.replace("0.5,-2", "?,?"), "line 2: '?'"),
        (CLEAN.replace("8.5", ""), "line 4: a number is missing"),
        (CLEAN.replace("8.5", "1e999"), "line 4"),
        (CLEAN.replace(".", ","), "line 2: more cells than the header"),
        (CLEAN + "Total,1207.75,10.5", "line 5: this looks like a total"),
        ("x;y\n1,234;5\n2;7", "line 2: the comma in '1,234' may mark decimals or thousands"),
        ("x;y\n1,5;5\n2.5;7", "line 3: .*different decimal marks"),
        ("5 1 2\n7 3 4\n2 5 6", "3 columns hold numbers; give the table a header"),
        ('x,y,name\n1,2,"Ash\n3,4,Elm', "is a quote left open"),
        ("lat,lon\n10,20\n95,20", "line 3: this is no latitude"),
    ],
)
def test_doubt_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read_stops(Path("x"), text)


@given(
    st.lists(st.tuples(*[st.floats(-1e9, 1e9)] * 2), min_size=1, max_size=20),
    st.sampled_from([",", ";", "\t", " ", ", "]),
    st.booleans(),
)
def test_any_coordinates_read_back_exactly(places, separator, header):
    rows = [("x", "y")] * header + places
    text = "\n".join(separator.join(map(str, row)) for row in rows)
    assert read_stops(Path("x"), text).coordinates.tolist() == list(map(list, places))


@given(st.text('xy01.,;-"\t \n#e', max_size=40))
def test_noise_is_refused_or_read_as_finite_numbers(text):
    with contextlib.suppress(InputError):
        assert np.isfinite(read_stops(Path("x"), text).coordinates).all()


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
