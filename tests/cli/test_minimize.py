"""evorun.minimize."""

import gc
import math
import os
import threading
import weakref
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, NonlinearConstraint, OptimizeResult

from evorun import InputError, load, minimize
from evorun.cli.scipy_forms import Objective, constraints_of
from tests.helpers import summary, table

pytestmark = pytest.mark.usefixtures("evorun")
BOX = [(-3, 3), (-3, 3)]


def bowl(x, centre=1.0):
    return float(np.sum((x - centre) ** 2))


@pytest.mark.parametrize("bounds", [BOX, np.array(BOX), Bounds([-3, -3], 3), Bounds(-3, 3)])
def test_a_closure_is_called_as_often_as_the_result_says(bounds, capsys):
    seen = []
    result = minimize(
        lambda x, c: seen.append(x) or bowl(x, c), bounds, args=2.0, x0=[0.1, 0], evaluations=777
    )
    assert isinstance(result, OptimizeResult) and result.success
    assert result.nfev == len(seen) == 777
    assert seen[0].tolist() == [0.1, 0]
    assert result.x == pytest.approx([2, 2], abs=1e-2)
    assert result.fun == bowl(result.x, 2.0) == summary(result.path)["best_fitness"]
    assert capsys.readouterr().out == "" and not (result.path / "report").exists()


@pytest.mark.parametrize(
    ("constraints", "best"),
    [
        ({"type": "ineq", "fun": lambda x, most: most - x.sum(), "args": [1]}, [0.5, 0.5]),
        (LinearConstraint(sparse.csr_array([[1, 1], [1, -1]]), [-9, 1], [1, 9]), [1, 0]),
        ([NonlinearConstraint(lambda x: x @ x, 8, 9), Bounds(ub=[3, 3])], [2, 2]),
    ],
)
def test_the_optimum_lies_on_the_constraints(constraints, best):
    result = minimize(bowl, BOX, constraints=constraints, evaluations=3000)
    assert (result.success, result.violation) == (True, 0)
    assert result.x == pytest.approx(best, abs=0.05)


def test_constraints_join_those_that_the_function_returns():
    given = [
        {"type": "eq", "fun": lambda x: x[0] - 5},
        NonlinearConstraint(lambda x: [x[0], x[1], x[1]], [0, 3, -np.inf], [10, 3, np.inf]),
    ]
    own = {"residuals": [1], "constraints": {"constraint_1": 7}, "equalities": 8}
    assert Objective(lambda x: own, (), constraints_of(given, 2), False)(np.array([1.0, 2])) == {
        "residuals": [1],
        "constraints": {"constraint_1": 7, "constraint_2": -1, "constraint_3": -9},
        "equalities": [8, -4, -1],
    }


LIMITS = st.tuples(st.sampled_from([-math.inf, -1, 0]), st.sampled_from([0, 1, math.inf]))


@given(st.lists(st.tuples(st.integers(-2, 2), LIMITS), min_size=1, max_size=4))
def test_the_violation_is_the_one_that_scipy_reports(rows):
    x, limits = (np.array(part, float) for part in zip(*rows, strict=True))
    constraint = LinearConstraint(np.eye(len(x)), *limits.T)
    found = Objective(bowl, (), constraints_of(constraint, len(x)), False)(x)
    violation = np.maximum(found["constraints"], 0).sum() + np.abs(found["equalities"]).sum()
    assert violation == -np.minimum(constraint.residual(x), 0).sum()
    assert len(found["equalities"]) == (limits[:, 0] == limits[:, 1]).sum()


def test_integers_and_fixed_variables_keep_their_places():
    bounds, kinds = [(-2.5, 3.5), (7, 7), (0, 2)], [True, False, False]
    result = minimize(bowl, bounds, args=(1.3,), integrality=kinds, x0=[2.2, 7, 0], evaluations=600)
    assert result.x == pytest.approx([1, 7, 1.3], abs=0.02) and result.x[0] == 1


def test_named_variables_are_keywords():
    result = minimize(
        lambda vector, metal: {"residuals": [vector - 2, (metal != "tin" and 1.0) or 0.0]},
        {"vector": (0, 5), "metal": {"choices": ["lead", "tin"]}},
        constraints={"type": "ineq", "fun": lambda vector, metal: 1.5 - vector},
        x0={"vector": 1, "metal": "lead"},
        evaluations=600,
    )
    assert result.x == {"vector": pytest.approx(1.5, abs=0.02), "metal": "tin"}


def test_further_keywords_are_settings():
    result = minimize(
        lambda x: -((x - 1) ** 2).sum(axis=1),
        BOX,
        batch=True,
        problem={"direction": "maximize"},
        algorithm={"name": "de", "population": 10},
        termination={"generations": 40},
    )
    assert (result.nfev, result.nit, summary(result.path)["algorithm"]) == (400, 40, "de")
    assert result.x == pytest.approx([1, 1], abs=0.05)


def test_several_objectives_give_a_row_for_each_point_of_the_front():
    both = lambda x: [bowl(x), bowl(x, 0)]  # noqa: E731
    result = minimize(both, [(-3, 3), (1, 1)], objective_count=2, evaluations=300)
    assert result.fun.tolist() == [both(x) for x in result.x] and len(result.x) > 1


def test_a_closure_goes_to_child_processes():
    parent, settings = os.getpid(), {"evaluations": 24, "algorithm": "random"}
    away = lambda x: x @ x if os.getpid() != parent else 1 / 0  # noqa: E731
    result = minimize(away, BOX, costly=True, workers=2, **settings)
    assert result.fun == minimize(lambda x: x @ x, BOX, **settings).fun
    assert result.nfev == len(table(result.path / "evaluations.csv"))


def test_the_objective_may_be_a_tensor_of_another_library():
    tensor = SimpleNamespace(shape=(), ndim=0, item=lambda: 4.0)
    assert minimize(lambda x: tensor, BOX, evaluations=9).fun == 4


def test_no_success_without_a_feasible_design():
    result = minimize(bowl, BOX, constraints=Bounds(4, 5), evaluations=300)
    assert (result.success, "NO FEASIBLE" in result.message) == (False, True)
    assert result.violation >= 2
    result = minimize(lambda x: math.nan, BOX, evaluations=20)
    assert (result.success, result.x, math.isnan(result.fun)) == (False, None, True)


def test_a_function_that_never_works_raises_its_own_error():
    with pytest.raises(TypeError, match="missing 1 required"):
        minimize(lambda x, y: 0, BOX)
    with pytest.raises(KeyError, match="mass"):
        minimize(lambda x: {}["mass"], BOX)
    with pytest.raises(InputError, match="returned None"):
        minimize(lambda x: None, BOX)


@pytest.mark.parametrize(("failing", "success"), [(range(1), True), (range(9, 999), False)])
def test_failed_designs_are_a_warning(failing, success):
    seen = []

    def flaky(x):
        seen.append(x)
        return bowl(x) / (len(seen) - 1 not in failing)

    with pytest.warns(UserWarning, match="ZeroDivisionError"):
        result = minimize(flaky, BOX, evaluations=200)
    assert (result.success, result.nfev, result.fun) == (success, len(seen), bowl(result.x))


def test_ctrl_c_passes_through_and_marks_the_run():
    def interrupted(x):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        minimize(interrupted, BOX, output="r")
    assert summary("r")["status"] == "interrupted"


def test_the_folder_can_be_read_but_never_stands_for_another_function(evorun):
    first, second = (
        minimize(lambda x, c=c: c, BOX, evaluations=9, output=f"o/{c}") for c in (1, 2)
    )
    assert summary(first.path)["fingerprint"] != summary(second.path)["fingerprint"]
    with pytest.raises(InputError, match="in use"):
        minimize(lambda x: 3, BOX, output="o/1")
    assert load("o").runs["best_fitness"].tolist() == [1, 2]
    for command in ("verify o/1", "resume o/1 termination.evaluations=20", "o/1/config.yaml"):
        evorun(command).assert_refused("passed to evorun.minimize")
    assert summary("o/1")["status"] == "completed"
    assert evorun("report o/1").status == 0


def test_the_function_is_let_go():
    function = lambda x: 0.0  # noqa: E731
    minimize(function, BOX, evaluations=9)
    reference = weakref.ref(function)
    del function
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"bounds": [(1, 1), (0, None)]}, r"Variable 2 has the bounds \[0, inf\]"),
        ({"bounds": (0, 1)}, "bounds must be a"),
        ({"bounds": {"a": (5, 1)}}, "variables.a"),
        ({"bounds": [(0.2, 0.8)], "integrality": True}, "x1 is an integer"),
        ({"x0": [0, 9]}, "x0.json.*variable 2 is 9"),
        ({"x0": [0, 0, 0]}, "x0 must be one design"),
        ({"x0": [0, math.nan]}, "2 finite"),
        ({"constraints": [bowl]}, r"constraints\[0\] must be"),
        ({"constraints": LinearConstraint([1, 1, 1], 0, 1)}, "3 columns, for 2"),
        ({"constraints": NonlinearConstraint(bowl, 2, 1)}, "nothing can meet"),
        ({"maxiter": 5}, "Unknown key maxiter"),
        ({"repeats": 2}, "use evorun.run"),
        ({"args": threading.Lock(), "costly": True}, "cannot be sent"),
    ],
)
def test_bad_input_is_named_and_leaves_no_folder(arguments, message):
    with pytest.raises(InputError, match=message):
        minimize(bowl, **{"bounds": BOX, "output": "r"} | arguments)
    assert not Path("r").exists()
