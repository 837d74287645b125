import os
import subprocess
import sys

import numpy as np
import pytest

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.encodings.bits import Bits
from evorun.engine.population import copy_member, rank_members
from tests.helpers import in_new_process


class Counter(Struct):
    grid: Array
    calls: int = 0
    odd: bool = False


class Caller(Struct):
    routine: Routine


@kernel
def bump(counter, step):
    if step < 0:
        raise ValueError("backwards")
    counter.calls += 1
    counter.odd = not counter.odd
    counter.grid[1, 2] += step
    return counter.grid[1].sum()


@kernel
def call_through(caller, step):
    return caller.routine(step)


def test_python_and_compiled_code_share_one_struct():
    counter = Counter(grid=np.zeros((2, 3)))
    caller = Caller(routine=Routine(bump, counter).link(0))
    counter.calls, counter.grid = 10, 1.0
    assert call_through(caller, 4) == 7
    assert (counter.calls, counter.odd, counter.grid[1, 2]) == (11, True, 5)
    with pytest.raises(ValueError, match="backwards"):
        call_through(caller, -1)


def test_a_python_routine_makes_its_callers_interpreted():
    caller = Caller(routine=Routine(lambda data, step: f"{data}{step}", "x").link(0))
    assert caller.interpreted
    assert call_through(caller, 4) == "x4"


@pytest.mark.parametrize("values", [{}, {"grid": [1]}, {"grid": np.zeros((3, 3))[:, :2]}])
def test_unusable_fields_are_named(values):
    with pytest.raises(TypeError, match="grid"):
        Counter(**values)


def test_the_cache_follows_a_callee_in_another_file(tmp_path):
    package = tmp_path / "sample"
    package.mkdir()
    head = "import numpy as np\nfrom evorun.compiled import kernel\n"
    # The caller also uses parts of Numba that a process with a warm cache has not loaded.
    (package / "__init__.py").write_text(
        f"{head}from sample.inner import inner\n@kernel\ndef outer():\n"
        "    return inner() + {'a': 1}['a'] + np.sort(np.random.rand(3)).size"
    )
    program = (
        "from evorun.compiled.timing import announcing_compilation\nimport sample\n"
        "with announcing_compilation(lambda _: print('compiling')): print(sample.outer())"
    )

    def output(returned, cache="cache"):
        (package / "inner.py").write_text(f"{head}@kernel\ndef inner(): return {returned}")
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / cache)}
        command = [sys.executable, "-B", "-c", program]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    assert [output(10), output(10), output(20)] == [
        ["compiling", "14"],
        ["14"],
        ["compiling", "24"],
    ]
    assert output(20, cache="sample/inner.py/unwritable") == ["compiling", "24"]


def test_a_caller_of_cached_threaded_code_loads_from_the_cache(tmp_path):
    (tmp_path / "sample").mkdir()
    body = "(team, work): for_each(team, work, 3)\n"
    (tmp_path / "sample" / "__init__.py").write_text(
        "from evorun.compiled import kernel\nfrom evorun.compiled.parallel import for_each\n"
        f"@kernel\ndef first{body}@kernel\ndef second{body}"
        "@kernel\ndef add(total, piece): total.threads += piece"
    )
    program = (
        "import sys, sample\nfrom evorun.compiled import Routine\n"
        "from evorun.compiled.parallel import ThreadPool\ntotal = ThreadPool()\n"
        "getattr(sample, sys.argv[1])(ThreadPool(), Routine(sample.add, total).link(0))\n"
        "print(total.threads)"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for caller in ("first", "second", "second"):
        command = [sys.executable, "-c", program, caller]
        assert subprocess.check_output(command, cwd=tmp_path, env=environment) == b"4\n"


class Pair(Struct):
    a: Array
    b: Array


@kernel
def first_row(counter):
    return counter.grid[0]


def test_assignment_leaves_an_earlier_value_alone():
    shared = np.zeros((2, 3))
    pair, other = Pair(a=shared, b=np.ones((2, 3))), Counter(grid=shared)
    old = pair.a
    pair.a, pair.b = pair.b, pair.a
    assert (pair.a[0, 0], pair.b[0, 0], old[0, 0]) == (1, 0, 0)
    # A struct that shares the memory still does, for kernels too.
    assert bump(other, 1) == pair.a[1].sum() == 4


def test_a_returned_array_outlives_its_struct():
    row = first_row(Counter(grid=np.full((1, 200_000), 7.0)))
    assert (row.flags.owndata, row.sum()) == (True, 1_400_000)


def test_a_call_from_python_cannot_leave_an_array(monkeypatch):
    monkeypatch.setattr("numba.config.BOUNDSCHECK", None)
    group = Bits(4).population(2)
    with pytest.raises(IndexError):
        copy_member(group, 10**9, group, 0)
    with pytest.raises(IndexError):
        rank_members(group, np.zeros(5000, np.int64), False)
    with pytest.raises(ValueError, match="outside a population of 2"):
        group.size = 3


ONE_AFTER_THE_OTHER = """
import sys, numba, numpy as np
def squares(a):
    total = 0.0
    for i in range(len(a)):
        total += a[i] ** 2
    return total
for whose in sys.argv[1:]:
    if whose == "ours":
        from evorun.compiled import summing_kernel
        compiled = summing_kernel(squares)
    else:
        compiled = numba.njit(squares, fastmath=whose == "fast", error_model="numpy")
    rows = np.random.default_rng(0).random((30, 99))
    print(whose, hash(tuple(map(compiled, rows))))
"""


@pytest.mark.parametrize("users", ["fast", "exact"])
def test_a_users_numba_code_and_ours_round_the_same_in_either_order(users):
    def results(*order):
        command = [sys.executable, "-c", ONE_AFTER_THE_OTHER, *order]
        return set(subprocess.check_output(command, text=True).splitlines())

    assert results(users, "ours") == results("ours", users)


def test_running_without_the_compiler_is_refused(tmp_path):
    outcome = in_new_process("problem=sphere", tmp_path, os.environ | {"NUMBA_DISABLE_JIT": "1"})
    outcome.assert_refused("NUMBA_DISABLE_JIT")
