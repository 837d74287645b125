import re
from pathlib import Path

import pandas as pd
import pytest

from evorun.inputs.solutions import read_solutions
from tests.helpers import ROOT, record, summary


@pytest.mark.parametrize(
    "text",
    [
        "00110\n10001",
        "bits\n\n00110\r\n10001\r\n",
        "0 0 1 1 0\n1 0 0 0 1",
        "My start\na;b;c;d;e\n0;0;1;1;0\n1;0;0;0;1;\n;;;;",
        "[0, 0, 1, 1, 0]\n[1, 0, 0, 0, 1]",
        '"00110"\n"10001"',
    ],
)
def test_spellings_of_two_bit_strings(tmp_path, text):
    (tmp_path / "x").write_text(text)
    solutions = [values for _, values in read_solutions(tmp_path / "x", 5)]
    assert solutions == [[0, 0, 1, 1, 0], [1, 0, 0, 0, 1]]


@pytest.mark.parametrize(
    ("problem", "text", "message"),
    [
        ("rastrigin problem.dimension=2", "1 1\n1 7", "line 2: .*variable 2 is 7, outside"),
        ("rastrigin problem.dimension=2", "1 1 1", "line 1: .*3 values, not 2"),
        ("rastrigin problem.dimension=3", "0,1,2\n1,1,1", "line 1: .*header of column numbers"),
        ("rastrigin problem.dimension=2", "1,(2)", "line 1: .*not a finite number"),
        ("tsp problem.cities=4", "0 0 2 1", "line 1: .*each number from 1 to 4 once"),
        ("onemax problem.bits=3", "0 2 1", "2 is not a bit"),
        ("onemax problem.bits=3", "0x1\n011", "line 1: '0x1'"),
        ("onemax problem.bits=3", "nothing here", "holds no solutions"),
        ("onemax problem.bits=3 algorithm.population=3", "011\n" * 4, "4 solutions.*room for 3"),
    ],
)
def test_bad_starts_are_refused_before_any_work(evorun, problem, text, message):
    Path("start").write_text(text)
    evorun(f"problem={problem} initial=start").assert_refused(message)
    assert not Path("outputs").exists()


BRACKET = f"{ROOT}/examples/own/bracket.yaml report=false"
TODAY = {"width": 60.5, "thickness": 8.0, "bolts": 4, "material": "steel"}


@pytest.mark.parametrize(
    "text",
    [
        "width,thickness,bolts,material\n60.5,8,4,steel\n",
        "Our bracket\n\nMaterial;note;BOLTS;thickness;width\nSteel;as built;4;8;60,5\n",
        "60.5 8 4 steel\n",
        "variable,value\nmaterial,steel\nwidth,60.5\nthickness,8\nbolts,4\n",
        None,
    ],
)
def test_a_start_scores_todays_design(evorun, text):
    pd.DataFrame([TODAY]).iloc[:, ::-1].to_excel(file := Path("start.xlsx"), index=False)
    if text:
        (file := Path("start.csv")).write_text(text)
    outcome = evorun(f"{BRACKET} initial={file} termination.evaluations=1 output=run")
    assert record("run/best/solution.json")["solution"] == TODAY
    assert "The first is: width=60.5 thickness=8 bolts=4 material=steel" in " ".join(
        outcome.out.split()
    )
    score = summary("run")["best_fitness"]
    outcome = evorun(f"{BRACKET} initial={file} termination.evaluations=300")
    assert re.search(rf"first start +{score:.10g}", outcome.out)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("width,thick,bolts,material\n60,8,4,steel", "no column 'thickness'"),
        ("width,thickness,bolts,material\n60,8,4.5,steel", "line 2: .*bolts: 4.5 lies between"),
        ("width,thickness,bolts,material\n60,8,4,tin", "line 2: .*'tin' is not one of"),
        ("width,thickness,bolts,material\n60,,4,oak", "line 2: .*missing in column 'thickness'"),
        ("60,8,4", "3 values and no header"),
    ],
)
def test_a_faulty_design_is_refused(evorun, text, cause):
    Path("start.csv").write_text(text)
    evorun(f"{BRACKET} initial=start.csv").assert_refused(cause)


def test_a_vector_is_matched_by_its_header(tmp_path):
    (tmp_path / "x").write_text("objective,X2,x1\n9,2,1\n")
    assert read_solutions(tmp_path / "x", 2) == [(2, [1, 2])]
