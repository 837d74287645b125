"""problem=python, and plug-ins in plain files."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from evorun.problems.own.variables import Variable
from hypothesis import given
from hypothesis import strategies as st

from evorun import registry
from tests.algorithms.pairings import BUDGET_SHARES
from tests.helpers import ROOT, in_new_process, record, results, summary, table

BOX = "problem.dimension=2 problem.low=0 problem.high=3"
REAL_METHODS = [a.name for a in registry.algorithms_for(registry.find("problem", "sphere"))]


@pytest.fixture
def solve(evorun):
    def run(body, words=BOX, arguments="x", head="", output="r"):
        Path("model.py").write_text(
            f"import numpy as np\n{head}\ndef f({arguments}):\n    {body}\n"
        )
        common = f"problem=python problem.function=model.py:f report=false output={output}"
        return evorun(f"{common} termination.evaluations=3000 {words}")

    return run


def solution(folder="r"):
    return record(f"{folder}/best/solution.json")["solution"]


@pytest.mark.parametrize(
    "spec",
    [
        {"low": -1, "high": 2.5},
        {"low": 1e-6, "high": 1e3, "log": True},
        {"low": 1, "high": 500, "log": True, "type": "int"},
        {"low": -3, "high": 4, "type": "int"},
        {"low": 0.1, "high": 1.05, "step": 0.1},
        {"choices": ["a", 2, True]},
        {"choices": ["only"]},
    ],
)
@given(share=st.floats(0, 1))
def test_every_gene_is_a_value_that_comes_back(spec, share):
    variable = Variable(**spec)
    value = variable.value(np.interp(share, [0, 1], variable.bounds))
    assert value in spec["choices"] if "choices" in spec else spec["low"] <= value <= spec["high"]
    assert variable.value(variable.gene(value)) == value


@pytest.mark.parametrize("algorithm", REAL_METHODS)
def test_every_real_method_takes_mixed_variables_and_constraints(evorun, algorithm):
    budget = "termination.evaluations=100" * (algorithm in BUDGET_SHARES)
    assert (
        evorun(
            f"algorithm={algorithm} {budget} report=false output=r",
            ROOT / "examples/own/bracket.yaml",
        ).status
        == 0
    )
    assert list(map(type, solution().values())) == [float, float, int, str]
    metrics = summary("r")["metrics"]
    assert summary("r")["feasible"]
    assert metrics["margin_stress"] == pytest.approx(
        1
        - metrics["stress_mpa"]
        / {"steel": 250, "aluminium": 190, "oak": 12}[solution()["material"]]
    )
    assert evorun("verify r").status == 0


@pytest.mark.parametrize(
    ("body", "words", "best"),
    [
        ("return -((x - 1) ** 2).sum()", f"{BOX} problem.direction=maximize", [1, 1]),
        ("return x.sum()", "problem.low=[2,-1] problem.high=[3,0]", [2, -1]),
        ("return (x - 1).sum()", "problem.type=bits problem.dimension=5", [0] * 5),
        ("return x @ [1, 2, 3]", "problem.type=permutation problem.dimension=3", [2, 1, 0]),
        ("return ((x - 1) ** 2).sum(axis=1)", f"{BOX} problem.batch=true", [1, 1]),
        ("return dict(objective=x[:, 0], constraints=2 - x)", f"{BOX} problem.batch=true", None),
        ("return dict(objective=x @ x, equalities=[x.sum() - 2])", BOX, [1, 1]),
        ("return dict(objective=-1e30 * x.sum(), constraints=x - 2)", BOX, [2, 2]),
    ],
)
def test_forms_of_function(solve, evorun, body, words, best):
    assert (solve(body, words).status, evorun("verify r").status) == (0, 0)
    assert solution() == pytest.approx(best or [2, solution()[1]], abs=0.01)


def test_a_numba_function_runs_on_the_compiled_loop_with_the_same_result(solve):
    body = "x[0] -= 1; return x[0] * x[0] + x[1]"
    solve(body, head="import numba\n@numba.njit", output="fast")
    solve(body, output="plain")
    assert (summary("fast")["compiled"], summary("plain")["compiled"]) == (True, False)
    assert results("fast")[0] == results("plain")[0]


def test_what_the_function_does_to_the_process_changes_nothing(solve):
    meddling = (
        "np.random.seed(0); np.seterr(all='raise'); os.chdir('/'); y = x @ x; x[:] = 9; return y"
    )
    solve(meddling, head="import os", output="rude")
    solve("return x @ x", output="polite")
    assert results("rude")[0] == results("polite")[0]


def test_an_infeasible_answer_says_so(solve):
    words = "problem.dimension=1 problem.low=0 problem.high=1"
    outcome = solve("return dict(objective=x[0], constraints=dict(big=2 - x[0]))", words)
    assert "NO FEASIBLE" in outcome.out
    assert (summary("r")["feasible"], summary("r")["metrics"]) == (
        False,
        {"margin_big": pytest.approx(-1)},
    )


@pytest.mark.parametrize(
    ("body", "calls", "shown"),
    [
        ("return undefined", 1, 'model.py", line 4, in f'),
        ("return 1 / 0", 5, "ZeroDivisionError"),
        ("return None", 1, "returned None"),
        ("return 1.0, 'ok'", 1, "returned (1.0, 'ok')"),
        ("return [1.0, 2.0]", 1, "problem.objective_count=2"),
        ("return dict(objective=1, constraints=[True])", 1, "constraint_1 must be a number"),
    ],
)
def test_a_broken_function_stops_the_run_at_once(solve, body, calls, shown):
    outcome = solve(f"print('called'); {body}")
    assert (outcome.status, outcome.out.count("called\n")) == (1, calls)
    assert shown in outcome.err


def test_a_function_that_fails_somewhere_is_avoided_there(solve):
    assert solve("return math.sqrt(x[0] - 0.5) + x[1]", head="import math").status == 0
    assert solution() == pytest.approx([0.5, 0], abs=1e-3)
    assert "math domain error" in Path("r/run.log").read_text()


def test_workers_change_nothing_even_with_noise(solve):
    for workers in (1, 4):
        words = f"{BOX} problem.noisy=true termination.evaluations=300 workers={workers}"
        solve("return np.random.normal()", words, output=workers)
    assert results("1") == results("4")
    assert float(table("1/generations.csv")[3]["std"]) > 0.1


def test_a_crash_or_a_hang_costs_one_evaluation(solve):
    body = (
        "x[0] > 2.7 and ctypes.string_at(0); x[0] < 0.1 and time.sleep(99); return (x[0] - 1) ** 2"
    )
    words = "problem.costly=true problem.timeout=1 problem.retries=0 algorithm=random workers=2"
    assert (
        solve(body, f"{BOX} {words} termination.evaluations=60", head="import ctypes, time").status
        == 0
    )
    for row in table("r/evaluations.csv"):
        x = float(row["x1"])
        expected = "its process crashed" if x > 2.7 else "it took longer" if x < 0.1 else ""
        assert (row["error"][: len(expected)], bool(row["error"])) == (expected, bool(expected))
    assert summary("r")["invalid_evaluations"] >= 4


def test_several_objectives_need_no_reference(solve, evorun):
    assert solve("return [x[0], 3 - x[0] + x[1]]", f"{BOX} problem.objective_count=2").status == 0
    front = np.array([[float(row["f1"]), float(row["f2"])] for row in table("r/best/front.csv")])
    assert front.sum(axis=1) == pytest.approx(3, abs=0.05)
    assert evorun("verify r").status == 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("problem.dimension=2 problem.low=0 problem.high=inf", "Variable 1 has the bounds"),
        ("problem.dimension=2", "with low and high"),
        ("problem.variables.w={low:5,high:1}", "problem.variables.w.*larger high"),
        ("problem.variables.w={low:0,high:1,log:true}", "low above 0"),
        ("problem.variables.objective={low:0,high:1}", "rename it"),
        (f"{BOX} problem.function=model.py:g", "is not a function"),
        (f"{BOX} problem.function=absent.py:f", "no file at"),
        ("problem.type=bits problem.dimension=3 algorithm=de", "de does not fit"),
    ],
)
def test_bad_declarations_are_refused(solve, words, cause):
    solve("return 0", words).assert_refused(cause)


def test_a_resumed_run_keeps_its_margins_and_refuses_edited_code(evorun):
    shutil.copytree(ROOT / "examples/own", "own")
    common = "own/bracket.yaml algorithm.horizon=3000 report=false"
    evorun(f"{common} termination.evaluations=3001 output=whole")
    evorun(f"{common} termination.evaluations=3000 output=parts")
    evorun("resume parts termination.evaluations=3001")
    assert results("parts") == results("whole")
    Path("own/model.py").write_text(Path("own/model.py").read_text().replace("0.4", "0.5"))
    evorun("resume parts termination.evaluations=4000").assert_refused(
        "function_source has changed"
    )


@pytest.mark.parametrize(
    ("name", "known"), [("welded_beam", 1.724852), ("pressure_vessel", 6059.714)]
)
def test_the_classic_designs_reach_their_best_known_costs(evorun, name, known):
    evorun(f"problem={name} termination.evaluations=200 repeats=3 report=false output=s")
    costs = np.array([float(row["best_fitness"]) for row in table("s/runs.csv")])
    assert np.median(costs) < 1.001 * known
    assert costs.min() == pytest.approx(known, rel=1e-6)


def test_an_algorithm_in_a_file_gets_sweeps_resume_and_a_report_that_runs_nothing(evorun, tmp_path):
    shutil.copy(ROOT / "examples/own/shrink.py", "shrink.py")
    words = "-m problem=sphere algorithm=shrink.py algorithm.factor=0.9,0.99 report=false"
    assert evorun(f"{words} termination.evaluations=900 output=s").status == 0
    assert evorun("resume s termination.evaluations=2000").status == 0
    Path("shrink.py").write_text("open('ran', 'w')")
    assert "shrink factor=0.99" in in_new_process("report s", tmp_path).out
    assert not Path("ran").exists()


def test_an_operator_in_a_file(evorun):
    Path("ones.py").write_text(
        "from evorun.compiled import Routine\n"
        "from evorun.operators.roles import Mutation\n"
        "class Ones(Mutation):\n"
        "    rate: float = 1.0\n"
        "    def routine(self, space):\n"
        "        return Routine(lambda _, rng, genome, rate: genome.fill(1), None)\n"
    )
    evorun("problem=onemax operators/mutation=ones.py termination.generations=2 output=r")
    assert summary("r")["best_fitness"] == 100
