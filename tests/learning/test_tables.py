import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sympy

from tests.helpers import ROOT, module_in, summary, table, task_of

HOUSES = ROOT / "examples" / "houses.csv"


def data_of(words):
    return task_of(words).data


def test_gaps_and_categories_are_settled_by_the_training_rows(tmp_path):
    (tmp_path / "t").write_text(
        "id,n,kind,y\n1,1,oak,1\n2,?,Oak,2\n3,5,elm,3\n4,7,,\n5,100,ash,5\n6,,,6\n"
    )
    data = data_of(
        f"problem=regression problem.file={tmp_path}/t problem.ignore=ID "
        "problem.split=[3,1,1] problem.shuffle=false"
    )
    assert data.columns.names == ["n", "kind=oak"]
    assert [rows.inputs.tolist() for rows in data.splits.values()] == [
        [[1, 1], [3, 1], [5, 0]],
        [[100, 0]],
        [[3, 1]],
    ]
    notes = " ".join(data.notes)
    assert "Dropped: 1 row with no 'y'" in notes
    assert "2 in 'n' (as the training median, 3), 1 in 'kind' (as 'oak')" in notes
    assert "'Oak' as 'oak'" in notes


@pytest.mark.parametrize("algorithm", ["memetic_gp", "gp", "epnet_lm", "gasen"])
def test_test_rows_influence_nothing(evorun, algorithm):
    houses = pd.read_csv(HOUSES)
    words = (
        f"problem=regression problem.shuffle=false algorithm={algorithm} "
        "termination.evaluations=600 report=false"
    )
    for name in ("one", "other"):
        houses.to_csv(f"{name}.csv", index=False)
        evorun(f"{words} problem.file={name}.csv output={name}")
        houses.loc[192:, ["area", "age", "price", "garden"]] = 1e6, np.nan, -5.0, "roof"
    assert Path("one/best/model.json").read_text() == Path("other/best/model.json").read_text()


@pytest.mark.parametrize(
    "words",
    [
        "problem=regression",
        "problem=regression algorithm=gep",
        "problem=regression algorithm=epnet",
        "problem=classification problem.target=heating algorithm=graph_gp",
        "problem=classification problem.target=garden algorithm=gp",
        "problem=classification problem.target=heating algorithm=pittsburgh",
        "problem=classification problem.target=heating",
        "problem=classification problem.target=garden algorithm=gasen",
        "problem=classification problem.target=heating algorithm=de encoding.activation=spiking",
    ],
)
def test_predict_and_the_exported_module_agree_with_the_run(evorun, words):
    budget = 200 if "epnet" in words or words.endswith("heating") else 4000
    assert (
        evorun(
            f"{words} problem.file={HOUSES} problem.shuffle=false "
            f"termination.evaluations={budget} output=run"
        ).status
        == 0
    )
    houses, metrics = pd.read_csv(HOUSES), summary("run")["metrics"]
    houses.iloc[:, ::-1].rename(columns=str.upper).to_csv(
        "new.csv", sep=";", decimal=",", index=False
    )
    predicted = pd.read_csv(io.StringIO(evorun("predict run new.csv").out))["prediction"]
    exported = module_in("run/best/model.py")["predict"](houses)
    if "regression" in words:
        np.testing.assert_allclose(exported, predicted, rtol=1e-12)
        assert np.std(houses["price"][192:]) * metrics["test_nrmse"] == pytest.approx(
            np.sqrt(np.mean((predicted - houses["price"])[192:] ** 2))
        )
    else:
        assert list(exported) == list(predicted)
        assert (
            np.mean((predicted != houses[words.split()[1][15:]])[192:])
            == metrics["test_error_rate"]
        )
    assert len(list(Path("run/best").glob("*.png"))) >= 1
    assert evorun("verify run").status == 0


def test_any_column_name_is_safe(evorun):
    names = ["lambda", "E", "fixed acidity", "');import os#", '"""\\', "=1+1", "$x_{%}<b>", "数据"]
    inputs = np.random.default_rng(0).uniform(1, 2, (200, len(names)))
    frame = pd.DataFrame(inputs, columns=names).assign(y=inputs.prod(axis=1))
    frame.to_csv("t.csv", index=False)
    assert evorun("problem=regression problem.file=t.csv output=run").status == 0
    assert sympy.sympify(Path("run/best/formula.txt").read_text()) == sympy.Mul(
        *map(sympy.Symbol, names)
    )
    np.testing.assert_allclose(module_in("run/best/model.py")["predict"](frame), frame["y"])
    assert r"\$x\_\{\%\}" in Path("run/best/formula.tex").read_text()
    assert "<b>" not in Path("run/report/index.html").read_text()
    assert "'=1+1" in evorun("predict run t.csv").out.splitlines()[0]
    assert evorun("verify run").status == 0


def test_verify_finds_another_model_in_the_place_of_the_saved_one(evorun):
    words = "problem=formula problem.noise=0.3 termination.evaluations=300 report=false"
    evorun(f"{words} output=run")
    evorun(f"{words} output=other seed=1")
    Path("other/best/model.json").replace("run/best/model.json")
    assert "model.json holds another model" in evorun("verify run").out


@pytest.mark.parametrize("scale", [1e200, 1e-200])
def test_values_whose_squares_do_not_fit_are_refused(evorun, scale):
    pd.DataFrame({"mass": scale * np.arange(1, 21), "y": range(20)}).to_csv("t.csv", index=False)
    evorun("problem=regression problem.file=t.csv").assert_refused("'mass' .* other units")


def test_the_front_holds_when_its_formulas_are_scored_again(evorun):
    words = "problem=formula problem.expression=10000+x*y+sin(y) problem.noise=0.01"
    evorun(f"{words} termination.evaluations=8000 output=run report=false")
    rows, front = data_of(words).validation, table("run/best/front.csv")
    functions = [
        sympy.lambdify(sympy.symbols("x y"), sympy.sympify(row["formula"])) for row in front
    ]
    errors = [
        np.sqrt(np.mean((f(*rows.inputs.T) - rows.targets) ** 2)) / rows.targets.std()
        for f in functions
    ]
    assert errors == pytest.approx([float(row["validation_nrmse"]) for row in front], rel=1e-6)
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] < 0.02


def test_a_known_formula_is_scored(evorun, tmp_path):
    (tmp_path / "known").write_text("# From the textbook\n2*x+1\n")
    evorun(
        "problem=formula problem.expression=1+x+x initial=known "
        "termination.evaluations=1 output=run"
    )
    assert summary("run")["best_fitness"] == 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("problem.target=prise", "Did you mean price"),
        ("problem.target=heating", "problem=classification"),
        ("problem.split=[0.8,0.3]", "add up to at most 1"),
        ("problem.split=[200,100]", "asks for 300 rows"),
        ("problem.functions=[add,sine]", "Did you mean sin"),
        ("problem.ignore=[1,2,3,4,5]", "from 1 to"),
        ("algorithm=xcs", "does not fit"),
    ],
)
def test_bad_settings_name_their_cause(evorun, words, cause):
    evorun(f"problem=regression problem.file={HOUSES} {words}").assert_refused(cause)


def test_a_constant_target_is_refused_and_a_constant_program_is_not_perfect(evorun, tmp_path):
    (tmp_path / "flat").write_text("".join(f"{n},7\n" for n in range(20)))
    evorun("problem=regression problem.file=flat").assert_refused("nothing to learn")
    (tmp_path / "idle").write_text("".join(f"7,{n}\n" for n in range(20)))
    evorun("problem=regression problem.file=idle termination.evaluations=2000 output=run")
    assert summary("run")["metrics"]["train_r2"] <= 1e-9
