import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from evorun.errors import InputError
from evorun.inputs.table import read_table
from tests.helpers import ROOT, experiment, module_in, summary, table

HOUSES = ROOT / "examples" / "houses.csv"
CLEAN = "size,kind,y\n1.5,oak,10\n2.25,elm,-20\n?,oak,1030.5\n4,,40\n"
SPELLINGS = {
    "semicolons": "size;kind;y\n1,5;oak;10\n2,25;elm;-20\n;oak;1.030,5\n4;;40\n",
    "tabs and a title": (
        "Trees, 2024\n\nsize\tkind\ty\n1.5\toak\t10\n\n"
        "2.25\telm\t-20\nNA\toak\t1,030.5\n4\t\t40\n\t\t\n"
    ),
    "spaces": "A table of trees\nsize kind y\n 1.5  oak 10\n2.25 elm -20 \n? oak 1030.5\n4 ? 40",
    "quoted, with an index": (
        '\ufeff"","size","kind","y"\r\n0,1.5,"oak",10\r\n'
        '1,2.25,"elm",-20\r\n2,,"oak",1030.5\r\n3,4,,40\r\n'
    ),
    "units": "size,kind,y\n1.5 m,oak,$10\n2.25 m,elm,-$20\n,oak,$1030.5\n4 m,,$40\n",
    "padded title": (
        "Trees,,,\n,,,\nsize, kind, y,\n1.5, oak, 10,\n"
        "2.25, elm, \u221220,\nnan, oak, 1030.5,\n4, , 40,\n"
    ),
}


def columns_in(folder, text, **options):
    (folder / "t.csv").write_bytes(text.encode())
    return read_table(folder / "t.csv", **options).columns


def data_of(words):
    return experiment(f"{words} algorithm=gp").problem.task.data


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_table_as_people_save_it(tmp_path, spelling):
    np.testing.assert_equal(columns_in(tmp_path, SPELLINGS[spelling]), columns_in(tmp_path, CLEAN))


def test_a_workbook(tmp_path):
    pd.read_csv(io.StringIO(CLEAN), na_values="?").to_excel(
        tmp_path / "t.xlsx", index=False, startrow=2, startcol=1
    )
    np.testing.assert_equal(read_table(tmp_path / "t.xlsx").columns, columns_in(tmp_path, CLEAN))


def test_a_header_is_told_from_data(tmp_path):
    assert list(columns_in(tmp_path, "1,oak\n2,elm\n3,oak\n")) == ["x1", "x2"]
    assert list(columns_in(tmp_path, "a,b\nx,y\nx,z\n")) == ["a", "b"]
    assert list(columns_in(tmp_path, "2020,2021\n1,2\n", has_header=True)) == ["2020", "2021"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2\n3\n4,5\n", "line 3: it has 1 cells"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "line 3: it has 3 cells"),
        ("a,b\n1,2\n3,4kg\n5,6\n", "line 3: '4kg'"),
        ("a;b\n1,500;2\n3;4\n", "decimals or thousands"),
        ("a,a\n1,2\n", "two columns are named"),
        ("a,b\n1,inf\n", "infinite"),
        ("n,b\nx,1\ny,2\nTotal,3\n", "line 4: remove this row"),
        ("a,b\n", "no rows"),
        ("\n", "empty"),
    ],
)
def test_a_doubtful_table_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        columns_in(tmp_path, text)


@given(st.text('ab1.,;" \t\n?-\0', max_size=40))
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    try:
        columns = columns_in(tmp_path_factory.getbasetemp(), text)
    except InputError:
        return
    assert len({len(values) for values in columns.values()}) <= 1


def test_gaps_and_categories_are_settled_by_the_training_rows(tmp_path):
    (tmp_path / "t").write_text(
        "id,n,kind,y\n1,1,oak,1\n2,?,Oak,2\n3,5,elm,3\n4,7,,\n5,100,ash,5\n6,,,6\n"
    )
    data = data_of(
        f"problem=regression problem.file={tmp_path}/t problem.ignore=ID "
        "problem.split=[3,1,1] problem.shuffle=false"
    )
    assert data.schema.names == ["n", "kind=oak"]
    assert [rows.inputs.tolist() for rows in data.splits.values()] == [
        [[1, 1], [3, 1], [5, 0]],
        [[100, 0]],
        [[3, 1]],
    ]
    assert "1 rows of t have no 'y'" in data.notes[0]
    assert "2 in 'n'" in data.notes[1]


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
    houses.drop(columns="area").to_csv("short.csv", index=False)
    evorun("predict run short.csv").assert_refused("no column 'area'")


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
