"""Finding a table in a file, and the type of each of its columns."""

import csv
import io
from datetime import datetime, time

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evorun.errors import InputError
from tests.helpers import columns_in, values_in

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
    "R's row names": (
        '"size" "kind" "y"\n"1" 1.5 "oak" 10\n"2" 2.25 "elm" -20\n"3" NA "oak" 1030.5\n"4" 4 NA 40'
    ),
    "units": "size,kind,y\n1.5 m,oak,$10\n2.25 m,elm,-$20\n,oak,$1030.5\n4 m,,$40\n",
    "a row of units": CLEAN.replace("y\n", "y\n(m),-,[kg]\n"),
    "padded title": (
        "Trees,,,\n,,,\nsize, kind, y,\n1.5, oak, 10,\n"
        "2.25, elm, \u221220,\nnan, oak, 1030.5,\n4, , 40,\n"
    ),
    "an instrument's preamble": "Device,X200\nSamples,4\nDate,2024-03-01\n\n" + CLEAN,
    "notes below": CLEAN + "\nSource: a survey\nAll rights reserved\n",
    "comments": "# Trees\n" + CLEAN.replace("4,,", "#3,ash,7\n# one, two, three\n4,,"),
    "Markdown": (
        "| size | kind | y |\n|---|:--|--:|\n| 1.5 | oak | 10 |\n| 2.25 | elm | -20 |\n"
        "| - | oak | 1030.5 |\n| 4 | | 40 |\n"
    ),
}
DATE_FORMS = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y%m%d",
    "%d.%m.%Y",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%m/%d/%y",
    "%d-%b-%y",
    "%d %B %Y",
    "%b %d, %Y",
    "%Y年%m月%d日",
]
TIME_FORMS = ["%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y %I:%M:%S %p", "%a, %d %b %Y %T"]


def column_of(cells, name="v", separator=";", **options):
    text = "".join(f"{cell}{separator}1\n" for cell in cells)
    return columns_in(f"{name}{separator}other\n{text}", **options)[name]


def seconds(*times):
    return [pd.Timestamp(each).timestamp() for each in times]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_table_as_people_save_it(spelling):
    np.testing.assert_equal(values_in(SPELLINGS[spelling]), values_in(CLEAN))


def random_frame(chance, rows):
    """Its first row shows how each column is spelt, as some row of a real file does."""
    days = np.r_[30, chance.integers(0, 900, rows - 1)]
    frame = pd.DataFrame(
        {
            "amount": np.r_[1234.5, chance.normal(0, 3000, rows - 1).round(3)],
            "größe (cm)": chance.integers(0, 2000, rows).astype(float),
            "label": chance.choice(["oak", "red pine", 'say "a; b", c', "#1", "类别"], rows),
            "day": pd.Timestamp("2021-01-01") + pd.to_timedelta(days, "D"),
            "seen": pd.Timestamp("2021-01-01") + pd.to_timedelta(86_407 * days, "s"),
        }
    )
    frame = frame.mask((chance.random(frame.shape) < 0.05) & (np.arange(rows) > 0)[:, None])
    return frame.dropna(how="all")[chance.permutation(frame.columns)]


def assert_same(found, frame):
    assert list(found) == list(frame)
    for name, column in frame.items():
        if column.dtype.kind == "M":
            wanted = (column - pd.Timestamp(0)).dt.total_seconds()
        else:
            wanted = column if column.dtype.kind == "f" else column.fillna("")
        np.testing.assert_array_equal(found[name], wanted.to_numpy(), name)


@settings(max_examples=200)
@given(
    st.integers(0, 2**32),
    st.sampled_from(",;\t|"),
    st.sampled_from(["", ",", ".", " "]),
    st.sampled_from(DATE_FORMS),
    st.sampled_from(TIME_FORMS),
    st.sampled_from(["", "NA", "?", "#N/A"]),
    st.sampled_from(["", "Report\n", "Sales in 2024\n\n", "# exported\n"]),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.booleans(),
)
def test_a_typed_frame_reads_back(
    seed, separator, grouping, date, clock, missing, title, ending, quoting, index
):
    frame = random_frame(np.random.default_rng(seed), 20 + seed % 300)
    marks = str.maketrans({",": grouping, ".": "," if grouping in (".", " ") else "."})
    spelt = frame.assign(day=frame["day"].dt.strftime(date), seen=frame["seen"].dt.strftime(clock))
    for name in ("amount", "größe (cm)"):
        spelt[name] = frame[name].map(lambda v: f"{v:,.10g}".translate(marks), na_action="ignore")
    text = spelt.to_csv(
        sep=separator, na_rep=missing, lineterminator=ending, quoting=quoting, index=index
    )
    assert_same(values_in(title + text), frame)


@pytest.mark.parametrize("seed", range(3))
def test_a_typed_frame_reads_back_from_a_workbook(tmp_path, seed):
    frame = random_frame(np.random.default_rng(seed), 50)
    frame.to_excel(tmp_path / "t.xlsx", index=seed == 1, startrow=seed, startcol=seed)
    assert_same(values_in(tmp_path / "t.xlsx"), frame)


def test_a_workbook_keeps_its_types_and_shows_its_visible_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["secret", "y"])
    book.active.append([1, 2])
    book.active.sheet_state = "hidden"
    book.create_sheet("Empty")
    sheet = book.create_sheet("Données")
    for row in (["pack", "x", "on", "at"], ["1,5", 3.125, datetime(2020, 2, 1), time(6, 30)]):
        sheet.append(row)
    sheet.append(["2,5", 4, datetime(2020, 3, 1), time(18)])
    book.active = 2
    book.save(path := tmp_path / "t.xlsx")
    assert {name: values.tolist() for name, values in values_in(path).items()} == {
        "pack": [1.5, 2.5],
        "x": [3.125, 4],
        "on": seconds("2020-02-01", "2020-03-01"),
        "at": [6.5 * 3600, 18 * 3600],
    }
    assert list(values_in(path, sheet="sheet")) == list(values_in(path, sheet="1"))
    assert list(values_in(path, sheet="1")) == ["secret", "y"]
    with pytest.raises(InputError, match=r"problem\.sheet: .* Did you mean Données"):
        values_in(path, sheet="Donnees")


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1,oak\n2,elm\n3,oak\n", ["x1", "x2"], 3),
        ("a,b\nx,y\nx,z\n", ["a", "b"], 2),
        ("# of rooms,area\n2,28\n3,35\n", ["# of rooms", "area"], 2),
        ("# t y\n1 2\n3 4\n", ["t", "y"], 2),
        ("n y\n1 2\n#7 0.7\n3 4\n", ["n", "y"], 2),
        ("name,x\nDepot,0\n# 1 Main St,5\n# a remark\nMill,3\n", ["name", "x"], 3),
        ("order,x\n#1001,5\n#1002,6\n#1003,7\n", ["order", "x"], 3),
        ("a,b\n1,2\n#N/A,3\n4,5\n", ["a", "b"], 3),
        ('note,x\n"one\n# two",1\nthree,2\n', ["note", "x"], 2),
        ("Monat,Umsatz\nDez 2022,5\nNov 2022,4\nSep 2022,3\nAug 2022,2\n", ["Monat", "Umsatz"], 4),
        ("net mass\n500 g\n2000 g\n", ["net mass"], 2),
        ("level\n12,5\n13,25\n11,5\n", ["level"], 3),
        ('v\n1\n""\nNA\n\n4\n', ["v"], 4),
    ],
)
def test_the_header_and_the_rows_are_told_from_the_rest(text, names, rows):
    found = values_in(text)
    assert (list(found), len(found[names[0]])) == (names, rows)


def test_a_header_can_be_declared():
    assert list(values_in("2020,2021\n1,2\n", header=True)) == ["2020", "2021"]
    assert values_in("a,b\nx,y\n", header=False)["x1"].tolist() == ["a", "x"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2\n3\n4,5\n", "line 3: it has 1 cells"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "line 3: it has 3 cells"),
        ("a,b\n1,2,5\n3,4,5\n", "line 2: it has 3 cells"),
        ("a,b\n1,2\n3,4kg\n5,6\n", "line 3: '4kg'"),
        ("a,b\noak,n.d.\nelm,2\nash,3\nfir,4\n", "line 2: 'n.d.'"),
        ("a,b\n1,500 g\n2,2 kg\n3,700 g\n", "line 3: .* another unit"),
        ("a;b\n1,500;2\n3;4\n", "'a' .* thousands. Set problem.types.a=decimal_point or"),
        ("a;b\n2;1.572\n4;516\n", "'b' .* thousands"),
        ("a\tb\n2\t250.000\n4\t315.500\n5\t99.900\n", "'b' .* thousands"),
        ("a;b\n1,5;3.125\n2,5;5.125\n", "'b' .* thousands"),
        ("a,b\n" + "2,516\n" * 300 + "2,1.000\n", "line 302: .* thousands"),
        ("d,b\n01/02/2020,1\n03/04/2020,2\n", "day or the month first. Set problem.types.d="),
        ("d,b\n" + "2020-01-31,1\n" * 9 + "2020-02-31,2\n", "line 11: .* no date"),
        ("d,b\n31/12/39,1\n15/01/41,2\n", "another century"),
        ("a,b\n1,2\na,b\n3,4\n5,6\n", "line 3: .* repeats the header"),
        ('n,b\n"ash,1\n"elm",2\noak,3\n', "line 2: .* quote"),
        ("a,a\n1,2\n", "two columns are named"),
        ("a,b\n1,2\n1,3\n1,inf\n", "line 4: .* not a finite number"),
        ("n,b\nx,1\ny,2\nTotal,3\n", "line 4: remove this row"),
        ("a,b\n", "no rows"),
        ("\n", "empty"),
    ],
)
def test_a_doubtful_table_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        values_in(text)


@pytest.mark.parametrize(
    ("cells", "declared", "values"),
    [
        (["1.572", "516"], "decimal_comma", [1572, 516]),
        (["1.572", "516"], "decimal_point", [1.572, 516]),
        (["1.572", "1.234.567"], None, [1572, 1234567]),
        (["1.572", "0.125"], None, [1.572, 0.125]),
        (["1,572", "2,5"], None, [1.572, 2.5]),
        (["1\u202f572,5 €", "-3 €", "0"], None, [1572.5, -3, 0]),
        (["1,23,456.5", "1'000"], None, [123456.5, 1000]),
        (["01/02/2020", "03/04/2020"], "month_first", seconds("2020-01-02", "2020-03-04")),
        (["01.02.2020", "03.04.2020"], None, seconds("2020-02-01", "2020-04-03")),
        (["1/11/2019", "1/12/2019", "1/1/2020"], None, seconds("2019-11", "2019-12", "2020-01")),
        (["2020-03-29 03:00+02:00", "2020-03-29"], None, seconds("2020-03-29 01:00", "2020-03-29")),
        (["2020-01-01 00:00:01.25"], None, seconds("2020-01-01 00:00:01.25")),
        (["2020Q1", "Q3 2020", "2021-W01"], None, seconds("2020-01", "2020-07", "2021-01-04")),
        (["Jan-20", "March 3rd, 2020"], None, seconds("2020-01", "2020-03-03")),
        (["Mrz 2020", "1. Dezember 2020"], None, seconds("2020-03", "2020-12")),
        (["janv. 2020", "3 août 2020"], None, seconds("2020-01", "2020-08-03")),
        (["09.2020", "10.2020"], None, seconds("2020-09", "2020-10")),
        (["12:30 AM", "1 pm", "25:00:30"], None, [1800, 13 * 3600, 90_030]),
    ],
)
def test_a_column_is_read_on_its_own_evidence(cells, declared, values):
    assert column_of(cells, types=declared and {"v": declared}).values.tolist() == values


def test_other_columns_settle_only_what_a_column_leaves_in_doubt():
    found = values_in("a;b;c\n1,5;1.572;2.25\n2,5;516;3.125\n", ignore="c")
    assert found["b"].tolist() == [1572, 516]
    found = values_in("a;b\n1,5;2.25\n2,5;3.125\n")
    assert (found["a"].tolist(), found["b"].tolist()) == ([1.5, 2.5], [2.25, 3.125])
    found = values_in("a,b\n13/01/2020,01/02/2020\n14/01/2020,03/02/2020\n")
    assert found["b"].tolist() == seconds("2020-02-01", "2020-02-03")


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("n", range(1, 31), "number"),
        ("Reynolds number", range(100, 3100, 100), "number"),
        ("# of rooms", [1, 2, 3] * 10, "number"),
        ("No.", range(1, 31), "identifier"),
        ("Unnamed: 0", range(30), "identifier"),
        ("PassengerId", range(892, 922), "identifier"),
        ("order number", range(7000, 9100, 70), "identifier"),
        ("card", range(10**17, 10**17 + 30), "identifier"),
        ("v", [*range(90_000, 90_028), "QX 8868", "QX 1"], "identifier"),
        ("v", [f"Person {letter}" for letter in "ABCDEFGH"], "identifier"),
        ("v", [f"{row}{seat}" for row in range(1, 9) for seat in "ABCDEF"], "identifier"),
        ("store_id", [1, 2, 3] * 10, "category"),
        ("v", ["01234", "00501", "90210"] * 10, "category"),
        ("v", ["0", "1", "2", "3+"] * 10, "category"),
        ("v", ["3G", "4G", "5G"] * 10, "category"),
        ("v", [f"{mass}kg" for mass in range(30)], "number"),
        ("v", range(20200101, 20200131), "time"),
    ],
)
def test_the_kind_of_a_column(name, cells, kind):
    assert column_of(cells, name).type.kind == kind


@pytest.mark.parametrize(
    ("counts", "labels"),
    [
        ({"AA": 80, "Aa": 18, "aa": 2}, {"AA", "Aa", "aa"}),
        ({"AA": 2, "Aa": 2, "aa": 1}, {"AA", "Aa", "aa"}),
        ({"mW": 20, "MW": 20, "kW": 20, "KW": 1}, {"mW", "MW", "kW", "KW"}),
        ({"yes": 30, "Yes": 20, "YES": 1, "no": 30, "No": 9}, {"yes", "no"}),
        ({"oak": 50, "Oak": 2, "elm": 30, " ELM ": 1}, {"oak", "elm"}),
        ({"male": 30, "Male": 20, "female": 30, "Female": 20}, {"male", "female"}),
        ({"EU": 10, "NA": 10, "APAC": 10}, {"EU", "NA", "APAC"}),
        ({"None": 10, "NA": 10, "Attached": 10}, {"None", "", "Attached"}),
    ],
)
def test_labels_merge_only_where_case_tells_nothing(counts, labels):
    cells = [label for label, count in counts.items() for _ in range(count)]
    assert set(column_of(cells).values) == labels


def test_the_case_of_labels_can_be_declared():
    assert len(set(column_of(["Aa", "aa"] * 9, types={"v": "any_case"}).values)) == 1
    assert len(set(column_of(["yes", "Yes"] * 9, types={"v": "exact_case"}).values)) == 2


def test_an_ignored_column_is_never_parsed():
    assert list(values_in("a,b\n1,1\n2,2\n3,3\nx?,4\n", ignore="A")) == ["b"]


@settings(max_examples=300)
@given(st.text('ab19.,;" \t\n?-/:#\0', max_size=40))
def test_any_text_is_read_or_refused(text):
    try:
        columns = values_in(text)
    except InputError:
        return
    assert len({len(values) for values in columns.values()}) == 1


def test_a_frame_written_by_pandas_is_read_to_the_last_bit():
    numbers = np.random.default_rng(0).normal(size=(500, 2)) * [1e-12, 1e9]
    pd.DataFrame(numbers, columns=["a", "b"]).to_csv(text := io.StringIO(), index=False)
    assert np.stack(list(values_in(text.getvalue()).values()), axis=1).tolist() == numbers.tolist()
