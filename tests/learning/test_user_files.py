"""Users' tables from end to end: what the model learns, what the run says, and `predict`."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from evorun.analysis.report import fonts
from evorun.config.overrides import parse_overrides
from tests.helpers import module_in, summary, task_of

QUICK = "problem.file=t.csv termination.evaluations=3e4 report=false output=run"


@pytest.fixture
def chance():
    return np.random.default_rng(0)


def saved(**columns):
    pd.DataFrame(columns).to_csv("t.csv", index=False)
    return pd.read_csv("t.csv")


def predicted(evorun, file):
    return pd.read_csv(io.StringIO(evorun(f"predict run {file}").out))["prediction"].to_numpy()


def test_genotypes_stay_apart(evorun, chance):
    dose, feed = chance.integers(0, 3, 120), chance.integers(1, 9, 120)
    saved(genotype=np.array(["aa", "Aa", "AA"])[dose], feed=feed, weight=50 * dose + feed)
    assert "told apart by letter case" in evorun(f"problem=regression {QUICK}").out
    assert summary("run")["metrics"]["test_r2"] == pytest.approx(1)
    classes = task_of("problem=classification problem.file=t.csv problem.target=1").data.columns
    assert sorted(classes.classes) == ["AA", "Aa", "aa"]


def test_a_fare_is_learnt_from_the_time_between_two_columns(evorun, chance):
    start = pd.Timestamp("2021-03-01") + pd.to_timedelta(chance.integers(0, 2e6, 200), "s")
    minutes, km = chance.integers(5, 60, 200), chance.uniform(1, 9, 200).round(2)
    times = {"start": start, "end": start + pd.to_timedelta(minutes, "min")}
    spelt = {name: each.strftime("%d/%m/%Y %H:%M:%S") for name, each in times.items()}
    frame = saved(**spelt, km=km, fare=3 + 1.5 * km + 0.5 * minutes)
    evorun(f"problem=regression {QUICK}")
    assert Path("run/best/formula.txt").read_text().strip() == (
        "3 + minutes_start_to_end/2 + 3*km/2"
    )
    assert evorun("verify run").status == 0
    exported = module_in("run/best/model.py")["predict"]
    for table in (frame, frame.assign(**times)):
        np.testing.assert_allclose(exported(table), frame["fare"])
    # Alone, this row does not show that its day comes first.
    Path("new.csv").write_text("start,end,km\n01/04/2021 23:50,02/04/2021 00:10,2\n")
    assert predicted(evorun, "new.csv") == exported(pd.read_csv("new.csv")) == pytest.approx(16)


def test_times_give_elapsed_time_and_the_cycles_that_they_span(evorun):
    days = pd.date_range("2020-01-04", periods=800)
    saved(day=days, y=np.arange(800))
    data = task_of("problem=regression problem.file=t.csv problem.shuffle=false").data
    assert data.columns.names == ["day_days", "day_sin_week", "day_cos_week", "day_weekend"]
    assert data.train.inputs[:3, [0, 3]].tolist() == [[0, 1], [1, 1], [2, 0]]
    np.testing.assert_allclose(data.train.inputs[:9, 1:3], data.train.inputs[7:16, 1:3])
    names = task_of("problem=regression problem.file=t.csv").data.columns.names
    assert names[-2:] == ["day_sin_year", "day_cos_year"]


@pytest.mark.parametrize("form", ["%y%m%d", "%Y%m", "%Y", "%d. %b %Y", "%I:%M %p"])
def test_the_module_reads_times_as_the_run_did(evorun, form):
    times = pd.date_range("1981-01-13", periods=40, freq="577777min")
    german = {"Mar": "Mär", "May": "Mai", "Oct": "Okt", "Dec": "Dez"}
    frame = saved(
        date=pd.Series(times.strftime(form)).replace(german, regex=True), y=np.arange(40) ** 2
    )
    evorun(f"problem=regression {QUICK} algorithm=de termination.evaluations=50")
    assert "Times: date" in " ".join(summary("run")["notes"])
    exported = module_in("run/best/model.py")["predict"](frame)
    np.testing.assert_allclose(exported, predicted(evorun, "t.csv"))


def test_row_numbers_and_identifiers_are_no_inputs_unless_declared(evorun, chance):
    ref = [f"QX {n}" if n % 9 == 0 else n for n in chance.permutation(60) + 1000]
    saved(lauf=range(1, 61), ref=ref, a=chance.random(60), won=[0] * 30 + [1] * 30)
    words = "problem=classification problem.file=t.csv"
    assert task_of(words).data.columns.names == ["a"]
    assert task_of(f"{words} problem.types.lauf=number").data.columns.names == ["lauf", "a"]
    shown = evorun(f"{words} --dry-run").out
    assert "60 rows below the header in line 1" in shown
    assert "Left out: lauf (row numbers); ref (identifiers)." in shown
    assert not Path("outputs").exists()
    assert "Left out: lauf" in evorun(f"{words} repeats=2 termination.evaluations=20 output=s").out
    assert "Left out: lauf" in Path("s/report/index.html").read_text()


@pytest.fixture
def garages(evorun, chance):
    garage, area = chance.choice(["None", "Attached", "Detached"], 90), chance.integers(50, 200, 90)
    price = 2 * area + 300 * (garage == "Attached") + 150 * (garage == "Detached")
    frame = saved(garage=garage, area=[f"{a} m²" for a in area], age=chance.random(90), price=price)
    evorun(f"problem=regression {QUICK}")
    return frame


def test_predict_and_the_module_agree_on_the_category_none(evorun, garages):
    exported = module_in("run/best/model.py")["predict"]
    for table in (garages, pd.read_csv("t.csv", keep_default_na=False), garages.iloc[:, :3].values):
        np.testing.assert_allclose(exported(table), garages["price"])
    np.testing.assert_allclose(predicted(evorun, "t.csv"), garages["price"])
    assert exported({"garage": "attached", "area": 100}) == pytest.approx([500])


@pytest.mark.usefixtures("garages")
def test_verify_notices_a_module_that_disagrees_or_was_edited(evorun, monkeypatch):
    assert evorun("verify run").status == 0
    from evorun.learning import export

    with monkeypatch.context() as patch:
        faulty = export._MODULE.replace("        return cells\n", "        return cells[::-1]\n")
        patch.setattr(export, "_MODULE", faulty)
        assert "'evorun predict' disagree on" in evorun("verify run").out
    with Path("run/best/model.py").open("a") as module:
        module.write("open('ran', 'w')\n")
    assert "model.py is not the file that the run wrote" in evorun("verify run").out
    assert not Path("ran").exists()


@pytest.mark.usefixtures("garages")
def test_predict_passes_cells_through_and_says_what_it_made_up(evorun):
    rows = [
        "1234567890123456789,01234,-1.50,100 m²,Attached",
        "1234567890123456790,00501,NA,,Carport",
        "1234567890123456791,02134,1e3,100 m²,Atached",
        "1234567890123456792,02134,x,100 m²,Atached",
    ]
    Path("new.csv").write_text("\n".join(["order,zip,age,area,garage", *rows]))
    outcome = evorun("predict run new.csv")
    assert [line.rpartition(",")[0] for line in outcome.out.splitlines()[1:]] == rows
    assert "'Atached' (2 rows), 'Carport' (1 row)" in outcome.err
    assert "1 in 'area'" in outcome.err


@pytest.mark.usefixtures("garages")
def test_predict_needs_the_used_columns_in_their_units(evorun):
    Path("new.csv").write_text("garage,area\nNone,900 ft²\n")
    evorun("predict run new.csv").assert_refused("'area' is in ft², but .* in m²")
    with pytest.raises(ValueError, match="area is in ft²"):
        module_in("run/best/model.py")["predict"](pd.read_csv("new.csv"))
    Path("new.csv").write_text("garage,age\nNone,1\n")
    evorun("predict run new.csv").assert_refused("no column 'area'")
    Path("new.csv").write_text("garage;area\nNone;1.500\nNone;90\n")
    evorun("predict run new.csv").assert_refused("problem.types.area=")
    assert evorun("predict run new.csv problem.types.area=decimal_comma").out.count("3000") == 1


def test_undefined_predictions_are_counted(evorun):
    evorun("problem=formula problem.expression=log(x) problem.ranges=[1,9] output=run report=false")
    Path("new.csv").write_text("x\n1\n-1\n-2\n")
    outcome = evorun("predict run new.csv")
    assert outcome.out == "x,prediction\n1,0\n-1,\n-2,\n"
    assert "in 2 rows: line 3, 4" in outcome.err


def test_a_test_file_is_read_as_the_training_file_was(evorun):
    saved(size=[f"{n} kg" for n in range(20)], y=["007", "7.0"] * 10)
    words = "problem=classification problem.file=t.csv problem.test_file=u.csv"
    Path("u.csv").write_text("Y;size\n7.0;1,5 kg\n007;2 kg\n")
    test = task_of(f"{words} problem.types.y=category").data.test
    assert (test.inputs.tolist(), test.targets.tolist()) == ([[1.5], [2]], [1, 0])
    Path("u.csv").write_text("size,y\n5 g,007\n")
    evorun(f"{words} problem.types.y=category").assert_refused("is in g")


@pytest.mark.parametrize(
    ("word", "values"),
    [
        ("problem.target=类别", ["类别"]),
        ("problem.target=price (€, net),mass [kg],1.10", ["price (€, net)", "mass [kg]", "1.10"]),
        ("problem.target=range(1,3)", [1, 2]),
        ("problem.ignore=[# of rooms, Größe [m²],'a,b']", [["# of rooms", "Größe [m²]", "a,b"]]),
        ("problem.ignore=[]", [[]]),
        ("problem.time=null", [None]),
        ("problem.types={日期:time, km/h: number}", [{"日期": "time", "km/h": "number"}]),
        ("problem.variables.m.choices=[钢,сталь]", [["钢", "сталь"]]),
    ],
)
def test_names_need_no_quotes(word, values):
    assert list(parse_overrides([word], multirun=True).values()) == [values]


def test_a_type_can_be_declared_for_any_name_and_is_saved(evorun, chance):
    saved(**{"Sepal.Length (km/h)": [1, 2] * 15, "log_file": [3, 4, 5] * 10}, y=chance.random(30))
    types = ["problem.types.Sepal.Length (km/h)=category", "problem.types.log_file=identifier"]
    evorun(f"problem=regression {QUICK} termination.evaluations=50", *types)
    assert "Categories: Sepal.Length (km/h)" in evorun("run/config.yaml --dry-run").out
    evorun(f"problem=regression {QUICK} problem.types.y=text").assert_refused("types.y=text")
    evorun(f"problem=regression {QUICK} problem.types.z=time").assert_refused("no column 'z'")


def test_names_are_drawn_with_a_font_that_has_them_or_the_run_says_so(evorun, chance, monkeypatch):
    """Matplotlib's usual font lacks this letter, but it brings STIX, which has it."""
    letter = "\u1d81"
    saved(**{letter: [letter, "no"] * 15}, a=chance.random(30), b=chance.random(30))
    words = f"problem=classification problem.file=t.csv problem.target={letter}"

    def says_so(outcome):
        places = (outcome.err, str(summary("run")), Path("run/report/index.html").read_text())
        return {"No installed font" in place for place in places}

    with monkeypatch.context() as patch:
        patch.setattr(fonts, "_families_for", lambda letters: ([], letters))
        assert says_so(evorun(f"{words} termination.evaluations=20 output=run")) == {True}
    boxes = Path("run/best/boundary.png").read_bytes()
    assert says_so(evorun("report run")) == {False}
    assert Path("run/best/boundary.png").read_bytes() != boxes
