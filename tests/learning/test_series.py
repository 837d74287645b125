"""The order of a series, and its gaps."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.helpers import summary, task_of

MONTHS = pd.date_range("2015-01-01", periods=60, freq="MS")
HOURS = pd.date_range("2020-01-13", periods=60, freq="h")
GERMAN = ["Jan", "Feb", "Mär", "Apr", "Mai", "Jun", "Jul", "Aug", "Sep", "Okt", "Nov", "Dez"]
TIMES = {
    "not the first column": {"store": "A", "date": MONTHS},
    "German": {"Monat": [f"{GERMAN[m.month - 1]} {m.year}" for m in MONTHS]},
    "Chinese": {"日期": [f"{m.year}年{m.month}月1日" for m in MONTHS]},
    "day first": {"when": MONTHS.strftime("%d/%m/%Y")},
    "month first": {"when": MONTHS.strftime("%m/%d/%y")},
    "packed months": {"month": MONTHS.strftime("%Y%m")},
    "year and month": {"Year": MONTHS.year, "Month": MONTHS.month},
    "year and month's name": {"Month": MONTHS.strftime("%b"), "Year": MONTHS.year},
    "date and time of day": {"Date": HOURS.strftime("%d/%m/%Y"), "Time": HOURS.strftime("%H:%M")},
    "date and hour": {"day": HOURS.strftime("%F"), "hr": HOURS.hour},
    "past midnight": {"clock": HOURS.strftime("%H:%M")},
    "years": {"YEAR": range(1950, 2010)},
    "seconds": {"time (s)": np.arange(60) / 10},
    "six digits": {"date": pd.bdate_range("1980-01-02", periods=60).strftime("%y%m%d")},
    "a spreadsheet's days": {"Date": (MONTHS - pd.Timestamp("1899-12-30")).days},
    "Unix time": {"timestamp": 1_600_000_000 + 900 * np.arange(60)},
    "trading days": {"date": pd.bdate_range("2020-01-01", periods=60)},
    "summer time": {"date": pd.date_range("2020-03-01", periods=60, tz="Europe/Berlin")},
    "ends of months": {"exported": "2024-05-06", "date": MONTHS - pd.Timedelta(days=1)},
}


def windows(frame, words="problem.lags=1"):
    """Each as its inputs and then its target, with the run's notes."""
    frame.to_csv("s.csv", index=False)
    data = task_of(f"problem=series problem.file=s.csv {words}").data
    rows = np.concatenate([np.c_[rows.inputs, rows.targets] for rows in data.splits.values()])
    return rows.tolist(), " ".join(data.notes)


def daily(count=40):
    return pd.DataFrame({"date": pd.date_range("2024-01-01", periods=count), "v": range(count)})


@pytest.mark.usefixtures("evorun")
@pytest.mark.parametrize("times", TIMES)
def test_the_newest_may_come_first(times):
    frame = pd.DataFrame(TIMES[times] | {"v": range(60)})
    assert windows(frame[::-1])[0] == windows(frame)[0] == [[n, n + 1] for n in range(59)]


@pytest.mark.usefixtures("evorun")
def test_only_times_order_a_series():
    frame = pd.DataFrame({"stock": range(900, 870, -1), "sales": range(30)})
    rows, notes = windows(frame)
    assert (rows[0], "in the file's order" in notes) == ([0, 1], True)
    assert windows(frame, "problem.lags=1 problem.time=stock")[0][0] == [29, 28]
    assert windows(daily()[::-1], "problem.lags=1 problem.ignore=date")[0][0] == [39, 38]


@pytest.mark.usefixtures("evorun")
@pytest.mark.parametrize("blank", [False, True])
def test_a_gap_costs_only_the_windows_that_span_it(blank):
    frame = daily()
    frame = frame.assign(v=frame["v"].mask(frame["v"] == 20)) if blank else frame.drop(index=20)
    rows, notes = windows(frame, "problem.lags=3")
    assert rows == [[n, n - 1, n - 2, n + 1] for n in range(2, 39) if not 19 <= n <= 22]
    assert ("1 blank value" if blank else "1 missing time") in notes
    rows, _ = windows(frame, "problem.lags=[0,7]")
    assert rows == [[n, n - 7, n + 1] for n in range(7, 39) if n not in (19, 20, 27)]


@pytest.mark.usefixtures("evorun")
def test_a_change_of_pace_is_a_gap_unless_rows_are_declared_steps():
    frame = daily(80).drop(index=range(1, 20, 2))
    assert windows(frame)[0] == [[n, n + 1] for n in range(20, 79)]
    assert windows(frame[::-1], "problem.lags=1 problem.gaps=false")[0][0] == [0, 2]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"date": [f"Woche {n} 2020" for n in range(40)]}, "'date' cannot be read as a date"),
        ({"date": [*daily(39)["date"].astype(str), "soon"]}, "line 41: 'soon' in column 'date'"),
        ({"date": [*daily(39)["date"], None]}, "line 41: its time in 'date' is missing"),
        ({"date": np.repeat(daily(20)["date"].values, 2)}, "times repeat .* lines 2 and 3"),
        ({"date": pd.to_datetime(np.arange(40) ** 3, unit="D")}, "not evenly .*problem.gaps"),
        ({"paid": daily()["date"].values[::-1]}, "different orders.*problem.time"),
    ],
)
def test_times_that_cannot_order_a_series_are_refused(evorun, change, cause):
    daily().assign(**change).to_csv("s.csv", index=False)
    evorun("problem=series problem.file=s.csv problem.target=v").assert_refused(cause)


def test_bare_decimal_commas_are_not_taken_for_two_columns(evorun):
    Path("s.csv").write_text("".join(f"{n * n % 17},{n % 9 + 1}\n" for n in range(40)))
    evorun("problem=series problem.file=s.csv").assert_refused("one with decimal commas")


def test_no_forecast_is_made_or_scored_across_a_gap(evorun):
    frame = daily(120).assign(v=np.sin(0.3 * np.arange(120))).drop(index=105)
    frame[::-1].to_csv("s.csv", index=False)
    words = "problem.file=s.csv problem.lags=2 problem.horizons=4 output=run report=false"
    evorun(f"problem=series {words}")
    assert summary("run")["metrics"]["test_nrmse_4"] < 1e-9
    assert evorun("verify run").status == 0
    outcome = evorun("predict run s.csv")
    forecasts = pd.read_csv(io.StringIO(outcome.out))["prediction"]
    assert np.flatnonzero(forecasts.isna()).tolist() == [0, 105]
    assert forecasts.iloc[-1] == pytest.approx(np.sin(36))
    assert "2 rows lack an earlier value" in outcome.err
