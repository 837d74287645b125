"""Sound input with a few slips in it is read or refused, and never crashes a reader."""

import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evorun.config.experiment_file import load_experiment
from evorun.config.overrides import parse_overrides
from evorun.config.sweep import plan_sweep
from evorun.errors import InputError

SLIPS = [*",;\t\n \"'-.:[]{}(#*&$=", "", "1e999", "nan", "null", "9" * 20, "1e308", "${x}", "²"]
EXPERIMENT = """\
defaults: [{algorithm: de}, _self_]
problem: {name: rastrigin, dimension: 5, bounds: [-1, 2]}
algorithm:
  population: ${problem.dimension}
sweep:
  seed: [1, 2]
"""
# The sound text, and the words that read it from {}.
INPUTS = {
    "experiment": (EXPERIMENT, None),
    "solutions": ("1,2.5\n[3, -4]\n", "problem=sphere problem.dimension=2 algorithm=de initial={}"),
    "formulas": ("x**2 + sin(1.5*x)\na = x/2; a - 1\n", "problem=formula initial={}"),
    "sequence": ("day\n" + "a\nbb\n" * 12, "problem=sequence problem.file={}"),
    "series": (
        "date,v\n" + "".join(f"2020-01-{day:02},{day * day % 7}.5\n" for day in range(1, 22)),
        "problem=series problem.lags=2 problem.file={}",
    ),
    "words": ("problem=sphere algorithm=de,sa seed=range(1,3,1) problem.bounds=[-1,2]", ""),
}


def plan(path, text, words):
    path.write_text(text)
    if words is None:
        return plan_sweep(load_experiment(path), {})
    return plan_sweep({}, parse_overrides((words.format(path) or text).split(), multirun=True))


@pytest.mark.parametrize("name", INPUTS)
def test_slips_are_read_or_refused(tmp_path, name):
    text, words = INPUTS[name]
    assert plan(tmp_path / "input", text, words).combinations
    pieces = re.findall(r"[\w.]+|\W", text)

    @given(st.dictionaries(st.integers(0, len(pieces) - 1), st.sampled_from(SLIPS), max_size=3))
    def check(slips):
        damaged = "".join(slips.get(at, piece) for at, piece in enumerate(pieces))
        with suppress(InputError):
            assert plan(tmp_path / "input", damaged, words).combinations

    check()


@pytest.mark.parametrize("sweep", ["range(1,5,0)", "range(1.0,5,0)", "range(1,nan)"])
def test_a_range_that_goes_nowhere_is_refused(evorun, sweep):
    evorun(f"-m problem=sphere seed={sweep}").assert_refused("finite ends")


def test_a_no_break_space_in_an_experiment_is_named(evorun, tmp_path):
    (tmp_path / "e.yaml").write_text("problem:\n  name:\u00a0sphere\n  dimension: 5\n")
    evorun("e.yaml").assert_refused("line 3: .*no-break")
