"""A variable whose low equals its high."""

from pathlib import Path

import numpy as np
import pytest
from evorun.problems.own.vector import RealVector
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import experiment, record, summary, table

VECTOR = "problem.low=[0.1,0,-2,0] problem.high=[0.1,3,-2,3]"
NAMED = (
    "problem.variables={a:{low:0.1,high:0.1,log:true},b:{low:0,high:3},"
    "c:{low:-2,high:-2,type:int},d:{low:0,high:3},e:{low:0.3,high:0.3,step:0.2}}"
)
MODEL = """
import numba, numpy as np
def plain(x): return x[0] + x[2] + (x[1] - 1) ** 2 + (x[3] - 2) ** 2
def batch(x): return plain(x.T)
def both(x): return [plain(x), x[1]]
def named(a, b, c, d, e):
    assert (a, c, type(c), e) == (0.1, -2, int, 0.3)
    return plain([a, b, c, d])
compiled = numba.njit(plain)
"""


@pytest.fixture
def solve(evorun):
    Path("m.py").write_text(MODEL)
    return lambda name, words, output="r": evorun(
        f"problem=python problem.function=m.py:{name} report=false output={output} {words}"
    )


def solution(folder="r"):
    return record(f"{folder}/best/solution.json")["solution"]


@given(st.lists(st.tuples(st.floats(-9, 9), st.sampled_from([0, 1])), min_size=1, max_size=6))
def test_genes_and_designs_are_inverses(variables):
    low, width = np.array(variables).T
    vector, design = RealVector(low, low + width, len(low)), low + width / 2
    genes = vector.genes(design)
    assert len(genes) == width.sum()
    assert vector.designs(np.array([genes] * 2)).tolist() == [design.tolist()] * 2


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("plain", VECTOR),
        ("batch", f"{VECTOR} problem.batch=true"),
        ("compiled", VECTOR),
        ("named", NAMED),
    ],
)
def test_the_function_and_the_solution_have_it(evorun, solve, name, words):
    assert solve(name, f"{words} termination.evaluations=300").status == 0
    assert evorun("resume r termination.evaluations=1500").status == evorun("verify r").status == 0
    values = [*solution().values()] if name == "named" else solution()
    assert values[:4] == [0.1, pytest.approx(1, abs=0.01), -2, pytest.approx(2, abs=0.01)]
    again = f"{words} initial=r/best/solution.json termination.evaluations=1"
    assert (solve(name, again, "again").status, solution("again")) == (0, solution())


def test_records_and_fronts_have_it(evorun, solve):
    words = f"{VECTOR} problem.objective_count=2 problem.costly=true termination.evaluations=20"
    assert solve("both", words).status == 0
    for path in ("r/evaluations.csv", "r/best/front.csv"):
        assert {(row["x1"], row["x3"]) for row in table(path)} == {("0.1", "-2.0")}
    assert solve("both", f"{words} problem.record_file=r/evaluations.csv", "more").status == 0
    assert summary("more")["metrics"]["calls"] < 20


@pytest.mark.usefixtures("solve")
@pytest.mark.parametrize(("words", "names"), [(VECTOR, ["x2", "x4"]), (NAMED, ["b", "d"])])
def test_only_free_variables_are_genes(words, names):
    problem = experiment(f"problem=python problem.function=m.py:plain {words}").problem
    assert [kind.name for kind in problem.gene_kinds] == names
    assert problem.space.length == 2


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("plain", "problem.low=[0.1,1,-2,2] problem.high=[0.1,1,-2,2]"),
        ("named", NAMED.replace("low:0,high:3", "low:1,high:1", 1).replace("0,high:3", "2,high:2")),
    ],
)
def test_with_all_fixed_the_one_design_is_evaluated(evorun, solve, name, words):
    assert "Every variable is fixed" in solve(name, words).out
    assert (summary("r")["evaluations"], summary("r")["best_fitness"]) == (1, -1.9)
    assert evorun("verify r").status == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("problem.low=[1,5] problem.high=[1,1]", r"Variable 2 has the bounds \[5, 1\]"),
        ("problem.low=[1,inf] problem.high=[1,inf]", r"Variable 2 has the bounds \[inf, inf\]"),
        ("problem.variables.w={low:0,high:inf}", "problem.variables.w.high"),
        ("problem.variables.w={low:0.5,high:0.5,type:int}", "problem.variables.w.*whole"),
        (f"{VECTOR} initial=start.csv", r"variable 3 is 0, outside \[-2, -2\]"),
    ],
)
def test_bad_bounds_and_starts_name_the_variable(solve, words, message):
    Path("start.csv").write_text("0.1,1,0,1\n")
    solve("plain", words).assert_refused(message)
