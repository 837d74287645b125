import io

import numpy as np
import pandas as pd
import pytest
from evorun.problems.learning.series import mackey_glass

from tests.helpers import summary, task_of


def test_the_spirals_are_the_published_ones(data):
    rows, published = (
        task_of("problem=two_spiral").data.train,
        pd.read_csv(data / "series" / "two_spirals.csv"),
    )
    np.testing.assert_allclose(np.c_[rows.inputs, rows.targets], published, atol=1.1e-5)


def test_parity_and_the_multiplexer_by_hand():
    assert task_of("problem=parity problem.bits=2").data.train.targets.tolist() == [1, 0, 0, 1]
    assert task_of("problem=multiplexer problem.bits=3").data.train.targets.tolist() == [
        0,
        0,
        1,
        1,
        0,
        1,
        0,
        1,
    ]


def test_mackey_glass_decays_until_its_past_arrives_and_then_stays_on_its_attractor():
    series = mackey_glass(3000, 17)
    assert series[:18] == pytest.approx(1.2 * np.exp(-0.1 * np.arange(18)), rel=1e-5)
    assert (series[200:].min(), series[200:].max()) == pytest.approx((0.42, 1.32), abs=0.02)
    data = task_of("problem=mackey_glass").data
    assert (len(data.train), len(data.validation), len(data.test)) == (500, 0, 500)
    assert [*data.train.inputs[0], data.train.targets[0]] == series[
        [118, 112, 106, 100, 124]
    ].tolist()


def test_forecasts_are_fed_back(evorun, tmp_path):
    (tmp_path / "s").write_text("\n".join(map(str, np.sin(0.3 * np.arange(200)))))
    task = task_of(
        f"problem=series problem.file={tmp_path}/s problem.lags=2 problem.horizons=[1,9]"
    )
    exact = task.further_metrics(lambda x: 2 * np.cos(0.3) * x[:, 0] - x[:, 1])
    assert exact == pytest.approx({"test_nrmse_1": 0, "test_nrmse_9": 0}, abs=1e-12)
    # The last value, held for nine steps, is 2.7 radians out.
    assert task.further_metrics(lambda x: x[:, 0])["test_nrmse_9"] == pytest.approx(
        2 * np.sin(1.35), rel=0.1
    )
    evorun("problem=series problem.file=s problem.lags=2 output=run")
    assert summary("run")["metrics"]["test_nrmse"] < 1e-12
    forecasts = pd.read_csv(io.StringIO(evorun("predict run s").out))["prediction"]
    assert np.isnan(forecasts[0])
    assert forecasts.iloc[-1] == pytest.approx(np.sin(60))


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"])
@pytest.mark.parametrize("order", ["rising", "falling", "mixed"])
def test_a_series_is_put_in_time_order(tmp_path, form, order):
    frame = pd.DataFrame(
        {"day": pd.date_range("2020-01-01", periods=40).strftime(form), "v": np.arange(40.0)}
    )
    frame = {
        "rising": frame,
        "falling": frame[::-1],
        "mixed": frame.sample(frac=1, random_state=3),
    }[order]
    frame.to_csv(tmp_path / "s", index=False)
    data = task_of(f"problem=series problem.file={tmp_path}/s problem.lags=1").data
    assert np.concatenate([rows.targets for rows in data.splits.values()]).tolist() == list(
        range(1, 40)
    )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("problem=formula problem.expression=log(x)", "undefined at x="),
        ("problem=formula problem.expression=x*y problem.ranges={x:[0,1]}", "none for 'y'"),
        ("problem=formula problem.rows=1e12", "past the limit"),
        ("problem=multiplexer problem.bits=7", "one of 3, 6, 11"),
        ("problem=mackey_glass problem.horizons=[7]", "multiples of problem.step"),
    ],
)
def test_bad_tasks_are_refused(evorun, words, cause):
    evorun(words).assert_refused(cause)
