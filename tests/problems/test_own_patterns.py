"""problem.patterns: results that are picked from a program's own text."""

import math
import pickle
from pathlib import Path

import pytest
from evorun.problems.own.patterns import Patterns, number_in
from hypothesis import given
from hypothesis import strategies as st

from evorun.config.overrides import parse_overrides
from tests.helpers import record, results, summary, table

DRAG = r"Drag\s*=\s*(\S+)"
EXPERIMENT = r"""
problem:
  name: command
  command: [sh, -c, 'printf "Drag = 9\r\nDrag = {x}D+00 N\r\nS: {x}MPa, \$ 4. grid.py\r\n"']
  variables: {x: {low: 0, high: 1, step: 0.125}}
  patterns:
    objective: 'Drag\s*=\s*(\S+)'
    constraints:
      stress: {pattern: '^S: (\S+)', min: 0.3}
    cost: '\$ (\S+)'
    mesh_file: (\w+).py
algorithm: random
termination: {evaluations: 40}
report: false
"""


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("1.0D+03", 1000),
        ("-.25d-1", -0.025),
        ("0.15-102", 0.15e-102),
        ("12.5.", 12.5),
        ("7.", 7),
        ("3.5eV", 3.5),
        ("2deg", 2),
        ("\N{MINUS SIGN}4 m/s2,", -4),
        *((text, None) for text in ("1,234.5", "3,14", "12:30", "10-200", "*****", "info", "")),
    ],
)
def test_numbers_are_read_as_solvers_print_them(text, number):
    assert number_in(text) == number


@pytest.mark.parametrize("text", ["NaN", "-nan(ind)", "+Infinity", "1.#INF", "-1.#IND00"])
def test_a_value_that_is_not_finite_is_no_result(text):
    assert math.isnan(number_in(text))


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=4),
    st.sampled_from("eEdD"),
    st.sampled_from(["", ".", " kN", "N", ";"]),
    st.sampled_from([DRAG, r"Drag = ([-\d.]+)"]),
)
def test_the_last_value_counts_and_residuals_are_all(values, letter, unit, pattern):
    log = "".join(f"Drag = {v:.17e}".replace("e", letter) + f"{unit}\n" for v in values)
    assert Patterns(objective=pattern).result_in(log)["objective"] == values[-1:]
    assert Patterns(residuals=pattern).result_in(log)["residuals"] == values


def test_limits_and_measurements_are_subtracted():
    t = {"pattern": r"T=(\d+)"}
    patterns = Patterns(
        residuals=t | {"values": [1, 2]},
        constraints={"a": t | {"max": 50}, "b": t | {"min": 10, "max": 25}, "c": t},
        equalities={"d": t | {"value": 31}},
    )
    assert pickle.loads(pickle.dumps(patterns)).result_in("T=20 T=30") == {
        "residuals": [19, 28],
        "constraints": {"a": -20, "b_min": -20, "b_max": 5, "c": 30},
        "equalities": {"d": -1},
    } | dict.fromkeys("abcd", 30)
    several = Patterns(objective=[t, t | {"scale": -1}], constraints=[t]).result_in("T=20")
    assert (several["objective"], several["constraints"]) == ([20, -20], {"constraint_1": 20})


def test_a_value_is_found_early_in_a_long_log_and_a_miss_names_the_pattern(tmp_path):
    log, patterns = tmp_path / "log", Patterns(objective=r"^Drag = (\S+)$")
    assert patterns.read(log).error == "it wrote no log"
    log.write_bytes(b"\xb5\rDrag = 2\r\n" + b"iteration\r\n" * 300_000)
    assert patterns.read(log).result["objective"] == [2]
    log.write_text("Drag = 2\nDrag = ****\n")
    assert r"'^Drag = (\S+)$' finds '****'" in patterns.read(log).error


def test_a_run_needs_no_wrapper_and_replays(evorun):
    Path("case").mkdir()
    Path("case/e.yaml").write_text(EXPERIMENT)
    assert evorun("case/e.yaml output=r").status == 0
    assert record("r/best/solution.json")["solution"] == {"x": 0.375}
    wanted = {"stress": 0.375, "margin_stress": 0.375 - 0.3, "cost": 4, "mesh_file": "grid"}
    assert wanted.items() <= summary("r")["metrics"].items()
    assert evorun("r/config.yaml output=again").status == evorun("verify r").status == 0
    assert summary("again")["fingerprint"] == summary("r")["fingerprint"]
    assert results("again")[1:] == results("r")[1:]

    outcome = evorun("case/e.yaml output=miss", r"problem.patterns.objective=Lift = (\S{1,9})")
    assert outcome.status == 1
    assert r"in stdout.txt, nothing matches the pattern 'Lift = (\S{1,9})'" in outcome.err
    assert {row["status"] for row in table("miss/evaluations.csv")} == {"failed"}


@pytest.mark.parametrize(
    ("key", "text", "values"),
    [
        ("objective", r"[Dd]rag,(\S+)", [r"[Dd]rag,(\S+)"]),
        ("objective", r"['a (\S+)','b (\d+)']", [[r"a (\S+)", r"b (\d+)"]]),
        ("constraints.s", r"{pattern:'s (\S+)',max:2}", [{"pattern": r"s (\S+)", "max": 2}]),
        ("constraints.s.max", "2,3", [2, 3]),
    ],
)
def test_patterns_on_the_command_line_are_taken_as_typed(key, text, values):
    key = f"problem.patterns.{key}"
    assert parse_overrides([f"{key}={text}"], multirun=True) == {key: values}


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("objective=Drag (", r"patterns.objective.*Drag \(: this is no regular expression"),
        ("cost=Cost", "patterns.cost.*round brackets"),
        ("objective=null", "either objective or residuals"),
        ("objective=['(a)','(b)']", "objective_count=2"),
        ("constraints.stress.max=0.1", "patterns.constraints.stress.*max must be above"),
        ("constraints.stress.limit=1", "patterns.constraints.stress.limit"),
    ],
)
def test_a_bad_pattern_is_refused_before_the_run(evorun, word, message):
    Path("e.yaml").write_text(EXPERIMENT)
    evorun("e.yaml", f"problem.patterns.{word}").assert_refused(message)
