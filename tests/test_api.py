"""Plug-ins written in NumPy against evorun.api, and `evorun check-plugin`."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays, floating_dtypes

from evorun.algorithms.adapter_state import dumped, loaded
from evorun.api import Batch
from evorun.contract import promises
from evorun.contract.case import BrokenPromiseError, Case, sized
from evorun.contract.probes import in_python, results, searched
from tests.helpers import ROOT, experiment, record, summary, table

HEAD = "import numpy as np\nfrom evorun import api\n"
SHRINK = (ROOT / "examples/own/shrink.py").read_text()
SPHERE = "problem=sphere problem.dimension=6 report=false"


@pytest.fixture(autouse=True)
def examples(evorun):
    shutil.copytree(ROOT / "examples/own", ".", dirs_exist_ok=True)


def algorithm(ask, tell="pass", init="pass"):
    Path("own.py").write_text(
        f"{HEAD}class Own(api.Algorithm):\n"
        f"    def init(self, state, space, rng): state.space = space; {init}\n"
        f"    def ask(self, state, rng): {ask}\n"
        f"    def tell(self, state, batch, rng): {tell}\n"
    )


@pytest.fixture
def case(evorun, tmp_path):
    return lambda *method: Case(list(method), "sphere", sized("sphere"), tmp_path)


@pytest.mark.parametrize(
    "method",
    [
        "algorithm=centroid.py",
        "algorithm=jade.py algorithm.population=20",
        "algorithm=islands algorithm.method=jade.py algorithm.method.population=8 "
        "algorithm.migrate_every=2 algorithm.extinct_after=2 algorithm.regroup_every=7",
        "algorithm=ga operators/mutation=cauchy.py",
    ],
)
def test_the_examples_resume_exactly(evorun, method):
    words = f"{SPHERE} {method} algorithm.horizon=2000"
    assert evorun(f"{words} termination.evaluations=2000 output=whole").status == 0
    evorun(f"{words} termination.evaluations=7 output=parts")
    for budget in (333, 2000):
        assert evorun(f"resume parts termination.evaluations={budget}").status == 0
    assert results("parts") == results("whole")


def test_jade_solves_rastrigin_as_in_its_paper(evorun):
    """Zhang and Sanderson report about 1e-4 after 1,000 generations in 30 dimensions."""
    words = "problem=rastrigin problem.dimension=30 termination.generations=1000 report=false"
    evorun(f"{words} algorithm=jade.py output=r")
    assert summary("r")["best_fitness"] < 0.01


def test_the_manual_shows_the_examples_as_they_are():
    page = (ROOT / "docs/plugins.md").read_text()
    for name in ("centroid.py", "jade.py", "cauchy.py"):
        assert Path(name).read_text() in page


def test_settings_can_be_swept(evorun):
    words = "algorithm=centroid.py algorithm.size=10,30 termination.generations=5 workers=2"
    assert evorun(f"-m {SPHERE} {words} output=s").status == 0
    assert [row["evaluations"] for row in table("s/runs.csv")] == ["50", "150"]


def test_migrants_reach_tell(evorun):
    seen = "state.foreign |= len({*batch.genomes[:, 0]}) > 1; assert not state.foreign"
    algorithm(
        "return np.full((4, 6), state.own)", seen, "state.own, state.foreign = rng.random(), False"
    )
    islands = "algorithm=islands algorithm.method=own.py algorithm.migrate_every=2"
    assert evorun(f"{SPHERE} {islands} termination.generations=2").status == 0
    assert "AssertionError" in evorun(f"{SPHERE} {islands} termination.generations=3").err


def test_batches_may_grow_and_shrink(evorun):
    algorithm(
        "state.n = (3 * state.n) % 31; return state.space.sample(rng, state.n)",
        "assert len(batch) == state.n; state.seen.append(batch[batch.order()[:1]])",
        "state.n, state.seen = 1, []",
    )
    words = f"{SPHERE} algorithm=own.py algorithm.horizon=1"
    evorun(f"{words} termination.evaluations=200 output=whole")
    evorun(f"{words} termination.evaluations=20 output=parts")
    evorun("resume parts termination.evaluations=200")
    assert [row["evaluations"] for row in table("whole/generations.csv")[:3]] == ["3", "12", "39"]
    assert results("parts") == results("whole")


RELEASED_STYLE = {
    "algorithm": SHRINK.replace(".clip(low, high)", " * 9"),
    "operators/mutation": "from evorun.compiled import Routine\n"
    "from evorun.operators import roles\n"
    "class Far(roles.Mutation):\n    rate: float = 1\n    def routine(self, space):\n"
    "        return Routine(lambda _, rng, genome, rate: genome.fill(200), None)\n",
}


@pytest.mark.parametrize("problem", ["sphere", "onemax", "colouring"])
def test_the_engine_keeps_any_plug_in_within_bounds(problem):
    algorithm("return rng.normal(0, 1000, (10, state.space.dimension))")
    Path("old.py").write_text(RELEASED_STYLE["algorithm"])
    Path("far.py").write_text(RELEASED_STYLE["operators/mutation"])
    choices = ["algorithm=own.py", "algorithm=ga operators/mutation=far.py"]
    for choice in choices + ["algorithm=old.py"] * (problem == "sphere"):
        planned = experiment(f"{' '.join(sized(problem))} {choice} termination.evaluations=300")
        planned, watched = in_python(planned)
        searched(planned)
        for point, _ in watched.calls:
            assert np.array_equal(watched.point(watched.solution(point)), point)


def test_an_order_that_is_no_permutation_fails_the_run(evorun):
    Path("far.py").write_text(RELEASED_STYLE["operators/mutation"])
    outcome = evorun("problem=tsp problem.cities=9 algorithm=ga operators/mutation=far.py")
    assert (outcome.status, "lacks one of the items" in outcome.err) == (1, True)


def test_operators_of_each_role(evorun):
    Path("ops.py").write_text(
        f"{HEAD}class Best(api.Selection):\n"
        "    def select(self, population, count, rng):\n"
        "        return rng.choice(population.order()[:10], count)\n"
        "class Union(api.Crossover):\n"
        "    def cross(self, first, second, space, rng): return first | second, first | second\n"
    )
    chosen = "operators/selection=ops.py:Best operators/crossover=ops.py:Union"
    evorun(f"problem=onemax {chosen} termination.generations=6 report=false output=r")
    assert record("r/best/solution.json")["best_fitness"] >= 98


@pytest.mark.parametrize(
    ("ask", "tell", "status", "said"),
    [
        ("return np.zeros(6)", "pass", 2, "returned the shape (6,)"),
        ("return np.full((2, 6), np.nan)", "pass", 2, "returned NaN"),
        ("return state.absent", "pass", 2, "(own.py, line 5)"),
        ("return np.zeros((2, 6))", "self.best = 1", 1, "use state.best"),
        ("return np.zeros((2, 6))", "state.seen = {1}", 1, "state.seen cannot be checkpointed"),
    ],
)
def test_mistakes_are_named(evorun, ask, tell, status, said):
    algorithm(ask, tell)
    outcome = evorun(f"{SPHERE} algorithm=own.py")
    assert (outcome.status, said in outcome.err) == (status, True), outcome


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=3)
    | st.floats(width=32).map(np.float32)
    | arrays(floating_dtypes(endianness="="), array_shapes(min_dims=0, min_side=0)),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(st.integers() | st.text(max_size=2), inner, max_size=3)
    ),
    max_leaves=8,
)


@given(VALUES)
def test_any_state_is_read_back_as_it_was(value):
    state = SimpleNamespace(value=value)
    assert repr(loaded(dumped(state, {}), {})) == repr(state)


def test_what_was_shared_is_still_shared():
    grid, names = np.zeros((3, 2), order="F"), []
    state = SimpleNamespace(grid=grid, row=grid[1, ::-1], names=names, again=names)
    state = loaded(dumped(state, {}), {})
    state.row[0] = 5
    assert (state.grid[1, 1], state.grid.flags.f_contiguous) == (5, True)
    assert state.names is state.again


def test_a_batch_ranks_feasible_rows_first():
    batch = Batch(np.zeros((4, 1)), np.array([1, 5, np.inf, 4]), np.array([2, 0, np.inf, 0]))
    assert batch.order().tolist() == [3, 1, 0, 2]
    assert batch.beats(batch[[1, 0, 2, 1]]).tolist() == [False, True, False, True]


def test_a_pull_to_the_centre_is_found(case):
    algorithm(
        "return 0.9 * state.best + rng.normal(0, state.step, (20, 6))",
        "state.best = batch.genomes[batch.order()[0]]; state.step *= 0.9",
        "state.best, state.step = space.sample(rng, 1)[0], 30",
    )
    with pytest.raises(BrokenPromiseError, match="optimum is shifted"):
        promises.has_no_centre_bias(case("algorithm=own.py"))
    promises.has_no_centre_bias(case("algorithm=centroid.py"))


def test_randomness_from_elsewhere_is_found(case):
    algorithm("return np.random.uniform(-9, 9, (20, 6))")
    with pytest.raises(BrokenPromiseError, match="given rng"):
        promises.ignores_pauses(case("algorithm=own.py"))


def test_the_command_holds_a_released_example_to_the_contract(evorun):
    outcome = evorun("check-plugin shrink.py")
    assert (outcome.status, "12 of 12 passed" in outcome.out) == (0, True), outcome.out
