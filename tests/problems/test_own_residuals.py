"""A result that is made of residuals."""

import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from evorun.problems.own.calls import read_result
from evorun.problems.own.journal import Entry, Journal, read_journal
from evorun.problems.own.outcome import outcome_of

from evorun import minimize
from evorun.engine.context import ObjectiveError
from tests.helpers import summary, table


def outcome(residuals, **more):
    return outcome_of({"residuals": residuals, **more}, 1, 1e-4)


@pytest.mark.parametrize(
    "residuals",
    [
        [1, -2.0, 3],
        np.array([[1], [-2], [3]], np.int8),
        [np.array([1.0, -2]), 3],
        {"heat": [[1], [-2.0]], "flow": np.float32(3)},
        pd.Series([1.0, -2, 3], index=[7, 8, 9]),
    ],
)
def test_the_objective_is_the_sum_of_their_squares(residuals):
    found = outcome(residuals)
    assert (found.objectives, found.response.residuals.tolist()) == ((14,), [1, -2, 3])


def test_they_are_copied_and_masked_ones_count_for_nothing():
    buffer = np.ones(2)
    found = outcome(buffer)
    buffer[:] = 5
    assert found.residuals.tolist() == [1, 1]
    assert outcome(np.ma.masked_invalid([2, math.nan])).objectives == (4,)


@pytest.mark.parametrize("value", [math.nan, math.inf, 1e200])
def test_nan_and_overflow_make_the_design_invalid(value):
    assert not outcome([1.0, value]).valid


@pytest.mark.parametrize("residuals", [[], {}, None, "12", [1, None], [1j], [True], [[1], "a"]])
def test_anything_but_real_numbers_is_refused(residuals):
    with pytest.raises(ObjectiveError, match="one or more real numbers"):
        outcome(residuals)


def test_a_hundred_thousand_come_back_exactly_from_a_command_and_the_journal(tmp_path):
    rng = np.random.default_rng(0)
    values = rng.normal(size=100_000) * 10.0 ** rng.integers(-99, 99, 100_000)
    (tmp_path / "out").write_text(f"log\n{json.dumps({'residuals': values.tolist()})}\n")
    found = outcome_of(read_result(tmp_path / "out").result | {"equalities": [-3]}, 1, 1e-4)
    journal = Journal(tmp_path / "j.csv", ["x"], 1)
    for each in (found, outcome([math.nan], constraints=[math.nan])):
        journal.append(Entry(0, 1, 1, [0.5], each), 0, "")
    journal.close()
    good, bad = (e.outcome for e in read_journal(tmp_path / "j.csv", {"x": False}, 1, is_own=True))
    assert good == found and np.array_equal(good.residuals, values) and not bad.valid


def test_a_costly_run_resumes_exactly(evorun):
    Path("m.py").write_text("def f(x): return {'residuals': [x - 1, x[0] * x[1] - 2]}")
    words = "problem=python problem.function=m.py:f problem.costly=true report=false"
    words += " problem.dimension=2 problem.low=0 problem.high=3 termination.evaluations=40"
    assert evorun(f"{words} output=r").status == 0
    rows, whole = table("r/evaluations.csv"), summary("r")
    # As after a kill: the journal is ahead of the checkpoint.
    for checkpoint in Path("r").glob("checkpoint*"):
        checkpoint.unlink()
    assert evorun("resume r termination.evaluations=40").status == 0
    assert table("r/evaluations.csv") == rows
    assert summary("r")["best_fitness"] == whole["best_fitness"]


@pytest.mark.usefixtures("evorun")
def test_a_batch_has_a_row_of_them_for_each_design():
    settings = {"bounds": [(0, 3)] * 2, "evaluations": 200}
    together = minimize(lambda x: {"residuals": x - 1}, batch=True, **settings)
    assert together.fun == minimize(lambda x: {"residuals": x - 1}, **settings).fun
    with pytest.raises(Exception, match="rows of unequal lengths"):
        minimize(lambda x: {"residuals": [[1.0], [1.0, 2.0]]}, batch=True, **settings)
